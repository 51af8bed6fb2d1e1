#include "emu/analysis/liveness.hpp"

#include <catch2/catch.hpp>

#include "tests/emu/jit/straight_code.hpp"

namespace gcn::test {
namespace {

bool computes_or_masks(const isa::Operation& operation) {
  return operation.unit == isa::Unit::vector_alu || operation.name.ends_with("saveexec_b64") ||
         operation.name.find("permute") != std::string_view::npos || operation.op == isa::Op::ds_swizzle_b32;
}

TEST_CASE("VGPRs that are found to be written first cannot change a result") {
  const emu::StepSettings settings{.target = *isa::find_target("gfx906"),
                                   .vgprs = kTestVgprs,
                                   .sgprs = kTestSgprs,
                                   .registers_are_shown = false};
  Random random(Catch::rngSeed());
  const auto forms = draw_instructions(settings.target, random, computes_or_masks);
  const emu::AddressSpace memory;
  emu::Surroundings surroundings{.memory = &memory};
  const emu::Wave other = draw_wave(random, settings);
  const emu::Wave start = draw_wave(random, settings);
  int spared = 0;
  for (int round = 0; round < scaled(3000); ++round) {
    std::vector<isa::Instruction> instructions(2 + round % 4);
    for (isa::Instruction& instruction : instructions) {
      const auto& choices = std::next(forms.begin(), static_cast<ptrdiff_t>(random() % forms.size()))->second;
      instruction = choices[random() % choices.size()];
      crowd_registers(instruction, random);
    }
    instructions.push_back({.op = isa::Op::s_endpgm, .encoding = isa::Encoding::sopp, .size = 4});
    StraightCode code(settings, instructions);
    const emu::FreshRegisters fresh = emu::Liveness(settings, code).fresh_at(0);
    const uint32_t count = fresh.vgprs;
    const auto is_spared = [&](uint32_t vgpr) {
      return vgpr >= count || emu::has_lane(fresh.written_first, vgpr);
    };
    emu::Wave filled = start;
    filled.set_sgpr_pair(isa::kExec, emu::kAllLanes);
    emu::Wave stale = filled;
    for (uint32_t vgpr = 0; vgpr < stale.vgpr.size(); ++vgpr) {
      if (is_spared(vgpr)) stale.vgpr[vgpr] = other.vgpr[vgpr];
    }
    code.interpret(filled, surroundings);
    code.interpret(stale, surroundings);
    for (uint32_t vgpr = 0; vgpr < kTestVgprs; ++vgpr) {
      for (unsigned lane = 0; lane < emu::kWaveSize && is_spared(vgpr); ++lane) {
        const bool is_unwritten = filled.vgpr[vgpr][lane] == start.vgpr[vgpr][lane];
        if (is_unwritten) stale.vgpr[vgpr][lane] = start.vgpr[vgpr][lane];
      }
    }
    const std::string difference = first_difference(filled, stale);
    if (!difference.empty()) FAIL_CHECK(code.listing() << difference);
    spared += count < 6 ? 1 : 0;
  }
  CHECK(spared > scaled(100));
}

TEST_CASE("a scalar register that an instruction is found to overwrite keeps none of its bits") {
  const emu::StepSettings settings = settings_for(GENERATE("gfx701", "gfx906"));
  Random random(Catch::rngSeed());
  const emu::AddressSpace memory;
  emu::Surroundings surroundings{.memory = &memory};
  const auto is_scalar = [](const isa::Operation& operation) {
    return operation.unit == isa::Unit::scalar_alu;
  };
  for (const auto& [op, forms] : draw_instructions(settings.target, random, is_scalar)) {
    for (isa::Instruction instruction : forms) {
      crowd_registers(instruction, random);
      const emu::RegisterEffects effects = emu::effects_of(instruction, settings);
      if (!effects.are_known) continue;
      const emu::ScalarSet overwritten = effects.scalar_writes & ~effects.scalar_reads;
      emu::Wave one = draw_wave(random, settings), other = one;
      for (size_t index = 0; index < isa::kScalarFileSize; ++index) {
        if (overwritten[index]) other.sgpr[index] = ~one.sgpr[index];
      }
      if (overwritten[emu::kScc]) other.scc = !one.scc;
      StraightCode code(settings, {instruction});
      code.interpret(one, surroundings);
      code.interpret(other, surroundings);
      CAPTURE(code.listing());
      CHECK(first_difference(one, other).empty());
    }
  }
}

}  // namespace
}  // namespace gcn::test
