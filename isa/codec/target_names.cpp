#include "isa/codec/target_names.hpp"

#include <fmt/format.h>

#include "isa/support/error.hpp"
#include "isa/support/text.hpp"

namespace gcn::isa {

std::vector<std::string> target_names() {
  std::vector<std::string> names;
  for (const Target& target : all_targets()) names.emplace_back(target.name);
  for (const Target& target : all_chips()) {
    if (target.chip != target.name) names.emplace_back(target.chip);
  }
  return names;
}

const Target& target_named(std::string_view name) {
  if (const Target* target = find_target(name)) return *target;
  const std::vector<std::string> names = target_names();
  // A near gfx number is another chip, not a slip of the finger.
  std::string hint = equals_ignoring_case(name.substr(0, 3), "gfx") ? "" : did_you_mean(name, names);
  if (hint.empty()) hint = fmt::format("; the targets are {}", fmt::join(names, ", "));
  throw InputError(fmt::format("unknown target '{}'{}", name, hint));
}

}  // namespace gcn::isa
