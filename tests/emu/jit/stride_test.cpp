// Code is compiled for one wave, and must be right for others: with the same strides but other bases, at the
// edges of numbers and of memory, or with a lane astray.

#include <malloc.h>

#include <array>

#include <fmt/core.h>
#include <catch2/catch.hpp>

#include "emu/analysis/liveness.hpp"
#include "emu/semantics/memory/descriptors.hpp"
#include "tests/emu/jit/memory_bench.hpp"

namespace gcn::test {
namespace {

using Rules = std::vector<std::string_view>;
using Strides = std::array<int32_t, 8>;

constexpr unsigned kInputs = 6;

// In a rule, `@` is one of the inputs, `#` a register for data, and `$` a scalar or a constant. `%` is a
// small multiple of 4, `&` a number below 32, and `~` a mask of bits.
const Rules kArithmetic = {"v_add_co_u32_e64 @, vcc, $, @",
                           "v_add_co_u32 @, vcc, @, @",
                           "v_sub_co_u32 @, vcc, @, @",
                           "v_subrev_co_u32 @, vcc, $, @",
                           "v_addc_co_u32 @, vcc, @, @, vcc",
                           "v_subb_co_u32 @, vcc, @, @, vcc",
                           "v_lshlrev_b32 @, &, @",
                           "v_lshlrev_b32 @, 2, @",
                           "v_lshrrev_b32 @, &, @",
                           "v_lshrrev_b32 @, 1, @",
                           "v_ashrrev_i32 @, &, @",
                           "v_ashrrev_i32 @, 2, @",
                           "v_and_b32 @, ~, @",
                           "v_or_b32 @, ~, @",
                           "v_xor_b32 @, ~, @",
                           "v_xor_b32 @, @, @",
                           "v_mul_lo_u32 @, @, $",
                           "v_mul_lo_u32 @, @, @",
                           "v_mul_hi_u32 @, @, $",
                           "v_mul_hi_i32 @, @, $",
                           "v_mad_u32_u24 @, @, $, @",
                           "v_mad_i32_i24 @, @, $, @",
                           "v_min_i32 @, $, @",
                           "v_max_i32 @, @, @",
                           "v_min_u32 @, @, @",
                           "v_max_u32 @, $, @",
                           "v_bfe_u32 @, @, &, &",
                           "v_mov_b32 @, $",
                           "v_max_f32_e64 @, s1, 1.0",
                           "v_ldexp_f32 @, s0, 3",
                           "v_cvt_f32_i32 @, @",
                           "v_med3_i32 @, @, 0, s1",
                           "v_min_i32 @, 0, @",
                           "v_cmp_lt_u32 vcc, @, @; v_cndmask_b32 @, @, @, vcc",
                           "v_cmp_ge_i32 vcc, $, @; v_addc_co_u32 @, vcc, 0, @, vcc",
                           "v_lshlrev_b64 v[0:1], &, v[2:3]",
                           "v_lshlrev_b64 v[2:3], 2, v[2:3]",
                           "v_ashrrev_i64 v[0:1], &, v[3:4]",
                           "v_lshrrev_b64 v[4:5], 30, v[1:2]",
                           "v_mad_u64_u32 v[0:1], s[10:11], @, $, v[2:3]",
                           "v_mad_i64_i32 v[4:5], s[10:11], @, $, v[0:1]",
                           "v_lshl_add_u32 @, @, 3, @"};

const Rules kCdnaArithmetic = {"v_lshl_add_u64 v[0:1], v[2:3], 0, v[4:5]",
                               "v_lshl_add_u64 v[2:3], v[0:1], 2, s[0:1]",
                               "v_lshl_add_u64 v[4:5], s[0:1], 0, v[0:1]",
                               "v_mov_b64 v[0:1], v[2:3]",
                               "v_mov_b32 @, $",
                               "v_ashrrev_i32 @, 31, @",
                               "v_pk_mov_b32 v[0:1], v[0:1], v[0:1] op_sel:[1,0]",
                               "v_accvgpr_write_b32 a1, @",
                               "v_accvgpr_read_b32 @, a1"};

const Rules kLdsAccesses = {"ds_read_b32 #, @ offset:%",
                            "ds_read_u8 #, @ offset:&",
                            "ds_read_i16 #, @ offset:%",
                            "ds_read_b64 v[8:9], @",
                            "ds_read2_b32 v[8:9], @ offset0:& offset1:&",
                            "ds_read2_b64 v[8:11], @ offset0:& offset1:&",
                            "ds_write_b32 @, # offset:%",
                            "ds_write_b32 @, #; ds_write_b32 @, #",
                            "ds_write_b8 @, #",
                            "ds_write_b16 @, #",
                            "ds_write_b64 @, v[9:10]",
                            "ds_write2_b32 @, #, # offset0:& offset1:&",
                            "v_xor_b32 #, #, #"};
const Rules kAddr64Accesses = {"buffer_load_dword #, v[0:1], s[4:7], s3 addr64 offset:%",
                               "buffer_load_sbyte #, v[0:1], s[4:7], 0 addr64",
                               "buffer_load_dwordx2 v[8:9], v[0:1], s[4:7], 0 addr64",
                               "buffer_store_dword #, v[0:1], s[4:7], s3 addr64 offset:%",
                               "buffer_store_dwordx4 v[8:11], v[0:1], s[4:7], 0 addr64",
                               "buffer_load_dwordx4 v[8:11], v[0:1], s[4:7], 4 addr64"};
const Rules kFlatAccesses = {"flat_load_dword #, v[6:7]",         "flat_load_ushort #, v[6:7]",
                             "flat_load_dwordx2 v[8:9], v[6:7]",  "flat_load_dwordx3 v[8:10], v[6:7]",
                             "flat_load_dwordx4 v[8:11], v[6:7]", "flat_store_dword v[6:7], #",
                             "flat_store_short v[6:7], #",        "flat_store_dwordx3 v[6:7], v[8:10]"};
const Rules kGlobalAccesses = {
    "global_load_dword #, @, s[4:5] offset:-%",
    "global_load_dword #, v[6:7], off offset:-%",
    "global_load_dwordx4 v[8:11], @, s[4:5] offset:%",
    "global_store_dword @, #, s[4:5] offset:-%",
    "global_store_dwordx2 v[6:7], v[8:9], off offset:%",
    "ds_read_b128 v[8:11], @",
    "scratch_load_dword #, off, s3 offset:%",
    "scratch_store_dwordx2 off, v[9:10], s3 offset:%",
    "scratch_store_dword off, #, s3 offset:-4; s_add_u32 flat_scratch_lo, flat_scratch_lo, 256"};
const Rules kPrivateAccesses = {"buffer_load_dword #, off, s[12:15], 0 offset:%",
                                "buffer_store_dword #, off, s[12:15], 0 offset:%",
                                "buffer_load_dwordx2 v[8:9], off, s[12:15], s2 offset:%",
                                "buffer_store_dwordx2 v[9:10], off, s[12:15], s2 offset:%",
                                "buffer_load_dword #, off, s[12:15], 0 offset:4",
                                "buffer_store_dword #, off, s[12:15], 0 offset:4",
                                "v_mov_b32 #, #",
                                "v_max_f32 #, #, #",
                                "s_xor_b32 s2, s2, 256"};
const Rules kRewrites = {
    "ds_write_b32 v0, #",
    "ds_write_b32 v0, #",
    "ds_read_b32 #, v0; v_add_u32 v0, 16, v0",
    "v_add_u32 v0, 32, v0",
    "v_mov_b32 v0, v1",
    "ds_read_b32 #, v1; v_mov_b32 v0, v1",
    "s_mov_b64 exec, s[8:9]",
    "s_mov_b64 exec, -1",
    "s_mov_b64 exec, s[8:9]; buffer_load_ubyte v0, off, s[12:15], 0; s_mov_b64 exec, -1"};
/// `^` is a label further on.
const Rules kControl = {"v_cmp_lt_u32 vcc, #, #; s_and_saveexec_b64 s[8:9], vcc",
                        "s_or_b64 exec, exec, s[8:9]",
                        "s_not_b64 exec, exec",
                        "v_cmpx_gt_i32 vcc, #, #",
                        "s_cbranch_execz ^",
                        "s_cbranch_vccnz ^",
                        "s_bitcmp1_b32 s0, 2; s_cbranch_scc1 ^",
                        "s_branch ^",
                        "v_readlane_b32 s1, #, &; v_xor_b32 #, s1, #",
                        "v_mov_b32 #, &",
                        "v_not_b32 #, #",
                        "v_cndmask_b32 #, #, #, vcc",
                        "v_mov_b32 #, # row_shr:1",
                        "ds_write_b32 v0, # offset:%"};

class StrideComparison {
 public:
  explicit StrideComparison(const char* target)
      : settings(settings_for(target)),
        random(Catch::rngSeed() + settings.target.elf_mach),
        bench(random, settings) {}

