// The profiler's counts for patterns that were worked out by hand.
#include <fmt/core.h>
#include <catch2/catch.hpp>

#include "emu/profile/advice.hpp"
#include "emu/profile/profiler.hpp"
#include "tests/support/kernel_run.hpp"

namespace gcn::profile {
namespace {

using Catch::Contains;

class Profiled {
 public:
  Profiled(const std::string& source, test::KernelSetup setup) {
    setup.tools = {&profiler_};
    const test::KernelRun run = test::run_assembly(source, setup);
    INFO(run.messages());
    REQUIRE(run.result().status == emu::Status::ok);
  }

  const KernelProfile& kernel() const { return profiler_.kernels().at(0); }

  const InstructionProfile& operator[](std::string_view mnemonic) const {
    for (const auto& [pc, instruction] : kernel().instructions) {
      if (instruction.text.starts_with(mnemonic)) return instruction;
    }
    throw std::runtime_error(fmt::format("no {} was executed", mnemonic));
  }

  std::string advice(std::string_view kind) const {
    for (const Advice& each : advise(kernel())) {
      if (each.kind == kind) return each.message;
    }
    return {};
  }

 private:
  Profiler profiler_;
};

Profiled strided_lds(const char* target, unsigned stride, const std::string& lines) {
  return {fmt::format("s_mov_b32 m0, -1\nv_mul_u32_u24 v1, {}, v0\n{}\n", stride, lines),
          {.target = target, .lds = 32768}};
}

}  // namespace

TEST_CASE("Bank conflicts of strided accesses") {
  const auto [target, stride, line, ways, extra_passes] =
      GENERATE(table<const char*, unsigned, const char*, unsigned, unsigned>({
          {"gfx701", 0, "ds_read_b32 v2, v1", 1, 0},
          {"gfx701", 1, "ds_read_u8 v2, v1", 1, 0},
          {"gfx701", 4, "ds_read_b32 v2, v1", 1, 0},
          {"gfx701", 8, "ds_write_b32 v1, v0", 2, 2},
          {"gfx701", 12, "ds_read_b32 v2, v1", 1, 0},
          {"gfx701", 64, "ds_add_u32 v1, v0", 16, 30},
          {"gfx701", 128, "ds_read_b32 v2, v1", 32, 62},
          {"gfx701", 132, "ds_read_b32 v2, v1", 1, 0},
          {"gfx701", 8, "ds_read_b64 v[2:3], v1", 2, 0},
          {"gfx701", 16, "ds_read_b64 v[2:3], v1", 4, 4},
          {"gfx701", 16, "ds_read_b128 v[2:5], v1", 4, 0},
          {"gfx701", 8, "ds_read2_b32 v[2:3], v1 offset1:1", 2, 0},
          {"gfx701", 8, "ds_read2st64_b32 v[2:3], v1 offset1:1", 4, 4},
          {"gfx701", 0, "ds_read2_b32 v[2:3], v1 offset1:32", 2, 2},
          {"gfx703", 4, "ds_read_b32 v2, v1", 2, 0},
          {"gfx703", 64, "ds_read_b32 v2, v1", 32, 60},
          {"gfx900", 128, "ds_read_b32 v2, v1 offset:2", 32, 60},
          {"gfx942", 128, "ds_read_b32 v2, v1", 32, 62},
          {"gfx942", 8, "ds_read_b64 v[2:3], v1", 1, 0},
          {"gfx942", 128, "ds_read_b64 v[2:3], v1", 16, 60},
          {"gfx942", 16, "ds_read_b128 v[2:5], v1", 1, 0},
          {"gfx942", 32, "ds_write_b128 v1, v[2:5]", 2, 8},
          {"gfx942", 4, "ds_read2_b32 v[2:3], v1 offset1:32", 1, 0},
          {"gfx950", 4, "ds_read_b32 v2, v1", 1, 0},
          {"gfx950", 128, "ds_read_b32 v2, v1", 32, 31},
          {"gfx950", 128, "ds_write_b32 v1, v0", 32, 62},
          {"gfx950", 16, "ds_read_b128 v[2:5], v1", 1, 0},
      }));
  CAPTURE(target, stride, line);
  const Profiled profiled = strided_lds(target, stride, line);
  CHECK(profiled["ds_"].counts.conflict_ways == ways);
  CHECK(profiled["ds_"].counts.extra_lds_passes == extra_passes);
  CHECK(profiled.advice("bank-conflict").empty() == (extra_passes == 0));
}

TEST_CASE("Only active lanes of one half-wave conflict") {
  const Profiled profiled =
      strided_lds("gfx803", 128, "s_mov_b32 exec_lo, 7\ns_mov_b32 exec_hi, 3\nds_read_b32 v2, v1");
  CHECK(profiled["ds_"].counts.conflict_ways == 3);
  CHECK(profiled["ds_"].counts.lds_passes == 5);
  CHECK(profiled["ds_"].counts.active_lanes == 5);
}

TEST_CASE("Lanes of a wide read conflict within their group, which need not be a run") {
  const auto [target, lanes, ways] =
      GENERATE(table<const char*, unsigned, unsigned>({{"gfx942", 1 | 1 << 4, 1},
                                                       {"gfx942", 1 | 1 << 20, 2},
                                                       {"gfx942", 1 | 1 << 12, 1},
                                                       {"gfx950", 1 | 1 << 12, 2},
                                                       {"gfx950", 1 << 4 | 1 << 28, 2},
                                                       {"gfx950", 1 | 1 << 16, 1}}));
  CAPTURE(target, lanes);
  const Profiled profiled =
      strided_lds(target, 256, fmt::format("s_mov_b64 exec, {}\nds_read_b128 v[2:5], v1", lanes));
  CHECK(profiled["ds_"].counts.conflict_ways == ways);
}

TEST_CASE("Matrix instructions count their passes and multiply-adds") {
  const Profiled profiled(
      "v_mfma_f32_32x32x8_f16 a[0:15], v[0:1], v[0:1], 0\n"
      "v_smfmac_f32_16x16x32_f16 a[16:19], v[0:1], v[0:3], v0\n",
      {.target = "gfx942"});
  const Counts total = profiled.kernel().total();
  CHECK(total.matrix_executed == 2);
  CHECK(total.matrix_passes == 8 + 4);
  CHECK(total.matrix_multiply_adds == 32 * 32 * 8 + 16 * 16 * 16);
}

TEST_CASE("Lines have 128 bytes from gfx942 on") {
  const Profiled profiled(
      "s_load_dwordx2 s[8:9], s[0:1], 0\ns_waitcnt lgkmcnt(0)\nv_lshlrev_b32 v1, 3, v0\n"
      "global_load_dword v2, v1, s[8:9]\n",
      {.target = "gfx942", .arguments = {"buf:u32:128"}});
  CHECK(profiled["global_load"].counts.lines_touched == 4);
  CHECK(profiled["global_load"].counts.extra_lines == 2);
}

TEST_CASE("Advice on padding says what the padded access would give") {
  CHECK_THAT(
      strided_lds("gfx701", 128, "ds_read_b32 v2, v1").advice("bank-conflict"),
      Contains("32-way") && Contains("Pad each row of 128 bytes by one dword, and the conflict is gone"));
  CHECK_THAT(strided_lds("gfx701", 8, "ds_read_b32 v2, v1").advice("bank-conflict"),
             Contains("each run of 128 bytes"));
  CHECK_THAT(strided_lds("gfx701", 256, "ds_read_b64 v[2:3], v1").advice("bank-conflict"),
             Contains("256 bytes by 8 bytes"));
}

TEST_CASE("Lines touched by a global access") {
  const auto [stride, offset, lines, extra] = GENERATE(table<unsigned, unsigned, unsigned, unsigned>(
      {{0, 0, 1, 0}, {4, 0, 4, 0}, {4, 4, 5, 1}, {8, 0, 8, 4}, {64, 0, 64, 60}, {128, 62, 128, 124}}));
  const Profiled profiled(
      fmt::format("s_load_dwordx2 s[8:9], s[0:1], 0\ns_waitcnt lgkmcnt(0)\nv_mul_u32_u24 v1, {}, v0\n"
                  "global_load_dword v2, v1, s[8:9] offset:{}\n",
                  stride, offset),
      {.target = "gfx900", .arguments = {"buf:u32:4096"}});
  CHECK(profiled["global_load"].counts.lines_touched == lines);
  CHECK(profiled["global_load"].counts.extra_lines == extra);
  CHECK(profiled.advice("scattered-access").empty() == (stride < 8));
}

TEST_CASE("Executions, barriers and the reuse of a buffer") {
  // Each of 3 workgroups of 96 reads the same 384 bytes 5 times.
  const Profiled profiled(
      R"(
    s_load_dwordx2 s[8:9], s[0:1], 0
    v_lshlrev_b32 v1, 2, v0
    s_movk_i32 s10, 5
    s_waitcnt lgkmcnt(0)
  again:
    global_load_dword v2, v1, s[8:9]
    s_barrier
    s_sub_u32 s10, s10, 1
    s_cmp_lg_u32 s10, 0
    s_cbranch_scc1 again
    s_endpgm
    s_nop 0)",
      {.target = "gfx900", .global = {288}, .local = {96}, .arguments = {"buf:u32:1000"}});
  CHECK(profiled["global_load"].source.line == 7);
  CHECK(profiled["global_load"].counts.executed == 30);
  CHECK(profiled["global_load"].counts.active_lanes == 288 * 5);
  CHECK(profiled.kernel().total().barriers == 30);
  CHECK(profiled.kernel().total().executed == profiled.kernel().statistics.wave_instructions);
  CHECK(profiled.kernel().instructions.size() == 10);
  REQUIRE(profiled.kernel().buffers.size() == 1);
  const BufferProfile& buffer = profiled.kernel().buffers.begin()->second;
  CHECK(buffer.group_bytes == 384);
  CHECK(buffer.reads_per_byte() == 5);
  CHECK_THAT(profiled.advice("staging"), Contains("cost no occupancy"));
  CHECK_THAT(profiled.advice("partial-waves"), Contains("32 lanes"));
}

