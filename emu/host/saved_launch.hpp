// --save-launch: one launch of the host as a launch file, with its code and buffers beside it.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <span>
#include <string>

#include "emu/host/launch_request.hpp"
#include "emu/host/settings.hpp"
#include "emu/launchfile/launch_file.hpp"

namespace gcn::host {

class SavedLaunch {
 public:
  /// Writes the launch before it is admitted, so that one which never ends is saved too.
  SavedLaunch(const std::filesystem::path& path, const Settings& settings, const LaunchRequest& request);
  /// Adds what the launch gave as its golden output, unless it failed.
  void record(const emu::LaunchResult& result);

 private:
  struct SavedBuffer {
    std::string name;
    emu::Values before;
  };

  std::string describe(const LaunchRequest& request, size_t index);
  std::string save_buffer(const emu::Buffer& buffer, const std::string& name, emu::ElementType type);
  void save_buffers_pointed_at_by(std::span<const std::byte> bytes);
  void save_state(const emu::Module& module);
  /// Gives the file's name.
  std::string save_values(const std::string& role, const emu::Values& values) const;

  emu::Device& device_;
  emu::LaunchFile file_;
  /// By address. Each is saved once, so that arguments which share memory still do.
  std::map<uint64_t, SavedBuffer> buffers_;
};

/// Chooses which launches are saved, and under which names. Any number of processes may share the directory.
class LaunchSaver {
 public:
  explicit LaunchSaver(const Settings& settings) : settings_(settings) {}

  /// Null for one that is not to be saved.
  std::unique_ptr<SavedLaunch> save(const LaunchRequest& request);

 private:
  const Settings& settings_;
  std::map<std::string, uint64_t> launch_counts_;
  /// By the stem of the file's name.
  std::map<std::string, uint64_t> last_numbers_;
};

}  // namespace gcn::host
