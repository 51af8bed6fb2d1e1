// The one step behind every operation that has a lane loop.
#include <cfenv>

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

void run_plan(const VectorPlan& plan, Wave& wave, Surroundings& surroundings) {
  const VectorOperands operands(plan, wave, surroundings);
  LaneMask lanes = wave.exec();

  std::array<SourceBuffer, kMaxLaneParameters> buffers;
  LaneParameters parameters{};
  for (unsigned number = 0; number < plan.parameter_count; ++number) {
    const VectorSource& source = plan.parameters[number];
    const Lanes* value = operands.fetch(source, buffers[number]);
    if (number == 0 && plan.dpp) {
      lanes = plan.dpp->move(*value, buffers[0][1], lanes);
      value = &buffers[0][1];
    }
    parameters[number] = source.is_modified() ? operands.modify(source, value, buffers[number]) : value;
  }

  LaneResults results;
  compute(plan, operands.arithmetic(), parameters, results);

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

class PortableStep : public Step {
 public:
  explicit PortableStep(const VectorPlan& plan) : plan_(plan) {}
  void run(Wave& wave, Surroundings& surroundings) const override { run_plan(plan_, wave, surroundings); }

 protected:
  VectorPlan plan_;
};

class Avx2Step final : public PortableStep {
 public:
  using PortableStep::PortableStep;
  GCN_FOR_AVX2 void run(Wave& wave, Surroundings& surroundings) const override {
    run_plan(plan_, wave, surroundings);
  }
};

class Avx512Step final : public PortableStep {
 public:
  using PortableStep::PortableStep;
  GCN_FOR_AVX512 void run(Wave& wave, Surroundings& surroundings) const override {
    run_plan(plan_, wave, surroundings);
  }
};

}  // namespace

std::unique_ptr<Step> prepare_lane_by_lane(const VectorPlan& plan, HostSimd simd) {
  switch (simd) {
    case HostSimd::avx2: return std::make_unique<Avx2Step>(plan);
    case HostSimd::avx512: return std::make_unique<Avx512Step>(plan);
    default: return std::make_unique<PortableStep>(plan);
  }
}

}  // namespace gcn::emu
