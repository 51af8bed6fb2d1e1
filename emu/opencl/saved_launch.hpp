// --save-launch: one launch of the host as a launch file, with its code and buffers beside it.
#pragma once

#include <filesystem>
#include <map>
#include <span>
#include <string>

#include "emu/launchfile/launch_file.hpp"
#include "emu/opencl/kernel.hpp"
#include "emu/opencl/settings.hpp"
#include "emu/runtime/launch.hpp"

namespace gcn::opencl {

class SavedLaunch {
 public:
  /// The first KERNEL-N.toml that `directory` does not hold yet.
  static std::filesystem::path unused_path(const std::filesystem::path& directory, const std::string& kernel);

  /// Writes the launch before it runs, so that one which never ends is saved too.
  SavedLaunch(const std::filesystem::path& path, const Settings& settings, const emu::Launch& launch,
              std::span<const KernelArgument> arguments);
  /// Adds what the launch gave as its golden output, unless it failed.
  void record(const emu::LaunchResult& result);

 private:
  struct SavedBuffer {
    std::string name;
    emu::Values before;
  };

  std::string describe(const KernelArgument& argument, size_t index, emu::ElementType type);
  std::string save_buffer(const emu::Buffer& buffer, size_t index, emu::ElementType type);
  /// Gives the file's name.
  std::string save_values(const std::string& role, const emu::Values& values) const;

  emu::LaunchFile file_;
  /// Each is saved once, so that arguments which share memory still do.
  std::map<const emu::Buffer*, SavedBuffer> buffers_;
};

}  // namespace gcn::opencl