  std::string draw_lines(const Rules& rules, size_t count) {
    std::string text;
    for (size_t line = 0; line < count; ++line) {
      for (const char letter : one_of(rules)) text += expand(letter, line + 1 + random() % (count - line));
      text += fmt::format("\n.L{}:\n", line + 1);
    }
    return text;
  }

  StraightCode assembled(const std::string& text) const { return test::assembled(settings, text); }

  void draw_strides(int32_t scale) {
    static const std::vector<Strides> kStrides = {{},
                                                  {},
                                                  {0, 1, 2, 3, 4, 5, 6, 7},
                                                  {0, 1, 2, 3, 4, 5, 6, 7},
                                                  {0, -1, -2, -3, -4, -5, -6, -7},
                                                  {0, -1, 2, 1, 4, 3, 6, 5},
                                                  {0, 1, 2, 3, -4, -3, -2, -1},
                                                  {0, 0, 1, 1, 2, 2, 3, 3},
                                                  {0, 0, 0, 0, 7, 7, 7, 7},
                                                  {0, 2, 4, 6, 8, 10, 12, 14},
                                                  {0, 4, 8, 12, 16, 20, 24, 28},
                                                  {0, 17, 34, 51, 68, 85, 102, 119}};
    for (Strides& strides : strides_) {
      strides = one_of(kStrides);
      for (int32_t& stride : strides) stride *= scale;
    }
  }

