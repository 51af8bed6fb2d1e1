// An unrolled loop must end, fault and give up its turn after the same instruction as the interpreter.
#include <fmt/core.h>
#include <catch2/catch.hpp>

#include "tests/emu/jit/memory_bench.hpp"

namespace gcn::test {
namespace {

/// v0 is an offset that moves on by s1 in each iteration, s[4:5] a pointer that does, and v8 to v11 are data.
const std::vector<std::string> kStatements = {
    "v_xor_b32 v8, s2, v9",
    "v_mul_lo_u32 v9, v8, v9",
    "v_fma_f32 v10, v10, v11, v8",
    "v_add_u32 v9, v9, v0",
    "v_mov_b32 v11, v8\nv_mov_b32 v8, v10\nv_mov_b32 v10, v11",
    "v_cmp_lt_u32 vcc, v8, v9\nv_cndmask_b32 v8, v10, v8, vcc",
    "v_add_u32 v8, v8, v8 row_shr:1",
    "ds_read_b32 v11, v0\nv_add_u32 v8, v8, v11",
    "ds_write_b32 v0, v8",
    "global_load_dwordx2 v[10:11], v0, s[6:7]\nv_add_u32 v9, v9, v10",
    "global_load_ubyte v11, v1, s[4:5]\nv_add_u32 v9, v9, v11",
    "global_store_dword v1, v9, s[4:5]",
    "global_store_dwordx2 v0, v[8:9], s[6:7]",
    "global_atomic_add v1, v9, s[4:5]",
    "s_load_dword s3, s[4:5], 0\nv_xor_b32 v8, s3, v8",
    "v_cmp_gt_u32 vcc, v8, v9\ns_and_saveexec_b64 s[10:11], vcc\nv_not_b32 v8, v8\ns_mov_b64 exec, s[10:11]"};

/// s2 counts the iterations, and s0 is their number. In the second, some lanes may have fewer.
const std::vector<std::string> kEnds = {
    "s_cmp_lt_u32 s2, s0\ns_cbranch_scc1 top",
    "v_add_u32 v2, 64, v2\nv_cmp_le_u32 vcc, s12, v2\ns_or_b64 s[8:9], vcc, s[8:9]\n"
    "s_andn2_b64 exec, exec, s[8:9]\ns_cbranch_execnz top\ns_or_b64 exec, exec, s[8:9]"};

std::string draw_loop(Random& random) {
  std::string text = fmt::format(R"(
    s_mov_b64 exec, -1
    v_mbcnt_lo_u32_b32 v2, -1, 0
    v_mbcnt_hi_u32_b32 v2, -1, v2
    v_lshlrev_b32 v0, {}, v2
    v_lshlrev_b32 v1, 2, v2
    s_mov_b64 exec, s[14:15]
    s_mov_b64 s[8:9], 0
    s_mov_b32 s2, 0
    s_mov_b64 s[6:7], s[4:5]
    top:
  )",
                                 2 + random() % 2);
  for (uint64_t count = 1 + random() % 3; count > 0; --count)
    text += kStatements[random() % kStatements.size()] + "\n";
  return text + "v_add_u32 v0, s1, v0\ns_add_u32 s4, s4, s1\ns_addc_u32 s5, s5, 0\ns_add_u32 s2, s2, 1\n" +
         kEnds[random() % kEnds.size()];
}

TEST_CASE("unrolled loops do what the interpreter does") {
  const emu::StepSettings settings = settings_for("gfx900");
  Random random(Catch::rngSeed());
  MemoryBench bench(random, settings);
  emu::Wave& wave = bench.wave();
  const int loops = scaled(300);
  int unrolled = 0;
  for (int round = 0; round < loops; ++round) {
    StraightCode code = assembled(settings, draw_loop(random));
    for (int run = 0; run < 24; ++run) {
      const bool is_usual = run == 0 || random() % 2 == 0;
      wave.sgpr[0] = run == 0 ? 20 : 1 + random() % 20;
      wave.sgpr[12] = 64 * wave.sgpr[0] - (is_usual ? 0 : random() % 100);
      // The longer steps lead out of LDS and the buffer.
      wave.sgpr[1] = is_usual ? 16 : random() % 80 * 4;
      wave.set_sgpr_pair(4, bench.buffer_address());
      wave.set_sgpr_pair(14, is_usual ? emu::kAllLanes : draw_exec(random));
      wave.turn_left = run == 0 || random() % 2 == 0 ? emu::kWaveTurn : static_cast<int64_t>(random() % 200);
      for (unsigned data = 8; data < 12; ++data) std::ranges::generate(wave.vgpr[data], std::ref(random));
      bench.compare(code);
    }
    unrolled += code.loops_unrolled() != 0 ? 1 : 0;
  }
  CHECK(unrolled > loops / 2);
}

/// Each lane walks through stretches of its own, from s[4:5] and from s[6:7]. s1 is the step.
std::string draw_walk(Random& random, unsigned bytes, unsigned stretch) {
  const std::string load = bytes == 1 ? "sbyte" : bytes == 2 ? "ushort" : bytes == 4 ? "dword" : "dwordx2";
  const std::string store = bytes == 1 ? "byte" : bytes == 2 ? "short" : load;
  const std::string data = bytes == 8 ? "v[8:9]" : "v8";
  std::string text = fmt::format(R"(
    s_mov_b64 exec, -1
    v_mbcnt_lo_u32_b32 v2, -1, 0
    v_mbcnt_hi_u32_b32 v2, -1, v2
    v_mul_u32_u24 v0, {}, v2
    v_mov_b32 v1, v0
    v_mov_b32 v3, 0
    s_mov_b64 exec, s[14:15]
    s_mov_b32 s2, 0
    top:
  )",
                                 stretch);
  // v0 and v3 move on, the second alike in all lanes. v1 stays.
  const auto address = [&] { return std::array{"v0", "v0", "v0", "v0", "v1", "v3"}[random() % 6]; };
  const auto base = [&] { return random() % 2 == 0 ? "s[4:5]" : "s[6:7]"; };
  for (uint64_t count = random() % 3; count > 0; --count) {
    const std::string from = address();
    text += fmt::format("global_load_{} {}, {}, {}\nv_mad_u32_u24 v10, v10, 3, v8\nv_add_u32 v11, v11, v9\n",
                        load, data, from, base());
  }
  for (uint64_t count = random() % 5 / 2 + random() % 2; count > 0; --count) {
    const std::string to = address();
    text += fmt::format("v_add3_u32 v8, v10, v11, s2\nv_xor_b32 v11, v8, v9\nglobal_store_{} {}, {}, {}\n",
                        store, to, data, base());
  }
  return text + "v_add_u32 v0, s1, v0\nv_add_u32 v3, s1, v3\ns_add_u32 s2, s2, 1\n" + kEnds.front();
}

