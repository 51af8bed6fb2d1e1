// Writes OpenCL C whose results the standard fixes to the bit, so that any two devices must agree.
#pragma once

#include <cstdint>
#include <string>

namespace gcn::test {

inline constexpr unsigned kRandomKernelGroupSize = 128;
inline constexpr unsigned kRandomKernelResults = 16;
inline constexpr unsigned kSmallKernelResults = 3;

/// For each seed, an ItemKernel named `random_SEED`. A seed gives the same text on every host.
/// It needs -cl-fp32-correctly-rounded-divide-sqrt.
std::string random_kernels(uint64_t first_seed, unsigned count);

/// The same, but each is a few expressions. With -DALL_IN_ONE there is only the kernel `all_in_one`, which
/// gives their results one after another: PoCL takes long over each kernel.
std::string small_random_kernels(uint64_t first_seed, unsigned count);

}  // namespace gcn::test
