#include "emu/exec/team_run.hpp"

#include <algorithm>
#include <utility>

#include "emu/exec/threads.hpp"

namespace gcn::emu {
namespace {

/// Each observer decodes and plans for itself, and in a first launch a thread compiles too.
constexpr uint64_t kWorthAnObserver = 200'000;
constexpr uint64_t kMoreForEachCodeByte = 16;

}  // namespace

TeamRun::TeamRun(SharedLaunch& launch, Team& team, std::span<ComputeUnit> units, size_t threads)
    : launch_(launch), team_(team), members_(threads) {
  Member& first = add_member();
  for (ComputeUnit& unit : units) first.seats.push_back({&unit, first.seats.size()});
}

TeamRun::Member& TeamRun::add_member() {
  Member& member = members_[member_count_];
  give_observer(member);
  ++member_count_;
  return member;
}

void TeamRun::give_observer(Member& member) {
  member.observer = &team_.add_member();
  member.number = observer_count_++;
  member.has_ended = false;
  if (member.worker) return member.worker->change_observer(*member.observer);
  member.worker = std::make_unique<Worker>(launch_, std::vector{member.observer});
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

bool TeamRun::is_worth_threads() const {
  const Statistics done = statistics();
  return done.workgroups != groups_finished() ||
         launch_.dispatch.total_groups() > kWorthAnObserver * done.workgroups / (done.wave_instructions + 1);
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
    member.order_seats();
  }
}

bool TeamRun::is_worth_dealing_again(const Member& ended) const {
  const Statistics own = ended.worker->statistics();
  const uint64_t least = kWorthAnObserver + kMoreForEachCodeByte * launch_.memory.code_bytes();
  return deals_left_ != 0 && launch_.dispatch.total_groups() - groups_finished() >
                                 least * own.workgroups / (own.wave_instructions + 1);
}

// A unit with a workgroup under way stays, since its observer holds the state of that.
void TeamRun::deal_again() {
  --deals_left_;
  const std::span all = std::span(members_).first(member_count_);
  for (Member& taker : all) {
    if (!taker.has_ended) continue;
    Member& giver = *std::ranges::max_element(all, {}, [](const Member& each) { return each.seats.size(); });
    std::vector<Seat>& seats = giver.seats;
    if (seats.size() < 2) return;
    // Neighbours stay together, as their workgroups mostly touch neighbouring bytes.
    std::ranges::sort(seats, {}, &Seat::unit);
    const auto given = std::ranges::stable_partition(seats.end() - std::ssize(seats) / 2, seats.end(),
                                                     &ComputeUnit::has_begun_group, &Seat::unit);
    taker.seats.assign(given.begin(), given.end());
    seats.erase(given.begin(), given.end());
    giver.order_seats();
    taker.order_seats();
    if (!taker.seats.empty()) give_observer(taker);
  }
}

void TeamRun::Member::order_seats() {
  std::ranges::sort(seats, {}, &Seat::rank);
  next_seat = 0;
}

void TeamRun::work(size_t index, bool until_worth_threads) {
  Member& member = members_[index];
  try {
    while (!member.seats.empty()) {
      if (must_stop() || wants_deal_.load(std::memory_order_relaxed)) return;
      if (!give_turn(member)) {
        if (member.worker->statistics().wave_instructions >= launch_.dispatch.max_steps) has_failed_ = true;
        return;
      }
      if (until_worth_threads && !member.seats.empty() && is_worth_threads()) return deal_units();
    }
    if (std::exchange(member.has_ended, true) || member_count_ == 1) return;
    team_.member_ends(member.number);
    if (is_worth_dealing_again(member)) wants_deal_ = true;
  } catch (const Team::GivesUp&) {
    has_failed_ = true;
  }
}

void TeamRun::run() {
  if (!are_units_dealt_) work(0, true);
  if (!are_units_dealt_) return;
  do {
    if (wants_deal_.exchange(false)) deal_again();
    run_on_threads(member_count_, has_failed_, [this](size_t index) { work(index, false); });
  } while (wants_deal_ && !must_stop());
}

}  // namespace gcn::emu