TEST_CASE("an unrolled loop merges and reorders accesses only where that makes no difference") {
  const emu::StepSettings settings = settings_for("gfx900");
  Random random(Catch::rngSeed());
  MemoryBench bench(random, settings);
  emu::Wave& wave = bench.wave();
  wave.turn_left = emu::kWaveTurn;
  int with_both = 0, unrolled_with_both = 0;
  for (int round = 0; round < scaled(600); ++round) {
    const unsigned bytes = 1U << random() % 4;
    // In the short ones, lanes run into each other's.
    const unsigned stretch = bytes * (1 + random() % (bytes == 8 ? 5 : 24 / bytes));
    const std::string text = draw_walk(random, bytes, stretch);
    StraightCode code = assembled(settings, text);
    const auto draw_distance = [&] { return random() % 3 != 0 ? kSpaceBytes / 2 : random() % 8 * bytes; };
    const uint64_t usual_distance = draw_distance();
    for (int run = 0; run < 12; ++run) {
      const bool is_usual = run == 0 || random() % 2 == 0;
      wave.sgpr[0] = run == 0 ? 12 : 1 + random() % 14;
      wave.sgpr[1] = is_usual || random() % 2 == 0 ? bytes : random() % 4 * bytes;
      wave.set_sgpr_pair(4, bench.buffer_address() + (is_usual ? 0 : random() % 4 * bytes));
      wave.set_sgpr_pair(6, bench.buffer_address() + (is_usual ? usual_distance : draw_distance()));
      wave.set_sgpr_pair(14, round % 4 != 0 ? emu::kAllLanes : draw_exec(random));
      for (unsigned data = 8; data < 12; ++data) std::ranges::generate(wave.vgpr[data], std::ref(random));
      bench.compare(code);
    }
    if (text.find("load") == std::string::npos || text.find("store") == std::string::npos) continue;
    ++with_both;
    unrolled_with_both += code.loops_unrolled() != 0 ? 1 : 0;
  }
  CHECK(unrolled_with_both > with_both / 8);
}

}  // namespace
}  // namespace gcn::test
