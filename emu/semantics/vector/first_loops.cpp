// The float loops, and the lane operations that compiled kernels use.
#include "emu/semantics/scalar/simple_step.hpp"
#include "emu/semantics/vector/float_operations.hpp"
#include "emu/semantics/vector/loop_table.hpp"
#include "emu/semantics/vector/steps.hpp"

namespace gcn::emu {

void add_single_loops(LoopTable& table) { lane::bind_single_operations(table); }
void add_double_loops(LoopTable& table) { lane::bind_double_operations(table); }
void add_half_loops(LoopTable& table) { lane::bind_half_operations(table); }
void add_graphics_loops(LoopTable& /*table*/) {}
void add_saturating_loops(LoopTable& /*wrapping*/, LoopTable& /*saturating*/) {}

std::unique_ptr<Step> prepare_irregular(const VectorPlan& plan, const isa::Instruction& instruction,
                                        const StepSettings& settings) {
  const VectorSource value = plan.parameters[0];
  const ScalarSource lane = plan.parameters[1].scalar;
  const ScalarDestination scalar = ScalarDestination::of(instruction.dst, settings);
  const uint16_t vgpr = instruction.dst.index;
  const bool reads_vgpr = value.kind == VectorSource::Kind::vgpr && value.index < settings.vgprs;
  if (instruction.op == isa::Op::v_readlane_b32 && reads_vgpr) {
    return make_step(
        [=](Wave& wave) { scalar.write(wave, wave.vgpr[value.index][lane.read(wave) % kWaveSize]); });
  }
  if (instruction.op == isa::Op::v_readfirstlane_b32 && reads_vgpr) {
    return make_step([=](Wave& wave) {
      scalar.write(wave, wave.vgpr[value.index][std::countr_zero(wave.exec()) % kWaveSize]);
    });
  }
  if (instruction.op == isa::Op::v_writelane_b32 && vgpr < settings.vgprs) {
    return make_step(
        [=](Wave& wave) { wave.vgpr[vgpr][lane.read(wave) % kWaveSize] = value.scalar.read(wave); });
  }
  return nullptr;
}

}  // namespace gcn::emu
