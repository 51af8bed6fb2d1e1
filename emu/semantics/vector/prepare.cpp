#include <fmt/core.h>

#include "emu/semantics/scalar/simple_step.hpp"
#include "emu/semantics/vector/steps.hpp"

namespace gcn::emu {

std::unique_ptr<Step> prepare_vector(const isa::Instruction& instruction, const StepSettings& settings) {
  const isa::Unit unit = isa::operation(instruction.op).unit;
  if (unit == isa::Unit::exports) {
    return make_faulting_step(FaultKind::illegal_instruction, "exp needs a graphics pipeline to export to");
  }
  if (unit != isa::Unit::vector_alu) return nullptr;
  if (instruction.encoding == isa::Encoding::dpp && !route_of(instruction.dpp)) {
    return make_faulting_step(FaultKind::illegal_instruction,
                              fmt::format("the DPP control {:#x} is reserved", instruction.dpp.control));
  }
  const VectorPlan plan = plan_vector(instruction, settings);
  return plan.loop != nullptr ? prepare_lane_by_lane(plan, settings.simd)
                              : prepare_irregular(plan, instruction, settings);
}

}  // namespace gcn::emu
