// What the moving and merging of accesses must leave alone, where one wave on one path would not show it.
#include <algorithm>
#include <atomic>
#include <numeric>
#include <thread>

#include <fmt/format.h>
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
  static constexpr uint32_t kDwords = 8192;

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
        .registers_are_shown = false,
        .code_cache = std::make_shared<emu::CodeCache>()};
  }

  /// Gives the buffer, which starts as `contents` and then zeros.
  const std::vector<uint32_t>& run(uint32_t number, const std::vector<uint32_t>& contents = {},
                                   bool compiles = true) {
    std::fill(std::ranges::copy(contents, dwords_.begin()).out, dwords_.end(), 0);
    dispatch_.compile_after = compiles ? 0 : UINT32_MAX;
    dispatch_.registers.user_sgprs.back() = number;
    emu::Execution execution(dispatch_, memory_, gds_);
    REQUIRE(execution.run() == emu::Outcome::finished);
    waves_swept = execution.statistics().waves_swept;
    return dwords_;
  }

  /// Gives the buffer the same address on both sides, as HIP's pinned memory has.
  uint32_t* open_to_host() {
    const auto address = reinterpret_cast<uintptr_t>(dwords_.data());
    memory_.map_at(address, reinterpret_cast<std::byte*>(dwords_.data()), 4 * dwords_.size(), "pinned");
    dispatch_.registers.user_sgprs = {static_cast<uint32_t>(address), static_cast<uint32_t>(address >> 32),
                                      0};
    return dwords_.data();
  }

  uint64_t waves_swept = 0;

 private:
  const isa::Target& target_ = *isa::find_target("gfx900");
  RawCode code_;
  std::vector<uint32_t> dwords_ = std::vector<uint32_t>(kDwords);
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

/// Loads and stores of one size at small offsets from two addresses, which lie s2 bytes apart.
std::string draw_neighbours(Random& random) {
  static constexpr std::array kLoads = {"ubyte v{0}", "sshort v{0}", "dword v{0}", "dwordx2 v[{0}:{1}]"};
  static constexpr std::array kStores = {"byte v{2}, v{0}", "short v{2}, v{0}", "dword v{2}, v{0}",
                                         "dwordx2 v{2}, v[{0}:{1}]"};
  const auto below = [&](uint32_t limit) { return static_cast<uint32_t>(random() % limit); };
  const uint32_t size = below(4), bytes = 1U << size, fields = 2 + below(size == 0 ? 7 : 3);
  const uint32_t stride = bytes * (fields + std::array{0, 0, 0, 1, -1}[below(5)]);
  std::string text =
      fmt::format(R"(
    v_lshl_add_u32 v0, s3, 6, v0
    v_mul_u32_u24 v1, {}, v0
    v_{}_u32 v1, 8192, v1
    v_add_u32 v2, s2, v1
    .irp number, 3, 4, 5, 6
      v_mad_u32_u24 v\number, v0, 61 - \number, v1
    .endr
    {}
)",
                  stride, below(4) == 0 ? "sub" : "add", below(4) == 0 ? "v_cmpx_ne_u32 vcc, 70, v0" : "");
  std::vector<uint32_t> order(fields);
  std::iota(order.begin(), order.end(), 0);
  const uint32_t odd_one_in = below(2) == 0 ? 8 : 1000;
  for (uint32_t passes = 1 + below(2); passes > 0; --passes) {
    std::ranges::shuffle(order, random);
    const uint32_t from = 1 + below(2), to = 1 + below(2);
    const bool takes_turns = below(2) == 0, looks_up = below(4) == 0;
    std::string stores;
    for (const uint32_t field : order) {
      const auto line = [&](const std::string& form, uint32_t address) {
        const uint32_t data = 3 + field % 3, own = below(odd_one_in) == 0 ? below(fields) : field;
        return fmt::format(fmt::runtime(form + ", s[0:1] offset:{3}\n"), data, data + 1,
                           below(odd_one_in) == 0 ? 3 - address : address, own * bytes);
      };
      text += line(fmt::format("global_load_{}, v{{2}}", kLoads[size]), from);
      if (looks_up)
        text += fmt::format(
            "v_and_b32 v7, 0xfc, v{0}\nv_or_b32 v7, 8192, v7\nglobal_load_dword v{0}, v7, s[0:1]\n",
            3 + field % 3);
      text += fmt::format("v_add_u32 v{0}, v{0}, v6\nv_xor_b32 v6, v6, v{0}\n", 3 + field % 3);
      (takes_turns ? text : stores) += line(fmt::format("global_store_{}", kStores[size]), to);
    }
    text += stores;
  }
  return text + "s_endpgm";
}

