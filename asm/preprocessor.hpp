// Runs the system's C preprocessor on a `.S` file.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "asm/assembler.hpp"

namespace gcn::as {

struct Preprocessed {
  std::string text;  // With line markers: # 12 "defs.h"
  std::vector<Diagnostic> diagnostics;
  std::vector<std::filesystem::path> files_read;
};

inline bool wants_preprocessor(const std::filesystem::path& name) { return name.extension() == ".S"; }

// With the options' definitions and directories, and the macros by which clang names the target.
// Throws InputError if `cpp` cannot be run.
Preprocessed preprocess(std::string_view source, std::string_view file_name, const isa::Target& target,
                        const Options& options);

}  // namespace gcn::as
