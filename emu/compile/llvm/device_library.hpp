// ROCm's library of OpenCL's built-in functions. Debian's was built by a much older clang than ours.
#pragma once

#include <string>
#include <vector>

#include "emu/compile/llvm/front_end.hpp"

namespace gcn::compiler {

std::vector<std::string> device_library_files(const std::string& folder);

/// Adds the functions that the module calls, and sets the library's switches but for the one below.
void link_device_library(llvm::Module& module, const std::string& folder, const CodeSettings& settings,
                         BuildLog& log);

/// Tells the library and the back end.
void set_object_version(llvm::Module& module, unsigned version);

}  // namespace gcn::compiler
