// The families behind prepare_vector().
#pragma once

#include <memory>

#include "emu/semantics/step.hpp"
#include "emu/semantics/vector/plan.hpp"

namespace gcn::emu {

/// For a plan that has a loop.
std::unique_ptr<Step> prepare_lane_by_lane(const VectorPlan& plan, HostSimd simd);

/// For the plans of halves_of().
std::unique_ptr<Step> prepare_halves(const std::array<VectorPlan, 2>& halves, HostSimd simd);

/// For the conversions that scale, round by random bits, or give floats of 8 bits or fewer. Null for any
/// other.
std::unique_ptr<Step> prepare_conversion(const isa::Instruction& instruction, const StepSettings& settings);

/// For the operations that reach single lanes, or more registers than a loop does. Null for any other.
std::unique_ptr<Step> prepare_irregular(const VectorPlan& plan, const isa::Instruction& instruction,
                                        const StepSettings& settings);

}  // namespace gcn::emu