TEST_CASE("Each table of the program is a buffer of its own") {
  // The tables share a line. One wave reads 20 bytes of `small`, and 3 times over 256 of `large`.
  const Profiled profiled(R"(
    .macro address_of table
      s_getpc_b64 s[8:9]
      s_add_u32 s8, s8, \table@rel32@lo+4
      s_addc_u32 s9, s9, \table@rel32@hi+12
    .endm
    .macro table name, bytes
      .type \name, @object
      .size \name, \bytes
      \name: .zero \bytes
    .endm
    v_lshlrev_b32 v1, 2, v0
    address_of large
    .rept 3
      global_load_dword v2, v1, s[8:9]
    .endr
    address_of small
    s_mov_b64 exec, 31
    global_load_dword v2, v1, s[8:9]
    .rodata
    table small, 24
    table large, 1000
    table unused, 8)",
                          {.target = "gfx900"});
  const auto& buffers = profiled.kernel().buffers;
  REQUIRE(buffers.size() == 2);
  CHECK(buffers.at("variable 'small'").group_bytes == 20);
  CHECK(buffers.at("variable 'small'").reads_per_byte() == 1);
  CHECK(buffers.at("variable 'large'").size == 1000);
  CHECK(buffers.at("variable 'large'").group_bytes == 256);
  CHECK(buffers.at("variable 'large'").reads_per_byte() == 3);
}

