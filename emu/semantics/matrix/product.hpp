// The matrix instructions: dense, sparse and scaled.
#pragma once

#include <memory>

#include "emu/semantics/step.hpp"

namespace gcn::emu {

std::unique_ptr<Step> prepare_matrix_product(const isa::Instruction& instruction,
                                             const StepSettings& settings);

}  // namespace gcn::emu
