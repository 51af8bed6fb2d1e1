// The operations that reach single lanes, or more registers than a lane loop does.
#include <algorithm>
#include <bit>
#include <utility>

#include "emu/semantics/lane/distance.hpp"
#include "emu/semantics/scalar/simple_step.hpp"
#include "emu/semantics/vector/operands.hpp"
#include "emu/semantics/vector/steps.hpp"

namespace gcn::emu {
namespace {

/// v_readlane_b32 has the lane as its second source. v_readfirstlane_b32 reads lane 0 if none is active.
std::unique_ptr<Step> prepare_lane_read(const VectorPlan& plan, ScalarDestination destination) {
  return make_step([plan, destination](Wave& wave, Surroundings& surroundings) {
    const uint64_t lane =
        plan.parameter_count == 2 ? plan.parameters[1].scalar.read(wave) : std::countr_zero(wave.exec());
    SourceBuffer buffer;
    const Lanes* values = VectorOperands(plan, wave, surroundings).fetch(plan.parameters[0], buffer);
    destination.write(wave, (*values)[lane % kWaveSize]);
  });
}

std::unique_ptr<Step> prepare_lane_write(const VectorPlan& plan) {
  return make_step([plan](Wave& wave, Surroundings& surroundings) {
    const VectorOperands operands(plan, wave, surroundings);
    const uint64_t lane = plan.parameters[1].scalar.read(wave) % kWaveSize;
    SourceBuffer buffer;
    const Lanes* values = operands.fetch(plan.parameters[0], buffer);
    if (Lanes* target = operands.destination()) (*target)[lane] = (*values)[lane];
  });
}

/// Both registers are destinations, so nothing happens if either is out of range.
std::unique_ptr<Step> prepare_swap(const VectorPlan& plan) {
  return make_step([plan](Wave& wave, Surroundings& surroundings) {
    const VectorOperands operands(plan, wave, surroundings);
    Lanes* first = operands.destination();
    Lanes* second = operands.registers(plan.parameters[0].index, 1, IndexSlot::src0);
    if (first == nullptr || second == nullptr) return;
    for_each_lane(wave.exec(), [&](unsigned lane) { std::swap((*first)[lane], (*second)[lane]); });
  });
}

/// Exchanges the odd groups of `size` lanes of the destination with the even ones of the source. An inactive
/// lane gives nothing, as with DPP, unless `fi` is set.
std::unique_ptr<Step> prepare_lane_swap(const VectorPlan& plan, const isa::Instruction& instruction,
                                        unsigned size) {
  return make_step([plan, size, fetches_inactive = instruction.fetch_inactive,
                    reads_zero = instruction.dpp.bound_ctrl](Wave& wave, Surroundings& surroundings) {
    const VectorOperands operands(plan, wave, surroundings);
    Lanes* first = operands.destination();
    Lanes* second = operands.registers(plan.parameters[0].index, 1, IndexSlot::src0);
    if (first == nullptr || second == nullptr) return;
    const Lanes old_first = *first, old_second = *second;
    for_each_lane(wave.exec(), [&](unsigned lane) {
      const bool is_odd = (lane & size) != 0;
      const bool has_source = fetches_inactive || has_lane(wave.exec(), lane ^ size);
      if (has_source || reads_zero)
        (is_odd ? *first : *second)[lane] = has_source ? (is_odd ? old_second : old_first)[lane ^ size] : 0;
    });
  });
}

/// v_mqsad_u32_u8, whose sums and result are four VGPRs each.
std::unique_ptr<Step> prepare_wide_distances(const VectorPlan& plan, bool saturates) {
  return make_step([plan, saturates](Wave& wave, Surroundings& surroundings) {
    const VectorOperands operands(plan, wave, surroundings);
    std::array<SourceBuffer, 3> buffers;
    const Lanes* windows = operands.fetch(plan.parameters[0], buffers[0]);
    const Lanes* references = operands.fetch(plan.parameters[1], buffers[1]);
    const Lanes* sums = operands.fetch(plan.parameters[2], buffers[2]);
    Lanes* target = operands.destination();
    if (target == nullptr) return;

    for_each_lane(wave.exec(), [&](unsigned lane) {
      const auto window = load_lane<uint64_t>(windows, lane);
      std::array<uint32_t, 4> results{};
      for (unsigned position = 0; position < results.size(); ++position) {
        const uint64_t sum = uint64_t{sums[position][lane]} +
                             lane::distance_of_elements(window >> 8 * position, (*references)[lane], 8, true);
        results[position] = saturates ? std::min<uint64_t>(sum, UINT32_MAX) : sum;
      }
      for (unsigned position = 0; position < results.size(); ++position)
        target[position][lane] = results[position];
    });
  });
}

}  // namespace

std::unique_ptr<Step> prepare_irregular(const VectorPlan& plan, const isa::Instruction& instruction,
                                        const StepSettings& settings) {
  switch (instruction.op) {
    case isa::Op::v_nop:
    case isa::Op::v_clrexcp: return make_idle_step();  // Float exceptions are never recorded.
    case isa::Op::v_readlane_b32:
    case isa::Op::v_readfirstlane_b32:
      return prepare_lane_read(plan, ScalarDestination::of(instruction.dst, settings));
    case isa::Op::v_writelane_b32: return prepare_lane_write(plan);
    case isa::Op::v_swap_b32: return prepare_swap(plan);
    case isa::Op::v_mqsad_u32_u8: return prepare_wide_distances(plan, instruction.clamp);
    case isa::Op::v_permlane16_swap_b32: return prepare_lane_swap(plan, instruction, 16);
    case isa::Op::v_permlane32_swap_b32: return prepare_lane_swap(plan, instruction, 32);
    case isa::Op::v_mfma_ld_scale_b32:
      return make_faulting_step(
          FaultKind::illegal_instruction,
          "v_mfma_ld_scale_b32 means something only as the first half of v_mfma_scale_*");
    default: return prepare_conversion(instruction, settings);
  }
}

}  // namespace gcn::emu
