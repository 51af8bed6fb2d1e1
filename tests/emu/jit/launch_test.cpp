// Whole launches, compiled and interpreted. One thread gives the turns in the same order either way, so even
// kernels that race must leave the same bytes.
#include <sys/mman.h>

#include <atomic>
#include <thread>

#include <catch2/catch.hpp>

#include "emu/exec/code_cache.hpp"
#include "emu/exec/execution.hpp"
#include "tests/emu/jit/random_kernel.hpp"
#include "tests/support/raw_code.hpp"

namespace gcn::test {
namespace {

struct LaunchResult {
  std::vector<std::byte> buffer;
  uint64_t instructions = 0;
  std::string fault;
  emu::Wave first_wave;
};

class KernelComparison {
 public:
  KernelComparison(const isa::Target& target, Random& random, bool is_short)
      : random_(random), text_(draw_kernel(target, random, is_short)), code_(target, text_) {
    const uint64_t address = memory_.map(buffer_.data(), buffer_.size(), "buffer");
    dispatch_ = {.target = target,
                 .compute_units = is_short ? 5U : 2U,
                 .entry = code_.map_into(memory_),
                 .registers = {.user_sgprs = {static_cast<uint32_t>(address),
                                              static_cast<uint32_t>(address >> 32), 0, 0},
                               .group_id = {true},
                               .scratch_offset = true,
                               .item_id_dimensions = 2,
                               .flat_scratch = true,
                               .mode = {random() % 2 == 0 ? 0x3c0U : 0x3f0U}},
                 .vgprs = 20,
                 .sgprs = 40,
                 .lds_bytes = kKernelLdsBytes,
                 .private_bytes_per_item = kKernelPrivateBytes,
                 .threads = 1,
                 .simd = emu::chosen_host_simd(),
                 .compile_after = std::array{0U, 0U, 1U, 4U}[random() % 4],
                 .registers_are_shown = random() % 4 == 0,
                 .code_cache = std::make_shared<emu::CodeCache>()};
  }

  /// With other sizes and arguments than before, but the code that earlier launches have compiled.
  /// Gives whether it ran to its end.
  bool compare_launch() {
    static const std::vector<emu::Dim3> kGroups = {{64, 1, 1}, {256, 1, 1}, {16, 16, 1}, {16, 8, 1},
                                                   {8, 8, 1},  {100, 1, 1}, {10, 10, 1}, {1, 1, 1}};
    if (dispatch_.seed++ == 0 || random_() % 2 == 0) dispatch_.group = kGroups[random_() % kGroups.size()];
    // A large launch compiles sooner, and its later workgroups get less garbage.
    const bool is_large = random_() % 64 == 0;
    dispatch_.grid = {dispatch_.group[0] * (is_large ? 310 : 2 * dispatch_.compute_units + 1) -
                          static_cast<uint32_t>(random_() % 2 * 3 % dispatch_.group[0]),
                      dispatch_.group[1] * (random_() % 4 == 0 ? 2 : 1), 1};
    dispatch_.registers.user_sgprs[2] =
        random_() % 8 == 0 ? static_cast<uint32_t>(random_()) : random_() % 200;
    dispatch_.registers.user_sgprs[3] = random_() % 3 * 4;
    std::vector<std::byte> contents(buffer_.size());
    for (size_t at = 0; at < kKernelBufferBytes; at += 2)
      contents[at + random_() % 2] = static_cast<std::byte>(random_());

    emu::Dispatch never_compiled = dispatch_;
    never_compiled.compile_after = UINT32_MAX;
    const LaunchResult expected = run(never_compiled, contents), compiled = run(dispatch_, contents);
    std::string difference =
        dispatch_.registers_are_shown ? first_difference(expected.first_wave, compiled.first_wave) : "";
    if (expected.buffer != compiled.buffer) difference += " buffer";
    if (expected.instructions != compiled.instructions) difference += " count";
    if (expected.fault != compiled.fault)
      difference += " '" + expected.fault + "', but compiled '" + compiled.fault + "'";
    if (!difference.empty()) FAIL(text_ << "launch " << dispatch_.seed << ":" << difference);
    return expected.fault.empty();
  }

  uint64_t waves_swept() const { return waves_swept_; }

