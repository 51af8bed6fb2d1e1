#include "tests/emu/semantics/memory/machine.hpp"

#include <algorithm>
#include <stdexcept>

#include "asm/assembler.hpp"
#include "emu/state/garbage.hpp"
#include "isa/codec/codec.hpp"

namespace gcn::emu::test {

Machine::Machine(std::string_view target)
    : settings{.target = *isa::find_target(target), .vgprs = 32, .sgprs = 64},
      lds_pool(3 * kWindowBytes),
      buffer(kBufferBytes) {
  fill_with_garbage(lds_pool, 1);
  fill_with_garbage(buffer, 2);
  fill_with_garbage(gds().first(kWindowBytes), 3);
  buffer_address = memory.map(buffer.data(), buffer.size(), "the buffer");
  surroundings = {Bytes(lds_pool).subspan(kWindowBytes, kWindowBytes), &memory, &gds_, this};

  Lanes untouched;
  untouched.fill(kUntouched);
  if (settings.target.agprs != isa::AgprFile::none) settings.agprs = settings.vgprs;
  wave.vgpr.assign(settings.vector_file_size(), untouched);
  set_exec(kAllLanes);
  set_m0(UINT32_MAX);
  wave.set_sgpr_pair(4, buffer_address);
  describe_buffer(whole_buffer());

  constexpr uint64_t kWaveOffset = 0x4000;
  wave.scratch.reset(AddressSpace::kScratchAddress + kWaveOffset, kPrivateBytes * kWaveSize, 4);
  const uint64_t size_and_offset = kPrivateBytes | (kWaveOffset >> 8) << 32;
  wave.set_sgpr_pair(isa::kFlatScratch,
                     generation() < isa::Generation::gfx9 ? size_and_offset : wave.scratch.address());
}

isa::Instruction Machine::assemble(const std::string& line) const {
  const as::Assembly assembly =
      as::assemble(line, "test.s", {.target = &settings.target, .format = as::OutputFormat::raw});
  if (!assembly.succeeded()) throw std::runtime_error(line + ": " + assembly.diagnostics[0].text);
  std::vector<uint32_t> words(assembly.bytes.size() / 4);
  std::memcpy(words.data(), assembly.bytes.data(), assembly.bytes.size());
  return isa::decode(settings.target, words).value();
}

void Machine::run(const std::string& line) {
  const isa::Instruction instruction = assemble(line);
  const std::unique_ptr<Step> step = prepare_memory(instruction, settings);
  if (step == nullptr) throw std::runtime_error(line + " has no semantics");
  records.clear();
  wave.status = WaveStatus::running;
  wave.pc += instruction.size;
  step->run(wave, surroundings);
}

void Machine::set_vgpr(unsigned number, const std::function<uint32_t(unsigned)>& value) {
  for (unsigned lane = 0; lane < kWaveSize; ++lane) wave.vgpr[number][lane] = value(lane);
}

void Machine::set_vgpr(unsigned number, uint32_t value) { wave.vgpr[number].fill(value); }

void Machine::set_vgpr_pair(unsigned first, const std::function<uint64_t(unsigned)>& value) {
  set_vgpr(first, [&](unsigned lane) { return value(lane); });
  set_vgpr(first + 1, [&](unsigned lane) { return value(lane) >> 32; });
}

void Machine::set_sgprs(unsigned first, std::span<const uint32_t> values) {
  std::copy(values.begin(), values.end(), &wave.sgpr[first]);
}

void Machine::describe_buffer(const BufferDescriptor& descriptor) {
  set_sgprs(8, descriptor.encode(settings.target));
}

}  // namespace gcn::emu::test
