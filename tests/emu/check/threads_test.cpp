// A checked or profiled launch gives the same on several threads as on one.
#include <fmt/core.h>

#include <numeric>

#include <catch2/catch.hpp>

#include "emu/check/checker.hpp"
#include "emu/profile/profiler.hpp"
#include "tests/support/kernel_run.hpp"

namespace gcn::test {
namespace {

constexpr unsigned kTeamGroups = 48;
constexpr unsigned kItems = 64 * kTeamGroups;

class TeamGauge final : public emu::Tool {
 public:
  std::vector<emu::Finding> end(emu::Launch& /*launch*/, emu::Execution& execution) override {
    threads = std::max(threads, execution.team_size());
    return {};
  }

  size_t threads = 0;
};

/// Each wave first spins for long enough that threads are worth while. Then s2 is the workgroup, v1 is four
/// times the work-item, and s[8:9] the buffer. With six units, workgroup n is on thread n % 6 / 2.
std::string kernel_with(std::string_view body) {
  return fmt::format(R"(
    s_load_dwordx2 s[8:9], s[0:1], 0
    v_lshl_or_b32 v1, s2, 6, v0
    v_lshlrev_b32 v1, 2, v1
    s_movk_i32 s10, 1500
  spin:
    s_sub_u32 s10, s10, 1
    s_cmp_lg_u32 s10, 0
    s_cbranch_scc1 spin
    s_waitcnt 0
    {}
  end:
    s_waitcnt 0)",
                     body);
}

struct Watched {
  std::string messages;
  std::vector<uint32_t> buffer;
  /// For each dword, whether it counts as initialised.
  std::vector<bool> initialised;
  uint64_t instructions;
  size_t threads;
};

Watched watch(const std::string& source, emu::Tool& tool, uint32_t threads, const std::string& contents) {
  TeamGauge gauge;
  const KernelRun run = run_assembly(source, {.target = "gfx900",
                                              .global = {kItems},
                                              .local = {64},
                                              .lds = 8192,
                                              .arguments = {fmt::format("buf:u32:{}:{}", kItems, contents)},
                                              .device = {.compute_units = 6, .threads = threads},
                                              .tools = {&tool, &gauge}});
  Watched watched{
      run.messages(), run.values("arg0"), {}, run.result().statistics.wave_instructions, gauge.threads};
  const emu::ByteSet& initialised = run.launch().arguments().at(0).argument.buffer->initialised();
  for (unsigned dword = 0; dword < kItems; ++dword)
    watched.initialised.push_back(initialised.contains_all(4 * dword, 4));
  return watched;
}

void require_same(const Watched& alone, const Watched& shared) {
  CHECK(shared.messages == alone.messages);
  CHECK((shared.buffer == alone.buffer));
  CHECK((shared.initialised == alone.initialised));
  CHECK(shared.instructions == alone.instructions);
  CHECK(alone.threads == 0);
}

constexpr std::string_view kIncrement = R"(
    global_load_dword v2, v1, s[8:9]
    s_waitcnt 0
    v_add_u32 v2, 1, v2
    global_store_dword v1, v2, s[8:9]
)";

/// For two workgroups, `first` and then `second` on the buffer's first line.
std::string meeting(unsigned one, std::string_view first, unsigned other, std::string_view second) {
  return fmt::format(R"(
    v_lshlrev_b32 v3, 2, v0
    s_cmp_eq_u32 s2, {}
    s_cbranch_scc0 later
    {}
  later:
    s_cmp_eq_u32 s2, {}
    s_cbranch_scc0 end
    {})",
                     one, first, other, second);
}

}  // namespace

