// The one way to put tools together: for gcnemu's verbs, the drivers and the C++ library.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "emu/check/options.hpp"
#include "emu/launchfile/launch_file.hpp"
#include "emu/runtime/tool.hpp"

namespace gcn::host {

/// Nothing unless the settings ask for checks. Throws InputError for a bad kind or suppression file.
std::optional<check::CheckOptions> check_options_of(const emu::LaunchFile& settings);

/// The tools of any number of launches that follow each other. It owns only the checker.
class Toolset {
 public:
  explicit Toolset(const std::optional<check::CheckOptions>& checks = std::nullopt);

  /// For making a debugger. Null without checks.
  emu::Tool* checker() const { return checker_.get(); }
  /// The debugger takes the checker's place: it runs that itself, since it replays launches.
  void debug_with(emu::Tool& debugger) { first_ = &debugger; }
  void add(emu::Tool& tool) { others_.push_back(&tool); }

  /// For Launch::run and Launch::start.
  std::vector<emu::Tool*> tools() const;
  /// Once, after the last launch.
  void add_to(emu::Report& report) const;

 private:
  std::unique_ptr<emu::Tool> checker_;
  emu::Tool* first_;
  std::vector<emu::Tool*> others_;
};

}  // namespace gcn::host
