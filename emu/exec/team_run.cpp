#include "emu/exec/team_run.hpp"

#include <algorithm>
#include <utility>

#include "emu/exec/threads.hpp"

namespace gcn::emu {
namespace {

/// In wave instructions. Each observer decodes and plans for itself, and in a first launch compiles too.
constexpr uint64_t kWorthAnObserver = 200'000;
/// What it takes to wake a thread and give it a new observer, and that to plan for an instruction.
constexpr std::chrono::microseconds kTimeToWake{80};
constexpr std::chrono::microseconds kTimeToPlan{2};
/// Each observer keeps its memory to the end.
constexpr size_t kMostObserversOnThread = 6;

}  // namespace

uint64_t TeamRun::groups_left_in(const Seats& seats) {
  uint64_t groups = 0;
  for (const Seat& seat : seats) groups += seat.unit->groups_left();
  return groups;
}

TeamRun::TeamRun(SharedLaunch& launch, Team& team, std::span<ComputeUnit> units, size_t threads)
    : launch_(launch), team_(team), members_(threads), shares_left_(kMostObserversOnThread * threads) {
  Member& first = members_.front();
  for (ComputeUnit& unit : units) first.seats.push_back({&unit, first.seats.size()});
  give_observer(first);
}

void TeamRun::give_observer(Member& member) {
  std::unique_lock lock(mutex_);
  member.observer = &team_.add_member();
  if (!member.worker) {
    member.worker =
        std::make_unique<Worker>(launch_, std::vector{member.observer}, &member - members_.data());
    return;
  }
  lock.unlock();
  member.worker->change_observer(*member.observer);
}

void TeamRun::undo() {
  const std::lock_guard lock(mutex_);
  members_.clear();
  team_.undo();
}

size_t TeamRun::size() const {
  return std::ranges::count_if(members_, [](const Member& member) { return member.worker != nullptr; });
}

Statistics TeamRun::statistics() const {
  Statistics sum;
  for (const Member& member : members_) {
    if (member.worker) sum += member.worker->statistics();
  }
  return sum;
}

uint64_t TeamRun::groups_finished() const {
  const std::lock_guard lock(mutex_);
  uint64_t finished = 0;
  for (const Member& member : members_) finished += member.worker ? member.worker->groups_finished() : 0;
  return finished;
}

bool TeamRun::must_stop() const {
  return has_failed_.load(std::memory_order_relaxed) || launch_.stop.load(std::memory_order_relaxed) ||
         launch_.suspicious_turns.load(std::memory_order_relaxed) != 0;
}

bool TeamRun::give_turn(Member& member) {
  Seats& seats = member.seats;
  Seat seat = seats.front();
  member.observer->turn_begins(seat.rank);
  if (!member.worker->run_group_turn(*seat.unit, launch_.dispatch.max_steps)) return false;
  seats.pop_front();
  if (seat.unit->is_idle()) return true;
  seat.rank += launch_.dispatch.compute_units;
  // That is the end, unless units have come from threads that were not equally far.
  const auto earlier =
      std::find_if(seats.rbegin(), seats.rend(), [&](const Seat& other) { return other.rank < seat.rank; });
  seats.insert(earlier.base(), seat);
  return true;
}

bool TeamRun::is_worth_threads() const {
  const Worker& worker = *members_.front().worker;
  const uint64_t waves = launch_.dispatch.total_groups() * launch_.occupancy.waves_per_group;
  return worker.statistics().workgroups != worker.groups_finished() ||
         waves > kWorthAnObserver / (worker.instructions_per_wave() + 1);
}

void TeamRun::begin_alone() {
  Member& first = members_.front();
  while (!first.seats.empty() && !must_stop() && !is_worth_threads() && give_turn(first)) {
  }
}

// The other thread gets half, and must end that sooner than the giver would have ended all.
bool TeamRun::is_worth_sharing(const Member& giver) const {
  const auto left = static_cast<double>(groups_left_in(giver.seats));
  const auto time_left =
      (Clock::now() - began_) * left / static_cast<double>(giver.worker->groups_finished() + 1);
  return shares_left_ != 0 && giver.seats.size() > 1 &&
         time_left / 2 > kTimeToWake + kTimeToPlan * giver.worker->sites_decoded();
}

// A unit with a workgroup under way stays, since its observer holds the state of that. Neighbours stay
// together, as their workgroups mostly touch neighbouring bytes.
TeamRun::Seats TeamRun::take_spare_seats(Member& giver, size_t parts) {
  Seats& seats = giver.seats;
  std::ranges::sort(seats, {}, &Seat::unit);
  const uint64_t all = groups_left_in(seats);
  uint64_t left = all;
  Seats spare;
  for (auto seat = seats.end(); seat != seats.begin() && seats.size() > 1;) {
    const ComputeUnit& unit = *(--seat)->unit;
    if (unit.has_begun_group() || (2 * left - unit.groups_left()) * parts < 2 * all) continue;
    left -= unit.groups_left();
    spare.push_back(*seat);
    seat = seats.erase(seat);
  }
  std::ranges::sort(seats, {}, &Seat::rank);
  return spare;
}

void TeamRun::share(Member& giver) {
  Seats spare = take_spare_seats(giver, waiting_.size() + 1);
  for (; !spare.empty(); waiting_.pop_back()) {
    Member& taker = *waiting_.back();
    const uint64_t groups = groups_left_in(spare), leave = groups - groups / waiting_.size();
    do {
      taker.seats.push_back(spare.back());
      spare.pop_back();
    } while (groups_left_in(spare) > leave && spare.size() >= waiting_.size());
    std::ranges::sort(taker.seats, {}, &Seat::rank);
    taker.may_share = true;
    if (shares_left_ != 0) --shares_left_;
  }
  is_anyone_waiting_ = !waiting_.empty();
}

void TeamRun::share_if_worth_it(Member& giver) {
  const std::lock_guard lock(mutex_);
  if (waiting_.empty()) return;
  giver.may_share = is_worth_sharing(giver);
  if (giver.may_share) share(giver);
  has_changed_.notify_all();
}

bool TeamRun::run_seats(Member& member) {
  if (member.observer == nullptr) give_observer(member);
  while (!member.seats.empty()) {
    if (must_stop()) return false;
    if (!give_turn(member)) {
      if (member.worker->statistics().wave_instructions >= launch_.dispatch.max_steps) has_failed_ = true;
      return false;
    }
    if (is_anyone_waiting_.load(std::memory_order_relaxed) && member.may_share) share_if_worth_it(member);
  }
  team_.member_ends(*std::exchange(member.observer, nullptr));
  member.worker->forget_observer();
  return true;
}

bool TeamRun::wait_for_seats(Member& member) {
  // Nobody wakes it if a thread has failed to start, or has thrown.
  constexpr std::chrono::milliseconds kLongestSleep{10};
  std::unique_lock lock(mutex_);
  member.may_share = false;
  has_changed_.notify_all();
  waiting_.push_back(&member);
  is_anyone_waiting_ = true;
  while (member.seats.empty() && !must_stop() && std::ranges::any_of(members_, &Member::may_share))
    has_changed_.wait_for(lock, kLongestSleep);
  std::erase(waiting_, &member);
  return !member.seats.empty();
}

void TeamRun::run() {
  const auto on_trial = [this](auto part) {
    try {
      part();
    } catch (const Team::GivesUp&) {
      has_failed_ = true;
    }
  };
  Member& first = members_.front();
  if (!has_begun_) {
    on_trial([this] { begin_alone(); });
    if (first.seats.empty() || must_stop()) return;
    has_begun_ = first.may_share = true;
    for (size_t index = members_.size(); index-- > 1;) waiting_.push_back(&members_[index]);
    share(first);
    waiting_.clear();
  }
  // A new thread takes over the heap of an earlier one.
  static std::atomic<size_t> wide_heaps = 1;
  const size_t were_wide = wide_heaps;
  wide_heaps = std::max(were_wide, members_.size());
  run_on_threads(members_.size(), has_failed_, [&](size_t index) {
    if (index >= were_wide) widen_own_heap(0);
    Member& member = members_[index];
    on_trial([&] {
      while ((member.seats.empty() || run_seats(member)) && wait_for_seats(member)) {
      }
    });
    const std::lock_guard lock(mutex_);
    has_changed_.notify_all();
  });
}

}  // namespace gcn::emu
