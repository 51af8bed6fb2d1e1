// The pairs of instructions that need wait states between them, which the hardware does not insert.
#pragma once

#include <string_view>
#include <vector>

#include "emu/check/site_facts.hpp"
#include "emu/semantics/step.hpp"

namespace gcn::check {

/// Two instructions are such a pair if the registers that `first` gives for the one meet those that `second`
/// gives for the other.
struct HazardRule {
  using Registers = RegisterSet (*)(const SiteFacts& facts, const emu::StepSettings& settings);
  using Count = unsigned (*)(const SiteFacts& first, const SiteFacts& second, const isa::Target& target);

  Registers first;
  Registers second;
  /// The most that a pair needs.
  unsigned wait_states;
  /// Completes "... needs N wait states after", and is followed by the register.
  std::string_view after;
  /// Where the number depends on the pair.
  Count count = nullptr;
};

std::vector<HazardRule> hazard_rules_of(const isa::Target& target);

/// How many an instruction puts between those before and after it.
unsigned wait_states_of(const isa::Instruction& instruction, const isa::Target& target);

}  // namespace gcn::check
