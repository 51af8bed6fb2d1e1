// What gcnas says about instructions that are wrong or surprising.
#include <catch2/catch.hpp>
#include <cctype>

#include "tests/isa/codec/verdicts.hpp"

namespace gcn::test {
namespace {

using Catch::Contains;
using Example = std::pair<std::string, std::string>;  // A statement, and part of the message.

void check_messages(std::string_view chip, std::string Verdict::* message,
                    const std::vector<Example>& examples) {
  std::vector<std::string> lines;
  for (const Example& example : examples) lines.push_back(example.first);
  const std::vector<Verdict> verdicts = gcnas_verdicts(*isa::find_target(chip), lines);
  for (size_t i = 0; i < lines.size(); ++i) {
    INFO(lines[i]);
    CHECK_THAT(verdicts[i].*message, Contains(examples[i].second));
    CHECK(verdicts[i].error.empty() == (message == &Verdict::warning));
  }
}

}  // namespace

TEST_CASE("errors about mnemonics name the chips and the right spelling") {
  check_messages("gfx900", &Verdict::error,
                 {
                     {"v_add_u32 v1, vcc, v2, v3", "has no carry-out; use 'v_add_co_u32'"},
                     {"v_add_i32 v1, vcc, v2, v3", "use 'v_add_co_u32'"},
                     {"v_addc_u32 v1, vcc, v2, v3, vcc", "gfx9 calls it 'v_addc_co_u32'"},
                     {"v_mvo_b32 v1, v2", "did you mean 'v_mov_b32'?"},
                     {"v_fmac_f32 v1, v2, v3", "exists on gfx906"},
                     {"v_movrels_b32 v1, v2", "exists on gfx6, gfx7 and gfx8"},
                     {"ds_load_b32 v1, v2",
                      "came with gfx11, and gcnas knows gfx6 to gfx950; did you mean 'ds_read_b32'?"},
                     {"v_mac_f32_sdwa v1, v2, v3", "only on gfx8"},
                 });
  check_messages(
      "gfx701", &Verdict::error,
      {
          {"v_mov_b32_dpp v1, v2 row_shl:1", "only on gfx8 and later"},
          {"v_add_u32 v1, vcc, v2, v3", "gfx7 calls it 'v_add_i32'"},
          {"global_load_dword v1, v[2:3], off", "exists on gfx9"},
          {"flat_load_dword v1, v[2:3] offset:4", "takes 'offset' on gfx9 and later, but not on gfx701"},
      });
}

TEST_CASE("errors about operands and modifiers name the rule and the fix") {
  check_messages(
      "gfx803", &Verdict::error,
      {
          {"v_add_u32 v1, v2, v3", "'v_add_u32 vdst, sdst, src0, src1'"},
          {"v_add_f32 v1, s2, s3", "constant bus"},
          {"v_div_fmas_f32 v1, s2, v3, v4", "also reads VCC"},
          {"v_mad_f32 v1, v2, 3.5, v4", "VOP3 has no room for a literal"},
          {"s_add_u32 s1, 100, 200", "room for one literal"},
          {"s_mov_b64 s[1:2], 0", "must start at a multiple of 2"},
          {"s_mov_b32 s102, 0", "gfx8 has s0 to s101"},
          {"s_mov_b32 s1, v2", "v_readfirstlane_b32"},
          {"s_mov_b32 s1, 0x100000000", "does not fit in this 32-bit operand"},
          {"v_add_f32 v1, v2, lds_direct", "only be the first source"},
          {"v_subrev_f32 v1, lds_direct, v2", "'rev' instructions"},
          {"v_add_f32 v1, s2, v3 row_shl:1", "must be a VGPR with DPP"},
          {"v_and_b32 v1, -v2, v3", "floating-point sources"},
          {"ds_read_b64 v1, v2", "must be 2 registers"},
          {"ds_read_b32 v1, v2 ofset:4", "did you mean 'offset'?"},
          {"ds_read_b32 v1, v2 offset:65536", "from 0 to 65535"},
          {"ds_read_b32 v1, v2 offset:later", "define 'later' before"},
          {"ds_read2_b32 v[0:1], v2 offset:4", "offset0 offset1 gds"},
          {"buffer_load_dword v1, v2, s[4:7], 0", "idxen and offen"},
          {"buffer_load_dword v1, v2, s[4:7], 0 offset:4 offen", "'offen' must come before 'offset:4'"},
          {"flat_atomic_add v1, v[2:3], v4", "add glc"},
          {"image_load v1, v2, s[8:15] dmask:3", "to match dmask"},
          {"s_getreg_b32 s1, hwreg(HW_REG_LDS_ALOC)", "did you mean 'HW_REG_LDS_ALLOC'?"},
          {"v_add_f32 v0, v1, 2.5", "make it the first source"},
          {"s_mov_b64 s0, 0", "as in s[0:1]"},
          {"ds_read_b32 v0, v1, 16", "'offset:16'"},
          {"ds_read_b32 v0, v1 offset=16", "takes a colon"},
          {"v_mov_b32 v0, \u20131", "type it again in ASCII"},
          {"\u00a0s_endpgm", "type it again in ASCII"},
          {"s_waitcnt vmcnt(16)", "from 0 to 15"},
      });
}

TEST_CASE("errors about CDNA teach its rules and its new names") {
  check_messages(
      "gfx942", &Verdict::error,
      {
          {"v_add_f64 v[1:2], v[4:5], v[6:7]", "must start at an even register, as v[0:1] does"},
          {"v_add_f32 v1, a2, v3", "v_accvgpr_read_b32 copies an AGPR to a VGPR"},
          {"v_mac_f32 v1, v2, v3", "use the fused 'v_fmac_f32'"},
          {"global_load_dword v1, v[2:3], off glc", "'sc1' is the one that reaches other compute units"},
          {"global_atomic_add v1, v[2:3], v4, off", "add sc0"},
          {"ds_write2_b32 v1, a2, v3", "all be VGPRs or all be AGPRs"},
          {"v_mfma_f32_32x32x2_f32 a[0:15], v0, v1, a[2:17]", "wholly apart"},
          {"v_mfma_f32_32x32x2_f32 a[0:3], v0, v1, 0", "must be 16 registers"},
          {"v_mov_b64 v[0:1], v[2:3] row_shl:1", "the only DPP control is row_newbcast"},
          {"v_bitop3_b32 v0, v1, v2, v3", "exists on gfx950"},
      });
  check_messages("gfx90a", &Verdict::error,
                 {{"v_mfma_f32_32x32x2_f32 a[0:15], v0, v1, 0", "gfx90a calls it 'v_mfma_f32_32x32x2f32'"}});
  check_messages("gfx908", &Verdict::error,
                 {{"v_mfma_f32_4x4x1f32 v[0:3], v0, v1, v[0:3]", "must be an AGPR"}});
}

TEST_CASE("surprising results get a warning") {
  check_messages("gfx803", &Verdict::warning,
                 {
                     {"s_mov_b64 s[0:1], -100", "0x00000000ffffff9c"},
                     {"s_ashr_i64 s[0:1], 0x80000000, 1", "0xffffffff80000000"},
                     {"v_mul_f32 v0, 2, v0", "write 2.0"},
                     {"v_add_u16 v0, 1.5, v0", "low half"},
                     {"v_rcp_f64 v[0:1], 0.1", "high half"},
                     {"buffer_load_dword v1, off, s[4:7], 0 offset:4100", "4100 becomes 4"},
                     {"v_mqsad_pk_u16_u8 v[2:3], v[0:1], v3, v[4:5]", "overlaps the destination"},
                     {"s_nop 8", "up to 7"},
                     {"v_mov_b32 v0, v1 row_shl:1 bound_ctrl:0", "sets the bit"},
                     {"exp mrt0 v0, v1, v2, v2 compr", "is ignored"},
                     {"s_store_dword s1, s[2:3], s4", "m0 is the only register offset"},
                 });
}

TEST_CASE("capitals give the same bytes") {
  const isa::Target& target = *isa::find_target("gfx900");
  const std::vector<std::string> lines = {
      "v_add_f32_sdwa v1, -v2, abs(s3) clamp mul:2 dst_sel:WORD_0",
      "v_mov_b32 v1, v2 row_half_mirror bank_mask:3",
      "buffer_load_dword v1, off, s[4:7], m0 offset:4 glc noslc",
      "s_waitcnt vmcnt(1) & lgkmcnt_sat(20)",
      "v_interp_mov_f32 v1, p20, attr3.w",
      "exp null v1, off, v2, off done",
  };
  std::vector<std::string> capitals = lines;
  for (std::string& line : capitals) {
    for (char& letter : line) letter = static_cast<char>(std::toupper(letter));
  }
  const std::vector<Verdict> ours = gcnas_verdicts(target, capitals);
  const std::vector<Verdict> theirs = llvm_verdicts(target, lines);
  for (size_t i = 0; i < lines.size(); ++i) {
    INFO(capitals[i] << ": " << ours[i].error);
    CHECK(ours[i].error.empty());
    CHECK(ours[i].encoding == theirs[i].encoding);
  }
}

}  // namespace gcn::test
