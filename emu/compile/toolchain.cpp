#include "emu/compile/toolchain.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <vector>

#include "isa/support/error.hpp"
#include "isa/support/text.hpp"

namespace gcn::emu {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kToolchainPackages = "clang-19 lld-19 rocm-device-libs";

struct Requirement {
  const char* what;
  const char* variable;
};

// The place that the user chose, or else the first of the usual ones, where `witness` exists.
fs::path locate(const Requirement& need, const std::vector<fs::path>& usual, const fs::path& witness = {}) {
  const std::string chosen = environment_variable(need.variable);
  for (const fs::path& place : chosen.empty() ? usual : std::vector<fs::path>{chosen}) {
    std::error_code error;
    if (fs::is_regular_file(witness.empty() ? place : place / witness, error)) return fs::absolute(place);
  }
  if (!chosen.empty()) {
    throw InputError(fmt::format("{} is '{}', but {} is not there; 'apt install {}' provides it",
                                 need.variable, chosen, need.what, kToolchainPackages));
  }
  throw InputError(fmt::format("compiling OpenCL C needs {}: run 'apt install {}', or set {} to its path",
                               need.what, kToolchainPackages, need.variable));
}

std::vector<fs::path> on_search_path(std::string_view program) {
  std::vector<fs::path> places;
  const std::string search_path = environment_variable("PATH") + ":/usr/bin";
  for (const std::string_view folder : split(search_path, ':')) places.push_back(fs::path(folder) / program);
  return places;
}

}  // namespace

std::string environment_variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::string Toolchain::identity() const {
  std::string text;
  for (const fs::path& file : {clang, lld, device_libraries / "opencl.bc"}) {
    text += fmt::format("{} {} {}\n", fs::canonical(file).string(), fs::file_size(file),
                        fs::last_write_time(file).time_since_epoch().count());
  }
  return text;
}

Toolchain find_toolchain() {
  return {
      .clang = locate({"clang 19", "GCNEMU_CLANG"}, on_search_path("clang-19")),
      .lld = locate({"lld 19", "GCNEMU_LLD"}, on_search_path("ld.lld-19")),
      .device_libraries = locate(
          {"ROCm's bitcode folder", "GCNEMU_DEVICE_LIBS"},
          {"/usr/lib/" GCN_LIBRARY_ARCHITECTURE "/amdgcn/bitcode", "/opt/rocm/amdgcn/bitcode"}, "opencl.bc"),
  };
}

}  // namespace gcn::emu
