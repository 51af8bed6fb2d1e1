#include "emu/semantics/scalar/steps.hpp"

namespace gcn::emu {

std::unique_ptr<Step> prepare_scalar(const isa::Instruction& instruction, const StepSettings& settings) {
  if (auto step = prepare_scalar_alu(instruction, settings)) return step;
  if (auto step = prepare_program_flow(instruction, settings)) return step;
  return prepare_hardware_register(instruction, settings);
}

}  // namespace gcn::emu
