#include "tests/emu/jit/memory_bench.hpp"

#include <algorithm>
#include <utility>

#include <catch2/catch.hpp>

#include "emu/semantics/memory/descriptors.hpp"

namespace gcn::test {

MemoryBench::MemoryBench(Random& random, const emu::StepSettings& settings)
    : start_{draw_wave(random, settings), std::vector<std::byte>(kSpaceBytes),
             std::vector<std::byte>(kSpaceBytes)} {
  for (std::byte& byte : start_.lds) byte = static_cast<std::byte>(random());
  for (std::byte& byte : start_.buffer) byte = static_cast<std::byte>(random());
  start_.wave.scratch.reset(emu::AddressSpace::kScratchAddress, kPrivateBytes * emu::kWaveSize, 1);
  world_ = start_;
  address_ = memory_.map(world_.buffer.data(), kSpaceBytes, "buffer");
  surroundings_ = {.lds = world_.lds, .memory = &memory_};
}

void MemoryBench::describe_scratch(unsigned first, const isa::Target& target, uint32_t records) {
  std::ranges::copy(emu::BufferDescriptor::for_scratch(wave().scratch.address(), records).encode(target),
                    &wave().sgpr[first]);
}

std::string MemoryBench::take_fault() {
  const std::optional<emu::Fault> fault = std::exchange(surroundings_.fault, std::nullopt);
  if (!fault) return "";
  return fault->message + " before " + std::to_string(world_.wave.pc) + " in " +
         std::to_string(fault->places.front().lanes);
}

uint64_t MemoryBench::compare(StraightCode& code, bool with_registers) {
  world_ = start_;
  code.interpret(world_.wave, surroundings_);
  World expected = world_;
  const std::string expected_fault = take_fault();
  world_ = start_;
  const uint64_t taken = code.run_compiled(world_.wave, surroundings_);

  const auto scratch_of = [](World& world) {
    const std::byte* bytes = world.wave.scratch.reach(0, world.wave.scratch.size());
    return std::vector(bytes, bytes + world.wave.scratch.size());
  };
  // A fault ends the launch, and nothing reads the registers after it.
  const std::string fault = take_fault();
  std::string difference =
      fault.empty() && with_registers ? first_difference(expected.wave, world_.wave) : "";
  if (fault != expected_fault) difference += " '" + expected_fault + "', but compiled '" + fault + "'";
  if (expected.wave.executed != world_.wave.executed) difference += " count";
  if (expected.lds != world_.lds) difference += " LDS";
  if (expected.buffer != world_.buffer) difference += " buffer";
  if (scratch_of(expected) != scratch_of(world_)) difference += " scratch";
  if (!difference.empty()) FAIL_CHECK(code.listing() << difference);
  return taken;
}

}  // namespace gcn::test
