// Finds the programs and libraries that compile OpenCL C.
#pragma once

#include <filesystem>
#include <string>

namespace gcn::emu {

struct Toolchain {
  std::filesystem::path clang;
  std::filesystem::path lld;
  std::filesystem::path device_libraries;

  /// Changes when any of them is replaced.
  std::string identity() const;
};

/// Starts no process. Throws InputError, saying what to install.
Toolchain find_toolchain();

/// The value of an environment variable, or "".
std::string environment_variable(const char* name);

}  // namespace gcn::emu
