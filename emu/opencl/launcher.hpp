#pragma once

#include <sys/types.h>

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "emu/debug/terminal/terminal.hpp"
#include "emu/opencl/kernel.hpp"
#include "emu/opencl/settings.hpp"
#include "emu/profile/profiler.hpp"
#include "emu/runtime/launch.hpp"

namespace gcn::opencl {

/// Runs the host's launches with the tools that the settings ask for, and tells the user what came of them.
class Launcher {
 public:
  explicit Launcher(const Settings& settings);

  emu::LaunchResult run(emu::Launch& launch, std::span<const KernelArgument> arguments);
  /// When the process ends.
  void finish();

 private:
  bool is_chosen(const emu::Launch& launch) const;
  /// Where to save the launch; empty if it is not to be saved.
  std::filesystem::path next_save_path(const emu::Launch& launch);
  void publish(const emu::LaunchResult& result);
  void write_report() const;
  [[noreturn]] void end_host();

  const Settings& settings_;
  /// A child that the host forks must not report for it.
  pid_t process_;
  /// Null without --check. For the chosen launches, the debugger runs it.
  std::unique_ptr<emu::Tool> checker_;
  std::optional<debug::Terminal> debugger_;
  std::vector<std::unique_ptr<emu::Tool>> tools_for_chosen_;
  /// One of those, or null.
  const profile::Profiler* profiler_ = nullptr;
  emu::Report report_;
  bool has_launched_ = false;
  std::map<std::string, uint64_t> launch_counts_;
};

}  // namespace gcn::opencl
