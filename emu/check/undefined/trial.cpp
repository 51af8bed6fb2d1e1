#include "emu/check/undefined/trial.hpp"

#include "emu/exec/predecoder.hpp"

namespace gcn::check {
namespace {

/// The undefined bits are set to: all zeros and all ones, which covers monotonic operations and carries;
/// opposite values in neighbouring inputs, for exclusive or; noise and its complement; and the extremes of
/// the type, for minima and maxima.
constexpr unsigned kTrials = 8;

uint32_t extreme_of(isa::Type type, bool lowest) {
  const bool halves = is_16_bit(type) || is_packed(type);
  const uint32_t signs = halves ? 0x80008000 : 0x80000000;
  if (!is_float(type)) return lowest ? signs : ~signs;
  const uint32_t highest = halves ? 0x7c007c00 : type == isa::Type::f64 ? 0x7fefffff : 0x7f800000;
  return lowest ? highest | signs : highest;
}

uint32_t filling(unsigned trial, uint32_t input, isa::Type type) {
  if (trial >= 6) return extreme_of(type, trial % 2 != 0);
  const uint32_t alternating = input % 2 == 0 ? 0 : ~0U;
  const uint32_t noise = (input + 1) * 0x9e3779b9U;
  const uint32_t bits = trial < 2 ? 0 : trial < 4 ? alternating : noise;
  return trial % 2 == 0 ? bits : ~bits;
}

uint32_t fill_in(uint32_t value, uint32_t undefined, uint32_t bits) {
  return (value & ~undefined) | (bits & undefined);
}

}  // namespace

Trials::Trials(const emu::StepSettings& settings) : settings_(settings) {
  wave_.vgpr.resize(settings.vector_file_size());
}

const emu::Step& Trials::step_of(const emu::Site& site) {
  if (site.number >= steps_.size()) steps_.resize(site.number + 1);
  std::unique_ptr<emu::Step>& step = steps_[site.number];
  if (!step) step = emu::prepare_step(site.instruction, settings_);
  return *step;
}

// A destination is an input too, since the instruction may keep a part of it.
void Trials::gather_inputs(const SiteFacts& facts, const ShadowRegisters& registers) {
  inputs_.clear();
  results_.clear();
  facts.touches.for_each([&](Register id) {
    Input& input = inputs_.emplace_back();
    input.id = id;
    const emu::LaneMask lanes = registers.undefined(id) & (is_vgpr(id) ? emu::kAllLanes : 1);
    emu::for_each_lane(lanes, [&](unsigned lane) { input.undefined[lane] = registers.peek(id, lane).bits; });
  });
  facts.writes.for_each([this](Register id) { results_.emplace_back().id = id; });
}

void Trials::set_inputs(const emu::Wave& real, unsigned trial, isa::Type type) {
  wave_.mode = real.mode;
  wave_.set_sgpr_pair(isa::kExec, real.exec());
  wave_.sgpr[isa::kM0] = real.m0();
  uint32_t scalars = 0;
  uint32_t vectors = 0;
  for (const Input& input : inputs_) {
    if (is_vgpr(input.id)) {
      const uint32_t bits = filling(trial, vectors++, type);
      const emu::Lanes& from = real.vgpr[input.id - kFirstVgpr];
      emu::Lanes& to = wave_.vgpr[input.id - kFirstVgpr];
      for (unsigned lane = 0; lane < emu::kWaveSize; ++lane)
        to[lane] = fill_in(from[lane], input.undefined[lane], bits);
    } else if (input.id == kScc) {
      wave_.scc = input.undefined[0] != 0 ? trial % 2 != 0 : real.scc;
    } else {
      // The halves of a lane mask go together.
      wave_.sgpr[input.id] =
          fill_in(real.sgpr[input.id], input.undefined[0], filling(trial, scalars++ / 2, type));
    }
  }
}

void Trials::note_results(bool first) {
  for (Result& result : results_) {
    if (!is_vgpr(result.id)) {
      const uint32_t value = result.id == kScc ? wave_.scc : wave_.sgpr[result.id];
      if (first) result.first[0] = value;
      result.unsettled[0] |= value ^ result.first[0];
      continue;
    }
    const emu::Lanes& values = wave_.vgpr[result.id - kFirstVgpr];
    if (first) result.first = values;
    for (unsigned lane = 0; lane < emu::kWaveSize; ++lane)
      result.unsettled[lane] |= values[lane] ^ result.first[lane];
  }
}

std::vector<Trials::Result>& Trials::run(const ProgramPoint& point, const ShadowRegisters& registers) {
  const emu::Step& step = step_of(point.facts.site);
  gather_inputs(point.facts, registers);
  emu::Surroundings nothing;
  for (unsigned trial = 0; trial < kTrials; ++trial) {
    set_inputs(point.wave(), trial, point.facts.instruction.src[0].type);
    step.run(wave_, nothing);
    note_results(trial == 0);
  }
  return results_;
}

}  // namespace gcn::check
