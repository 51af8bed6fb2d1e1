#include "emu/opencl/launcher.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <optional>

#include "emu/check/checker.hpp"
#include "emu/host/monitor.hpp"
#include "emu/opencl/marks.hpp"
#include "emu/opencl/saved_launch.hpp"
#include "isa/support/error.hpp"
#include "isa/support/file.hpp"

namespace gcn::opencl {
namespace {

void print_to_user(const std::string& text) { std::fputs(text.c_str(), stderr); }

// Trouble with the user's output files must not change what the host's calls give.
void report_failure_of(const std::function<void()>& output) try {
  output();
} catch (const std::runtime_error& error) {
  print_error(error.what());
  leave_mark(Mark::output_failed);
}

}  // namespace

Launcher::Launcher(const Settings& settings) : settings_(settings), process_(getpid()) {
  checker_ = check::checker_for(settings.common);
  if (settings.profile || !settings.page_path.empty()) {
    auto profiler = std::make_unique<profile::Profiler>();
    profiler_ = profiler.get();
    tools_for_chosen_.push_back(std::move(profiler));
  }
  if (settings.debug) debugger_.emplace(settings.terminal, checker_.get(), std::nullopt);
}

bool Launcher::is_chosen(const emu::Launch& launch) const {
  return settings_.kernel.empty() || settings_.kernel == launch.kernel().name;
}

std::filesystem::path Launcher::next_save_path(const emu::Launch& launch) {
  if (settings_.save_directory.empty() || !is_chosen(launch)) return {};
  const std::string& kernel = launch.kernel().name;
  const uint64_t number = ++launch_counts_[kernel];
  if (number == settings_.saves_per_kernel + uint64_t{1}) {
    print_to_user(
        fmt::format("gcnemu: note: only the first {} launches of '{}' are saved; see --save-limit\n",
                    settings_.saves_per_kernel, kernel));
  }
  if (number > settings_.saves_per_kernel) return {};
  return SavedLaunch::unused_path(settings_.save_directory, kernel);
}

emu::LaunchResult Launcher::run(emu::Launch& launch, std::span<const KernelArgument> arguments) {
  std::optional<SavedLaunch> saved;
  report_failure_of([&] {
    if (const auto path = next_save_path(launch); !path.empty())
      saved.emplace(path, settings_, launch, arguments);
  });

  std::vector<emu::Tool*> tools;
  if (debugger_ && is_chosen(launch)) {
    tools.push_back(&debugger_->tool());
  } else if (checker_) {
    tools.push_back(checker_.get());
  }
  for (const auto& tool : tools_for_chosen_) {
    if (is_chosen(launch)) tools.push_back(tool.get());
  }
  emu::HostMonitor monitor;
  if (!emu::environment_variable(kExecVariable).empty()) tools.push_back(&monitor);
  launch.forgo_registers();
  emu::LaunchResult result = launch.run(tools);
  has_launched_ = true;

  report_failure_of([&] { publish(result); });
  if (debugger_ && debugger_->has_script_failed()) leave_mark(Mark::output_failed);
  if (debugger_ && debugger_->has_quit()) end_host();
  if (saved) report_failure_of([&] { saved->record(result); });
  return result;
}

// Its exit handlers could call the driver, which is in the middle of a call.
void Launcher::end_host() {
  finish();
  std::fflush(nullptr);
  _exit(0);
}

void Launcher::publish(const emu::LaunchResult& result) {
  if (!result.printed.empty()) {
    std::fwrite(result.printed.data(), 1, result.printed.size(), stdout);
    std::fflush(stdout);
  }
  const std::vector<emu::Finding> fresh = report_.add(result);
  for (const emu::Finding& finding : fresh) print_to_user(render(finding, wants_colour(stderr)));
  if (fresh.empty()) return;
  if (settings_.common.check && report_.status != emu::Status::ok) leave_mark(Mark::findings);
  write_report();  // The host may not live to the end.
}

void Launcher::write_report() const {
  if (!settings_.report_path.empty()) write_file(settings_.report_path, to_json(report_));
}

void Launcher::finish() {
  if (!has_launched_ || getpid() != process_) return;
  report_failure_of([&] {
    if (checker_) checker_->add_to(report_);
    for (const auto& tool : tools_for_chosen_) tool->add_to(report_);
    if (profiler_ != nullptr) print_to_user(profiler_->summary());
    if (!settings_.page_path.empty()) write_file(settings_.page_path, profiler_->page());
    write_report();
  });
}

}  // namespace gcn::opencl
