#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>

#include "isa/support/text.hpp"

namespace gcn {

// The enumerator whose value is the position of `name` in `names`, ignoring case.
template <typename Enum>
std::optional<Enum> find_enumerator(std::span<const std::string_view> names, std::string_view name) {
  for (size_t index = 0; index < names.size(); ++index) {
    if (equals_ignoring_case(names[index], name)) return static_cast<Enum>(index);
  }
  return std::nullopt;
}

}  // namespace gcn