TEST_CASE("accesses side by side are merged only where that makes no difference") {
  Random random(Catch::rngSeed());
  std::vector<uint32_t> contents(SmallKernel::kDwords);
  std::ranges::generate(contents, [&] { return static_cast<uint32_t>(random()); });
  int swept = 0;
  for (int round = 0; round < scaled(300); ++round) {
    const std::string text = draw_neighbours(random);
    CAPTURE(text);
    SmallKernel compiled(text, 3, 1), interpreted(text, 3, 1);
    // The code is compiled while the two addresses are far apart.
    for (const uint32_t distance : {16'000, 0, 8, 24, 512}) {
      CAPTURE(distance);
      const bool is_same = compiled.run(distance, contents) == interpreted.run(distance, contents, false);
      REQUIRE(is_same);
      swept += compiled.waves_swept != 0 ? 1 : 0;
    }
  }
  CHECK(swept > scaled(300) / 2);
}

TEST_CASE("a sweep goes through nested calls to earlier and later addresses") {
  SmallKernel kernel(R"(
    s_branch start
  triple:
    v_mul_u32_u24 v1, 3, v1
    s_setpc_b64 s[10:11]
  start:
    v_lshl_add_u32 v1, s3, 6, v0
    v_lshlrev_b32 v0, 2, v1
    s_call_b64 s[10:11], triple
    s_call_b64 s[10:11], add_number
    s_call_b64 s[10:11], triple
    global_store_dword v0, v1, s[0:1]
    s_endpgm
  add_number:
    s_xor_saveexec_b64 s[4:5], -1
    scratch_store_dword off, v7, s12
    s_mov_b64 exec, s[4:5]
    v_writelane_b32 v7, s10, 0
    v_writelane_b32 v7, s11, 1
    s_call_b64 s[10:11], triple
    v_readlane_b32 s10, v7, 0
    v_readlane_b32 s11, v7, 1
    // The upper half of the addend is garbage.
    v_mov_b32 v2, s2
    v_mad_u64_u32 v[4:5], s[4:5], v1, 7, v[2:3]
    v_mov_b32 v1, v4
    s_setpc_b64 s[10:11])",
                     8, 1);
  const std::vector<uint32_t>& dwords = kernel.run(5);
  CHECK(kernel.waves_swept != 0);
  for (uint32_t item = 0; item < 512; item += 73) CHECK(dwords[item] == 3 * (63 * item + 5));
}

/// Reads a flag and then a value until the flag is s2, and stores how often the value was the lower. All
/// three lie at these offsets from v0.
std::string counting_stale_reads(size_t flag, size_t value, size_t count) {
  return fmt::format(R"(
    v_mov_b32 v6, 0
  poll:
    global_load_dword v3, v0, s[0:1] offset:{} glc
    s_waitcnt vmcnt(0)
    global_load_dword v4, v0, s[0:1] offset:{} glc
    s_waitcnt vmcnt(0)
    v_cmp_lt_u32 vcc, v4, v3
    v_addc_co_u32 v6, vcc, 0, v6, vcc
    v_cmp_gt_u32 vcc, s2, v3
    s_cbranch_vccnz poll
    global_store_dword v0, v6, s[0:1] offset:{}
    s_endpgm)",
                     flag, value, count);
}

TEST_CASE("another thread that sees a flag also sees the store before it") {
  const std::string text = R"(
    v_lshlrev_b32 v0, 2, v0
    v_mov_b32 v1, 1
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
  consume:)" + counting_stale_reads(512, 256, 0);
  const uint32_t count = scaled(100'000);
  const std::vector<uint32_t> dwords = SmallKernel(text, 2, 2).run(count);
  const std::vector stale_reads(dwords.begin(), dwords.begin() + emu::kWaveSize);
  CHECK(stale_reads == std::vector<uint32_t>(emu::kWaveSize));
  CHECK(dwords[128] == count);
}

/// For s2 rounds, each lane stores the round's number to its second and third dword, and then to its first.
const std::string kFlagBesideValues = R"(
    v_mul_u32_u24 v0, 12, v0
    s_mov_b32 s8, 0
  produce:
    s_add_u32 s8, s8, 1
    v_mov_b32 v2, s8
    global_store_dword v0, v2, s[0:1] offset:4
    global_store_dword v0, v2, s[0:1] offset:8
    s_waitcnt vmcnt(0)
    global_store_dword v0, v2, s[0:1]
    s_cmp_lt_u32 s8, s2
    s_cbranch_scc1 produce
    s_endpgm
)";
constexpr size_t kLastValue = 191;

TEST_CASE("another thread that sees a flag also sees the stores beside it, of all lanes") {
  const std::string text = "s_cmp_eq_u32 s3, 0\ns_cbranch_scc0 start" + kFlagBesideValues +
                           "start: v_mov_b32 v0, 0" + counting_stale_reads(0, 4 * kLastValue, 1024);
  const uint32_t count = scaled(200'000);
  const std::vector<uint32_t> dwords = SmallKernel(text, 2, 2).run(count);
  const uint32_t stale_reads = dwords[256];
  CHECK(stale_reads == 0);
  CHECK(dwords[kLastValue] == count);
}

TEST_CASE("a host program that sees a flag also sees the stores beside it, of all lanes") {
  SmallKernel kernel(kFlagBesideValues, 1, 1);
  uint32_t* const dwords = kernel.open_to_host();
  const uint32_t count = scaled(200'000);
  uint32_t stale_reads = 0;
  std::jthread host([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      const uint32_t flag = std::atomic_ref(dwords[0]);
      stale_reads += std::atomic_ref(dwords[kLastValue]) < flag ? 1 : 0;
    }
  });
  CHECK(kernel.run(count)[kLastValue] == count);
  host.request_stop();
  host.join();
  CHECK(stale_reads == 0);
}

TEST_CASE("a sweep that merges loads can still update a dword after a store") {
  SmallKernel kernel(R"(
    v_lshl_add_u32 v0, s3, 6, v0
    v_lshlrev_b32 v1, 3, v0
    v_lshlrev_b32 v0, 2, v0
    v_add_u32 v4, 8192, v0
    global_load_dword v2, v1, s[0:1]
    global_load_dword v3, v1, s[0:1] offset:4
    v_add3_u32 v2, v2, v3, 1
    global_store_dword v4, v2, s[0:1]
    v_add_u32 v4, 8192, v4
    global_load_dword v3, v4, s[0:1]
    v_add_u32 v3, s2, v3
    global_store_dword v4, v3, s[0:1]
    s_endpgm)",
                     8, 1);
  CHECK(kernel.run(7)[4096 + 500] == 7);
  CHECK(kernel.waves_swept != 0);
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
