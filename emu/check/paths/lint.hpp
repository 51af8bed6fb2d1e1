// `gcnemu lint`: the checker's rules for waits and hazards, on every path of a kernel, without running it.
#pragma once

#include <vector>

#include "emu/check/options.hpp"
#include "emu/runtime/module.hpp"

namespace gcn::check {

/// In the order of the code. It covers the functions whose address the kernel takes from a constant.
std::vector<emu::Finding> lint(const emu::Module& module, const isa::Kernel& kernel,
                               const CheckOptions& options);

}  // namespace gcn::check
