// Finds the loads and atomics with which a wave waits for a flag. Machine code does not say which accesses
// were atomic in the source, but only such a one is repeated unchanged until its value does.
#pragma once

#include <cstdint>
#include <functional>
#include <set>

#include "emu/check/paths/kernel_code.hpp"

namespace gcn::check {

/// Gives their addresses. The loop of one that `is_volatile` may spill to private memory, as unoptimised code
/// does.
std::set<uint64_t> find_polling_accesses(KernelCode& code,
                                         const std::function<bool(uint64_t pc)>& is_volatile);

}  // namespace gcn::check
