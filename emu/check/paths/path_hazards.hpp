#pragma once

#include <functional>

#include "emu/check/paths/kernel_code.hpp"
#include "emu/check/sync/hazards.hpp"

namespace gcn::check {

/// Shows the worst hazard of each pair of instructions, on any path from `entry`, with the address of the
/// second.
void for_each_hazard(KernelCode& code, uint64_t entry, const emu::StepSettings& settings,
                     const std::function<void(uint64_t pc, const Hazard& hazard)>& visit);
bool has_hazards(KernelCode& code, uint64_t entry, const emu::StepSettings& settings);

}  // namespace gcn::check
