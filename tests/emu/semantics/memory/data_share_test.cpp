#include <catch2/catch.hpp>

#include "emu/semantics/memory/lds_direct.hpp"
#include "tests/emu/semantics/memory/machine.hpp"

namespace gcn::emu::test {

TEST_CASE("An LDS access past the window gives 0, stores nothing and spares the neighbours") {
  Machine machine(GENERATE("gfx600", "gfx701", "gfx803", "gfx900"));
  std::vector<std::byte> expected = machine.lds_pool;
  poke(expected, 2 * Machine::kWindowBytes - 4, Machine::kUntouched);
  machine.set_vgpr(1,
                   [](unsigned lane) { return lane == 63 ? 0x10000 : Machine::kWindowBytes - 4 + 4 * lane; });
  machine.run("ds_write_b32 v1, v2");
  CHECK((machine.lds_pool == expected));
  CHECK(machine.records.at(0).dropped.past_window == ~lane_bit(0));
  for (const char* line : {"ds_read_b32 v3, v1", "ds_or_rtn_b32 v3, v1, v2"}) {
    machine.set_vgpr(3, 9);
    machine.run(line);
    CHECK(machine.v(3, 0) == Machine::kUntouched);
    CHECK(machine.v(3, 1) == 0);
    CHECK(machine.v(3, 63) == 0);
  }
  CHECK((machine.lds_pool == expected));
}

TEST_CASE("M0 limits LDS up to gfx8") {
  Machine machine(GENERATE("gfx600", "gfx701", "gfx803", "gfx900"));
  const bool limits = machine.generation() != isa::Generation::gfx9;
  machine.set_vgpr(1, [](unsigned lane) { return 4 * lane; });
  const auto [m0, allowed] =
      GENERATE(table<uint32_t, unsigned>({{0, 0}, {8, 2}, {9, 3}, {0x10000, 64}, {0x20004, 1}}));
  machine.set_m0(m0);
  machine.run("ds_read_b32 v2, v1");
  CHECK(machine.records.at(0).dropped.past_m0 == (limits ? ~first_lanes(allowed) : 0));
  CHECK(machine.records[0].m0 == (limits ? M0Use::limit : M0Use::none));
  CHECK(machine.records[0].pattern == AddressPattern::consecutive);
  CHECK(machine.v(2, 5) == (limits && allowed <= 5 ? 0 : peek(machine.lds(), 20)));
}

TEST_CASE("Misaligned DS addresses are rounded down before gfx9, and for atomics always") {
  Machine machine(GENERATE("gfx701", "gfx803", "gfx900"));
  const bool exact = machine.generation() == isa::Generation::gfx9;
  machine.set_vgpr(1, 29);
  machine.run("ds_read_b96 v[2:4], v1");
  CHECK(machine.v(2, 0) == peek(machine.lds(), exact ? 29 : 16));
  CHECK(machine.records.at(0).rounded_down == (exact ? 0 : kAllLanes));
  const uint32_t old = peek(machine.lds(), 28);
  machine.run("ds_add_rtn_u32 v2, v1, v1");
  CHECK(machine.v(2, 0) == old);
  CHECK(machine.v(2, 3) == old + 3 * 29);
  CHECK(machine.records.at(0).misalignment[0] == 1);
}

TEST_CASE("On gfx9 an access that straddles the window's end is wholly out of range") {
  Machine machine("gfx900");
  machine.set_vgpr(1, Machine::kWindowBytes - 4);
  machine.run("ds_read_b64 v[2:3], v1");
  CHECK(machine.v(2, 0) == 0);
  machine.run("ds_read2_b32 v[2:3], v1 offset1:1");
  CHECK(machine.v(2, 0) == peek(machine.lds(), Machine::kWindowBytes - 4));
  CHECK(machine.v(3, 0) == 0);
}

TEST_CASE("An offset rescues a negative DS base from gfx7 on") {
  Machine machine(GENERATE("gfx600", "gfx701"));
  machine.set_vgpr(1, -4U);
  machine.run("ds_read_b32 v1, v1 offset:8");
  CHECK(machine.v(1, 0) == (machine.generation() == isa::Generation::gfx6 ? 0 : peek(machine.lds(), 4)));
}

TEST_CASE("Of stores to one address the highest lane wins, and of write2's the first value") {
  Machine machine("gfx803");
  machine.set_vgpr(1, 0U);
  machine.set_vgpr(2, [](unsigned lane) { return lane; });
  machine.set_exec(0xff0);
  machine.run("ds_write2_b32 v1, v2, v3 offset0:2 offset1:2");
  CHECK(peek(machine.lds(), 8) == 11);
  CHECK(machine.records.at(0).pattern == AddressPattern::uniform);
  CHECK(machine.records[0].stored_byte(7, 0) == 7);
}

TEST_CASE("A two-address load may overwrite its own address") {
  Machine machine("gfx803");
  machine.set_vgpr(2, 16);
  machine.run("ds_read2_b32 v[2:3], v2 offset1:1");
  CHECK(machine.v(3, 0) == peek(machine.lds(), 20));
  CHECK(machine.records.at(1).destination.register_of(0) == 3);
}

TEST_CASE("src2 takes a signed distance from the offset or from the VGPR") {
  Machine machine("gfx701");
  machine.set_exec(1);
  machine.set_vgpr(1, 64);
  machine.run("ds_write_src2_b32 v1 offset:0x7ffe");
  CHECK(peek(machine.lds(), 64) == peek(machine.lds(), 56));
  machine.set_vgpr(1, 64 | -3U << 17);
  machine.run("ds_write_src2_b32 v1 offset:0x8000");
  CHECK(peek(machine.lds(), 64) == peek(machine.lds(), 52));
}

TEST_CASE("Float atomics pass over NaN, order the zeros and follow MODE's denormal rules") {
  static constexpr uint32_t kNan = 0x7fc0'0001, kMinusZero = 0x8000'0000, kInfinity = 0x7f80'0000,
                            kKeep = 0x30;
  const auto [line, mode, old, data, expected] =
      GENERATE(table<const char*, uint32_t, uint32_t, uint32_t, uint32_t>({
          {"ds_min_f32 v1, v2", 0, kNan, kInfinity, kInfinity},
          {"ds_max_f32 v1, v2", 0, kInfinity, kNan, kInfinity},
          {"ds_min_f32 v1, v2", 0, 0, kMinusZero, kMinusZero},
          {"ds_max_f32 v1, v2", 0, kMinusZero, 0, 0},
          {"ds_add_f32 v1, v2", 0, 1, 2, 0},
          {"ds_add_f32 v1, v2", kKeep, 1, 2, 3},
          {"ds_add_f32 v1, v2", 0, kInfinity, kInfinity | kMinusZero, 0xffc0'0000},
          {"ds_cmpst_f32 v1, v2, v3", 0, 0, kMinusZero, Machine::kUntouched},
          {"ds_cmpst_f32 v1, v2, v3", 0, kNan, kNan, kNan},
      }));
  Machine machine("gfx803");
  machine.wave.mode.bits = mode;
  machine.set_exec(1);
  machine.set_vgpr(1, 0U);
  machine.set_vgpr(2, data);
  poke(machine.lds(), 0, old);
  machine.run(line);
  CHECK(peek(machine.lds(), 0) == expected);
}

TEST_CASE("Registers out of range: a source reads v0, and a destination cancels the instruction") {
  Machine machine("gfx900");
  machine.set_vgpr(0, 8);
  machine.run("ds_write_b32 v200, v201");
  CHECK(peek(machine.lds(), 8) == 8);
  machine.run("ds_read_b64 v[31:32], v0");
  CHECK(machine.v(31, 0) == Machine::kUntouched);
  CHECK(machine.records.empty());
}

TEST_CASE("M0 holds the base and the size of GDS") {
  Machine machine(GENERATE("gfx600", "gfx900"));
  machine.set_m0(0x100 << 16 | 8);
  machine.set_vgpr(1, [](unsigned lane) { return 4 * lane; });
  const uint32_t beyond = peek(machine.gds(), 0x108);
  machine.run("ds_write_b32 v1, v1 gds");
  CHECK(peek(machine.gds(), 0x104) == 4);
  CHECK(peek(machine.gds(), 0x108) == beyond);
  CHECK(machine.records.at(0).space == Space::gds);
  machine.set_m0(0xfffcU << 16 | 0xffff);
  machine.run("ds_read_b32 v2, v1 gds");
  CHECK(machine.records.at(0).performed() == 1);
}

TEST_CASE("ds_append and ds_consume count the active lanes once") {
  Machine machine(GENERATE("gfx600", "gfx803", "gfx900"));
  machine.set_exec(0b1110);
  // In LDS, M0 is neither a base nor a limit.
  machine.set_m0(GENERATE(0U, 16U, ~0U));
  poke(machine.lds(), 20, 100U);
  machine.run("ds_append v1 offset:20");
  CHECK(std::array{machine.v(1, 0), machine.v(1, 1), machine.v(1, 3)} ==
        std::array{Machine::kUntouched, 100U, 100U});
  CHECK(peek(machine.lds(), 20) == 103);
  machine.set_m0(32 << 16 | 8);
  poke(machine.gds(), 36, 100U);
  machine.run("ds_consume v1 offset:4 gds");
  CHECK(machine.v(1, 2) == 100);
  CHECK(peek(machine.gds(), 36) == 97);
}

TEST_CASE("ds_ordered_count adds or swaps the first active lane's value") {
  Machine machine("gfx803");
  machine.set_exec(0b1100);
  machine.set_m0(64 << 16);
  machine.set_vgpr(1, [](unsigned lane) { return 10 * lane; });
  poke(machine.gds(), 68, 5U);
  machine.run("ds_ordered_count v2, v1 offset:0x304 gds");
  CHECK(machine.v(2, 3) == 5);
  machine.run("ds_ordered_count v2, v1 offset:0x1304 gds");
  CHECK(machine.v(2, 3) == 25);
  CHECK(peek(machine.gds(), 68) == 20);
  machine.run("ds_ordered_count v2, v1 offset:0x3304 gds");
  CHECK_THAT(machine.surroundings.fault.value().message, Catch::Contains("'wrap' is not emulated"));
}

TEST_CASE("ds_swizzle_b32 reads the lane that its pattern names") {
  const auto [target, pattern, source_of_37] = GENERATE(table<const char*, const char*, unsigned>({
      {"gfx600", "swizzle(QUAD_PERM,3,2,1,0)", 38},
      {"gfx701", "swizzle(SWAP,16)", 53},
      {"gfx803", "swizzle(REVERSE,8)", 34},
      {"gfx900", "swizzle(BROADCAST,16,9)", 41},
      {"gfx900", "0xc020", 38},
      {"gfx900", "0xc4c0", 63},
      {"gfx900", "0xe000", 52},
      {"gfx900", "0xe010", 42},
      {"gfx803", "0xc020", 36},
  }));
  Machine machine(target);
  machine.set_vgpr(1, [](unsigned lane) { return 100 + lane; });
  machine.run(std::string("ds_swizzle_b32 v2, v1 offset:") + pattern);
  CHECK(machine.v(2, 37) == 100 + source_of_37);
  machine.set_exec(lane_bit(37));
  machine.run(std::string("ds_swizzle_b32 v2, v1 offset:") + pattern);
  CHECK(machine.v(2, 37) == 0);
}

TEST_CASE("ds_bpermute_b32 pulls and ds_permute_b32 pushes") {
  Machine machine(GENERATE("gfx803", "gfx900"));
  machine.set_exec(0b10111);
  machine.set_vgpr(1, [](unsigned lane) { return 256 + 4 * std::min(lane, 2U); });
  machine.set_vgpr(2, [](unsigned lane) { return 100 + lane; });
  const auto first_five = [&] {
    return std::vector<uint32_t>(&machine.wave.vgpr[3][0], &machine.wave.vgpr[3][5]);
  };
  machine.run("ds_bpermute_b32 v3, v1, v2 offset:4");
  CHECK(first_five() == std::vector<uint32_t>{101, 102, 0, Machine::kUntouched, 0});
  machine.run("ds_permute_b32 v3, v1, v2");
  CHECK(first_five() == std::vector<uint32_t>{100, 101, 104, Machine::kUntouched, 0});
}

TEST_CASE("Global wave sync") {
  Machine machine(GENERATE("gfx701", "gfx900"));
  machine.set_m0(3 << 16);
  std::array<Wave, 3> waves{machine.wave, machine.wave, machine.wave};
  const auto passes = [&](unsigned wave, const std::string& line, uint32_t operand = 0) {
    machine.wave = waves.at(wave);
    machine.set_vgpr(1, operand);
    machine.run(line + " gds");
    const bool waits = machine.wave.status == WaveStatus::yielding;
    CHECK((machine.wave.pc == waves[wave].pc) == waits);
    waves[wave] = machine.wave;
    return !waits;
  };
  SECTION("a barrier holds waves until the last arrives, round after round") {
    passes(0, "ds_gws_init v1", 2);
    for (int round = 0; round < 2; ++round) {
      for (const unsigned wave : {0, 1, 0, 1}) CHECK_FALSE(passes(wave, "ds_gws_barrier v1", 2));
      for (const unsigned wave : {2, 0, 1}) CHECK(passes(wave, "ds_gws_barrier v1", 2));
    }
  }
  SECTION("a semaphore lets as many waves through as it was raised for") {
    CHECK_FALSE(passes(0, "ds_gws_sema_p"));
    passes(1, "ds_gws_sema_v offset:1");
    CHECK_FALSE(passes(0, "ds_gws_sema_p"));
    passes(1, "ds_gws_sema_v");
    CHECK(passes(0, "ds_gws_sema_p"));
    passes(1, "ds_gws_sema_br v1", 2);
    for (const bool expected : {true, true, false}) CHECK(passes(0, "ds_gws_sema_p") == expected);
    passes(1, "ds_gws_sema_release_all");
    CHECK_FALSE(passes(2, "ds_gws_sema_p"));
    CHECK(passes(0, "ds_gws_sema_p"));
  }
}

TEST_CASE("lds_direct takes its address and its type from M0") {
  const auto [m0, expected] = GENERATE(table<uint32_t, uint32_t>({{0x00015, 0xaa},
                                                                  {0x10016, 0x8899},
                                                                  {0x20014, 0x8899'aa05},
                                                                  {0x30014, 0x8899'aa05},
                                                                  {0x40015, 0xffff'ffaa},
                                                                  {0x50016, 0xffff'8899},
                                                                  {0x20017, 0x8899'aa05},
                                                                  {0x20000 | Machine::kWindowBytes, 0}}));
  Machine machine("gfx701");
  poke(machine.lds(), 0x14, 0x8899'aa05);
  machine.set_exec(0xf0);
  machine.set_m0(m0);
  CHECK(read_lds_direct(machine.wave, machine.surroundings, machine.settings.target) == expected);
  CHECK(machine.records.at(0).m0 == M0Use::address);
}

}  // namespace gcn::emu::test
