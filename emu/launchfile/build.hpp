// From a user's file to a Program.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "emu/compile/compiler.hpp"
#include "emu/runtime/program.hpp"
#include "isa/codec/target_id.hpp"

namespace gcn::emu {

struct BuildOptions {
  /// Null: the file's own, else gfx701.
  const isa::Target* target = nullptr;
  /// OpenCL C is built to run with any of them.
  isa::TargetFeatures features;
  /// NAME or NAME=VALUE.
  std::vector<std::string> definitions;
  std::vector<std::string> include_directories;
  /// These three are for OpenCL C alone.
  unsigned optimisation = 2;
  std::string cl_options;
  GroupFreedom groups;
  /// Builds the twin that --check needs at once, which is quicker than when it is wanted.
  bool with_twin = false;
  /// For the messages.
  bool colour = false;
  /// Chooses the unit of a fat binary.
  std::string kernel;
};

struct BuildResult {
  /// Null if the source has errors.
  std::shared_ptr<const Program> program;
  /// Errors and warnings, ready to print.
  std::string messages;
  /// Those that the source includes.
  std::vector<std::filesystem::path> files_read;
  /// The file has other programs, which other kernels would choose.
  bool is_one_of_several = false;
};

/// Assembly, OpenCL C (`.cl`), a code object or a fat binary. Throws InputError if it cannot be read.
BuildResult build_file(const std::filesystem::path& path, const BuildOptions& options = {});
/// Source that is in no file. It is OpenCL C if `name` ends in `.cl`, and else assembly.
BuildResult build_source(std::string_view source, const std::string& name, const BuildOptions& options = {});

}  // namespace gcn::emu
