#pragma once

#include <string>

#include "emu/report/report.hpp"

namespace gcn::emu {

/// The findings in SARIF 2.1.0, the format in which editors and code review tools take them.
std::string to_sarif(const Report& report);

}  // namespace gcn::emu
