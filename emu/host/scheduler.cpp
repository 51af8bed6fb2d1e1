#include "emu/host/scheduler.hpp"

#include <unistd.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "emu/exec/predecoder.hpp"
#include "emu/exec/threads.hpp"
#include "emu/host/threads.hpp"

namespace gcn::host {
namespace {

using namespace std::chrono_literals;
using SteadyClock = std::chrono::steady_clock;

/// A host may learn of a command's end in ways that no call shows, such as by polling mapped memory.
constexpr auto kLongestDeferral = 500ms;
/// With more unfinished commands, each enqueue gives the device a moment.
constexpr size_t kQueueDepth = 4096;
constexpr auto kFullQueueDelay = 1ms;
constexpr auto kExitGrace = 1s;

}  // namespace

Work Scheduler::transfer(std::string_view description, std::function<void()> action) const {
  Work work{[action = std::move(action)](const TimeSlice& /*slice*/) {
    action();
    return Failure::none;
  }};
  if (!is_checking()) return work;
  work.description = description;
  work.touched = std::make_unique<check::TouchedMemory>();
  return work;
}

CommandPointer Scheduler::add(Work work, std::span<const CommandPointer> after,
                              std::span<const CommandPointer> needed) {
  const auto command = std::make_shared<Command>();
  command->number_ = next_number_++;
  command->thread_ = gettid();
  command->clock_ = host_clock_;
  command->is_wanted_ = surroundings_.pace != Pace::late;
  advance(*command, Progress::waiting);
  const auto follow = [&](Command& earlier, bool shares_failure) {
    if (earlier.has_ended()) {
      command->clock_.join(earlier.clock_);
      if (shares_failure && earlier.failure_ != Failure::none) command->failure_ = Failure::dependency;
      return;
    }
    earlier.followers_.push_back({command.get(), shares_failure});
    ++command->unfinished_predecessors_;
    if (!earlier.is_wanted_) command->predecessors_.push_back(earlier.number_);
  };
  for (const CommandPointer& earlier : after) follow(*earlier, false);
  for (const CommandPointer& earlier : needed) follow(*earlier, true);

  // A running command may rightly change the memory, and so may a host that has yet to open a gate.
  if (!command->is_wanted_ && !work.host_rows.rows.empty() && is_idle() && gates_ == 0)
    pending_transfers_.add(work.description, std::move(work.host_rows));
  gates_ += work.is_gate ? 1 : 0;
  command->work_ = std::make_unique<Work>(std::move(work));
  unfinished_.emplace(command->number_, command);
  if (!command->is_wanted_) deferred_.insert(command->number_);
  if (command->unfinished_predecessors_ == 0) make_ready(*command);
  return command;
}

void Scheduler::advance(Command& command, Progress progress) {
  // A command that fails skips stages.
  const int first = std::min(static_cast<int>(progress), static_cast<int>(command.progress_) + 1);
  std::fill(command.times_.begin() + first, command.times_.end(), SteadyClock::now());
  command.progress_ = progress;
  if (command.listener_) command.listener_();
}

void Scheduler::make_ready(Command& command) {
  ++under_way_;
  if (command.is_wanted_ && !command.work_->is_gate) runnable_.emplace(command.number_, &command);
  advance(command, Progress::ready);
}

void Scheduler::want(Command& command) {
  if (command.is_wanted_ || command.has_ended()) return;
  surroundings_.report_findings(pending_transfers_.take_changed());
  for (std::vector<uint64_t> numbers{command.number_}; !numbers.empty();) {
    const uint64_t number = numbers.back();
    numbers.pop_back();
    if (deferred_.erase(number) == 0) continue;
    Command& each = *unfinished_.at(number);
    each.is_wanted_ = true;
    if (each.progress_ == Progress::ready && !each.work_->is_gate) runnable_.emplace(number, &each);
    numbers.insert(numbers.end(), each.predecessors_.begin(), each.predecessors_.end());
    each.predecessors_ = {};
  }
}

void Scheduler::want_all() {
  while (!deferred_.empty()) want(*unfinished_.at(*deferred_.begin()));
}

void Scheduler::expect_commands() {
  if (has_device_thread_ || surroundings_.pace == Pace::at_once) return;
  start_background_thread([this, target = surroundings_.target()] { run_device_thread(target); });
  has_device_thread_ = true;
}

void Scheduler::wake_device() {
  if (surroundings_.pace == Pace::at_once) {
    while (running_ == nullptr && !runnable_.empty()) run_next_slice();
    return;
  }
  expect_commands();
  work_arrived_.notify_one();
}

void Scheduler::proceed() {
  const bool is_full = unfinished_.size() > kQueueDepth;
  if (is_full) want_all();
  wake_device();
  if (is_full && !is_idle()) slice_ended_.wait_for(api_mutex(), kFullQueueDelay);
}

void Scheduler::open(Command& gate, Failure failure) {
  gate.clock_.join(host_clock_);
  end(gate, failure);
  wake_device();
}

void Scheduler::listen(Command& command, std::function<void()> listener) {
  poll(command);
  if (!command.has_ended()) command.listener_ = std::move(listener);
}

Progress Scheduler::poll(Command& command) {
  if (command.has_ended()) {
    host_clock_.join(command.clock_);
  } else if (!command.is_wanted_) {
    want(command);
    wake_device();
  }
  return command.progress_;
}

void Scheduler::await(std::span<const CommandPointer> commands, bool waits_for_gates) {
  for (const CommandPointer& command : commands) want(*command);
  for (const CommandPointer& command : commands) {
    // All that it follows is awaited too. Those are among the earlier ones, and more do no harm.
    for (auto each = unfinished_.upper_bound(command->number_); each != unfinished_.begin();) {
      Command& earlier = *(--each)->second;
      if (earlier.is_wanted_ && std::exchange(earlier.is_awaited_, true)) break;
    }
    if (!command->has_ended()) wake_device();
    slice_ended_.wait(api_mutex(), [&] { return command->has_ended() || (!waits_for_gates && is_idle()); });
    if (command->has_ended()) host_clock_.join(command->clock_);
  }
  if (unfinished_.empty()) races_.forget_before(host_clock_);
  surroundings_.callbacks.let_catch_up();
}

void Scheduler::wait(std::span<const CommandPointer> commands) { await(commands, true); }
void Scheduler::wait_unless_held_back(std::span<const CommandPointer> commands) { await(commands, false); }

void Scheduler::wait_for_all() {
  wait(unfinished());
  host_clock_.join(ended_clock_);
}

Commands Scheduler::unfinished() const {
  Commands commands;
  for (const auto& [number, command] : unfinished_) commands.push_back(command);
  return commands;
}

void Scheduler::run_device_thread(const isa::Target* target) {
  // Enough to compile most kernels.
  emu::widen_own_heap(size_t{2} << 20);
  if (target != nullptr) {
    // A fork waits for this lock, and so never finds the tables half made.
    const std::lock_guard device_lock(surroundings_.device_mutex);
    emu::make_tables(*target);
  }
  const std::lock_guard lock(api_mutex());
  while (true) {
    std::optional<Command::Time> deadline;
    if (!deferred_.empty())
      deadline = unfinished_.at(*deferred_.begin())->time_of(Progress::waiting) + kLongestDeferral;
    if (deadline && *deadline <= SteadyClock::now()) {
      want_all();
    } else if (!runnable_.empty()) {
      run_next_slice();
    } else if (deadline) {
      work_arrived_.wait_until(api_mutex(), *deadline);
    } else {
      work_arrived_.wait(api_mutex());
    }
  }
}

TimeSlice Scheduler::plan_slice(Command& command) {
  Work& work = *command.work_;
  const bool is_alone = command.is_awaited_ && under_way_ == 1;
  if (command.progress_ == Progress::ready) {
    // What is enqueued after the host's wait follows this launch, and so does all that is not ready now.
    const bool may_race = under_way_ > 1 || !races_.all_precede(command.clock_) ||
                          (independent_streams_ > 1 && !command.is_awaited_);
    if (is_checking() && work.is_launch && may_race) work.touched = std::make_unique<check::TouchedMemory>();
    advance(command, Progress::running);
  }
  return {is_alone, work.touched.get(), ++slices_, under_way_ == 1};
}

void Scheduler::run_next_slice() {
  Command& command = *runnable_.extract(runnable_.begin()).mapped();
  if (command.failure_ != Failure::none) return end(command, command.failure_);
  const TimeSlice slice = plan_slice(command);
  std::optional<Failure> outcome = Failure::none;
  if (const auto& run_slice = command.work_->run_slice) {
    running_ = &command;
    outcome = without_api_lock([&]() -> std::optional<Failure> {
      try {
        const std::lock_guard device_lock(surroundings_.device_mutex);
        return run_slice(slice);
      } catch (const std::exception& error) {
        surroundings_.report_error(error);
        return Failure::internal;
      }
    });
    running_ = nullptr;
  }
  if (outcome) return end(command, *outcome);
  runnable_.emplace(next_number_++, &command);
}

void Scheduler::end(Command& command, Failure failure) {
  Work& work = *command.work_;
  if (work.touched && command.progress_ == Progress::running) {
    surroundings_.report_findings(races_.add(std::move(work.description), std::move(work.touched),
                                             command.clock_, surroundings_.memory()));
  }
  gates_ -= work.is_gate ? 1 : 0;
  --under_way_;
  deferred_.erase(command.number_);
  const CommandPointer kept = unfinished_.extract(command.number_).mapped();
  command.work_.reset();
  command.failure_ = failure;
  ended_clock_.join(command.clock_);
  if (command.listener_) host_clock_.join(command.clock_);
  advance(command, Progress::ended);
  command.listener_ = nullptr;
  for (const auto& [follower, shares_failure] : std::exchange(command.followers_, {})) {
    follower->clock_.join(command.clock_);
    const bool inherits = shares_failure || (is_exiting_ && failure == Failure::cancelled);
    if (inherits && failure != Failure::none)
      follower->failure_ = is_exiting_ ? failure : Failure::dependency;
    if (--follower->unfinished_predecessors_ == 0) make_ready(*follower);
  }
  slice_ended_.notify_all();
}

size_t Scheduler::finish_at_exit(bool is_orderly) {
  is_exiting_ = true;
  if (is_orderly && is_checking()) surroundings_.report_findings(pending_transfers_.take_unawaited());
  pending_transfers_ = {};
  Commands launches;
  Commands own;
  for (const auto& [number, command] : unfinished_) {
    if (command->work_->uses_host_memory && command->progress_ < Progress::running)
      command->failure_ = Failure::cancelled;
    command->is_awaited_ = true;
    if (command->work_->is_launch) launches.push_back(command);
    if (is_orderly && command->thread_ == gettid()) own.push_back(command);
  }
  if (unfinished_.empty()) return 0;
  want_all();
  wake_device();
  wait_unless_held_back(own);
  slice_ended_.wait_for(api_mutex(), kExitGrace, [this] { return is_idle(); });
  return std::ranges::count_if(launches, [](const CommandPointer& launch) {
    return !launch->has_ended() || launch->failure_ == Failure::cancelled;
  });
}

void Scheduler::restart_after_fork() {
  has_device_thread_ = false;
  std::construct_at(&work_arrived_);
  std::construct_at(&slice_ended_);
  // Another thread's command, whose slice the parent sees to.
  if (Command* const interrupted = std::exchange(running_, nullptr)) end(*interrupted, Failure::cancelled);
}

}  // namespace gcn::host