  /// Most octets get a `usual` base, so that one at an edge decides the tests alone.
  void draw_inputs(bool is_sample, const auto& usual, const auto& at_edge) {
    emu::Wave& wave = bench.wave();
    wave.set_sgpr_pair(isa::kExec, is_sample ? emu::kAllLanes : draw_exec(random));
    for (unsigned input = 0; input < kInputs; ++input) {
      for (unsigned octet = 0; octet < emu::kWaveSize; octet += 8) {
        const uint32_t base = random() % 24 == 0 ? at_edge() : usual();
        for (unsigned lane = 0; lane < 8; ++lane)
          wave.vgpr[input][octet + lane] = base + strides_[input][lane];
      }
    }
    if (!is_sample && random() % 8 == 0) wave.vgpr[random() % kInputs][random() % emu::kWaveSize] += 4;
  }

  void draw_addresses(bool is_sample) {
    draw_inputs(
        is_sample, [&] { return 128 + random() % 128 * 16; },
        [&] { return random() % 2 * kSpaceBytes + 32 - random() % 48 * 4 + random() % 8 / 7; });
    emu::Wave& wave = bench.wave();
    wave.vgpr[6] = wave.vgpr[2];
    wave.vgpr[7].fill(static_cast<uint32_t>(bench.buffer_address() >> 32));
    if (!is_sample && random() % 16 == 0)
      std::fill_n(&wave.vgpr[7][random() % 8 * 8], 8, wave.vgpr[7][0] + 1);
    wave.sgpr[isa::kM0] = random() % 8 == 0 ? random() % (2 * kSpaceBytes) : UINT32_MAX;
    wave.sgpr[2] = random() % 4 * 256;
    wave.sgpr[3] = random() % 2 * 16 + random() % 16 / 15;
    const emu::BufferDescriptor descriptor{.base = bench.buffer_address() + random() % 3 * 16 - 16};
    std::ranges::copy(descriptor.encode(settings.target), &wave.sgpr[4]);
    if (random() % 16 == 0) wave.sgpr[7] = 0;
    wave.set_sgpr_pair(isa::kFlatScratch, wave.scratch.address());
    bench.describe_scratch(12, settings.target, random() % 8 == 0 ? 2048 : UINT32_MAX);
  }

