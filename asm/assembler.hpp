#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "isa/codec/target_id.hpp"
#include "isa/support/diagnostic.hpp"

namespace gcn::as {

enum class OutputFormat : uint8_t {
  hsaco,  // A loadable code object. Without a kernel descriptor, its .text is at address 0.
  obj,    // A relocatable object.
  raw,    // The bytes of the code alone.
};

struct Options {
  const isa::Target* target = nullptr;  // Null: the file's `.amdgcn_target`, else gfx701.
  isa::TargetFeatures features;
  unsigned version = 0;  // Of the code object. 0: as the file says or implies, else 5.
  OutputFormat format = OutputFormat::hsaco;
  bool line_info = false;
  std::vector<std::string> include_directories;
  std::vector<std::string> definitions;  // NAME=EXPRESSION, or NAME for 1. Macros, for a `.S` file.
  // If set, gets each instruction with its encoding, and the text of `.print`, without a line end.
  std::function<void(std::string_view)> show_encoding;
  std::function<void(std::string_view)> print;
};

// Declared with `.lds NAME, BYTES`.
struct LdsVariable {
  std::string name;
  std::string kernel;  // Empty in a bare snippet.
  uint32_t offset = 0;
  uint32_t size = 0;
};

// Labels are among the symbols of the code object.
struct Assembly {
  std::vector<uint8_t> bytes;  // Empty after an error.
  std::vector<Diagnostic> diagnostics;
  const isa::Target* target = nullptr;
  std::vector<LdsVariable> lds_variables;
  // By `.include`, `.incbin` and `#include`; and the source itself, from assemble_file.
  std::vector<std::filesystem::path> files_read;

  // What a bare snippet needs in place of a descriptor.
  unsigned next_free_vgpr = 0;  // One more than the highest that is named.
  unsigned next_free_sgpr = 0;  // The same, without VCC and the other extras.
  unsigned next_free_agpr = 0;
  uint32_t lds_size = 0;    // Of its `.lds` variables.
  uint64_t code_begin = 0;  // The address of the first instruction.
  uint64_t code_end = 0;    // The address after the last code in the same section.

  bool succeeded() const { return !has_errors(diagnostics); }
};

// Faults of the source are diagnostics. A bad definition or an unreadable file throws InputError.
// A source whose name ends in a capital `.S` goes through the C preprocessor first.
Assembly assemble(std::string_view source, std::string_view file_name, const Options& options = {});
// Reads a regular file piece by piece. The path "-" is standard input.
Assembly assemble_file(const std::filesystem::path& path, const Options& options = {});

}  // namespace gcn::as
