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
  // The others load after a store.
  CHECK(unrolled > loops / 2);
}

}  // namespace
}  // namespace gcn::test
