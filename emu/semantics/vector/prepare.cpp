#include <fmt/core.h>

#include "emu/semantics/matrix/product.hpp"
#include "emu/semantics/scalar/simple_step.hpp"
#include "emu/semantics/vector/steps.hpp"

namespace gcn::emu {
namespace {

/// Machine code can name sources that no assembler accepts and no manual gives a meaning. Null for the
/// others.
const char* why_meaningless(const isa::Instruction& instruction, size_t number) {
  const isa::Operand& source = instruction.src[number];
  const isa::Traits traits = isa::operation(instruction.op).traits;
  const bool is_lds_direct = source.is(isa::Special::lds_direct);
  const bool selects_lane = number == 1 && (traits.scalar_dst || traits.scalar_sources);
  if (selects_lane && (source.is_vgpr() || is_lds_direct)) return "must be a scalar register or a constant";
  const isa::Matrix& matrix = isa::operation(instruction.op).matrix;
  const bool needs_vgprs =
      matrix ? number < 2 || matrix.sparse : source.dwords > 2 || traits.swaps || traits.agpr_src0;
  if (source && !source.is_vgpr() && needs_vgprs) return "must be in VGPRs";
  return is_lds_direct && isa::dwords_of(source.type) > 1 ? "is too wide for lds_direct" : nullptr;
}

}  // namespace

bool is_meaningless(const isa::Instruction& instruction) {
  for (size_t number = 0; number < instruction.src.size(); ++number) {
    if (why_meaningless(instruction, number) != nullptr) return true;
  }
  return false;
}

std::unique_ptr<Step> prepare_vector(const isa::Instruction& instruction, const StepSettings& settings) {
  const isa::Unit unit = isa::operation(instruction.op).unit;
  if (unit == isa::Unit::exports) {
    return make_faulting_step(FaultKind::illegal_instruction, "exp needs a graphics pipeline to export to");
  }
  if (unit != isa::Unit::vector_alu) return nullptr;
  for (size_t number = 0; number < instruction.src.size(); ++number) {
    if (const char* reason = why_meaningless(instruction, number)) {
      return make_faulting_step(
          FaultKind::illegal_instruction,
          fmt::format("source {} of {} {}", number, isa::operation(instruction.op).name, reason));
    }
  }
  if (isa::operation(instruction.op).matrix) return prepare_matrix_product(instruction, settings);
  if (const auto halves = halves_of(instruction, settings)) {
    return prepare_halves({plan_vector((*halves)[0], settings), plan_vector((*halves)[1], settings)},
                          settings.simd);
  }
  const VectorPlan plan = plan_vector(instruction, settings);
  return plan.loop != nullptr ? prepare_lane_by_lane(plan, settings.simd)
                              : prepare_irregular(plan, instruction, settings);
}

}  // namespace gcn::emu
