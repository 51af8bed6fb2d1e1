#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "emu/exec/compute_unit.hpp"
#include "emu/exec/worker.hpp"

namespace gcn::emu {

/// Runs the units with one host thread per worker, the first on the caller's. It returns when all units
/// are idle, when the launch must stop or is suspected of a deadlock, or shortly before `max_instructions`
/// more have been executed. It also returns, with true, once one thread would be quicker: atomics on a few
/// addresses make the cores fight for their cache lines.
bool run_in_parallel(SharedLaunch& launch, std::span<ComputeUnit> units,
                     std::span<const std::unique_ptr<Worker>> workers, uint64_t max_instructions);

}  // namespace gcn::emu
