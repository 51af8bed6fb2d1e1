// Compiled memory instructions must do what the interpreter does, or bail out.

#include <algorithm>

#include <catch2/catch.hpp>

#include "emu/semantics/memory/descriptors.hpp"
#include "tests/emu/jit/memory_bench.hpp"

namespace gcn::test {
namespace {

bool moves_plain_data(const isa::Operation& operation) {
  return operation.memory.bytes != 0 && !operation.traits.gds_only && operation.family != isa::Encoding::mimg;
}

bool is_common_arithmetic(const isa::Operation& operation) {
  using enum isa::Op;
  constexpr std::array kOps = {v_add_co_u32, v_addc_co_u32, v_cndmask_b32, v_cmp_lt_u32,      v_xor_b32,
                               v_max_f32,    v_mov_b32,     s_mov_b32,     s_and_saveexec_b64};
  return std::ranges::count(kOps, operation.op) != 0;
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

class AccessComparison {
 public:
  explicit AccessComparison(const char* target)
      : settings_(settings_for(target)),
        random_(Catch::rngSeed() + settings_.target.elf_mach),
        forms_(draw_instructions(settings_.target, random_, moves_plain_data)),
        bench_(random_, settings_) {}

  /// Gives for each whether it has run compiled.
  std::map<isa::Op, bool> compare_each_operation() {
    std::map<isa::Op, bool> has_run_compiled;
    for (const auto& [op, forms] : forms_) {
      bool& is_compiled = has_run_compiled[op];
      const bool should_compile = !is_named_as_interpreted(op);
      for (int round = 0; round < scaled(3) || (round < 40 && should_compile && !is_compiled); ++round) {
        const isa::Instruction instruction = prepared(forms[random_() % forms.size()]);
        is_compiled |= compare({instruction}, instruction) != 0;
      }
    }
    return has_run_compiled;
  }

  /// Memory instructions of one encoding, with arithmetic on their results between them.
  uint64_t compare_mixtures(int count) {
    const auto arithmetic = draw_instructions(settings_.target, random_, is_common_arithmetic);
    const auto draw = [this](const auto& forms) {
      const auto& choices =
          std::next(forms.begin(), static_cast<ptrdiff_t>(random_() % forms.size()))->second;
      return choices[random_() % choices.size()];
    };
    const auto draw_access = [&] {
      isa::Instruction access = draw(forms_);
      while (isa::operation(access.op).memory.action != isa::Action::load && random_() % 32 != 0)
        access = draw(forms_);
      return prepared(access);
    };
    uint64_t taken = 0;
    for (; count > 0; --count) {
      std::vector<isa::Instruction> instructions = {draw_access()};
      while (instructions.size() < 8) {
        isa::Instruction next = draw_access();
        if (next.encoding != instructions.front().encoding) {
          next = draw(arithmetic);
          crowd_registers(next, random_);
        } else if (next.dst.is_vgpr()) {
          next.dst.index = random_() % 5;
        }
        instructions.push_back(next);
      }
      const isa::Instruction first = instructions.front();
      std::shuffle(instructions.begin(), instructions.end(), random_);
      taken += compare(instructions, first);
    }
    return taken;
  }

 private:
  isa::Instruction prepared(isa::Instruction instruction) {
    instruction.sc1 = instruction.gds = instruction.idxen = false;
    if (isa::operation(instruction.op).memory.action == isa::Action::atomic ||
        instruction.encoding == isa::Encoding::smem)
      instruction.glc = false;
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
    if (settings_.agprs != 0 && instruction.encoding != isa::Encoding::smem && random_() % 3 == 0) {
      for (isa::Operand* data : {&instruction.dst, &instruction.data[0], &instruction.data[1]})
        data->index += isa::kFirstAgpr;
    }
    instruction.address.index = 8;
    instruction.base.index = 4;
    if (instruction.soffset)
      instruction.soffset = {.kind = isa::OperandKind::scalar, .dwords = 1, .index = 3};
    return instruction;
  }

  void point_registers(const isa::Instruction& instruction) {
    emu::Wave& wave = bench_.wave();
    wave.set_sgpr_pair(isa::kExec, draw_exec(random_));
    wave.sgpr[isa::kM0] = random_() % 4 == 0 ? random_() % (2 * kSpaceBytes) : UINT32_MAX;
    wave.sgpr[3] = random_() % 2 * 256;
    const bool has_offset = instruction.encoding == isa::Encoding::mubuf && !instruction.addr64;
    const bool is_private = has_offset && describes_scratch_;
    std::ranges::copy(emu::BufferDescriptor{.base = bench_.buffer_address()}.encode(settings_.target),
                      &wave.sgpr[4]);
    if (has_offset) wave.sgpr[6] = random_() % 4 == 0 ? random_() % kSpaceBytes : kSpaceBytes;
    if (is_private) bench_.describe_scratch(4, settings_.target, random_() % 8 == 0 ? 2048 : UINT32_MAX);
    const bool is_scratch = instruction.encoding == isa::Encoding::scratch;
    if (is_scratch) {
      wave.set_sgpr_pair(isa::kFlatScratch, wave.scratch.address() + random_() % 8 / 7 * 128);
      wave.sgpr[4] = random_() % 8 * 4 + random_() % 16 / 15;
    }
    wave.vgpr[8] = draw_addresses(random_, is_private || is_scratch ? kPrivateBytes : kSpaceBytes);
    wave.vgpr[9].fill(instruction.base ? 0 : static_cast<uint32_t>(bench_.buffer_address() >> 32));
    if (random_() % 16 == 0) ++wave.vgpr[9][random_() % emu::kWaveSize];
  }

  /// Often enough that guesses fail, and the code is compiled again without them.
  uint64_t compare(const std::vector<isa::Instruction>& instructions, const isa::Instruction& access) {
    StraightCode code(settings_, instructions);
    describes_scratch_ = random_() % 2 == 0;
    uint64_t taken = 0;
    for (int run = 0; run < 16; ++run) {
      if (random_() % 32 == 0) describes_scratch_ = !describes_scratch_;
      point_registers(access);
      taken += bench_.compare(code);
    }
    return taken;
  }

  emu::StepSettings settings_;
  Random random_;
  std::map<isa::Op, std::vector<isa::Instruction>> forms_;
  MemoryBench bench_;
  bool describes_scratch_ = false;
};

TEST_CASE("compiled memory instructions do what the interpreter does") {
  const char* target = GENERATE("gfx600", "gfx701", "gfx803", "gfx906", "gfx950");
  CAPTURE(target);
  AccessComparison comparison(target);
  check_interpreted(comparison.compare_each_operation());
  // This only shows that the mixtures are not all left to the interpreter.
  CHECK(comparison.compare_mixtures(scaled(60)) > uint64_t{10} * scaled(60));
}

}  // namespace
}  // namespace gcn::test