TEST_CASE("Buffers that each fit the free LDS may not fit it together") {
  // 40 workgroups of one wave have 1536 bytes each, and 32 have 2048.
  const Profiled profiled(R"(
    s_load_dwordx4 s[8:11], s[0:1], 0
    v_lshlrev_b32 v1, 4, v0
    s_waitcnt lgkmcnt(0)
    .rept 2
      global_load_dwordx4 v[4:7], v1, s[8:9]
      global_load_dwordx4 v[4:7], v1, s[10:11]
    .endr)",
                          {.target = "gfx900", .arguments = {"buf:u32:256", "buf:u32:256"}});
  CHECK_THAT(profiled.advice("staging"), Contains("cost no occupancy"));
  CHECK_THAT(advise(profiled.kernel()).back().message,
             Contains("2048 bytes together") && Contains("32 workgroups per CU instead of 40"));
}

TEST_CASE("Scratch traffic counts the bytes of the active lanes") {
  const Profiled profiled(R"(
    .globl k
    .p2align 8
  k:
    buffer_store_dwordx2 v[0:1], off, s[0:3], s5
    s_endpgm
    .rodata
    .p2align 6
    .amdhsa_kernel k
      .amdhsa_private_segment_fixed_size 16
      .amdhsa_user_sgpr_private_segment_buffer 1
      .amdhsa_system_sgpr_private_segment_wavefront_offset 1
      .amdhsa_next_free_vgpr 2
      .amdhsa_next_free_sgpr 8
    .end_amdhsa_kernel)",
                          {.target = "gfx803", .local = {40}});
  CHECK(profiled["buffer_store"].counts.scratch_bytes == 320);
  CHECK(profiled["buffer_store"].counts.scratch_accesses == 1);
  CHECK_THAT(profiled.advice("scratch"), Contains("320 bytes"));
}

