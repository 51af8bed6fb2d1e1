// Targets as users name them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "isa/codec/target.hpp"

namespace gcn::isa {

// Every gfx name, then the generic targets, then every chip name.
std::vector<std::string> target_names();

// The target of an id such as gfx906:xnack-. Throws InputError, with the nearest name or else all of them.
const Target& target_named(std::string_view name);

}  // namespace gcn::isa
