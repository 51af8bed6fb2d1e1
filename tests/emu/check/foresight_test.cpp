// Faults that a look at the kernel's paths could wrongly rule out.
#include <fmt/core.h>

#include <catch2/catch.hpp>

#include "tests/support/programs.hpp"

namespace gcn::test {
namespace {

std::string kernel_of(const std::string& code, const std::string& settings) {
  return fmt::format(R"(
    .text
    .globl k
    .p2align 8
    .type k,@function
  k:
    {}
    s_endpgm
    .rodata
    .p2align 6
    .amdhsa_kernel k
      .amdhsa_user_sgpr_kernarg_segment_ptr 1
      .amdhsa_kernarg_size 8
      .amdhsa_next_free_vgpr 4
      .amdhsa_next_free_sgpr 12
      {}
    .end_amdhsa_kernel)",
                     code, settings);
}

}  // namespace

TEST_CASE_METHOD(Workspace, "with preloaded arguments, the code behind the prologue is checked") {
  const std::string prologue = GENERATE(as<std::string>(), "s_endpgm", R"(
    s_load_dwordx2 s[2:3], s[0:1], 0
    s_waitcnt lgkmcnt(0)
    v_mov_b64 v[2:3], 0
    s_branch common)");
  write("k.s", kernel_of(prologue + R"(
    .p2align 8
    v_lshlrev_b32 v1, 2, v0
    global_load_dword v2, v1, s[2:3]
  common:
    v_lshlrev_b32 v1, 2, v0
    v_add_u32 v2, v2, v3
    global_store_dword v1, v2, s[2:3])",
                         ".amdhsa_user_sgpr_kernarg_preload_length 2\n.amdhsa_accum_offset 4"));
  CHECK_THAT(run({"gcnemu", "run", "k.s", "--mcpu", "gfx942", "--arg", "buf:u32:64", "--check"}).err,
             Catch::Contains("[missing-waitcnt]") && Catch::Contains("[register-uninitialized]"));
  CHECK_THAT(run({"gcnemu", "lint", "k.s", "--mcpu", "gfx942"}).err, Catch::Contains("[missing-waitcnt]"));
}

TEST_CASE_METHOD(Workspace, "a clean launch does not hide that an index of the next one reaches VCC") {
  write("k.s", kernel_of(R"(
    s_load_dword s2, s[0:1], 0
    s_waitcnt lgkmcnt(0)
    s_mov_b32 m0, s2
    s_nop 1
    s_movreld_b32 s4, s2
    s_mov_b32 s3, 200
  loop:
    v_cmp_eq_u32 vcc, 0, v0
    s_sub_u32 s3, s3, 1
    s_cmp_lg_u32 s3, 0
    s_cbranch_scc1 loop)",
                         ".amdhsa_reserve_flat_scratch 0"));
  const auto after_clean_launch = [this](unsigned index) {
    write("k.toml", fmt::format("file = 'k.s'\nmcpu = 'gfx701'\ncheck = true\n"
                                "[[launch]]\nargs = ['u64:0']\n[[launch]]\nargs = ['u64:{}']\n",
                                index));
    return run({"gcnemu", "run", "k.toml"});
  };
  CHECK(after_clean_launch(1).status == 0);
  // Of 16 SGPRs, VCC is s[14:15].
  CHECK_THAT(after_clean_launch(10).err, Catch::Contains("[register-out-of-range]"));
}

}  // namespace gcn::test
