#include "emu/exec/team_run.hpp"

#include <algorithm>
#include <utility>

#include "emu/exec/threads.hpp"

namespace gcn::emu {

TeamRun::TeamRun(SharedLaunch& launch, Team& team, std::span<ComputeUnit> units, size_t threads)
    : launch_(launch), team_(team), members_(threads) {
  Member& first = add_member();
  for (ComputeUnit& unit : units) first.seats.push_back({&unit, first.seats.size()});
}

TeamRun::Member& TeamRun::add_member() {
  Member& member = members_[member_count_];
  member.observer = &team_.add_member();
  member.worker = std::make_unique<Worker>(launch_, std::vector{member.observer});
  ++member_count_;
  return member;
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
  Seat& seat = member.seats[member.next_seat];
  member.observer->turn_begins(seat.rank);
  if (!member.worker->run_group_turn(*seat.unit, launch_.dispatch.max_steps)) return false;
  seat.rank += launch_.dispatch.compute_units;
  if (seat.unit->is_idle()) {
    member.seats.erase(member.seats.begin() + static_cast<ptrdiff_t>(member.next_seat));
  } else {
    ++member.next_seat;
  }
  if (member.next_seat == member.seats.size()) member.next_seat = 0;
  return true;
}

// Each member decodes and plans for itself, and in a first launch compiles too.
bool TeamRun::is_worth_threads() const {
  constexpr uint64_t kLeastInstructions = 200'000;
  const Statistics done = statistics();
  return done.workgroups != groups_finished() ||
         launch_.dispatch.total_groups() >
             kLeastInstructions * done.workgroups / (done.wave_instructions + 1);
}

// The first member keeps the unit that had the latest turn, whose workgroup may not have ended.
void TeamRun::deal_units() {
  are_units_dealt_ = true;
  Member& first = members_.front();
  std::vector<Seat> seats = std::move(first.seats);
  const size_t latest = (first.next_seat + seats.size() - 1) % seats.size();
  std::ranges::rotate(seats, seats.begin() + static_cast<ptrdiff_t>(latest));
  const size_t count = std::min(members_.size(), seats.size());
  // The first units have one workgroup more than the others, which counts where each has few.
  const auto groups_of = [&dispatch = launch_.dispatch](const Seat& seat) {
    const uint64_t unit = seat.rank % dispatch.compute_units;
    return (dispatch.total_groups() - unit + dispatch.compute_units - 1) / dispatch.compute_units;
  };
  uint64_t groups_left = 0;
  for (const Seat& seat : seats) groups_left += groups_of(seat);
  auto next = seats.begin();
  for (size_t members_left = count; members_left != 0; --members_left) {
    Member& member = members_left == count ? first : add_member();
    member.seats.clear();
    const uint64_t leave = groups_left - groups_left / members_left;
    do {
      groups_left -= groups_of(*next);
      member.seats.push_back(*next++);
    } while (groups_left > leave && seats.end() - next >= static_cast<ptrdiff_t>(members_left));
    std::ranges::sort(member.seats, {}, &Seat::rank);
    member.next_seat = 0;
  }
}

void TeamRun::work(size_t index, bool until_worth_threads) {
  Member& member = members_[index];
  try {
    while (!member.seats.empty()) {
      if (must_stop()) return;
      if (!give_turn(member)) {
        if (member.worker->statistics().wave_instructions >= launch_.dispatch.max_steps) has_failed_ = true;
        return;
      }
      if (until_worth_threads && !member.seats.empty() && is_worth_threads()) return deal_units();
    }
    if (!std::exchange(member.has_ended, true) && member_count_ > 1) team_.member_ends(index);
  } catch (const Team::GivesUp&) {
    has_failed_ = true;
  }
}

void TeamRun::run() {
  if (!are_units_dealt_) work(0, true);
  if (!are_units_dealt_) return;
  run_on_threads(member_count_, has_failed_, [this](size_t index) { work(index, false); });
}

}  // namespace gcn::emu