 private:
  LaunchResult run(const emu::Dispatch& dispatch, const std::vector<std::byte>& contents) {
    std::ranges::copy(contents, buffer_.begin());
    emu::Execution execution(dispatch, memory_, gds_);
    dispatch.compile_after == UINT32_MAX ? execution.run_until(UINT64_MAX) : execution.run();
    waves_swept_ += execution.statistics().waves_swept;
    return {buffer_, execution.statistics().wave_instructions,
            execution.fault() ? execution.fault()->message : "",
            execution.first_wave() ? execution.first_wave()->wave : emu::Wave()};
  }

  Random& random_;
  std::string text_;
  RawCode code_;
  std::vector<std::byte> buffer_ = std::vector<std::byte>(size_t{2} * kKernelBufferBytes);
  emu::AddressSpace memory_;
  emu::Gds gds_;
  emu::Dispatch dispatch_;
  uint64_t waves_swept_ = 0;
};

TEST_CASE(
    "workgroups that begin in compiled code have the ids and the place that the interpreter gives them") {
  // Each work-item adds a hash of all that to the buffer. No register is read that would need garbage.
  const std::string text = R"(
    s_getreg_b32 s5, hwreg(HW_REG_HW_ID)
    s_getreg_b32 s6, hwreg(HW_REG_LDS_ALLOC)
    s_getreg_b32 s7, hwreg(HW_REG_GPR_ALLOC)
    v_mov_b32 v3, v0
    .irp value, v1, v2, s2, s3, s4, s5, s6, s7
      v_mul_u32_u24 v3, 1021, v3
      v_add_u32 v3, \value, v3
    .endr
    v_mul_lo_u32 v3, v3, v3
    v_lshlrev_b32 v4, 2, v0
    v_and_b32 v4, 0x3fc, v4
    global_atomic_add v4, v3, s[0:1]
    s_endpgm)";
  const isa::Target& target = *isa::find_target("gfx900");
  RawCode code(target, text);
  std::vector<uint32_t> sums(256);
  emu::AddressSpace memory;
  emu::Gds gds;
  const uint64_t address = memory.map(reinterpret_cast<std::byte*>(sums.data()), 4 * sums.size(), "sums");
  const emu::Dim3 group = GENERATE(values<emu::Dim3>(
      {{64, 1, 1}, {32, 1, 1}, {100, 1, 1}, {16, 16, 1}, {20, 10, 1}, {4, 4, 8}, {3, 5, 2}}));
  const uint32_t cut_off = GENERATE(0, 1);
  CAPTURE(group, cut_off);
  emu::Dispatch dispatch{
      .target = target,
      .compute_units = 3,
      .entry = code.map_into(memory),
      .registers = {.user_sgprs = {static_cast<uint32_t>(address), static_cast<uint32_t>(address >> 32)},
                    .group_id = {true, true, true},
                    .item_id_dimensions = 3},
      .grid = {9 * group[0] - cut_off, 5 * group[1], 4 * group[2]},
      .group = group,
      .vgprs = 8,
      .sgprs = 16,
      .lds_bytes = 1024,
      .threads = 1,
      .simd = emu::chosen_host_simd(),
      .registers_are_shown = false};
  const auto run = [&](uint32_t compile_after) {
    dispatch.compile_after = compile_after;
    std::ranges::fill(sums, 0);
    emu::Execution execution(dispatch, memory, gds);
    REQUIRE(execution.run() == emu::Outcome::finished);
    return std::tuple(sums, execution.statistics().waves, execution.statistics().wave_instructions);
  };
  const auto expected = run(UINT32_MAX);
  CHECK(std::get<0>(expected).front() != 0);
  CHECK(run(0) == expected);
  CHECK(run(40) == expected);
}

TEST_CASE("lanes at the two ends of 4 GiB are not taken for neighbours") {
  // The lanes' offsets are -16, -12... Each copies its dword to the result, and then stores its number.
  const std::string text = R"(
    v_lshlrev_b32 v1, 2, v0
    v_add_u32 v2, -16, v1
    global_load_dword v3, v2, s[0:1]
    s_waitcnt vmcnt(0)
    global_store_dword v1, v3, s[0:1] offset:1024
    global_store_dword v2, v0, s[0:1]
    s_endpgm)";
  constexpr size_t kDwords = size_t{1} << 30, kMapped = 4 * kDwords + 4096;
  void* const pages =
      mmap(nullptr, kMapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  REQUIRE(pages != MAP_FAILED);
  const std::shared_ptr<uint32_t[]> dwords(static_cast<uint32_t*>(pages),
                                           [](uint32_t* start) { munmap(start, kMapped); });
  const auto dword_of = [&](uint32_t lane) -> uint32_t& {
    return dwords.get()[(lane + kDwords - 4) % kDwords];
  };
  for (uint32_t lane = 0; lane < emu::kWaveSize; ++lane) dword_of(lane) = 100 + lane;

  const isa::Target& target = *isa::find_target("gfx900");
  RawCode code(target, text);
  emu::AddressSpace memory;
  emu::Gds gds;
  const uint64_t address = memory.map(static_cast<std::byte*>(pages), 4 * kDwords, "large");
  emu::Execution execution(
      {.target = target,
       .entry = code.map_into(memory),
       .registers = {.user_sgprs = {static_cast<uint32_t>(address), static_cast<uint32_t>(address >> 32)}},
       .grid = {64, 1, 1},
       .group = {64, 1, 1},
       .vgprs = 4,
       .simd = emu::chosen_host_simd(),
       .compile_after = 0},
      memory, gds);
  REQUIRE(execution.run() == emu::Outcome::finished);
  for (uint32_t lane = 0; lane < emu::kWaveSize; ++lane) {
    CHECK(dwords.get()[256 + lane] == 100 + lane);
    CHECK(dword_of(lane) == lane);
  }
  CHECK(dwords.get()[kDwords] == 0);
}

TEST_CASE("neither an idle lane nor an atomic that only polls undoes a store of the host program") {
  // Dword 40 is the host's. It lies among the idle lanes of the store.
  const std::string text = R"(
    v_lshlrev_b32 v1, 2, v0
    v_mov_b32 v2, 160
    v_mov_b32 v3, 0
    s_mov_b32 exec_hi, 0
    again:
    global_store_dword v1, v0, s[0:1]
    global_atomic_or v2, v3, s[0:1]
    s_sub_u32 s2, s2, 1
    s_cbranch_scc0 again
    s_endpgm)";
  const isa::Target& target = *isa::find_target("gfx900");
  RawCode code(target, text);
  std::vector<uint32_t> dwords(emu::kWaveSize);
  emu::AddressSpace memory;
  emu::Gds gds;
  const uint64_t address =
      memory.map(reinterpret_cast<std::byte*>(dwords.data()), 4 * dwords.size(), "mapped");
  emu::Execution execution(
      {.target = target,
       .entry = code.map_into(memory),
       .registers = {.user_sgprs = {static_cast<uint32_t>(address), static_cast<uint32_t>(address >> 32),
                                    static_cast<uint32_t>(scaled(500'000))}},
       .grid = {64, 1, 1},
       .group = {64, 1, 1},
       .vgprs = 4,
       .threads = 1,
       .simd = emu::chosen_host_simd(),
       .compile_after = 0},
      memory, gds);
  uint32_t added = 0;
  std::jthread host([&](const std::stop_token& stop) {
    for (; !stop.stop_requested(); ++added) ++std::atomic_ref(dwords[40]);
  });
  REQUIRE(execution.run() == emu::Outcome::finished);
  host.request_stop();
  host.join();
  CHECK(dwords[31] == 31);
  CHECK(dwords[40] == added);
}

TEST_CASE("random kernels leave the same bytes compiled as interpreted, launch after launch") {
  const isa::Target& target = *isa::find_target(GENERATE("gfx701", "gfx900", "gfx942"));
  Random random(Catch::rngSeed() + target.elf_mach);
  int finished = 0;
  const int kernels = scaled(240), launches = 5;
  int swept = 0;
  for (int round = 0; round < kernels; ++round) {
    CAPTURE(target.name, round);
    KernelComparison comparison(target, random, round % 2 == 0);
    for (int launch = 0; launch < launches; ++launch) finished += comparison.compare_launch() ? 1 : 0;
    swept += comparison.waves_swept() != 0 ? 1 : 0;
  }
  // The others end at a misaligned atomic.
  CHECK(finished > kernels * launches * 8 / 10);
  CHECK(swept > kernels / 20);
}

}  // namespace
}  // namespace gcn::test