TEST_CASE("The fifth workgroup takes a window that another has left") {
  const Profiled profiled("s_nop 0",
                          {.global = {640}, .local = {128}, .lds = 16384, .device = {.compute_units = 1}});
  std::vector<uint32_t> bases;
  for (const WindowUse& use : profiled.kernel().largest_launch.windows.at(0))
    bases.push_back(use.window.base);
  CHECK(bases == std::vector<uint32_t>{0, 16384, 32768, 49152, 0});
}

TEST_CASE("The smallest change that gains a step of occupancy") {
  const auto [chip, demand, waves, step] =
      GENERATE(table<const char*, emu::GroupDemand, unsigned, const char*>({
          {"hawaii", {128, 8, 8, 13312}, 8, "512 bytes less LDS fits a fifth workgroup."},
          {"tahiti", {128, 8, 8, 13057}, 8, "1 byte less LDS fits a fifth workgroup."},
          {"fiji", {256, 41, 8, 0}, 20, "1 fewer VGPR fits a sixth workgroup."},
          {"hawaii", {64, 8, 100, 0}, 16, "4 fewer SGPRs fits 20 workgroups instead of 16."},
          {"fiji",
           {256, 64, 8, 16384},
           16,
           "16 fewer VGPRs and 3584 bytes less LDS together fit a fifth workgroup."},
          {"fiji", {128, 8, 8, 0}, 32, "Workgroups of 64 work-items fit 40 waves instead of 32."},
          {"polaris10", {256, 8, 8, 0}, 32, ""},
      }));
  const OccupancyAnalysis analysis(*isa::find_target(chip), demand, 32768);
  CHECK(analysis.occupancy().waves_per_unit() == waves);
  CHECK(analysis.next_step() == step);
  CHECK(analysis.with_more_lds(analysis.free_lds()).occupancy().waves_per_unit() == waves);
  CHECK(analysis.with_more_lds(analysis.free_lds() + 1).occupancy().waves_per_unit() < waves);
}

}  // namespace gcn::profile
