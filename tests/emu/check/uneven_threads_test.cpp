// How the units of a watched launch are dealt out, and move from a slow thread to one that has ended.
#include <algorithm>
#include <atomic>
#include <deque>
#include <functional>
#include <numeric>
#include <thread>

#include <catch2/catch.hpp>

#include "emu/exec/execution.hpp"
#include "emu/exec/team.hpp"
#include "tests/support/raw_code.hpp"

namespace gcn::test {
namespace {

/// Its second member may be slow, until a third has been added.
class UnevenTeam final : public emu::Observer, public emu::Team {
 public:
  struct Member final : emu::Observer {
    emu::Interest subscribe(const emu::Site& /*site*/) override { return {}; }
    void turn_begins(uint64_t rank) override {
      ranks.push_back(rank);
      if (team->at_turn) team->at_turn(rank);
      if (is_slow) std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
    void group_begins(const emu::Workgroup& group) override { begun.push_back(group.residency.number); }
    void group_ends(const emu::Workgroup& group) override { ended.push_back(group.residency.number); }

    const UnevenTeam* team = nullptr;
    std::atomic<bool> is_slow = false;
    bool has_ended = false;
    std::vector<uint64_t> ranks, begun, ended;
  };

  emu::Interest subscribe(const emu::Site& /*site*/) override { return {}; }
  Team* form_team() override { return this; }
  Observer& add_member() override {
    members.emplace_back().team = this;
    if (members.size() >= 2) members[1].is_slow = has_slow_member && members.size() == 2;
    return members.back();
  }
  void member_ends(Observer& member) override { static_cast<Member&>(member).has_ended = true; }
  bool succeeded() override { return true; }
  void undo() override { members.clear(); }

  bool has_slow_member = false;
  /// Called on the members' threads.
  std::function<void(uint64_t rank)> at_turn;
  emu::Execution* execution = nullptr;
  int pauses = 0;
  std::deque<Member> members;
};

/// Each observer must see its turns in order, and each workgroup be seen whole by one. Gives the threads
/// used.
size_t watch_spinning_groups(UnevenTeam& team, uint32_t groups, uint32_t laps, uint32_t units,
                             uint32_t threads) {
  const isa::Target& target = *isa::find_target("gfx900");
  RawCode code(target, "s_mov_b32 s0, " + std::to_string(laps - 1) +
                           "\nspin: s_sub_u32 s0, s0, 1\ns_cbranch_scc0 spin\ns_endpgm");
  emu::AddressSpace memory;
  emu::Gds gds;
  emu::Dispatch dispatch{.target = target,
                         .compute_units = units,
                         .entry = code.map_into(memory),
                         .grid = {64 * groups, 1, 1},
                         .group = {64, 1, 1},
                         .threads = threads};
  dispatch.may_run_unbroken = true;
  emu::Execution execution(dispatch, memory, gds, {&team});
  team.execution = &execution;
  emu::Outcome outcome = execution.run();
  for (; outcome == emu::Outcome::paused; ++team.pauses) outcome = execution.run();
  REQUIRE(outcome == emu::Outcome::finished);
  CHECK(execution.statistics().wave_instructions == uint64_t{groups} * (2 + 2 * laps));
  if (team.members.empty()) return execution.team_size();

  std::vector<uint64_t> seen, all(groups);
  for (const UnevenTeam::Member& member : team.members) {
    CHECK(member.has_ended == (team.members.size() > 1));
    CHECK(std::ranges::is_sorted(member.ranks));
    CHECK((member.begun == member.ended));
    seen.insert(seen.end(), member.ended.begin(), member.ended.end());
  }
  std::ranges::sort(seen);
  std::iota(all.begin(), all.end(), 0);
  CHECK((seen == all));
  return execution.team_size();
}

TEST_CASE("a thread that ends early takes units of another") {
  UnevenTeam team;
  team.has_slow_member = true;
  CHECK(watch_spinning_groups(team, 2000, 500, 8, 2) == 2);
  CHECK(team.members.size() > 2);
}

TEST_CASE("a team goes on after pauses, also with threads that have ended or wait") {
  const uint32_t threads = GENERATE(2, 5), groups = GENERATE(7, 301);
  CAPTURE(threads, groups);
  UnevenTeam team;
  std::atomic<int> turns = 0;
  team.at_turn = [&](uint64_t /*rank*/) {
    if (++turns % 5 == 0) team.execution->pause();
  };
  CHECK(watch_spinning_groups(team, groups, groups == 7 ? 70'000 : 500, 11, threads) == threads);
  CHECK(team.pauses != 0);
}

TEST_CASE("where one member gives up while others wait, the launch begins again on one thread") {
  UnevenTeam team;
  // The last turn of the first unit.
  team.at_turn = [](uint64_t rank) {
    if (rank == 296) throw emu::Team::GivesUp();
  };
  CHECK(watch_spinning_groups(team, 301, 500, 8, GENERATE(2, 5)) == 0);
}

TEST_CASE("a large launch is dealt out to all threads, and a small one to none") {
  const uint32_t threads = GENERATE(2, 3, 7), units = GENERATE(7, 11, 64);
  CAPTURE(threads, units);
  UnevenTeam of_short_groups, of_long_groups, of_small_launch;
  CHECK(watch_spinning_groups(of_short_groups, 301, 500, units, threads) == threads);
  // These take more than one turn each.
  CHECK(watch_spinning_groups(of_long_groups, 7, 70'000, units, threads) == threads);
  CHECK(watch_spinning_groups(of_small_launch, 301, 10, units, threads) == 1);
}

}  // namespace
}  // namespace gcn::test
