// The copies of the lane loops must agree bit for bit, also on NaN payloads and in every mode.
#include <catch2/catch.hpp>
#include <cstring>
#include <random>

#include "isa/codec/codec.hpp"
#include "isa/codec/instruction_set.hpp"
#include "tests/emu/semantics/alu/case_files.hpp"

namespace gcn::emu::test {
namespace {

using RandomBits = std::mt19937_64;

/// Near the edges of f16, f32, the high half of f64, and the integers.
uint32_t awkward_dword(RandomBits& random) {
  constexpr std::array<uint32_t, 16> kEdges = {
      0,          0x00800000, 0x3f800000, 0x7f800000, 0x7fc00000, 0x4f000000, 0x00100000, 0x3ff00000,
      0x7ff00000, 0x7ff80000, 0x04000400, 0x3c003c00, 0x7c007c00, 0x7e007e00, 0x38800000, 0x477fe000};
  const uint64_t bits = random();
  if (bits % 4 == 0) return bits >> 32;
  const uint32_t signs = bits >> 32 & (bits % 4 == 1 ? 0x80008000 : 0x80000000);
  return (kEdges[bits >> 2 & 15] + (bits >> 6) % 5 - 2) ^ signs;
}

Wave awkward_wave(RandomBits& random) {
  Wave wave = fresh_wave();
  for (Lanes& lanes : wave.vgpr) {
    for (uint32_t& value : lanes) value = awkward_dword(random);
  }
  wave.set_sgpr_pair(isa::kVcc, random());
  const uint64_t half_of_the_lanes = random();
  wave.set_sgpr_pair(isa::kExec, random() % 2 == 0 ? kAllLanes : half_of_the_lanes | random());
  return wave;
}

isa::Instruction with_random_modifiers(const isa::Variant& variant, RandomBits& random) {
  using isa::Modifier;
  isa::Instruction instruction = isa::blank_instruction(variant);
  for (const isa::Parameter& parameter : variant.parameters()) {
    if (parameter.kind != isa::Parameter::Kind::operand) continue;
    const isa::Type type = variant.operation->type(parameter.slot);
    const bool vgpr = parameter.accepts.vgpr;
    instruction[parameter.slot] = {.kind = vgpr ? isa::OperandKind::vgpr : isa::OperandKind::scalar,
                                   .type = type,
                                   .dwords = static_cast<uint8_t>(isa::dwords_of(type)),
                                   .neg = parameter.accepts.neg && random() % 2 == 0,
                                   .abs = parameter.accepts.abs && random() % 2 == 0,
                                   .index = static_cast<uint16_t>(vgpr ? random() % 16 : isa::kVcc)};
  }
  for (const auto& [modifier, limit] : {std::pair{Modifier::clamp, 2},
                                        {Modifier::omod, 4},
                                        {Modifier::op_sel, 16},
                                        {Modifier::op_sel_hi, 8},
                                        {Modifier::dst_sel, 7},
                                        {Modifier::dst_unused, 3},
                                        {Modifier::src0_sel, 7},
                                        {Modifier::src1_sel, 7},
                                        {Modifier::dpp_control, 0x100}}) {
    if (variant.modifiers.has(modifier) && random() % 2 == 0) {
      isa::set_value(instruction, modifier, static_cast<int64_t>(random() % limit));
    }
  }
  return instruction;
}

Wave after_running(const isa::Instruction& instruction, const StepSettings& settings, Wave wave) {
  Surroundings surroundings;
  prepare_vector(instruction, settings)->run(wave, surroundings);
  return wave;
}

TEST_CASE("every copy of a lane loop gives the same bits") {
  constexpr int kRounds = 16;
  const std::vector<HostSimd> copies = runnable_copies();
  if (copies.back() != HostSimd::avx512) WARN("this CPU runs no copy wider than " << name_of(copies.back()));
  RandomBits random(Catch::rngSeed());
  std::vector<Wave> waves(16);
  for (Wave& wave : waves) wave = awkward_wave(random);

  for (const isa::Target* target : tested_targets()) {
    for (const isa::Variant& variant : isa::InstructionSet::of(*target).variants()) {
      if (variant.operation->unit != isa::Unit::vector_alu) continue;
      for (int round = 0; round < kRounds; ++round) {
        const isa::Instruction instruction = with_random_modifiers(variant, random);
        Wave& before = waves[random() % waves.size()];
        before.mode.bits = random() & (0x3ff | Mode::kFp16Overflow);
        const Wave portable = after_running(instruction, settings_for(*target), before);
        for (HostSimd simd : std::span(copies).subspan(1)) {
          const Wave wide = after_running(instruction, settings_for(*target, simd), before);
          const size_t bytes = wide.vgpr.size() * sizeof(Lanes);
          if (wide.sgpr == portable.sgpr && std::memcmp(wide.vgpr.data(), portable.vgpr.data(), bytes) == 0)
            continue;
          FAIL_CHECK(isa::to_string(*target, instruction)
                     << " on " << target->name << " with MODE " << std::hex << before.mode.bits
                     << " differs with " << name_of(simd));
        }
      }
    }
  }
  SUCCEED();
}

}  // namespace
}  // namespace gcn::emu::test
