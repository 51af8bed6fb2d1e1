// How a wave starts on CDNA, and how many fit.
#include <catch2/catch.hpp>

#include "tests/support/kernel_run.hpp"

namespace gcn::test {
namespace {

std::string cdna_kernel(const std::string& directives, const std::string& code) {
  return ".text\n.p2align 8\nk:\n" + code +
         "\ns_endpgm\n.rodata\n.p2align 6\n.amdhsa_kernel k\n.amdhsa_next_free_sgpr auto\n" + directives +
         "\n.end_amdhsa_kernel\n";
}

const std::string kCountedRegisters = ".amdhsa_next_free_vgpr auto\n.amdhsa_accum_offset auto\n";

TEST_CASE("from gfx90a on, v0 holds the enabled dimensions of the work-item id") {
  const auto last_id = [](const std::string& dimensions) {
    const std::string source =
        cdna_kernel(kCountedRegisters + ".amdhsa_system_vgpr_workitem_id " + dimensions, "");
    return run_assembly(source, {.target = "gfx90a", .local = {2, 3, 4}}).values("v0")[23];
  };
  CHECK(last_id("2") == (1 | 2 << 10 | 3 << 20));
  CHECK(last_id("1") == (1 | 2 << 10));
  CHECK(run_assembly("s_nop 0", {.target = "gfx908", .local = {2, 3, 4}}).values("v2")[23] == 3);
}

TEST_CASE("preloaded arguments follow the user SGPRs, and their prologue is skipped") {
  const KernelRun run = run_assembly(cdna_kernel(kCountedRegisters + R"(
      .amdhsa_user_sgpr_kernarg_segment_ptr 1
      .amdhsa_user_sgpr_kernarg_preload_length 2
      .amdhsa_user_sgpr_kernarg_preload_offset 1)",
                                                 "s_trap 2\n.p2align 8\ns_mov_b32 s8, s4"),
                                     {.target = "gfx942", .arguments = {"u32:5", "u32:6", "u32:7"}});
  INFO(run.messages());
  CHECK(run.kinds().empty());
  CHECK(std::vector{run.value("s2"), run.value("s3"), run.value("s8")} == std::vector<uint32_t>{6, 7, 0});
}

TEST_CASE("architected scratch needs no setting up") {
  const KernelRun run = run_assembly(cdna_kernel(kCountedRegisters + R"(
      .amdhsa_enable_private_segment 1
      .amdhsa_private_segment_fixed_size 16)",
                                                 R"(
      scratch_store_dword off, v0, off offset:8
      scratch_load_dword a1, off, off offset:8
      s_waitcnt vmcnt(0))"),
                                     {.target = "gfx942", .global = {256}, .local = {128}});
  INFO(run.messages());
  CHECK(run.values("a1")[9] == 9);
}

TEST_CASE("AGPRs count towards occupancy as their chip keeps them") {
  const auto waves_per_simd = [](const std::string& target) {
    const KernelRun run = run_assembly("v_accvgpr_write_b32 a63, v59", {.target = target});
    const emu::Dispatch& dispatch = run.launch().dispatch();
    return occupancy_of(dispatch.target, dispatch.demand()).waves_per_unit() / emu::kSimdsPerUnit;
  };
  CHECK(waves_per_simd("gfx908") == 256 / 64);
  CHECK(waves_per_simd("gfx942") == 512 / 128);
}

TEST_CASE("gfx950 has 160 KiB of LDS") {
  const std::string code =
      "v_mov_b32 v1, 0x27ffc\nds_write_b32 v1, v1\nds_read_b32 v2, v1\ns_waitcnt lgkmcnt(0)";
  CHECK(run_assembly(code, {.target = "gfx950", .lds = 160 * 1024}).value("v2") == 0x27ffc);
  CHECK(run_assembly(code, {.target = "gfx942", .lds = 160 * 1024}).kinds() ==
        std::vector<std::string>{"launch-refused"});
}

TEST_CASE("workgroups take turns on the dies") {
  const KernelRun run =
      run_assembly(R"(
      s_load_dwordx2 s[8:9], s[0:1], 0
      s_getreg_b32 s10, hwreg(HW_REG_XCC_ID)
      v_lshlrev_b32 v1, 2, s2
      v_mov_b32 v2, s10
      s_waitcnt lgkmcnt(0)
      global_store_dword v1, v2, s[8:9])",
                   {.target = "mi300x", .global = {10}, .local = {1}, .arguments = {"buf:u32:10"}});
  CHECK(run.values("arg0") == std::vector<uint32_t>{0, 1, 2, 3, 4, 5, 6, 7, 0, 1});
}

}  // namespace
}  // namespace gcn::test
