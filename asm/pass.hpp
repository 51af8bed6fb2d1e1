#pragma once

#include <bitset>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "asm/assembler.hpp"
#include "asm/emit/call_frames.hpp"
#include "asm/emit/encoding_log.hpp"
#include "asm/emit/kernel_metadata.hpp"
#include "asm/emit/kernels.hpp"
#include "asm/emit/line_program.hpp"
#include "asm/emit/name_scopes.hpp"
#include "asm/macro/conditions.hpp"
#include "asm/macro/macro.hpp"
#include "asm/sema/matcher.hpp"
#include "asm/syntax/parser.hpp"
#include "isa/object/version2.hpp"

namespace gcn::as {

// What a pass needs before the source has said it. Nearly all sources need one pass; if one ends up
// knowing better than it began, another follows.
struct Foresight {
  const isa::Target* target = nullptr;        // An `.amdgcn_target` that came after its first use.
  NameSet user_names;                         // Labels such as `S0` that were used before their definition.
  std::vector<std::optional<int64_t>> sizes;  // Such as the count in `.space end - start`, in order.

  bool operator==(const Foresight&) const = default;
};

// A value that is worked out after the last line.
struct Deferred {
  Term term;
  Location location;
  Symbol* symbol = nullptr;
};

struct OpenKernel {
  KernelDraft draft;
  std::bitset<64> seen;  // By index in descriptor_settings().
};

// An `.amd_kernel_code_t` block.
struct OpenHeader {
  isa::v2::KernelHeader header;
  Location location;
};

// The state of one pass over the source, which statements change.
struct Pass {
  Pass(const Options& given_options, const Foresight& given_foresight);

  const Options& options;
  const Foresight& foresight;

  std::string preprocessed;  // The text of a `.S` file.
  std::set<std::filesystem::path> files_read;
  SourceStack sources;
  Reporter reporter{sources};
  Macros macros;
  Conditions conditions;
  SymbolTable symbols;
  Sections sections;
  Parser parser{symbols, [this] { return sections.here(); }, foresight.user_names};

  Fixups fixups{sections, symbols, reporter};
  RegisterTally registers{symbols};
  Kernels kernels{sections, symbols, fixups, reporter};
  LineProgram stated_lines{sections, fixups};  // From `.file` and `.loc`.
  LineProgram source_lines{sections, fixups};  // Of the assembly source itself.
  CallFrames frames{sections, symbols, fixups};
  MetadataNotes metadata{sections, sources, reporter};
  NameScopes name_scopes;
  EncodingLog encodings;

  isa::TargetId target;
  bool target_is_stated = false;
  bool target_came_late = false;
  bool warned_of_misalignment = false;
  bool warned_of_preprocessor = false;
  std::optional<OpenKernel> open_kernel;
  std::optional<OpenHeader> open_header;
  std::vector<Deferred> headers;  // The label of each one's start.
  unsigned stated_version;        // By an option, a directive or the use of version 2's directives; or 0.
  unsigned implied_version = 0;   // By the way in which the target is written; or 0.
  std::string source_name;
  std::string printed;
  std::optional<Position> first_instruction;
  std::vector<Deferred> guessed_sizes;
  std::vector<Deferred> symbol_sizes;
  std::vector<MatchMessage> match_messages;

  // Also defines the symbols that tell the source about it.
  void set_target(const isa::TargetId& id);
  unsigned version() const;
  // Throws SourceError if something has stated another.
  void state_version(unsigned number);
  // For the expression just read, which decides how many bytes follow. If it depends on what comes later,
  // this gives what the last pass found, and nothing in the first.
  std::optional<int64_t> size_of(const Term& term);
  std::optional<int64_t> read_size() { return size_of(parser.expression()); }
  // Before an instruction, or numbers that may be one. `word` gives the column.
  void add_line_rows(std::string_view word = {});
  // To be called before the next line is read.
  void finish_line();
  Location here(std::string_view where = {}) { return sources.locate(where); }
};

}  // namespace gcn::as
