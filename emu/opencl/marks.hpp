// How the driver, inside any of the host's processes, tells `gcnemu exec` what its exit status should be:
// it leaves empty files in a folder that `gcnemu exec` names.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "emu/compile/toolchain.hpp"
#include "isa/support/file.hpp"

namespace gcn::opencl {

inline constexpr const char* kMarkFolderVariable = "GCNEMU_MARKS";
/// Set by `gcnemu exec`. Without it, the driver leaves the host's terminal and signals alone.
inline constexpr const char* kExecVariable = "GCNEMU_EXEC";

/// The values are the exit statuses.
enum class Mark : uint8_t { findings = 1, output_failed = 2 };

inline std::filesystem::path path_of(Mark mark, const std::filesystem::path& folder) {
  return folder / std::to_string(static_cast<int>(mark));
}

inline void leave_mark(Mark mark) {
  const std::string folder = emu::environment_variable(kMarkFolderVariable);
  if (std::filesystem::is_directory(folder)) write_file(path_of(mark, folder), "");
}

}  // namespace gcn::opencl
