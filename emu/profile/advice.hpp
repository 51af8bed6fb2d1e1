// What follows from a kernel's counts.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "emu/profile/kernel_profile.hpp"

namespace gcn::profile {

struct Advice {
  /// As the report spells it: "bank-conflict".
  std::string_view kind;
  std::string message;
  /// The instruction that it is about, if it is not about the whole kernel.
  std::optional<uint64_t> pc;
};

/// What concerns single lines comes first, the worst line at the top.
std::vector<Advice> advise(const KernelProfile& profile);

}  // namespace gcn::profile
