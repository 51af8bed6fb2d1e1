// Runs a host program's launches with the tools that the settings ask for.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "emu/debug/session/debugger.hpp"
#include "emu/debug/terminal/terminal.hpp"
#include "emu/host/command.hpp"
#include "emu/host/launch_request.hpp"
#include "emu/host/publisher.hpp"
#include "emu/host/saved_launch.hpp"
#include "emu/host/toolset.hpp"

namespace gcn::host {

class Launcher {
 public:
  Launcher(const Settings& settings, Publisher& publisher, std::recursive_mutex& device_mutex);

  /// Why the launch can never run, which the user is then told too. Throws InputError if the arguments do not
  /// suit the kernel.
  std::optional<emu::Finding> refuse(const LaunchRequest& request);
  /// For a request that is not refused. Until it runs, it takes nothing from the device.
  Work work_for(LaunchRequest request);

 private:
  class Running;

  bool is_chosen(const isa::Kernel& kernel) const;
  emu::Tool& debugger() { return editor_ ? *editor_ : terminal_->tool(); }
  void follow_debugger();

  const Settings& settings_;
  Publisher& publisher_;
  std::recursive_mutex& device_mutex_;
  LaunchSaver saver_;
  /// The debugger lasts from launch to launch, and so does the checker that it runs.
  Toolset debuggers_tools_;
  /// For one of these two, if any.
  std::optional<debug::Terminal> terminal_;
  std::optional<debug::Debugger> editor_;
};

}  // namespace gcn::host
