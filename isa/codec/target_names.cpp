#include "isa/codec/target_names.hpp"

#include "isa/codec/target_id.hpp"

namespace gcn::isa {

std::vector<std::string> target_names() {
  std::vector<std::string> names;
  for (const Target& target : all_targets()) names.emplace_back(target.name);
  for (const Target& target : generic_targets()) names.emplace_back(target.name);
  for (const Target& target : all_chips()) {
    if (target.chip != target.name) names.emplace_back(target.chip);
  }
  return names;
}

const Target& target_named(std::string_view name) { return *TargetId::parse(name).target; }

}  // namespace gcn::isa
