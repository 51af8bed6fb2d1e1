#include <algorithm>
#include <catch2/catch.hpp>
#include <random>

#include "isa/codec/codec.hpp"
#include "tests/emu/semantics/memory/machine.hpp"

namespace gcn::emu::test {

TEST_CASE("No memory instruction, whatever its bits and registers, reaches past a window or a buffer") {
  Machine machine(GENERATE("gfx600", "gfx701", "gfx803", "gfx900"));
  machine.surroundings.listener = nullptr;
  machine.settings.sgprs = isa::kSgprCount;
  // The buffer is the window's bytes too, so that the same neighbours guard both.
  const uint64_t address = machine.memory.map(machine.lds().data(), machine.lds().size(), "guarded");
  const std::vector<std::byte> before = machine.lds_pool;

  std::mt19937 random(7);
  const auto random_word = [&] { return static_cast<uint32_t>(random()); };
  const auto plausible = [&](unsigned number) {
    const uint32_t near_the_end = Machine::kWindowBytes - 32 + random_word() % 64;
    if (random_word() % 4 == 0) return random_word();
    return number % 2 == 0 ? near_the_end : static_cast<uint32_t>(random_word() % 2 * (address >> 32));
  };
  unsigned executed = 0;
  unsigned faults = 0;
  while (executed < 3000) {
    const std::array words{random_word() | 0xc000'0000, random_word() & 0xff1f'1f1f};
    const std::optional<isa::Instruction> instruction = isa::decode(machine.settings.target, words);
    const auto step = instruction ? prepare_memory(*instruction, machine.settings) : nullptr;
    if (step == nullptr) continue;
    for (unsigned number = 0; number < isa::kSgprCount; ++number)
      machine.wave.sgpr[number] = plausible(number);
    for (unsigned number = 0; number < machine.settings.vgprs; ++number)
      machine.set_vgpr(number, plausible(number));
    machine.set_exec(random_word());
    machine.set_m0(plausible(0));
    machine.wave.status = WaveStatus::running;
    step->run(machine.wave, machine.surroundings);
    ++executed;
    if (machine.wave.status == WaveStatus::faulted) ++faults;
  }
  CHECK(faults > 0);
  CHECK((machine.lds_pool != before));
  std::copy_n(&before[Machine::kWindowBytes], Machine::kWindowBytes, machine.lds().begin());
  CHECK((machine.lds_pool == before));
}

}  // namespace gcn::emu::test
