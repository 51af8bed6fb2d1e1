#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "emu/profile/kernel_profile.hpp"

namespace gcn::profile {

/// For the terminal: the worst `rows` lines, advice, the worst instructions, buffers and occupancy.
std::string summarise(const KernelProfile& profile, std::string_view label, size_t rows);

}  // namespace gcn::profile
