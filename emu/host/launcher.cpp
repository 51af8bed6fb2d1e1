#include "emu/host/launcher.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "emu/compile/toolchain.hpp"
#include "emu/debug/dap/editor.hpp"
#include "emu/host/monitor.hpp"
#include "isa/object/symbol_name.hpp"

namespace gcn::host {
namespace {

/// In wave instructions: some tenths of a second. Allocations and other streams wait that long at most.
constexpr uint64_t kPlainTimeSlice = uint64_t{1} << 25;
constexpr uint64_t kWatchedTimeSlice = uint64_t{1} << 22;

std::unique_ptr<emu::Launch> launch_for(const LaunchRequest& request) {
  return std::make_unique<emu::Launch>(*request.module, *request.kernel, request.shape, request.arguments);
}

}  // namespace

/// A launch from its first time slice to its last.
class Launcher::Running {
 public:
  Running(Launcher& launcher, const LaunchRequest& request, std::unique_ptr<emu::Launch> launch)
      : launcher_(launcher),
        request_(request),
        launch_(std::move(launch)),
        is_debugged_(launcher.settings_.debug && launcher.is_chosen(*request.kernel)),
        toolset_(is_debugged_ ? std::nullopt : launcher.publisher_.checks()) {
    launch_->expect_changes_from_outside([this](uint64_t address) {
      return !is_alone_ || (request_.host_can_store_at && request_.host_can_store_at(address));
    });
  }

  /// Gives nothing while there is more to do.
  std::optional<emu::LaunchResult> run_slice(const TimeSlice& slice) {
    is_alone_ = slice.is_alone;
    if (std::exchange(last_slice_, slice.number) + 1 != slice.number) launch_->note_interleaving();
    if (!execution_) {
      save();
      if (std::optional<emu::LaunchResult> result = launch_->admit()) return conclude(std::move(*result));
      if (start(slice)) return conclude(launch_->finish(*execution_));
    }
    const uint64_t length = toolset_.tools().empty() ? kPlainTimeSlice : kWatchedTimeSlice;
    while ((monitor_ ? monitor_->run_in_host(length) : execution_->run(length)) == emu::Outcome::paused) {
      if (!launch_->must_run_alone()) return std::nullopt;
      is_alone_ = true;
    }
    monitor_.reset();
    return conclude(launch_->finish(*execution_));
  }

 private:
  void save() {
    if (!launcher_.is_chosen(launch_->kernel())) return;
    launcher_.publisher_.attempt([&] { saved_ = launcher_.saver_.save(request_); });
  }

  /// True if the debugger has run the launch, as far as its user wanted.
  bool start(const TimeSlice& slice) {
    if (is_debugged_) toolset_.debug_with(launcher_.debugger());
    if (launcher_.settings_.wants_profile() && launcher_.is_chosen(launch_->kernel())) {
      results_.profiler = std::make_unique<profile::Profiler>();
      toolset_.add(*results_.profiler);
    }
    if (slice.touched != nullptr) toolset_.add(touch_recorder_.emplace(*slice.touched));
    if (request_.before_start) request_.before_start(*launch_);
    launch_->forgo_first_wave();
    if (slice.is_only_one) launch_->allow_unbroken_run(request_.host_can_store_at);
    execution_ = launch_->start(toolset_.tools());
    if (is_debugged_ && launcher_.debugger().drive(*launch_, *execution_)) return true;
    if (launcher_.publisher_.is_under_exec()) monitor_.emplace(*launch_, *execution_, true);
    return false;
  }

  emu::LaunchResult conclude(emu::LaunchResult result) {
    if (!launch_->refusal()) {
      results_.launches = 1;
      results_.kernels = {launch_->program().name() + "\n" + launch_->kernel().name};
    }
    if (saved_) launcher_.publisher_.attempt([&] { saved_->record(result); });
    launcher_.publisher_.add_launch(result, std::move(results_));
    launcher_.follow_debugger();
    return result;
  }

  Launcher& launcher_;
  const LaunchRequest& request_;
  std::unique_ptr<emu::Launch> launch_;
  bool is_debugged_;
  bool is_alone_ = false;
  uint64_t last_slice_ = 0;
  Toolset toolset_;
  Results results_;
  std::optional<check::TouchRecorder> touch_recorder_;
  std::unique_ptr<SavedLaunch> saved_;
  std::unique_ptr<emu::Execution> execution_;
  std::optional<MonitoredExecution> monitor_;
};

Launcher::Launcher(const Settings& settings, Publisher& publisher, std::recursive_mutex& device_mutex)
    : settings_(settings),
      publisher_(publisher),
      device_mutex_(device_mutex),
      saver_(settings),
      debuggers_tools_(publisher.checks()) {
  if (!settings.debug) return;
  const std::string editor = emu::environment_variable(debug::dap::kEditorVariable);
  if (editor.empty()) {
    terminal_.emplace(settings.terminal, debuggers_tools_.checker(), std::nullopt);
  } else {
    editor_.emplace(debug::dap::editor_front_end(editor), debuggers_tools_.checker(), std::nullopt);
  }
}

bool Launcher::is_chosen(const isa::Kernel& kernel) const {
  return settings_.kernel.empty() || isa::names_symbol(settings_.kernel, kernel.name);
}

std::optional<emu::Finding> Launcher::refuse(const LaunchRequest& request) {
  std::unique_ptr<emu::Launch> launch = launch_for(request);
  // It is not kept for the run: a graph runs one request many times, and a long queue should take little
  // memory.
  if (!launch->refusal()) return std::nullopt;
  const std::lock_guard lock(device_mutex_);
  return Running(*this, request, std::move(launch)).run_slice({})->findings.back();
}

Work Launcher::work_for(LaunchRequest request) {
  Work work{.is_launch = true};
  if (publisher_.checks())
    work.description = fmt::format("the launch of '{}'", isa::demangled(request.kernel->name));
  work.run_slice = [this, request = std::move(request), running = std::shared_ptr<Running>()](
                       const TimeSlice& slice) mutable -> std::optional<Failure> {
    if (!running) running = std::make_shared<Running>(*this, request, launch_for(request));
    const std::optional<emu::LaunchResult> result = running->run_slice(slice);
    if (!result) return std::nullopt;
    running.reset();
    if (result->status < emu::Status::fault) return Failure::none;
    if (request.on_fault) request.on_fault(result->findings.back());
    return Failure::fault;
  };
  return work;
}

void Launcher::follow_debugger() {
  if (terminal_ && terminal_->has_script_failed()) publisher_.add_lost_output("");
  if (!(terminal_ && terminal_->has_quit()) && !(editor_ && editor_->has_quit())) return;
  // The host's exit handlers could call the driver, which is in the middle of a call.
  publisher_.finish();
  std::fflush(nullptr);
  _exit(0);
}

}  // namespace gcn::host