TEST_CASE("the checker finds the same on three threads as on one") {
  struct Case {
    std::string title;
    std::string body;
    /// Part of a message. Empty for no finding.
    std::string finding;
    /// 0 where the trial must fail.
    size_t threads;
    std::string contents = "iota";
  };
  const std::string load = "global_load_dword v2, v3, s[8:9]";
  const std::string store = "global_store_dword v3, v1, s[8:9]";
  const std::string add = "global_atomic_add v3, v1, s[8:9]";
  const std::string clipped = R"(
    s_cmp_lt_u32 s2, 15
    s_cbranch_scc1 end
    s_mov_b32 s10, 16
    s_mov_b32 s11, 0x27000
    s_bitcmp1_b32 s2, 0
    s_cbranch_scc1 odd
    buffer_load_dword v4, v1, s[8:11], 0 offen
  odd:
    buffer_load_dword v5, v1, s[8:11], 0 offen)";
  const std::string increment(kIncrement);
  const std::vector<Case> cases = {
      {"updates in place", increment, "", 3},
      {"fills most of an undefined buffer", "s_mov_b32 exec_hi, 0xffff\nglobal_store_dword v1, v0, s[8:9]",
       "", 3, "undefined"},
      {"atomics from all", "v_lshlrev_b32 v3, 2, v0\n" + add, "", 3},
      {"loads from all", "v_lshlrev_b32 v3, 2, v0\n" + load, "", 3},
      {"notes, first met on a later thread", increment + clipped, "descriptor-clipped", 3},
      {"a load and a store", meeting(14, load, 41, store), "global-race", 0},
      {"a store and a load", meeting(17, store, 18, load), "global-race", 0},
      {"two stores", meeting(14, store, 41, store), "global-race", 0},
      {"an atomic and a load", meeting(14, add, 41, load), "global-race", 0},
      {"an atomic and a store", meeting(14, store, 41, add), "global-race", 0},
      {"two bytes",
       meeting(14, "global_store_byte v3, v0, s[8:9] offset:3", 41,
               "global_load_ubyte v2, v3, s[8:9] offset:3"),
       "global-race", 0},
      {"different bytes of the same dwords",
       meeting(14, "global_store_byte v3, v0, s[8:9] offset:3", 41, "global_store_short v3, v1, s[8:9]"), "",
       3},
      {"a byte and its dword", meeting(14, "global_store_byte v3, v0, s[8:9] offset:3", 41, load),
       "global-race", 0},
      {"a load from what another has stored, after a store of its own",
       "s_cmp_eq_u32 s2, 0\ns_cbranch_scc1 end\n" + increment + meeting(14, load, 41, store), "global-race",
       0},
      {"a late error after updates of bytes",
       "global_store_byte v1, v0, s[8:9] offset:1\nglobal_load_ubyte v2, v1, s[8:9]\ns_waitcnt 0\n"
       "v_add_u32 v2, 1, v2\nglobal_store_byte v1, v2, s[8:9]" +
           meeting(99, "", 46, "ds_write_b32 v1, v0"),
       "lds-out-of-range", 0},
      {"a store to what another has read very often",
       meeting(14,
               "s_movk_i32 s10, 9000\nagain: " + load +
                   "\ns_waitcnt 0\ns_sub_u32 s10, s10, 1\ns_cmp_lg_u32 s10, 0\ns_cbranch_scc1 again",
               41, store),
       "global-race", 0},
      {"a late error after updates", increment + meeting(99, "", 46, "ds_write_b32 v1, v0"),
       "lds-out-of-range", 0},
      {"a fault after updates", increment + meeting(99, "", 46, "s_trap 2"), "trap", 0},
      {"a deadlock after updates",
       increment + meeting(99, "", 46,
                           "wait: global_load_dword v2, v1, s[8:9]\ns_waitcnt 0\ns_sleep 1\ns_branch wait"),
       "deadlock", 0},
      {"tickets", "v_mov_b32 v3, 0\nv_mov_b32 v4, 1\nglobal_atomic_add v2, v3, v4, s[8:9] glc", "", 0},
      {"a counter in GDS",
       "s_mov_b32 m0, 4\ns_nop 0\nds_append v2 gds\ns_waitcnt 0\nglobal_store_dword v1, v2, s[8:9]", "", 0},
  };
  for (const Case& entry : cases) {
    INFO(entry.title);
    check::Checker checker;
    const Watched alone = watch(kernel_with(entry.body), checker, 1, entry.contents);
    const Watched shared = watch(kernel_with(entry.body), checker, 3, entry.contents);
    require_same(alone, shared);
    INFO(alone.messages);
    CHECK(alone.messages.empty() == entry.finding.empty());
    CHECK(alone.messages.find(entry.finding) != std::string::npos);
    CHECK(shared.threads == entry.threads);
  }
}

