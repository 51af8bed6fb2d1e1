// The families behind prepare_scalar(). Each gives null for an operation that is not its own.
#pragma once

#include <memory>

#include "emu/semantics/step.hpp"

namespace gcn::emu {

std::unique_ptr<Step> prepare_scalar_alu(const isa::Instruction& instruction, const StepSettings& settings);
std::unique_ptr<Step> prepare_program_flow(const isa::Instruction& instruction, const StepSettings& settings);
std::unique_ptr<Step> prepare_hardware_register(const isa::Instruction& instruction,
                                                const StepSettings& settings);

}  // namespace gcn::emu
