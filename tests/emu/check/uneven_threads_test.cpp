// How the units of a watched launch move from a slow thread to one that has ended.
#include <algorithm>
#include <deque>
#include <numeric>
#include <thread>

#include <catch2/catch.hpp>

#include "asm/assembler.hpp"
#include "emu/exec/execution.hpp"
#include "emu/exec/team.hpp"

namespace gcn::test {
namespace {

/// Its second member is slow until a third has been added.
class UnevenTeam final : public emu::Observer, public emu::Team {
 public:
  struct Member final : emu::Observer {
    emu::Interest subscribe(const emu::Site& /*site*/) override { return {}; }
    void turn_begins(uint64_t rank) override {
      ranks.push_back(rank);
      if (is_slow) std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
    void group_begins(const emu::Workgroup& group) override { begun.push_back(group.residency.number); }
    void group_ends(const emu::Workgroup& group) override { ended.push_back(group.residency.number); }

    bool is_slow = false;
    bool has_ended = false;
    std::vector<uint64_t> ranks, begun, ended;
  };

  emu::Interest subscribe(const emu::Site& /*site*/) override { return {}; }
  Team* form_team() override { return this; }
  Observer& add_member() override {
    members.emplace_back();
    if (members.size() >= 2) members[1].is_slow = members.size() == 2;
    return members.back();
  }
  void member_ends(size_t index) override { members[index].has_ended = true; }
  bool succeeded() override { return true; }
  void undo() override { members.clear(); }

  std::deque<Member> members;
};

TEST_CASE("a thread that ends early takes units of another, and each observer sees its turns in order") {
  constexpr uint32_t kSpinningGroups = 2000;
  const isa::Target& target = *isa::find_target("gfx900");
  std::vector<uint8_t> code =
      as::assemble("s_movk_i32 s0, 499\nspin: s_sub_u32 s0, s0, 1\ns_cbranch_scc0 spin\ns_endpgm", "spin.s",
                   {.target = &target, .format = as::OutputFormat::raw})
          .bytes;
  emu::AddressSpace memory;
  emu::Gds gds;
  UnevenTeam team;
  emu::Dispatch dispatch{.target = target,
                         .compute_units = 8,
                         .entry = memory.map(reinterpret_cast<std::byte*>(code.data()), code.size(), "code",
                                             emu::Permission::code),
                         .grid = {64 * kSpinningGroups, 1, 1},
                         .group = {64, 1, 1},
                         .threads = 2};
  dispatch.may_run_unbroken = true;
  emu::Execution execution(dispatch, memory, gds, {&team});
  REQUIRE(execution.run() == emu::Outcome::finished);
  CHECK(execution.team_size() == 2);
  CHECK(execution.statistics().wave_instructions == uint64_t{kSpinningGroups} * (2 + 2 * 500));

  REQUIRE(team.members.size() > 2);
  std::vector<uint64_t> seen, all(kSpinningGroups);
  for (const UnevenTeam::Member& member : team.members) {
    CHECK(member.has_ended);
    CHECK(std::ranges::is_sorted(member.ranks));
    CHECK((member.begun == member.ended));
    seen.insert(seen.end(), member.ended.begin(), member.ended.end());
  }
  std::ranges::sort(seen);
  std::iota(all.begin(), all.end(), 0);
  CHECK((seen == all));
}

}  // namespace
}  // namespace gcn::test