TEST_CASE("a team gives up where a kernel stores through a pointer to const") {
  const bool stores = GENERATE(false, true);
  const std::string source = fmt::format(R"(
    kernel void k(global const uint* in, global uint* out) {{
      uint i = get_global_id(0), x = in[i];
      for (uint round = 0; round < 6000; ++round) x = x * x + round;
      out[i] = x;
      if ({} && get_group_id(0) == 40) ((global uint*)in)[i] = x;
    }})",
                                         stores);
  check::Checker checker;
  profile::Profiler profiler;
  for (emu::Tool* tool : std::array<emu::Tool*, 2>{&checker, &profiler}) {
    TeamGauge gauge;
    const std::string buffer = fmt::format("buf:u32:{}:iota", kItems);
    const KernelRun run = run_opencl(source, {.target = "gfx900",
                                              .global = {kItems},
                                              .local = {64},
                                              .arguments = {buffer, buffer},
                                              .device = {.compute_units = 6, .threads = 3},
                                              .tools = {tool, &gauge}});
    CHECK(run.kinds().empty());
    CHECK(gauge.threads == (stores ? 0 : 3));
    CHECK(run.values("arg0").at(40 * 64) == (stores ? run.values("arg1").at(40 * 64) : 40 * 64));
  }
}

TEST_CASE("a launch of so many waves that all threads begin at once is checked like any other") {
  constexpr uint32_t kWaves = 201'000;
  check::Checker checker;
  TeamGauge gauge;
  const KernelRun run("kernel void number(global uint* out) { out[get_global_id(0)] = get_global_id(0); }",
                      "number.cl",
                      {.global = {kWaves},
                       .local = {1},
                       .arguments = {fmt::format("buf:u32:{}", kWaves)},
                       .device = {.threads = 2},
                       .tools = {&checker, &gauge}});
  CHECK(run.messages().empty());
  CHECK(gauge.threads == 2);
  std::vector<uint32_t> numbers(kWaves);
  std::iota(numbers.begin(), numbers.end(), 0);
  CHECK((run.values("out") == numbers));
}

TEST_CASE("a profile is the same on three threads as on one") {
  // Workgroups from 15 on have equally bad conflicts, each in another bank.
  const std::string conflicts = std::string(kIncrement) + R"(
    s_cmp_lt_u32 s2, 15
    s_cbranch_scc1 end
    s_and_b32 s10, s2, 31
    v_lshl_add_u32 v3, v0, 5, s10
    v_lshlrev_b32 v3, 2, v3
    ds_write_b32 v3, v0)";
  // What workgroup 18 does depends on whether 17 has run.
  const std::string racy = meeting(17, "global_store_dword v3, v1, s[8:9]", 18, R"(
    global_load_dword v2, v3, s[8:9]
    s_waitcnt 0
    v_cmpx_lt_u32 vcc, 64, v2
    v_mov_b32 v2, 0)");
  for (const auto& [body, threads] : {std::pair(conflicts, size_t{3}), std::pair(racy, size_t{0})}) {
    profile::Profiler on_one;
    profile::Profiler on_three;
    const Watched shared = watch(kernel_with(body), on_three, 3, "iota");
    require_same(watch(kernel_with(body), on_one, 1, "iota"), shared);
    CHECK(shared.threads == threads);
    CHECK(on_three.summary() == on_one.summary());
    CHECK((on_three.page() == on_one.page()));
  }
}

}  // namespace gcn::test
