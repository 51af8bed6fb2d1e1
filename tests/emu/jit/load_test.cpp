// What compiled loads remember from run to run, and how they pass other instructions.

#include <numeric>

#include <catch2/catch.hpp>

#include "isa/codec/codec.hpp"
#include "tests/emu/jit/straight_code.hpp"

namespace gcn::test {
namespace {

// The words are llvm-mc's, for gfx900.
using Words = std::array<uint32_t, 2>;
constexpr Words kFlatLoad = {0xdc500000, 0x02000000};    // flat_load_dword v2, v[0:1]
constexpr Words kGlobalLoad = {0xdc508000, 0x02040000};  // global_load_dword v2, v0, s[4:5]
constexpr Words kScalarLoad = {0xc0020002, 0};           // s_load_dword s0, s[4:5], 0
constexpr Words kAddS0 = {0x68060600, 0};                // v_add_u32 v3, s0, v3

class LoadBench {
 public:
  LoadBench(emu::HostSimd simd, std::initializer_list<Words> words)
      : settings_{*isa::find_target("gfx900"), kTestVgprs, kTestSgprs, false, simd},
        code_(settings_, decoded(words)) {}

  /// Its dwords count up from `first`.
  uint64_t map(size_t dwords, uint32_t first) { return map_at(memory_.find_room(4 * dwords), dwords, first); }
  uint64_t map_at(uint64_t address, size_t dwords, uint32_t first) {
    std::vector<uint32_t>& buffer = buffers_.emplace_back(dwords);
    std::iota(buffer.begin(), buffer.end(), first);
    return memory_.map_at(address, reinterpret_cast<std::byte*>(buffer.data()), 4 * dwords, "buffer").address;
  }
  void unmap(uint64_t address) { memory_.unmap(address); }

  /// With `address` in s[4:5], and consecutive dwords from there in v[0:1]. s0 is 7, and v3 is 0.
  emu::Wave run(uint64_t address) {
    emu::Wave wave;
    wave.vgpr.resize(kTestVgprs);
    wave.set_sgpr_pair(isa::kExec, emu::kAllLanes);
    wave.sgpr[0] = 7;
    wave.set_sgpr_pair(4, address);
    for (uint32_t lane = 0; lane < emu::kWaveSize; ++lane)
      wave.vgpr[0][lane] = static_cast<uint32_t>(address) + 4 * lane;
    wave.vgpr[1].fill(static_cast<uint32_t>(address >> 32));
    code_.run_compiled(wave, surroundings_);
    return wave;
  }

 private:
  std::vector<isa::Instruction> decoded(std::initializer_list<Words> words) const {
    std::vector<isa::Instruction> instructions;
    for (const Words& one : words) instructions.push_back(isa::decode(settings_.target, one).value());
    return instructions;
  }

  emu::StepSettings settings_;
  StraightCode code_;
  std::vector<std::vector<uint32_t>> buffers_;
  emu::AddressSpace memory_;
  emu::Surroundings surroundings_{.memory = &memory_};
};

emu::Lanes counting_from(uint32_t first) {
  emu::Lanes lanes;
  std::iota(lanes.begin(), lanes.end(), first);
  return lanes;
}

TEST_CASE("a compiled load follows its address from buffer to buffer") {
  LoadBench bench(emu::chosen_host_simd(), {GENERATE(kFlatLoad, kGlobalLoad)});
  const uint64_t first = bench.map(64, 100);
  const uint64_t second = bench.map(64, 200);
  CHECK(bench.run(first).vgpr[2] == counting_from(100));
  CHECK(bench.run(first).vgpr[2] == counting_from(100));
  CHECK(bench.run(second).vgpr[2] == counting_from(200));

  SECTION("and forgets one that is gone") {
    bench.unmap(second);
    CHECK(bench.run(second).status == emu::WaveStatus::faulted);
  }
  SECTION("and reads the one that takes its address") {
    bench.unmap(second);
    bench.map_at(second, 64, 300);
    CHECK(bench.run(second).vgpr[2] == counting_from(300));
  }
  SECTION("and keeps to the size of that one") {
    bench.unmap(second);
    bench.map_at(second, 63, 300);
    CHECK(bench.run(second).status == emu::WaveStatus::faulted);
  }
  SECTION("and reads nothing before its start") {
    CHECK(bench.run(second - 4).status == emu::WaveStatus::faulted);
  }
}

TEST_CASE("vector instructions around a scalar load see the value of their own time") {
  LoadBench bench(emu::chosen_host_simd(), {kAddS0, kScalarLoad, kAddS0});
  // Compiled code leaves the misaligned address to the interpreter, which rounds it down.
  const emu::Wave wave = bench.run(bench.map(4, 100) + GENERATE(0, 1));
  emu::Lanes expected;
  expected.fill(107);
  CHECK(wave.vgpr[3] == expected);
  CHECK(wave.executed == 3);
}

}  // namespace
}  // namespace gcn::test
