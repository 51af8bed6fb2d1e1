// Scalar, buffer, flat and scratch accesses: ranges, faults and layouts.
#include <catch2/catch.hpp>
#include <thread>

#include "emu/semantics/memory/apertures.hpp"
#include "tests/emu/semantics/memory/machine.hpp"

namespace gcn::emu::test {

using Catch::Contains;

TEST_CASE("An access that leaves its buffer by one byte faults, after the listener and before any store") {
  Machine machine("gfx900");
  const std::vector<std::byte> before = machine.buffer;
  machine.set_vgpr(1, [](unsigned lane) { return lane == 9 ? Machine::kBufferBytes - 3 : 4 * lane; });
  machine.run("global_store_dword v1, v2, s[4:5]");
  REQUIRE(machine.wave.status == WaveStatus::faulted);
  CHECK(machine.surroundings.fault->kind == FaultKind::global_out_of_range);
  CHECK_THAT(machine.surroundings.fault->message, Contains("4-byte store") && Contains("the buffer"));
  CHECK(machine.surroundings.fault->places.at(0).lanes == lane_bit(9));
  CHECK(machine.records.at(0).dropped.no_buffer == lane_bit(9));
  CHECK((machine.buffer == before));
}

TEST_CASE("Wild addresses fault") {
  Machine machine("gfx803");
  const uint64_t before_buffer = machine.buffer_address - 4;
  const uint64_t start = GENERATE_COPY(uint64_t{0}, UINT64_MAX - 7, before_buffer, uint64_t{1} << 47);
  machine.set_vgpr_pair(2, [&](unsigned lane) { return start + 4 * lane; });
  machine.run("flat_load_dword v1, v[2:3]");
  CHECK(machine.wave.status == WaveStatus::faulted);
  CHECK(machine.v(1, 5) == Machine::kUntouched);
}

TEST_CASE("Lanes may go to different buffers, and a read-only one takes no stores") {
  Machine machine("gfx803");
  std::vector<std::byte> table(4, std::byte{7});
  const uint64_t address = machine.memory.map(table.data(), 4, "the table", Permission::read_only);
  machine.set_vgpr_pair(2,
                        [&](unsigned lane) { return lane % 2 == 0 ? machine.buffer_address + 1 : address; });
  machine.run("flat_load_dword v1, v[2:3]");
  CHECK(machine.v(1, 0) == peek(machine.buffer, 1));
  CHECK(machine.v(1, 1) == 0x0707'0707);
  machine.run("flat_store_byte v[2:3], v1");
  CHECK_THAT(machine.surroundings.fault.value().message, Contains("read-only"));
}

TEST_CASE("Global atomics hold across host threads") {
  Machine machine("gfx900");
  constexpr unsigned kRounds = 5000;
  const unsigned counters = GENERATE(1, 2);
  poke<uint64_t>(machine.buffer, 0, 0);
  machine.set_vgpr(1, [&](unsigned lane) { return 4 * (lane % counters); });
  machine.set_vgpr(2, 1);
  const auto step = prepare_memory(machine.assemble("global_atomic_add v1, v2, s[4:5]"), machine.settings);
  const auto count = [&] {
    Wave wave = machine.wave;
    Surroundings surroundings{.memory = &machine.memory};
    for (unsigned round = 0; round < kRounds; ++round) step->run(wave, surroundings);
  };
  std::thread other(count);
  count();
  other.join();
  CHECK(peek(machine.buffer, 0) == 2 * kRounds * kWaveSize / counters);
}

TEST_CASE("global_* adds a signed immediate and an unsigned VGPR offset") {
  Machine machine("gfx900");
  machine.wave.set_sgpr_pair(4, machine.buffer_address - 0x8000'0000);
  machine.set_vgpr(1, 0x8000'0010);
  machine.run("global_load_dword v2, v1, s[4:5] offset:-8");
  CHECK(machine.v(2, 0) == peek(machine.buffer, 8));
}

TEST_CASE("A scalar load may run past the end of a buffer, but not start there") {
  Machine machine("gfx900");
  if (GENERATE(false, true)) machine.surroundings.listener = nullptr;
  std::vector<std::byte> bytes(6, std::byte{1});
  machine.wave.set_sgpr_pair(4, machine.memory.map(bytes.data(), bytes.size(), "six bytes"));
  machine.wave.sgpr[34] = 9;
  machine.run("s_load_dwordx4 s[32:35], s[4:5], 2");
  CHECK(machine.wave.sgpr_pair(32) == 0x0101'0101'0101);
  CHECK(machine.wave.sgpr[34] == 0);
  machine.run("s_load_dword s32, s[4:5], 8");
  CHECK(machine.wave.status == WaveStatus::faulted);
}

TEST_CASE("Scalar offsets count dwords in an immediate before gfx8, and bytes in a register") {
  Machine machine(GENERATE("gfx600", "gfx701", "gfx803", "gfx900"));
  machine.surroundings.listener = nullptr;
  machine.run("s_load_dword s32, s[4:5], 4");
  CHECK(machine.wave.sgpr[32] == peek(machine.buffer, machine.generation() < isa::Generation::gfx8 ? 16 : 4));
  machine.wave.sgpr[1] = 9;
  machine.run("s_load_dword s32, s[4:5], s1");
  CHECK(machine.wave.sgpr[32] == peek(machine.buffer, 8));
}

TEST_CASE("s_buffer_load checks each dword against stride times records") {
  Machine machine("gfx803");
  machine.describe_buffer({.base = machine.buffer_address, .stride = 4, .num_records = 3});
  machine.wave.sgpr[34] = 9;
  machine.run("s_buffer_load_dwordx4 s[32:35], s[8:11], 4");
  CHECK(machine.wave.sgpr_pair(32) == peek<uint64_t>(machine.buffer, 4));
  CHECK(machine.wave.sgpr[34] == 0);
  CHECK(machine.records.at(1).dropped.past_descriptor == 1);
}

TEST_CASE("Each generation has its own buffer range check") {
  // Lane n has the index n and the offset 4 n. The result is how many lanes are in range on gfx7, 8 and 9.
  using Counts = std::array<unsigned, 3>;
  const auto [stride, swizzle, operands, counts] = GENERATE(table<uint32_t, bool, const char*, Counts>({
      {0, false, "v2, s[8:11], 0 offen", {10, 10, 10}},
      {0, false, "v2, s[8:11], 8 offen", {8, 8, 8}},
      {8, false, "v1, s[8:11], 0 idxen", {40, 5, 40}},
      {8, true, "v1, s[8:11], 0 idxen", {40, 40, 40}},
      {8, false, "v[1:2], s[8:11], 0 idxen offen", {2, 4, 40}},
      {8, false, "v2, s[8:11], 0 offen", {64, 10, 10}},
  }));
  const unsigned column = GENERATE(0, 1, 2);
  Machine machine(std::array{"gfx701", "gfx803", "gfx900"}[column]);
  CAPTURE(stride, swizzle, operands, column);
  machine.describe_buffer(
      {.base = machine.buffer_address, .stride = stride, .num_records = 40, .swizzle = swizzle});
  machine.set_vgpr(1, [](unsigned lane) { return lane; });
  machine.set_vgpr(2, [](unsigned lane) { return 4 * lane; });
  machine.run(std::string("buffer_load_dword v3, ") + operands);
  CHECK(machine.records.at(0).performed() == first_lanes(counts[column]));
  CHECK((machine.v(3, 63) == 0) == (counts[column] < 64));
}

TEST_CASE("From gfx8 on, an soffset beyond the records switches an access off") {
  Machine machine(GENERATE("gfx803", "gfx900"));
  machine.describe_buffer({.base = machine.buffer_address, .num_records = 16});
  machine.wave.sgpr[20] = GENERATE(16U, 0x4000'0000U, 0xffff'fff0U);
  machine.run("buffer_load_dword v1, off, s[8:11], s20 offset:16");
  machine.run("buffer_load_dword v2, off, s[8:11], s20");
  CHECK(std::pair(machine.v(1, 0), machine.v(2, 0)) == std::pair(0U, 0U));
  CHECK_FALSE(machine.surroundings.fault);
}

TEST_CASE("On gfx9 the last byte of a dword, a format or an atomic must be in range") {
  const auto [line, needed] = GENERATE(table<const char*, uint32_t>({
      {"buffer_load_ubyte v2, off, s[8:11], 8", 9},
      {"buffer_load_dword v2, off, s[8:11], 8", 12},
      {"tbuffer_load_format_xy v[2:3], off, s[8:11], 8 format:[BUF_DATA_FORMAT_32_32]", 16},
      {"buffer_atomic_add_x2 v[2:3], off, s[8:11], 8", 16},
  }));
  Machine machine("gfx900");
  for (const uint32_t records : {needed - 1, needed}) {
    machine.describe_buffer({.base = machine.buffer_address, .num_records = records});
    machine.run(line);
    CHECK((machine.records.at(0).performed() != 0) == (records == needed));
  }
}

TEST_CASE("A wide buffer access is checked dword by dword") {
  Machine machine(GENERATE("gfx600", "gfx900"));
  machine.describe_buffer({.base = machine.buffer_address, .num_records = 8});
  machine.run("buffer_load_dwordx4 v[4:8], off, s[8:11], 0 tfe");
  CHECK(std::array{machine.v(5, 0), machine.v(6, 0), machine.v(8, 0)} ==
        std::array{peek(machine.buffer, 4), 0U, 0U});
  const uint32_t beyond = peek(machine.buffer, 8);
  machine.run("buffer_store_dwordx2 v[10:11], off, s[8:11], 0 offset:4");
  CHECK(peek(machine.buffer, 4) == Machine::kUntouched);
  CHECK(peek(machine.buffer, 8) == beyond);
}

TEST_CASE("A descriptor without a data format is unbound") {
  Machine machine("gfx803");
  machine.describe_buffer({.base = machine.buffer_address, .num_records = 64, .format = {}});
  machine.run(GENERATE("buffer_load_dword v1, off, s[8:11], 0", "buffer_load_format_x v1, off, s[8:11], 0"));
  CHECK(machine.v(1, 0) == 0);
}

TEST_CASE("addr64 has no range, and gfx6 rounds dwords down") {
  Machine machine(GENERATE("gfx600", "gfx701"));
  machine.describe_buffer({});
  machine.set_vgpr_pair(2, [&](unsigned lane) { return machine.buffer_address + 4 * lane; });
  machine.run("buffer_load_dword v1, v[2:3], s[8:11], 4 addr64 offset:1");
  CHECK(machine.v(1, 2) == peek(machine.buffer, machine.generation() == isa::Generation::gfx6 ? 12 : 13));
}

TEST_CASE("A swizzled buffer interleaves the elements of neighbouring indices") {
  Machine machine("gfx701");
  machine.describe_buffer({.base = machine.buffer_address,
                           .stride = 32,
                           .num_records = 64,
                           .swizzle = true,
                           .element_size = 8,
                           .index_stride = 16});
  machine.set_vgpr(1, [](unsigned lane) { return lane; });
  machine.run("buffer_load_dwordx2 v[2:3], v1, s[8:11], 16 idxen offset:12");
  // Index 19 is the fourth of the second block, which starts at 512.
  CHECK(machine.v(2, 19) == peek(machine.buffer, 16 + 512 + 128 + 3 * 8 + 4));
  CHECK(machine.v(3, 19) == peek(machine.buffer, 16 + 512 + 256 + 3 * 8));
}

TEST_CASE("Buffer and flat instructions see the same private memory, even misaligned") {
  Machine machine(GENERATE("gfx701", "gfx803", "gfx900"));
  machine.describe_buffer(BufferDescriptor::for_scratch(machine.wave.scratch.address(), 1 << 20));
  machine.set_vgpr_pair(4, [](unsigned lane) { return 0x8877'6655'4433'2200 + lane; });
  machine.wave.sgpr[32] = 4 * kWaveSize;
  machine.run("buffer_store_dwordx2 v[4:5], off, s[8:11], s32 offset:2");
  CHECK(peek<uint16_t>(machine.scratch(), 256 + 4 * 7 + 2) == 0x2207);
  machine.set_vgpr_pair(
      2, [&](unsigned /*lane*/) { return apertures_of(machine.settings.target).private_base + 6; });
  machine.run("flat_load_dwordx2 v[6:7], v[2:3]");
  CHECK(std::pair(machine.v(6, 7), machine.v(7, 7)) == std::pair(0x4433'2207U, 0x8877'6655U));
  CHECK(machine.records.at(0).space == Space::scratch);
}

TEST_CASE("Scratch instructions reach a buffer that their base points at") {
  Machine machine("gfx900");
  machine.wave.set_sgpr_pair(isa::kFlatScratch, machine.buffer_address);
  machine.set_vgpr(1, 8);
  machine.set_vgpr(2, [](unsigned lane) { return 100 + lane; });
  machine.run("scratch_store_dword v1, v2, off");
  CHECK(peek(machine.buffer, 2 * 256 + 4 * 7) == 107);
  machine.wave.sgpr[20] = 55;
  machine.run("s_scratch_store_dword s20, s[4:5], 12");
  CHECK(peek(machine.buffer, 12) == 55);
}

TEST_CASE("Past its share of scratch a wave reads 0, unless the size was a guess at the stack") {
  Machine machine("gfx900");
  machine.describe_buffer(BufferDescriptor::for_scratch(machine.wave.scratch.address(), 1 << 20));
  machine.set_vgpr(1, [](unsigned lane) { return std::array{0U, Machine::kPrivateBytes, -4U}[lane % 3]; });
  const std::string line =
      GENERATE("scratch_load_dword v2, v1, off", "buffer_load_dword v2, v1, s[8:11], 0 offen");
  machine.run(line);
  CHECK(std::array{machine.v(2, 0), machine.v(2, 1), machine.v(2, 2)} ==
        std::array{peek(machine.scratch(), 0), 0U, 0U});
  CHECK_FALSE(machine.surroundings.fault);
  machine.settings.dynamic_stack = true;
  machine.run(line);
  CHECK_THAT(machine.surroundings.fault.value().message, Contains("stack overflowed"));
  CHECK(machine.surroundings.fault->kind == FaultKind::stack_overflow);
}

TEST_CASE("The lanes of a flat access go to their own spaces, whatever M0 holds") {
  Machine machine(GENERATE("gfx701", "gfx900"));
  const Apertures apertures = apertures_of(machine.settings.target);
  const std::array bases{apertures.shared_base, apertures.private_base, machine.buffer_address};
  machine.set_m0(0);
  machine.set_vgpr_pair(2, [&](unsigned lane) { return bases[lane % 3] + 8; });
  machine.run("flat_load_dword v2, v[2:3]");
  CHECK(machine.v(2, 0) == peek(machine.lds(), 8));
  CHECK(machine.v(2, 1) == peek(machine.scratch(), 2 * 256 + 4));
  CHECK(machine.v(2, 2) == peek(machine.buffer, 8));
  CHECK(machine.records.size() == 3);
}

TEST_CASE("Loads into LDS give each lane a dword after M0") {
  const auto [target, line, start] = GENERATE(table<const char*, const char*, unsigned>({
      {"gfx701", "buffer_load_sbyte v1, s[8:11], 0 offen offset:4 lds", 64},
      {"gfx803", "buffer_load_sbyte v1, s[8:11], 0 offen offset:4 lds", 68},
      {"gfx900", "global_load_sbyte v1, s[4:5] offset:4 lds", 68},
  }));
  Machine machine(target);
  machine.set_m0(64);
  machine.set_vgpr(1, [](unsigned lane) { return lane; });
  poke<int8_t>(machine.buffer, 4 + 9, -3);
  machine.run(line);
  CHECK(peek<int32_t>(machine.lds(), start + 4 * 9) == -3);
  CHECK(machine.v(0, 0) == Machine::kUntouched);
}

TEST_CASE("buffer_store_lds_dword stores from LDS") {
  Machine machine(GENERATE("gfx803", "gfx900"));
  machine.describe_buffer(
      {.base = machine.buffer_address, .stride = 8, .num_records = 512, .format = {}, .add_tid = true});
  machine.set_m0(64);
  machine.run("buffer_store_lds_dword s[8:11], 0 lds");
  CHECK(peek(machine.buffer, 8 * 9) == peek(machine.lds(), 64 + 4 * 9));
}

}  // namespace gcn::emu::test
