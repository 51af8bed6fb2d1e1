#pragma once

#include <optional>
#include <span>

#include "emu/exec/compute_unit.hpp"
#include "emu/exec/worker.hpp"

namespace gcn::emu {

/// Gives a fault if it can prove that no workgroup will ever end or change memory. No thread may be running
/// the launch. Unless `counts_idle_loops`, some wave must also be waiting for something.
std::optional<Fault> find_deadlock(const SharedLaunch& launch, std::span<ComputeUnit> units,
                                   uint64_t groups_finished, bool counts_idle_loops);

/// Whether the youngest few workgroups that have begun all wait for a change of memory.
bool do_youngest_wait(const SharedLaunch& launch, std::span<ComputeUnit> units);

}  // namespace gcn::emu
