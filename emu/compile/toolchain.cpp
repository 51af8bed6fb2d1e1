#include "emu/compile/toolchain.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <link.h>

#include <cstdlib>
#include <vector>

#include "isa/support/error.hpp"

namespace gcn::emu {
namespace {

/// The folder of the program or the shared library that holds this code.
std::filesystem::path find_own_folder() {
  Dl_info ignored;
  link_map* object = nullptr;
  dladdr1(reinterpret_cast<void*>(&find_own_folder), &ignored, reinterpret_cast<void**>(&object),
          RTLD_DL_LINKMAP);
  const bool is_library = object != nullptr && object->l_name[0] != '\0';
  std::error_code error;
  return std::filesystem::canonical(is_library ? object->l_name : "/proc/self/exe", error).parent_path();
}

// At load time, since a library's path may be relative, and its host may change directory.
const std::filesystem::path kOwnFolder = find_own_folder();

}  // namespace

std::string environment_variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::filesystem::path find_compiler() {
  // From a program, from an installed library, and from the build tree's libraries and tests.
  for (const char* folder : {".", GCN_INSTALLED_PROGRAMS, "../bin", "../../bin"}) {
    const std::filesystem::path compiler = (kOwnFolder / folder / "gcnemu-compiler").lexically_normal();
    if (std::error_code error; is_regular_file(compiler, error)) return compiler;
  }
  throw InputError(
      "compiling OpenCL C needs the program gcnemu-compiler beside gcnemu, and that is built only where LLVM "
      "22 "
      "is: run 'scripts/setup opencl' (apt install llvm-22-dev libclang-22-dev libclang-cpp22-dev "
      "liblld-22-dev libzstd-dev zlib1g-dev rocm-device-libs), and build again");
}

std::filesystem::path find_device_libraries() {
  const std::string chosen = environment_variable("GCNEMU_DEVICE_LIBS");
  std::vector<std::filesystem::path> folders{"/usr/lib/" GCN_LIBRARY_ARCHITECTURE "/amdgcn/bitcode",
                                             "/opt/rocm/amdgcn/bitcode"};
  if (!chosen.empty()) folders = {chosen};
  for (const std::filesystem::path& folder : folders) {
    if (std::error_code error; is_regular_file(folder / "opencl.bc", error)) return absolute(folder);
  }
  throw InputError(
      fmt::format("compiling OpenCL C needs ROCm's opencl.bc, which is not in {}: run 'apt install "
                  "rocm-device-libs', or set GCNEMU_DEVICE_LIBS to its folder",
                  folders.front().native()));
}

}  // namespace gcn::emu
