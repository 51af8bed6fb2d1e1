// Finds the program and the libraries that compile OpenCL C.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace gcn::emu {

/// What gcnemu-compiler needs to run.
inline constexpr std::string_view kCompilerPackages =
    "libclang-cpp22 libclang-common-22-dev rocm-device-libs";

// These start no process. They throw InputError, saying what to install.
std::filesystem::path find_compiler();
std::filesystem::path find_device_libraries();

/// The value of an environment variable, or "".
std::string environment_variable(const char* name);

}  // namespace gcn::emu
