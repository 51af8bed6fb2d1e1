// Builds OpenCL C into code objects, by running gcnemu-compiler. Results are cached on disk.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "emu/compile/facts.hpp"
#include "isa/codec/target.hpp"

namespace gcn::emu {

/// clang builds OpenCL C 1.2 for whole workgroups of at most 256 work-items. These lift the two limits.
struct GroupFreedom {
  static constexpr uint32_t kUsualMaxItems = 256;

  bool large = false;
  bool partial = false;
};

struct CompileRequest {
  /// Quoted includes are also looked for in the folder of its name.
  SourceText source;
  /// Headers that exist only in memory.
  std::vector<SourceText> headers;
  /// One word each: OpenCL's build options, or any of clang's. They follow the defaults, which are
  /// `-cl-std=CL1.2 -O2 -gline-tables-only`; `-g` adds variables.
  std::vector<std::string> options;
  /// These two are for build_program alone. The second adds the marked twin that --check needs: see
  /// marks.hpp.
  GroupFreedom groups;
  bool with_twin = false;
};

struct CompileResult {
  enum class Status : uint8_t { ok, bad_options, failed };

  Status status = Status::failed;
  /// Empty on failure.
  std::vector<uint8_t> binary;
  /// Errors and warnings, as clang prints them.
  std::string log;
  /// The files that the build read, such as headers, even if it failed.
  std::vector<std::string> files;

  bool ok() const { return status == Status::ok; }
};

// All of these may be called from several threads and processes at once. They throw InputError, saying
// what to install, if the compiler or the device libraries are missing.

/// Gives a loadable code object, with its facts attached.
CompileResult build_program(const CompileRequest& request, const isa::Target& target);

/// Gives a unit: code that is yet to be linked.
CompileResult compile_unit(const CompileRequest& request, const isa::Target& target);
/// Joins units into a larger one, as for a library.
CompileResult merge_units(std::span<const std::vector<uint8_t>> units, const isa::Target& target);
/// Gives a loadable code object, with its facts attached.
CompileResult link_units(std::span<const std::vector<uint8_t>> units, const std::vector<std::string>& options,
                         const isa::Target& target, GroupFreedom groups = {}, bool with_twin = false);
/// A library, which `merge_units` gives, is a unit too.
bool looks_like_unit(std::span<const uint8_t> bytes);
bool looks_like_library(std::span<const uint8_t> bytes);

/// Splits an options string at white space. Double quotes, and single quotes around a whole word, protect it
/// and are removed. So is a backslash before white space or a double quote. All else is text: -DV='a'.
std::vector<std::string> split_options(std::string_view text);

}  // namespace gcn::emu
