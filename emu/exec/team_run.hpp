#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "emu/exec/team.hpp"
#include "emu/exec/worker.hpp"

namespace gcn::emu {

/// Runs a launch under a Team. The first member begins alone, and so runs all of a small launch. Then it
/// shares its units with the others. A thread that has ended waits for another to share again, and goes on
/// with a new observer, since an observer sees turns only in their order.
class TeamRun {
 public:
  /// None of the units may be idle.
  TeamRun(SharedLaunch& launch, Team& team, std::span<ComputeUnit> units, size_t threads);

  /// Returns when all units are idle, a member gives up, or the launch must stop or is suspected of a
  /// deadlock.
  void run();
  bool has_failed() const { return has_failed_; }
  /// Undoes the trial, whose counts are then 0.
  void undo();

  size_t size() const;
  Statistics statistics() const;
  /// May be called from another thread.
  uint64_t groups_finished() const;

 private:
  using Clock = std::chrono::steady_clock;

  struct Seat {
    ComputeUnit* unit;
    /// That of its next turn: see Observer::turn_begins.
    uint64_t rank;
  };
  using Seats = std::deque<Seat>;
  struct alignas(64) Member {
    /// Null until it runs its seats, and once they are all idle.
    Observer* observer = nullptr;
    std::unique_ptr<Worker> worker;
    /// Those that are not idle, by rank.
    Seats seats;
    /// False once it has too little left.
    bool may_share = false;
  };

  static uint64_t groups_left_in(const Seats& seats);
  void give_observer(Member& member);
  bool must_stop() const;
  /// False if the turn was cut short.
  bool give_turn(Member& member);
  bool is_worth_threads() const;
  /// Until it is.
  void begin_alone();

  // These need the mutex, or a single thread.
  bool is_worth_sharing(const Member& giver) const;
  /// What it has beyond one of so many equal parts.
  static Seats take_spare_seats(Member& giver, size_t parts);
  /// With those that wait.
  void share(Member& giver);

  void share_if_worth_it(Member& giver);
  /// False if it has been stopped.
  bool run_seats(Member& member);
  /// False if none will come.
  bool wait_for_seats(Member& member);

  SharedLaunch& launch_;
  Team& team_;
  std::vector<Member> members_;
  Clock::time_point began_ = Clock::now();
  bool has_begun_ = false;
  /// For the Team, for these two, for who has a worker and who may share, and for the seats of those that
  /// wait.
  mutable std::mutex mutex_;
  std::vector<Member*> waiting_;
  size_t shares_left_;
  std::condition_variable has_changed_;
  std::atomic<bool> is_anyone_waiting_ = false;
  std::atomic<bool> has_failed_ = false;
};

}  // namespace gcn::emu
