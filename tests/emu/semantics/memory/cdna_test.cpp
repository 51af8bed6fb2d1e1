// What the memory instructions of gfx908 and later chips do beyond those of gfx9.
#include <fmt/core.h>
#include <bit>
#include <catch2/catch.hpp>

#include "emu/state/garbage.hpp"
#include "tests/emu/semantics/memory/machine.hpp"

namespace gcn::emu::test {
namespace {

constexpr unsigned kA = isa::kFirstAgpr;
constexpr Mode kFlushAll{0x000};
constexpr Mode kKeepAll{0x0f0};

/// Bits [first, first + count) of the bytes, the lowest first.
uint32_t bits_at(Bytes memory, size_t first, unsigned count) {
  return static_cast<uint32_t>(peek<uint64_t>(memory, first / 8) >> first % 8 & first_lanes(count));
}

/// What lane 0 leaves in memory that held `old`. `space` is ds, global, flat or buffer.
template <class Word>
Word after_atomic(const char* target, std::string_view space, std::string_view operation, Word old, Word data,
                  Mode mode) {
  Machine machine(target);
  const Bytes memory = space == "ds" ? machine.lds() : Bytes(machine.buffer);
  poke(memory, 0, old);
  machine.wave.mode = mode;
  machine.set_exec(1);
  machine.set_vgpr(1, 0);
  machine.set_vgpr_pair(2, [&](unsigned) { return machine.buffer_address; });
  machine.set_vgpr_pair(4, [&](unsigned) { return data; });
  const char* const sent = sizeof(Word) == 4 ? "v4" : "v[4:5]";
  if (space == "ds") machine.run(fmt::format("ds_{} v1, {}", operation, sent));
  if (space == "global") machine.run(fmt::format("global_atomic_{} v1, {}, s[4:5]", operation, sent));
  if (space == "flat") machine.run(fmt::format("flat_atomic_{} v[2:3], {}", operation, sent));
  if (space == "buffer") machine.run(fmt::format("buffer_atomic_{} {}, off, s[8:11], 0", operation, sent));
  return peek<Word>(memory, 0);
}

}  // namespace

TEST_CASE("Memory instructions take their data from AGPRs, and give it to them") {
  Machine machine(GENERATE("gfx90a", "gfx942", "gfx950"));
  machine.set_vgpr(1, [](unsigned lane) { return 8 * lane; });
  machine.run("global_load_dwordx2 a[4:5], v1, s[4:5]");
  CHECK(machine.v(kA + 5, 9) == peek(machine.buffer, 76));
  CHECK(machine.v(5, 9) == Machine::kUntouched);
  machine.run("ds_write2_b32 v1, a5, a4 offset1:1");
  CHECK(peek(machine.lds(), 72) == peek(machine.buffer, 76));
  machine.run("ds_add_rtn_u32 a6, v1, a4");
  CHECK(machine.v(kA + 6, 9) == peek(machine.buffer, 76));
  CHECK(peek(machine.lds(), 72) == peek(machine.buffer, 76) + peek(machine.buffer, 72));
  machine.run("buffer_store_dword a6, v1, s[8:11], 0 offen offset:1024");
  CHECK(peek(machine.buffer, 1024 + 72) == peek(machine.buffer, 76));
  machine.set_vgpr(2, [](unsigned lane) { return 4 * (63 - lane); });
  machine.run("ds_bpermute_b32 a7, v2, a6");
  CHECK(machine.v(kA + 7, 54) == peek(machine.buffer, 76));
}

TEST_CASE("Architected scratch adds any of an SGPR, a VGPR and the offset") {
  const auto [operands, address] = GENERATE(
      table<const char*, unsigned>({{"off, off", 4}, {"v1, off", 12}, {"off, s2", 20}, {"v1, s2", 28}}));
  Machine machine("gfx942");
  machine.set_vgpr(1, 8);
  machine.wave.sgpr[2] = 16;
  machine.run(fmt::format("scratch_load_dword v3, {} offset:4", operands));
  CHECK(machine.v(3, 5) == peek(machine.scratch(), address / 4 * 256 + 4 * 5));
}

TEST_CASE("A load with any cache scope is coherent") {
  const auto [target, bits, is_coherent] =
      GENERATE(table<const char*, const char*, bool>({{"gfx942", "", false},
                                                      {"gfx942", "nt", false},
                                                      {"gfx942", "sc0", true},
                                                      {"gfx942", "sc1", true},
                                                      {"gfx950", "sc0 sc1", true},
                                                      {"gfx90a", "scc", true},
                                                      {"gfx90a", "glc", true}}));
  Machine machine(target);
  machine.set_vgpr(1, 8);
  machine.run(fmt::format("global_load_dword v2, v1, s[4:5] {}", bits));
  CHECK(machine.records.at(0).coherent == is_coherent);
  CHECK(machine.v(2, 7) == peek(machine.buffer, 8));
}

TEST_CASE("An atomic returns the old value with sc0, and not with sc1") {
  Machine machine("gfx942");
  poke(machine.buffer, 0, 5U);
  machine.set_exec(1);
  machine.set_vgpr(2, 3);
  machine.run("buffer_atomic_add v2, off, s[8:11], 0 sc1");
  CHECK(machine.v(2, 0) == 3);
  machine.run("buffer_atomic_add v2, off, s[8:11], 0 sc0 sc1");
  CHECK(machine.v(2, 0) == 8);
  CHECK(peek(machine.buffer, 0) == 11);
}

TEST_CASE("With ECC, a d16 load clears the other half") {
  Machine machine(GENERATE("gfx908", "gfx90a", "gfx942", "gfx950"));
  poke<uint16_t>(machine.buffer, 0, 0x1280);
  poke<uint16_t>(machine.lds(), 0, 0x3456);
  machine.set_vgpr(1, 0);
  machine.run("global_load_short_d16_hi v2, v1, s[4:5]");
  machine.run("global_load_sbyte_d16 v3, v1, s[4:5]");
  machine.run("ds_read_u16_d16 v4, v1");
  CHECK(std::array{machine.v(2, 1), machine.v(3, 1), machine.v(4, 1)} ==
        std::array{0x1280'0000U, 0xff80U, 0x3456U});
}

TEST_CASE("A transposing read gives each lane a column of its row's matrix") {
  const auto [mnemonic, bits, elements] =
      GENERATE(table<const char*, unsigned, unsigned>({{"ds_read_b64_tr_b16", 16, 4},
                                                       {"ds_read_b64_tr_b8", 8, 8},
                                                       {"ds_read_b64_tr_b4", 4, 16},
                                                       {"ds_read_b96_tr_b6", 6, 16}}));
  Machine machine("gfx950");
  const auto address_of = [](unsigned lane) { return 48 * (63 - lane); };
  machine.set_vgpr(1, address_of);
  const std::string line = fmt::format("{} a[2:{}], v1 offset:16", mnemonic, 1 + bits * elements / 32);
  machine.run(line);
  std::vector<uint32_t> expected;
  std::vector<uint32_t> actual;
  for (unsigned lane = 0; lane < kWaveSize; ++lane) {
    std::array<uint32_t, 6> result{machine.v(kA + 2, lane), machine.v(kA + 3, lane), machine.v(kA + 4, lane)};
    for (unsigned n = 0; n < elements; ++n) {
      const unsigned reader = lane / 16 * 16 + n * (16 / elements) + lane % 16 / elements;
      expected.push_back(
          bits_at(machine.lds(), 8 * (address_of(reader) + 16) + lane % elements * bits, bits));
      actual.push_back(bits_at(std::as_writable_bytes(std::span(result)), n * bits, bits));
    }
  }
  CHECK(actual == expected);

  machine.set_exec(first_lanes(32));
  machine.run(line);
  CHECK_THAT(machine.surroundings.fault.value().message, Catch::Contains("needs all 64 lanes"));
}

TEST_CASE("A load into LDS gives each lane a place after M0, of 4 or 16 bytes") {
  const auto [type, bytes] = GENERATE(table<std::string, unsigned>({{"ubyte", 1},
                                                                    {"sbyte", 1},
                                                                    {"ushort", 2},
                                                                    {"sshort", 2},
                                                                    {"dword", 4},
                                                                    {"dwordx3", 12},
                                                                    {"dwordx4", 16}}));
  const std::string space = GENERATE("global", "buffer", "scratch");
  if (space == "scratch" && bytes > 4) return;
  CAPTURE(type, space);
  constexpr uint32_t kBase = 150 * 1024;
  Machine machine("gfx950");
  machine.lds_pool.resize(160 * 1024);
  fill_with_garbage(machine.lds_pool, 5);
  machine.surroundings.lds = machine.lds_pool;
  std::vector<std::byte> expected = machine.lds_pool;
  machine.set_m0(kBase);
  machine.set_exec(~LaneMask{2});
  machine.set_vgpr(
      1, [&, is_private = space == "scratch"](unsigned lane) { return is_private ? 0 : 32 * lane; });
  if (space == "global") machine.run(fmt::format("global_load_lds_{} v1, s[4:5] offset:8", type));
  if (space == "scratch") machine.run(fmt::format("scratch_load_lds_{} v1, off offset:8", type));
  if (space == "buffer") machine.run(fmt::format("buffer_load_{} v1, s[8:11], 0 offen offset:8 lds", type));
  for (unsigned lane = 0; lane < kWaveSize; lane += lane == 0 ? 2 : 1) {
    const Bytes from = space == "scratch" ? machine.scratch().subspan(512 + 4 * lane)
                                          : Bytes(machine.buffer).subspan(32 * lane + 8);
    const Bytes to = Bytes(expected).subspan(kBase + 8 + (bytes > 4 ? 16 : 4) * lane);
    const bool is_negative = type[0] == 's' && peek<int8_t>(from, bytes - 1) < 0;
    poke(to, 0, is_negative ? -1 : 0);
    std::copy_n(from.begin(), bytes, to.begin());
  }
  CHECK((machine.lds_pool == expected));

  machine.set_vgpr(1, kBase);
  machine.run("ds_read_b32 v2, v1 offset:8");
  CHECK(machine.v(2, 0) == peek(expected, kBase + 8));
}

TEST_CASE("A wide load into LDS writes 0 for the dwords outside its buffer") {
  Machine machine("gfx950");
  machine.describe_buffer({.base = machine.buffer_address, .num_records = 24});
  machine.set_m0(0);
  machine.set_vgpr(1, [](unsigned lane) { return 16 * lane; });
  machine.run("buffer_load_dwordx4 v1, s[8:11], 0 offen lds");
  CHECK(std::array{peek(machine.lds(), 20), peek(machine.lds(), 24), peek(machine.lds(), 1020)} ==
        std::array{peek(machine.buffer, 20), 0U, 0U});
}

TEST_CASE("Packed atomics add each half, and round to nearest even") {
  const char* const space = GENERATE("ds", "global", "flat", "buffer");
  CAPTURE(space);
  const auto sum = [&](const char* operation, uint32_t old, uint32_t data) {
    return after_atomic("gfx950", space, operation, old, data, kKeepAll);
  };
  // 1.5 + 2 and -1 + 0.25; then 2048 + 1 and 2050 + 1, which are ties; then an overflow, and a NaN.
  CHECK(sum("pk_add_f16", 0x3e00'bc00, 0x4000'3400) == 0x4300'ba00);
  CHECK(sum("pk_add_f16", 0x6800'6801, 0x3c00'3c00) == 0x6800'6802);
  CHECK(sum("pk_add_f16", 0x7bff'7c01, 0x7bff'3c00) == 0x7c00'7e01);
  // The same in bf16, with ties at 256 + 1 and 258 + 1.
  CHECK(sum("pk_add_bf16", 0x3fc0'bf80, 0x4000'3e80) == 0x4060'bf40);
  CHECK(sum("pk_add_bf16", 0x4380'4381, 0x3f80'3f80) == 0x4380'4382);
  CHECK(sum("pk_add_bf16", 0x7f7f'7f81, 0x7f7f'3f80) == 0x7f80'7fc1);
}

TEST_CASE("Packed atomics of LDS can return the old value") {
  const auto [mnemonic, one, two] = GENERATE(table<const char*, uint32_t, uint32_t>(
      {{"ds_pk_add_rtn_f16", 0x3c00, 0x4000}, {"ds_pk_add_rtn_bf16", 0x3f80, 0x4000}}));
  Machine machine("gfx942");
  poke(machine.lds(), 0, 0U);
  machine.set_vgpr(1, 0);
  machine.set_vgpr(2, one << 16);
  machine.run(fmt::format("{} v3, v1, v2", mnemonic));
  CHECK(std::array{machine.v(3, 0), machine.v(3, 1), machine.v(3, 2)} ==
        std::array{0U, one << 16, two << 16});
}

TEST_CASE("Float atomics follow MODE in LDS, and fixed rules in memory") {
  const Mode mode = GENERATE(kFlushAll, kKeepAll);
  const uint32_t by_mode = mode == kKeepAll ? 3 : 0;
  CHECK(after_atomic("gfx908", "global", "add_f32", 1U, 2U, mode) == 0);
  CHECK(after_atomic("gfx942", "flat", "add_f32", 1U, 2U, mode) == 0);
  CHECK(after_atomic("gfx908", "buffer", "pk_add_f16", 1U, 2U, mode) == 3);
  CHECK(after_atomic("gfx942", "global", "pk_add_bf16", 1U, 2U, mode) == 3);
  CHECK(after_atomic<uint64_t>("gfx90a", "global", "add_f64", 1, 2, mode) == 3);
  CHECK(after_atomic<uint64_t>("gfx90a", "global", "max_f64", 1, 2, mode) == 2);
  CHECK(after_atomic("gfx942", "ds", "add_f32", 1U, 2U, mode) == by_mode);
  CHECK(after_atomic("gfx942", "ds", "pk_add_f16", 1U, 2U, mode) == by_mode);
  CHECK(after_atomic<uint64_t>("gfx942", "ds", "add_f64", 1, 2, mode) == 3);
}

TEST_CASE("From gfx90a on, a signalling NaN wins a minimum or a maximum") {
  constexpr auto kOne = std::bit_cast<uint64_t>(1.0);
  constexpr uint64_t kSignalling = 0x7ff0'0000'0000'0001;
  constexpr uint64_t kQuieted = 0x7ff8'0000'0000'0001;
  CHECK(after_atomic("gfx90a", "global", "min_f64", kOne, kSignalling, kKeepAll) == kQuieted);
  CHECK(after_atomic("gfx90a", "global", "min_f64", kOne, kQuieted, kKeepAll) == kOne);
  CHECK(after_atomic("gfx942", "ds", "max_f64", kSignalling, kOne, kKeepAll) == kQuieted);
  CHECK(after_atomic("gfx900", "ds", "max_f64", kSignalling, kOne, kKeepAll) == kOne);
}

}  // namespace gcn::emu::test
