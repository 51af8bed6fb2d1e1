#pragma once

#include <vector>

#include "emu/check/sync/hazard_rules.hpp"

namespace gcn::check {

/// Those that chips with a matrix unit add. None for other chips.
std::vector<HazardRule> cdna_hazard_rules_of(const isa::Target& target);

}  // namespace gcn::check
