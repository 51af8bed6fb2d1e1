// The short cuts for memory must do what the interpreter does, or decline.

#include <algorithm>

#include <catch2/catch.hpp>

#include "emu/semantics/memory/descriptors.hpp"
#include "tests/emu/jit/straight_code.hpp"

namespace gcn::test {
namespace {

constexpr uint32_t kSpaceBytes = 4096;
constexpr uint32_t kPrivateBytes = 64;

bool moves_plain_data(const isa::Operation& operation) {
  const isa::Memory& memory = operation.memory;
  return memory.bytes != 0 && !operation.traits.gds_only &&
         (memory.action != isa::Action::atomic || operation.family == isa::Encoding::ds);
}

/// Uniform, consecutive, strided, in rows or at random; now and then misaligned or over an edge.
emu::Lanes draw_addresses(Random& random, uint32_t size) {
  constexpr std::array<uint32_t, 6> kSteps = {0, 4, 4, 4, 8, 16};
  const uint32_t step = kSteps[random() % kSteps.size()];
  const uint32_t row = random() % 2 == 0 ? 64 : 16;
  const bool scattered = random() % 4 == 0 || size == kPrivateBytes;
  uint32_t start = random() % 3 == 0 ? size - 63 * step - random() % 8 * 4 : random() % (size / 64) * 16;
  if (random() % 8 == 0) start = static_cast<uint32_t>(random() % 64) - 32;
  emu::Lanes addresses;
  for (uint32_t lane = 0; lane < emu::kWaveSize; ++lane) {
    addresses[lane] = scattered ? random() % (size / 32) * 16 : start + lane % row * step + lane / row * 32;
  }
  if (size == kPrivateBytes && step == 4) addresses.fill(start % size);
  if (random() % 8 == 0) addresses[random() % emu::kWaveSize] += 1U << random() % 32;
  return addresses;
}

/// All that a memory instruction can change.
struct World {
  emu::Wave wave;
  std::vector<std::byte> lds;
  std::vector<std::byte> buffer;
};

class TransferComparison {
 public:
  TransferComparison(const char* target, emu::HostSimd simd)
      : settings_{*isa::find_target(target), kTestVgprs, kTestSgprs, false, simd},
        random_(Catch::rngSeed() + settings_.target.elf_mach),
        forms_(draw_instructions(settings_.target, random_, moves_plain_data)),
        start_{draw_wave(random_), std::vector<std::byte>(kSpaceBytes), std::vector<std::byte>(kSpaceBytes)} {
    for (std::byte& byte : start_.lds) byte = static_cast<std::byte>(random_());
    for (std::byte& byte : start_.buffer) byte = static_cast<std::byte>(random_());
    world_ = start_;
    address_ = memory_.map(world_.buffer.data(), kSpaceBytes, "buffer");
  }

  /// Gives how often a short cut was taken.
  uint64_t compare_each_operation() {
    uint64_t taken = 0;
    for (const auto& [op, forms] : forms_) taken += compare(prepared(forms[random_() % forms.size()]));
    return taken;
  }

 private:
  isa::Instruction prepared(isa::Instruction instruction) {
    instruction.glc = instruction.gds = instruction.idxen = false;
    instruction.offset = random_() % 2 == 0 ? 0 : instruction.offset % 64 / 4 * 4;
    instruction.offset0 %= isa::operation(instruction.op).memory.stride64 ? 3 : 16;
    instruction.offset1 %= isa::operation(instruction.op).memory.stride64 ? 3 : 16;
    if (instruction.encoding == isa::Encoding::mubuf) {
      instruction.addr64 = settings_.target.generation < isa::Generation::gfx8 && random_() % 2 == 0;
      instruction.offen = !instruction.addr64 && random_() % 4 != 0;
      instruction.address = {};
      if (instruction.addr64 || instruction.offen) {
        instruction.address = {.kind = isa::OperandKind::vgpr,
                               .dwords = static_cast<uint8_t>(instruction.addr64 ? 2 : 1)};
      }
    }
    if (instruction.dst) instruction.dst.index = instruction.dst.is_vgpr() ? 7 + random_() % 4 : 16;
    for (isa::Operand& data : instruction.data) data.index = random_() % 4;
    instruction.address.index = 8;
    instruction.base.index = 4;
    if (instruction.soffset)
      instruction.soffset = {.kind = isa::OperandKind::scalar, .dwords = 1, .index = 3};
    point_registers(instruction);
    return instruction;
  }

  void point_registers(const isa::Instruction& instruction) {
    emu::Wave& wave = start_.wave;
    wave.set_sgpr_pair(isa::kExec, draw_exec(random_));
    wave.sgpr[isa::kM0] = random_() % 4 == 0 ? random_() % (2 * kSpaceBytes) : UINT32_MAX;
    wave.sgpr[3] = random_() % 2 * 256;
    wave.scratch.reset(emu::GlobalMemory::kScratchAddress, kPrivateBytes * emu::kWaveSize, 1);
    const bool is_private = instruction.encoding == isa::Encoding::mubuf && !instruction.addr64;
    const emu::BufferDescriptor descriptor =
        is_private ? emu::BufferDescriptor::for_scratch(wave.scratch.address(),
                                                        random_() % 8 == 0 ? 2048 : UINT32_MAX)
                   : emu::BufferDescriptor{.base = address_};
    const std::array<uint32_t, 4> words = descriptor.encode(settings_.target.generation);
    std::copy(words.begin(), words.end(), &wave.sgpr[4]);
    wave.vgpr[8] = draw_addresses(random_, is_private ? kPrivateBytes : kSpaceBytes);
    wave.vgpr[9].fill(instruction.base ? 0 : static_cast<uint32_t>(address_ >> 32));
    if (random_() % 16 == 0) ++wave.vgpr[9][random_() % emu::kWaveSize];
  }

  uint64_t compare(const isa::Instruction& instruction) {
    StraightCode code(settings_, {instruction});
    world_ = start_;
    emu::Surroundings surroundings{.lds = world_.lds, .memory = &memory_};
    code.interpret(world_.wave, surroundings);
    World expected = world_;
    world_ = start_;
    const uint64_t taken = code.run_compiled(world_.wave, surroundings);

    const auto scratch_of = [](World& world) {
      const std::byte* bytes = world.wave.scratch.reach(0, world.wave.scratch.size());
      return std::vector(bytes, bytes + world.wave.scratch.size());
    };
    std::string difference = first_difference(expected.wave, world_.wave);
    if (expected.lds != world_.lds) difference += " LDS";
    if (expected.buffer != world_.buffer) difference += " buffer";
    if (scratch_of(expected) != scratch_of(world_)) difference += " scratch";
    if (!difference.empty()) FAIL_CHECK(code.listing() << difference);
    return taken;
  }

  emu::StepSettings settings_;
  Random random_;
  std::map<isa::Op, std::vector<isa::Instruction>> forms_;
  World start_;
  World world_;
  emu::GlobalMemory memory_;
  uint64_t address_ = 0;
};

TEST_CASE("short cuts for memory do what the interpreter does") {
  const char* target = GENERATE("gfx600", "gfx701", "gfx803", "gfx906");
  const emu::HostSimd simd = GENERATE(emu::HostSimd::avx2, emu::widest_host_simd());
  CAPTURE(target, emu::name_of(simd));
  TransferComparison comparison(target, simd);
  uint64_t taken = 0;
  for (int round = 0; round < 30; ++round) taken += comparison.compare_each_operation();
  CHECK(taken > 500);
}

}  // namespace
}  // namespace gcn::test
