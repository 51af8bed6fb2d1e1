// What the moving and merging of accesses must leave alone, where one wave on one path would not show it.
#include <algorithm>

#include <catch2/catch.hpp>

#include "emu/exec/code_cache.hpp"
#include "emu/exec/execution.hpp"
#include "tests/emu/jit/straight_code.hpp"
#include "tests/support/raw_code.hpp"

namespace gcn::test {
namespace {

/// With a buffer in s[0:1], a number in s2, and the workgroup in s3. Each has one wave.
class SmallKernel {
 public:
  SmallKernel(const std::string& text, uint32_t groups, uint32_t threads) : code_(target_, text) {
    const uint64_t address =
        memory_.map(reinterpret_cast<std::byte*>(dwords_.data()), 4 * dwords_.size(), "buffer");
    dispatch_ = {
        .target = target_,
        .compute_units = 2,
        .entry = code_.map_into(memory_),
        .registers = {.user_sgprs = {static_cast<uint32_t>(address), static_cast<uint32_t>(address >> 32), 0},
                      .group_id = {true}},
        .grid = {64 * groups, 1, 1},
        .group = {64, 1, 1},
        .vgprs = 8,
        .sgprs = 16,
        .threads = threads,
        .simd = emu::chosen_host_simd(),
        .compile_after = 0,
        .registers_are_shown = false,
        .code_cache = std::make_shared<emu::CodeCache>()};
  }

  /// On a buffer of zeros, which it gives.
  const std::vector<uint32_t>& run(uint32_t number) {
    std::ranges::fill(dwords_, 0);
    dispatch_.registers.user_sgprs.back() = number;
    emu::Execution execution(dispatch_, memory_, gds_);
    REQUIRE(execution.run() == emu::Outcome::finished);
    waves_swept = execution.statistics().waves_swept;
    return dwords_;
  }

  uint64_t waves_swept = 0;

 private:
  const isa::Target& target_ = *isa::find_target("gfx900");
  RawCode code_;
  std::vector<uint32_t> dwords_ = std::vector<uint32_t>(2048);
  emu::AddressSpace memory_;
  emu::Gds gds_;
  emu::Dispatch dispatch_;
};

TEST_CASE("a sweep loads ahead of a store only while the two are apart") {
  // Dword n gets n + 1, and dword 1024 + n what is then so many bytes behind that.
  SmallKernel kernel(R"(
    v_lshl_add_u32 v0, s3, 6, v0
    v_lshlrev_b32 v1, 2, v0
    v_add_u32 v0, 1, v0
    global_store_dword v1, v0, s[0:1]
    v_add_u32 v2, s2, v1
    global_load_dword v3, v2, s[0:1]
    s_waitcnt vmcnt(0)
    v_add_u32 v1, 4096, v1
    global_store_dword v1, v3, s[0:1]
    s_endpgm)",
                     8, 1);
  CHECK(kernel.run(2048)[1024 + 500] == 0);
  CHECK(kernel.waves_swept != 0);
  const uint32_t distance = GENERATE(0, 1, 7);
  const std::vector<uint32_t>& dwords = kernel.run(4 * distance);
  for (uint32_t first = 0; first < 512; first += emu::kWaveSize)
    CHECK(dwords[1024 + first] == first + distance + 1);
}

TEST_CASE("another thread that sees a flag also sees the store before it") {
  const std::string text = R"(
    v_lshlrev_b32 v0, 2, v0
    v_mov_b32 v1, 1
    v_mov_b32 v6, 0
    s_mov_b32 s8, 0
    s_cmp_eq_u32 s3, 0
    s_cbranch_scc0 consume
  produce:
    s_add_u32 s8, s8, 1
    v_mov_b32 v2, s8
    global_store_dword v0, v2, s[0:1] offset:256
    s_waitcnt vmcnt(0)
    global_atomic_add v0, v1, s[0:1] offset:512
    s_cmp_lt_u32 s8, s2
    s_cbranch_scc1 produce
    s_endpgm
  consume:
    global_load_dword v3, v0, s[0:1] offset:512 glc
    s_waitcnt vmcnt(0)
    global_load_dword v4, v0, s[0:1] offset:256 glc
    s_waitcnt vmcnt(0)
    v_cmp_lt_u32 vcc, v4, v3
    v_addc_co_u32 v6, vcc, 0, v6, vcc
    v_cmp_gt_u32 vcc, s2, v3
    s_cbranch_vccnz consume
    global_store_dword v0, v6, s[0:1]
    s_endpgm)";
  const uint32_t count = scaled(100'000);
  const std::vector<uint32_t> dwords = SmallKernel(text, 2, 2).run(count);
  const std::vector stale_reads(dwords.begin(), dwords.begin() + emu::kWaveSize);
  CHECK(stale_reads == std::vector<uint32_t>(emu::kWaveSize));
  CHECK(dwords[128] == count);
}

TEST_CASE("a loop that is unrolled along another path than it was compiled for loads what it has stored") {
  // The first workgroup takes one iteration, of the first path.
  const std::string text = R"(
    v_lshlrev_b32 v1, 6, v0
    v_mov_b32 v4, 7
    v_mov_b32 v6, 0
    s_getpc_b64 s[10:11]
  here:
    s_cmp_eq_u32 s3, 0
    s_cselect_b32 s2, 1, s2
    s_mov_b32 s4, loads_first - here
    s_cselect_b32 s4, s4, stores_first - here
    s_add_u32 s10, s10, s4
    s_addc_u32 s11, s11, 0
    s_barrier
  top:
    s_setpc_b64 s[10:11]
  loads_first:
    global_load_dword v5, v1, s[0:1] offset:256
    global_store_dword v1, v4, s[0:1] offset:256
    v_add_u32 v6, v6, v5
    v_add_u32 v1, 4, v1
    s_sub_u32 s2, s2, 1
    s_cmp_lg_u32 s2, 0
    s_cbranch_scc1 top
    s_endpgm
  stores_first:
    global_store_dword v1, v4, s[0:1] offset:256
    global_load_dword v5, v1, s[0:1] offset:256
    v_add_u32 v6, v6, v5
    v_add_u32 v1, 4, v1
    s_sub_u32 s2, s2, 1
    s_cmp_lg_u32 s2, 0
    s_cbranch_scc1 top
    v_lshlrev_b32 v0, 2, v0
    global_store_dword v0, v6, s[0:1]
    s_endpgm)";
  CHECK(SmallKernel(text, 2, 1).run(16).front() == 16 * 7);
}

}  // namespace
}  // namespace gcn::test
