// Which of many kernels matter most, under names that tell them apart.
#pragma once

#include <deque>
#include <string>
#include <vector>

#include "emu/profile/kernel_profile.hpp"

namespace gcn::profile {

struct RankedKernel {
  const KernelProfile* profile;
  /// Its name; and if another kernel has that too, its program's.
  std::string label;
};

/// By the wave instructions that they executed, most first.
std::vector<RankedKernel> rank_kernels(const std::deque<KernelProfile>& kernels);
std::string ranking_table(const std::vector<RankedKernel>& ranked);

}  // namespace gcn::profile