  emu::StepSettings settings;
  Random random;
  MemoryBench bench;

 private:
  template <class T>
  T one_of(const std::vector<T>& choices) {
    return choices[random() % choices.size()];
  }

  std::string expand(char letter, size_t later_line) {
    switch (letter) {
      case '@': return fmt::format("v{}", random() % kInputs);
      case '#': return fmt::format("v{}", 8 + random() % 4);
      case '$': return one_of<std::string>({"s0", "s1", "s1", "-1", "-8", "3", "12", "64"});
      case '%': return std::to_string(random() % 20 * 4);
      case '&': return std::to_string(random() % 32);
      case '~':
        return std::to_string((((1U << random() % 12) - 1) << random() % 2 * (random() % 8)) ^
                              -static_cast<uint32_t>(random() % 2));
      case '^': return fmt::format(".L{}", later_line);
      case ';': return "\n";
      default: return {letter};
    }
  }

  std::array<Strides, kInputs> strides_{};
};

TEST_CASE("values that follow from their bases are right at the edges of numbers") {
  StrideComparison comparison(GENERATE("gfx900", "gfx950"));
  const Rules& rules = comparison.settings.agprs != 0 ? kCdnaArithmetic : kArithmetic;
  Random& random = comparison.random;
  emu::Wave& wave = comparison.bench.wave();
  for (int round = 0; round < scaled(rules == kArithmetic ? 1000 : 150); ++round) {
    std::string text = comparison.draw_lines(rules, 1 + round % 4);
    // An address that is always 0, but rests on the strides of a value, makes compiled code use them.
    for (unsigned input = 0; input < kInputs; ++input)
      text += fmt::format("v_and_b32 v8, s3, v{0}\nds_read_b32 v9, v8\n", input);
    StraightCode code = comparison.assembled(text);
    comparison.draw_strides(1);
    wave.sgpr[3] = 0;
    wave.sgpr[0] = static_cast<uint32_t>(random());
    wave.sgpr[1] = random() % 100 - 20;
    for (int run = 0; run < 24; ++run) {
      comparison.draw_inputs(
          run == 0, [&] { return 128 + random() % 4 * 256; },
          [&] {
            return (uint64_t{1} << (random() % 2 == 0 ? 30 + random() % 3 : random() % 30)) + random() % 24 -
                   16;
          });
      wave.set_sgpr_pair(isa::kVcc, run == 0 || random() % 2 == 0 ? 0 : draw_exec(random));
      if (run > 16) wave.sgpr[1] = random() % 100 - 20;
      comparison.bench.compare(code);
    }
  }
}

TEST_CASE("accesses by strides do what the interpreter does") {
  const auto [target, own_rules] = GENERATE(table<const char*, Rules>(
      {{"gfx600", kAddr64Accesses}, {"gfx701", kFlatAccesses}, {"gfx900", kGlobalAccesses}}));
  StrideComparison comparison(target);
  const std::array<Rules, 3> kinds = {kLdsAccesses, own_rules, kPrivateAccesses};
  Rules mixed;
  for (const Rules& rules : kinds) mixed.insert(mixed.end(), rules.begin(), rules.end());
  uint64_t compiled = 0;
  for (int round = 0; round < scaled(300); ++round) {
    StraightCode code =
        comparison.assembled(comparison.draw_lines(round % 4 == 3 ? mixed : kinds[round % 4], 1 + round % 5));
    comparison.draw_strides(round % 7 < 2 ? 1 + round % 7 : 4);
    // Some run often enough to be compiled again.
    for (int run = 0; run < (round % 25 == 0 ? 600 : 24); ++run) {
      comparison.draw_addresses(run == 0);
      if (comparison.settings.target.generation == isa::Generation::gfx6)
        comparison.bench.wave().vgpr[1].fill(0);
      compiled += comparison.bench.compare(code);
    }
  }
  // Which operations compile is held elsewhere. This only shows that the test is not idle.
  CHECK(compiled > uint64_t{30} * scaled(300));
}

TEST_CASE(
    "accesses of each width are right for lanes adjacent, apart, in rows or columns, backwards or idle") {
  const std::string width = GENERATE("byte", "short", "dword", "dwordx2", "dwordx3", "dwordx4");
  const int dwords = width.starts_with("dwordx") ? width.back() - '0' : 1;
  const std::string data = fmt::format("v[8:{}]", 7 + dwords),
                    loaded = width.starts_with("d") ? width : "u" + width;
  StrideComparison comparison("gfx900");
  Random& random = comparison.random;
  emu::Wave& wave = comparison.bench.wave();
  const int32_t bytes = width == "byte" ? 1 : width == "short" ? 2 : 4 * dwords;
  for (int round = 0; round < scaled(120); ++round) {
    // The store may meet the load.
    StraightCode code = comparison.assembled(
        fmt::format("global_load_{0} {2}, v0, s[4:5]\nv_add_u32 v8, v8, v1\nglobal_store_{1} v0, {2}, s[6:7]",
                    loaded, width, data));
    const int32_t step = std::array{bytes, bytes, bytes, -bytes, 3, -3, 4, 5, 8, 24, -16, 32}[random() % 12];
    const bool is_in_columns = step == 32 || random() % 3 == 0;
    const int32_t row = 8 << random() % (is_in_columns ? 3 : 4);
    const int32_t pitch = is_in_columns ? bytes : row * step + std::array{0, 32, -8}[random() % 3];
    for (int run = 0; run < 12; ++run) {
      for (int32_t lane = 0; lane < 64; ++lane)
        wave.vgpr[0][lane] = (step < 0 ? 1200 : 16) + 16 * run + lane % row * step + lane / row * pitch;
      wave.set_sgpr_pair(isa::kExec, run < 4 ? emu::kAllLanes : draw_exec(random));
      wave.set_sgpr_pair(4, comparison.bench.buffer_address());
      wave.set_sgpr_pair(6,
                         wave.sgpr_pair(4) + (run == 0 ? 2048 : std::array{0, 16, 2048, 3200}[random() % 4]));
      const uint64_t compiled = comparison.bench.compare(code);
      if (run == 0) CHECK(compiled == 3);
    }
  }
}

TEST_CASE("strides that were tested once hold only until the register changes") {
  StrideComparison comparison("gfx900");
  for (int round = 0; round < scaled(200); ++round) {
    StraightCode code = comparison.assembled(comparison.draw_lines(kRewrites, 8));
    comparison.draw_strides(4);
    for (int run = 0; run < 24; ++run) {
      comparison.draw_addresses(run == 0);
      emu::Wave& wave = comparison.bench.wave();
      wave.set_sgpr_pair(8, run == 0 ? 0 : draw_exec(comparison.random));
      const unsigned lane = comparison.random() % emu::kWaveSize;
      if (!emu::has_lane(wave.exec(), lane)) wave.vgpr[0][lane] += 64;
      comparison.bench.compare(code);
    }
  }
}

TEST_CASE("a private dword is read where it is after a flat load has made private memory grow") {
  StrideComparison comparison("gfx900");
  StraightCode code = comparison.assembled(R"(
    s_mov_b64 s[10:11], src_private_base
    v_mov_b32 v2, 60
    v_mov_b32 v3, s11
    buffer_load_dword v4, off, s[12:15], 0
    flat_load_dword v5, v[2:3])");
  comparison.bench.describe_scratch(12, comparison.settings.target);
  emu::Wave wave = comparison.bench.wave();
  wave.set_sgpr_pair(isa::kExec, emu::kAllLanes);
  wave.set_sgpr_pair(isa::kFlatScratch, wave.scratch.address());
  emu::Wave expected = wave;
  const emu::AddressSpace memory;
  emu::Surroundings surroundings{.memory = &memory};
  code.interpret(expected, surroundings);
  // Freed memory would otherwise still look right.
  mallopt(M_PERTURB, 0xa5);
  code.run_compiled(wave, surroundings);
  mallopt(M_PERTURB, 0);
  CHECK(expected.status == emu::WaveStatus::running);
  CHECK(first_difference(expected, wave).empty());
}

TEST_CASE("chains of wide sums and of masks compile in no time, and a sum of doubles stays one") {
  const auto [start, step, count] = GENERATE(table<std::string, std::string, int>(
      {{"", "s_add_u32 s0, s0, s2\ns_addc_u32 s1, s1, s3\ns_add_u32 s2, s2, s0\ns_addc_u32 s3, s3, s1\n", 60},
       {"v_cmp_lt_u32 s[0:1], v8, v9\nv_cmp_lt_u32 s[2:3], v9, v10\n",
        "s_xor_b64 s[0:1], s[0:1], s[2:3]\ns_xor_b64 s[2:3], s[2:3], s[0:1]\n", 100},
       {"v_lshlrev_b64 v[8:9], 1, v[8:9]\n", "v_add_f64 v[8:9], v[8:9], v[10:11]\n", 1}}));
  StrideComparison comparison("gfx900");
  comparison.settings.registers_are_shown = false;
  std::string text = start;
  for (int k = 0; k < count; ++k) text += step;
  StraightCode code = comparison.assembled(text +
                                           "v_cndmask_b32 v10, 1, 2, s[0:1]\n"
                                           "v_mbcnt_lo_u32_b32 v0, -1, 0\nv_lshlrev_b32 v0, 3, "
                                           "v0\nds_write2_b32 v0, v8, v10 offset1:1\ns_endpgm\n");
  comparison.draw_addresses(true);
  for (unsigned data = 8; data < 12; ++data)
    std::ranges::generate(comparison.bench.wave().vgpr[data], std::ref(comparison.random));
  CHECK(comparison.bench.compare(code, false) > uint64_t(count));
}

TEST_CASE("an offset of one or zero that is guessed to be zero keeps the width of its address") {
  StrideComparison comparison("gfx900");
  StraightCode code =
      comparison.assembled("v_cndmask_b32 v0, 0, 1, s[4:5]\nglobal_load_ubyte v1, v0, s[0:1] offset:-16");
  emu::Wave& wave = comparison.bench.wave();
  wave.set_sgpr_pair(isa::kExec, emu::kAllLanes);
  wave.set_sgpr_pair(0, comparison.bench.buffer_address() + 100);
  wave.set_sgpr_pair(4, 0);
  CHECK(comparison.bench.compare(code) == 2);
}

TEST_CASE("the lanes' own numbers can be shuffled across rows") {
  StrideComparison comparison("gfx900");
  StraightCode code = comparison.assembled(
      "s_mov_b64 exec, -1\nv_mbcnt_lo_u32_b32 v0, -1, 0\nv_mbcnt_hi_u32_b32 v0, -1, v0\nv_lshlrev_b32 v1, 4, "
      "v0\n"
      "ds_bpermute_b32 v8, v1, v0\ns_endpgm\n");
  CHECK(comparison.bench.compare(code) != 0);
}

TEST_CASE("a register that users may see after a fault is kept, though it is overwritten next") {
  StrideComparison comparison("gfx900");
  const bool is_shown = comparison.settings.registers_are_shown = GENERATE(false, true);
  StraightCode code = comparison.assembled("global_load_dword v1, v[2:3], off\ns_mov_b32 s5, 0\ns_endpgm");
  CHECK(emu::Liveness(comparison.settings, code).before(0).scalars[5] == is_shown);
}

TEST_CASE("results that are dropped before the end of a wave change nothing in memory") {
  StrideComparison comparison("gfx803");
  const bool is_shown = comparison.settings.registers_are_shown = GENERATE(false, true);
  for (int round = 0; round < scaled(600); ++round) {
    StraightCode code = comparison.assembled(comparison.draw_lines(kControl, 12) +
                                             (round % 2 == 0 ? "s_mov_b64 exec, -1\n" : "") +
                                             "ds_write_b32 v1, v8\ns_endpgm\n");
    comparison.draw_strides(4);
    for (int run = 0; run < 8; ++run) {
      comparison.draw_addresses(run == 0);
      emu::Wave& wave = comparison.bench.wave();
      wave.sgpr[0] = static_cast<uint32_t>(comparison.random());
      for (unsigned data = 8; data < 12; ++data)
        std::ranges::generate(wave.vgpr[data], std::ref(comparison.random));
      comparison.bench.compare(code, is_shown);
    }
  }
}

}  // namespace
}  // namespace gcn::test
