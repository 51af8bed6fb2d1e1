// Profiles as JSON, for the report and for the page.
#pragma once

#include <deque>
#include <string>
#include <vector>

#include "emu/profile/kernel_profile.hpp"
#include "emu/report/report.hpp"

namespace gcn::profile {

/// "profile" lists the instructions of all kernels, "kernels" has the rest of each, and "occupancy" is
/// that of the last kernel.
void add_profile_sections(const std::deque<KernelProfile>& kernels, emu::Report& report);
void add_occupancy_section(const OccupancyAnalysis& analysis, emu::Report& report);

/// The same, with the sources and all that the page draws.
std::string page_data(const std::deque<KernelProfile>& kernels, const std::vector<emu::Finding>& findings);

}  // namespace gcn::profile
