// Going back must give the very state that was there, whatever history has had to drop.
#include <catch2/catch.hpp>

#include <map>
#include <random>
#include <string>

#include "emu/debug/session/debugger.hpp"
#include "tests/support/kernel_run.hpp"

namespace gcn::debug {
namespace {

// Waves meet at barriers and race in a buffer, so the state depends on the schedule.
constexpr std::string_view kChurn = R"(
  s_load_dwordx2 s[8:9], s[0:1], 0
  s_mov_b32 s10, 0x40000
  s_mov_b32 s11, 0x24fac
  s_mov_b32 m0, -1
  s_mov_b32 s12, 60
  v_lshlrev_b32 v1, 2, v0
  v_add_i32 v2, vcc, s2, v0
  s_waitcnt lgkmcnt(0)
again:
  ds_write_b32 v1, v2
  s_barrier
  v_xor_b32 v3, 0x1fc, v1
  ds_read_b32 v3, v3
  s_barrier
  v_mul_u32_u24 v2, 0x19660d, v3
  v_and_b32 v4, 0x3fffc, v2
  buffer_atomic_add v2, v4, s[8:11], 0 offen glc
  v_add_i32 v2, vcc, s12, v2
  s_sub_u32 s12, s12, 1
  s_cmp_lg_u32 s12, 0
  s_cbranch_scc1 again
  s_endpgm
)";

template <class Bytes>
size_t hash_of(const Bytes& bytes) {
  return std::hash<std::string_view>()(
      {reinterpret_cast<const char*>(bytes.data()), bytes.size() * sizeof bytes[0]});
}

std::vector<size_t> state_of(const Debuggee& debuggee) {
  std::vector<size_t> state{hash_of(debuggee.launch().arguments()[0].argument.buffer->bytes())};
  for (const emu::Residency& resident : debuggee.timeline().execution().residents()) {
    for (const uint32_t wave : {0, 1}) {
      const WaveView view = debuggee.view({resident.number, wave});
      state.insert(state.end(),
                   {view.wave.pc, hash_of(view.wave.sgpr), hash_of(view.wave.vgpr), hash_of(view.lds)});
    }
  }
  return state;
}

std::vector<uint32_t> result_under(std::vector<emu::Tool*> tools) {
  return test::run_assembly(kChurn, {.global = {128 * 24},
                                     .local = {128},
                                     .lds = 16384,
                                     .arguments = {"buf:u32:65536:iota"},
                                     .device = {.compute_units = 2, .threads = 1},
                                     .tools = std::move(tools)})
      .values("arg0");
}

void wander(Session& session, const HistoryLimits& limits, bool intervenes) {
  const Debuggee& debuggee = session.debuggee();
  Timeline& timeline = debuggee.timeline();
  std::mt19937 random(1);
  std::map<uint64_t, std::vector<size_t>> states;
  while (!debuggee.has_finished()) {
    if (intervenes) {
      session.set_focus(session.focus_on(debuggee.live_waves().back(), random() % 64));
      session.assign("v2", "v2 + 1", session.focus());
      session.assign("arg0[item]", "arg0[item] * 3", session.focus());
    }
    states[timeline.now()] = state_of(debuggee);
    timeline.go_to(timeline.now() + 1 + random() % 700);
    REQUIRE(timeline.checkpoints().count() <= limits.checkpoints);
    REQUIRE(timeline.checkpoints().bytes() <= 2 * limits.bytes);
  }
  // The buffer has 256 KiB, so its first contents fit.
  REQUIRE(timeline.checkpoints().earliest_time() == 0);
  REQUIRE(states.size() > 5);
  for (int visit = 0; visit < 30; ++visit) {
    const auto& [time, state] = *std::next(states.begin(), static_cast<ptrdiff_t>(random() % states.size()));
    timeline.go_to(time);
    REQUIRE(timeline.now() == time);
    REQUIRE(state_of(debuggee) == state);
  }
}

TEST_CASE("History gives back every state, within its limits") {
  const HistoryLimits limits = GENERATE(HistoryLimits{}, HistoryLimits{.interval = 200, .checkpoints = 20},
                                        HistoryLimits{.interval = 500, .bytes = size_t{4} << 20});
  const bool intervenes = GENERATE(false, true);
  CAPTURE(limits.interval, intervenes);
  Debugger debugger([&](Session& session) { wander(session, limits, intervenes); }, nullptr, 1, limits);
  const std::vector<uint32_t> result = result_under({&debugger});
  CHECK((result == result_under({})) == !intervenes);
}

TEST_CASE("A step back undoes a step, across barriers and snapshots") {
  const auto step_both_ways = [](Session& session) {
    std::vector<std::vector<size_t>> registers;
    const auto present = [&] {
      const emu::Wave& wave = session.view().wave;
      return std::vector<size_t>{wave.pc, hash_of(wave.sgpr), hash_of(wave.vgpr)};
    };
    session.set_focus(session.focus_on({3, 1}, std::nullopt));
    for (int step = 0; step < 100; ++step) {
      registers.push_back(present());
      session.move({Motion::Kind::instruction});
    }
    for (; !registers.empty(); registers.pop_back()) {
      session.move({Motion::Kind::instruction, true});
      REQUIRE(session.focus().wave == WaveId{3, 1});
      REQUIRE(present() == registers.back());
    }
  };
  Debugger debugger(step_both_ways, nullptr, 1, {.interval = 7});
  result_under({&debugger});
}

}  // namespace
}  // namespace gcn::debug
