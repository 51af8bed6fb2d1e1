#pragma once

#include <atomic>
#include <chrono>
#include <deque>
#include <memory>
#include <span>
#include <vector>

#include "emu/exec/team.hpp"
#include "emu/exec/worker.hpp"

namespace gcn::emu {

/// Runs a launch under a Team. The first member begins alone, and so runs all of a small launch. Then the
/// units are dealt out. A thread that ends long before the others takes some of theirs. It does so with a new
/// observer, since an observer sees turns only in their order.
class TeamRun {
 public:
  /// None of the units may be idle.
  TeamRun(SharedLaunch& launch, Team& team, std::span<ComputeUnit> units, size_t threads);
  ~TeamRun();

  /// Returns when all units are idle, a member gives up, or the launch must stop or is suspected of a
  /// deadlock.
  void run();
  bool has_failed() const { return has_failed_; }
  /// Undoes the trial, whose counts are then 0.
  void undo();

  size_t size() const { return member_count_; }
  Statistics statistics() const;
  /// May be called from another thread.
  uint64_t groups_finished() const;

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr uint32_t kMostDeals = 6;

  struct Seat {
    ComputeUnit* unit;
    /// That of its next turn: see Observer::turn_begins.
    uint64_t rank;
  };
  using Seats = std::deque<Seat>;
  struct alignas(64) Member {
    Observer* observer = nullptr;
    /// The Team's for that observer.
    size_t number = 0;
    std::unique_ptr<Worker> worker;
    /// Those that are not idle, by rank.
    Seats seats;
    bool has_ended = false;
  };

  std::span<const Member> members() const { return std::span(members_).first(member_count_); }
  static uint64_t groups_left_in(const Seats& seats);
  void give_observer(Member& member);
  bool must_stop() const;
  /// False if the turn was cut short.
  bool give_turn(Member& member);
  bool is_worth_threads() const;
  /// Until it is.
  void begin_alone();
  bool is_worth_dealing_again(const Member& ended);
  /// What members have beyond an equal share of the workgroups that are left.
  Seats take_spare_seats();
  /// Gives those to the members that have none, of which there must be one.
  void deal();
  void work(Member& member);

  SharedLaunch& launch_;
  Team& team_;
  /// Of a fixed size, so that another thread can count their workgroups.
  std::vector<Member> members_;
  std::atomic<size_t> member_count_ = 0;
  size_t observer_count_ = 0;
  Clock::time_point began_ = Clock::now();
  /// Since the latest deal.
  std::atomic<size_t> ended_count_ = 0;
  /// Stops the threads.
  std::atomic<bool> wants_deal_ = false;
  uint32_t deals_left_ = kMostDeals;
  std::atomic<bool> has_failed_ = false;
};

}  // namespace gcn::emu
