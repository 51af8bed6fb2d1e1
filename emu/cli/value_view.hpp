// Values as text for a terminal.
#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "emu/report/values.hpp"

namespace gcn::cli {

/// Every element, in rows that start with their index. Ends in a newline.
std::string full_view(const emu::NamedValues& named);
/// One line, with the first and the last few elements.
std::string short_view(const std::string& name, emu::ElementType type, std::span<const std::byte> bytes);

}  // namespace gcn::cli
