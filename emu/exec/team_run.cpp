#include "emu/exec/team_run.hpp"

#include <algorithm>
#include <utility>

#include "emu/exec/threads.hpp"

namespace gcn::emu {
namespace {

/// In wave instructions. Each observer decodes and plans for itself, and in a first launch compiles too.
constexpr uint64_t kWorthAnObserver = 200'000;
/// What it takes to stop the threads and give one a new observer, and that to plan for an instruction.
constexpr std::chrono::microseconds kTimeToDeal{150};
constexpr std::chrono::microseconds kTimeToPlan{3};

}  // namespace

uint64_t TeamRun::groups_left_in(const Seats& seats) {
  uint64_t groups = 0;
  for (const Seat& seat : seats) groups += seat.unit->groups_left();
  return groups;
}

TeamRun::TeamRun(SharedLaunch& launch, Team& team, std::span<ComputeUnit> units, size_t threads)
    : launch_(launch), team_(team), members_(threads) {
  Member& first = members_.front();
  for (ComputeUnit& unit : units) first.seats.push_back({&unit, first.seats.size()});
  give_observer(first);
}

// See CodeCache::keep.
TeamRun::~TeamRun() {
  while (!members_.empty()) members_.pop_back();
}

void TeamRun::give_observer(Member& member) {
  member.observer = &team_.add_member();
  member.number = observer_count_++;
  member.has_ended = false;
  if (member.worker) return member.worker->change_observer(*member.observer);
  member.worker = std::make_unique<Worker>(launch_, std::vector{member.observer});
  ++member_count_;
}

void TeamRun::undo() {
  member_count_ = 0;
  team_.undo();
}

Statistics TeamRun::statistics() const {
  Statistics sum;
  for (const Member& member : members()) sum += member.worker->statistics();
  return sum;
}

uint64_t TeamRun::groups_finished() const {
  uint64_t finished = 0;
  for (const Member& member : members()) finished += member.worker->groups_finished();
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
  wants_deal_ = true;
}

bool TeamRun::is_worth_dealing_again(const Member& ended) {
  if (++ended_count_ < member_count_ / 4 || deals_left_ == 0) return false;
  const auto finished = static_cast<double>(groups_finished());
  const double part_left = static_cast<double>(launch_.dispatch.total_groups()) / finished - 1;
  return (Clock::now() - began_) * part_left > kTimeToDeal + kTimeToPlan * ended.worker->sites_decoded();
}

// A unit with a workgroup under way stays, since its observer holds the state of that. Neighbours stay
// together, as their workgroups mostly touch neighbouring bytes.
TeamRun::Seats TeamRun::take_spare_seats() {
  uint64_t all_groups = 0;
  for (const Member& member : members_) all_groups += groups_left_in(member.seats);
  Seats spare;
  for (Member& member : members_) {
    Seats& seats = member.seats;
    std::ranges::sort(seats, {}, &Seat::unit);
    uint64_t left = groups_left_in(seats);
    for (auto seat = seats.end(); seat != seats.begin() && seats.size() > 1;) {
      const ComputeUnit& unit = *(--seat)->unit;
      if (unit.has_begun_group() || (2 * left - unit.groups_left()) * members_.size() < 2 * all_groups)
        continue;
      left -= unit.groups_left();
      spare.push_back(*seat);
      seat = seats.erase(seat);
    }
  }
  return spare;
}

void TeamRun::deal() {
  --deals_left_;
  ended_count_ = 0;
  Seats spare = take_spare_seats();
  auto takers = std::ranges::count_if(members_, [](const Member& member) { return member.seats.empty(); });
  for (Member& member : members_) {
    if (member.seats.empty() && !spare.empty()) {
      const uint64_t groups = groups_left_in(spare), leave = groups - groups / takers--;
      do {
        member.seats.push_back(spare.back());
        spare.pop_back();
      } while (groups_left_in(spare) > leave && std::ssize(spare) > takers);
      give_observer(member);
    }
    std::ranges::sort(member.seats, {}, &Seat::rank);
  }
}

void TeamRun::work(Member& member) {
  while (!member.seats.empty()) {
    if (must_stop() || wants_deal_.load(std::memory_order_relaxed)) return;
    if (!give_turn(member)) {
      if (member.worker->statistics().wave_instructions >= launch_.dispatch.max_steps) has_failed_ = true;
      return;
    }
  }
  if (std::exchange(member.has_ended, true) || member_count_ == 1) return;
  if (is_worth_dealing_again(member)) wants_deal_ = true;
  team_.member_ends(member.number);
  member.worker->forget_observer();
}

void TeamRun::run() {
  const auto on_trial = [this](auto part) {
    try {
      part();
    } catch (const Team::GivesUp&) {
      has_failed_ = true;
    }
  };
  if (deals_left_ == kMostDeals) on_trial([this] { begin_alone(); });
  do {
    if (must_stop()) return;
    if (wants_deal_.exchange(false)) deal();
    run_on_threads(member_count_, has_failed_,
                   [&](size_t index) { on_trial([&] { work(members_[index]); }); });
  } while (wants_deal_);
}

}  // namespace gcn::emu
