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

}  // namespace
}  // namespace gcn::test
