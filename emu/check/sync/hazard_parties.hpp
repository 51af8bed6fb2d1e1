// The words in which the tables of hazards are written.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <utility>

#include "emu/check/sync/hazard_rules.hpp"

namespace gcn::check {

inline constexpr std::string_view kAfterValu = "a vector instruction writes";

template <class... Parts>
RegisterSet set_of(const Parts&... parts) {
  RegisterSet set;
  (set.add(parts), ...);
  return set;
}
inline RegisterSet pair_at(unsigned first) { return RegisterSet::between(first, first + 2); }
inline RegisterSet only_if(bool condition, const RegisterSet& registers) {
  return condition ? registers : RegisterSet();
}

inline bool is_valu(const SiteFacts& facts) { return facts.operation.unit == isa::Unit::vector_alu; }
inline bool is_any_of(const SiteFacts& facts, std::initializer_list<isa::Op> ops) {
  return std::ranges::find(ops, facts.instruction.op) != ops.end();
}

inline RegisterSet valu_result(const SiteFacts& facts, const emu::StepSettings& /*settings*/) {
  return only_if(is_valu(facts), facts.writes);
}

inline RegisterSet readlane_source(const SiteFacts& facts, const emu::StepSettings& /*settings*/) {
  return only_if(is_any_of(facts, {isa::Op::v_readlane_b32, isa::Op::v_readfirstlane_b32}),
                 set_of(facts.instruction.src[0]));
}

/// Each row says whether the chip has its rule.
inline std::vector<HazardRule> rules_that_apply(std::initializer_list<std::pair<bool, HazardRule>> table) {
  std::vector<HazardRule> rules;
  for (const auto& [applies, rule] : table) {
    if (applies) rules.push_back(rule);
  }
  return rules;
}

}  // namespace gcn::check
