// The one step behind every operation that has a lane loop.
#include <cfenv>

#include "emu/semantics/simd_step.hpp"
#include "emu/semantics/vector/operands.hpp"
#include "emu/semantics/vector/steps.hpp"

namespace gcn::emu {
namespace {

/// Makes the host round as the guest does, for as long as it lives.
class HostRounding {
 public:
  HostRounding(Mode mode, RoundingField field) {
    if (field == RoundingField::none) return;
    const Rounding rounding = (field == RoundingField::f32 ? mode.f32() : mode.f64_f16()).rounding;
    changed_ = rounding != Rounding::nearest_even;
    if (changed_) {
      std::fesetround(rounding == Rounding::up     ? FE_UPWARD
                      : rounding == Rounding::down ? FE_DOWNWARD
                                                   : FE_TOWARDZERO);
    }
  }
  HostRounding(const HostRounding&) = delete;
  HostRounding& operator=(const HostRounding&) = delete;
  ~HostRounding() {
    if (changed_) std::fesetround(FE_TONEAREST);
  }

 private:
  bool changed_ = false;
};

void apply_to_result(LaneLoop modifier, lane::Arithmetic m, LaneResults& results) {
  const std::array<Lanes, 2> unmodified = results.dwords;
  modifier(m, {unmodified.data()}, results);
}

void compute(const VectorPlan& plan, lane::Arithmetic m, const LaneParameters& parameters,
             LaneResults& results) {
  const HostRounding rounding(m.mode(), plan.rounding);
  plan.loop(m, parameters, results);
  if (plan.scale != nullptr) apply_to_result(plan.scale, m, results);
  if (plan.clamp != nullptr) apply_to_result(plan.clamp, m, results);
}

/// Gives those of the active `lanes` that write their result.
LaneMask evaluate(const VectorPlan& plan, const VectorOperands& operands, LaneMask lanes,
                  LaneResults& results) {
  SourceBuffer moved;
  std::array<SourceBuffer, kMaxLaneParameters> buffers;
  LaneParameters parameters{};
  for (unsigned number = 0; number < plan.parameter_count; ++number) {
    const VectorSource& source = plan.parameters[number];
    const Lanes* value = operands.fetch(source, buffers[number]);
    if (number == 0 && plan.dpp) {
      if (source.dwords == 2) plan.dpp->move(value[1], moved[1], lanes);
      lanes = plan.dpp->move(value[0], moved[0], lanes);
      value = moved.data();
    }
    parameters[number] = source.is_modified() ? operands.modify(source, value, buffers[number]) : value;
  }
  compute(plan, operands.arithmetic(), parameters, results);
  return lanes;
}

void run_plan(const std::array<VectorPlan, 2>& halves, Wave& wave, Surroundings& surroundings) {
  const VectorOperands low(halves[0], wave, surroundings), high(halves[1], wave, surroundings);
  std::array<LaneResults, 2> results;
  evaluate(halves[0], low, wave.exec(), results[0]);
  evaluate(halves[1], high, wave.exec(), results[1]);
  if (low.destination() == nullptr || high.destination() == nullptr) return;
  low.store(results[0].dwords, low.destination(), wave.exec());
  high.store(results[1].dwords, high.destination(), wave.exec());
}

void run_plan(const VectorPlan& plan, Wave& wave, Surroundings& surroundings) {
  const VectorOperands operands(plan, wave, surroundings);
  LaneResults results;
  const LaneMask lanes = evaluate(plan, operands, wave.exec(), results);

  // If either of two destinations is out of range, neither is written.
  if (plan.has_flags && plan.flags.dwords == 0) return;
  if (plan.destination.dwords != 0) {
    Lanes* target = operands.destination();
    if (target == nullptr) return;
    operands.store(results.dwords, target, lanes);
  }
  if (plan.has_flags) {
    const LaneMask flags = gather_mask(results.flags) & lanes;
    plan.flags.write(wave, flags);
    if (plan.flags_to_exec) wave.set_sgpr_pair(isa::kExec, flags);
  }
}

}  // namespace

std::unique_ptr<Step> prepare_lane_by_lane(const VectorPlan& plan, HostSimd simd) {
  return make_step_for(
      simd, [plan](Wave& wave, Surroundings& surroundings) { run_plan(plan, wave, surroundings); });
}

std::unique_ptr<Step> prepare_halves(const std::array<VectorPlan, 2>& halves, HostSimd simd) {
  return make_step_for(
      simd, [halves](Wave& wave, Surroundings& surroundings) { run_plan(halves, wave, surroundings); });
}

}  // namespace gcn::emu
