// Finds hazards with an automaton that is built as it is needed. A state is the list of recent instructions
// that could still be the first of a pair, so a step that was taken before costs one comparison.
#pragma once

#include <compare>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "emu/check/sync/hazard_rules.hpp"

namespace gcn::check {

/// An instruction's part in hazards, as the first of a pair and as the second.
struct HazardPlan {
  struct Need {
    const HazardRule* rule;
    RegisterSet registers;
  };

  const SiteFacts* facts = nullptr;
  /// The wait states that it puts between the instructions before and after it.
  unsigned wait_states = 1;
  /// After this many wait states it can cause no hazard.
  unsigned reach = 0;
  std::vector<Need> needs;
  /// 0 unless it is a matrix instruction.
  unsigned matrix_passes = 0;
};

struct Hazard {
  const SiteFacts* first;
  const HazardRule* rule;
  Register through;
  unsigned needed;
  unsigned passed;

  unsigned missing() const { return needed - passed; }
};

inline constexpr std::string_view kRoleOfFirstInHazard = "the instruction that it follows too closely";
std::string describe(const Hazard& hazard, const isa::Target& target);

class HazardAutomaton {
 public:
  struct Recent {
    const HazardPlan* plan;
    /// The wait states that have passed since.
    unsigned passed;

    auto operator<=>(const Recent&) const = default;
  };
  /// The latest first.
  using State = std::vector<Recent>;

  struct Transition {
    const State* from;
    const State* to;
    std::vector<Hazard> hazards;
  };
  /// The transitions that one instruction, or one run of them, has made so far.
  using Cache = std::vector<Transition>;

  explicit HazardAutomaton(const emu::StepSettings& settings);

  /// `facts` and the plan must stay in place while the automaton lives.
  HazardPlan plan(const SiteFacts& facts) const;
  const State* start() const { return start_; }

  /// Over a run of instructions that owns `cache`. Valid until the next call with it.
  const Transition& follow(const State* from, std::span<const HazardPlan* const> run, Cache& cache) {
    for (const Transition& known : cache) {
      if (known.from == from) return known;
    }
    return cache.emplace_back(work_out(from, run));
  }

 private:
  Transition work_out(const State* from, std::span<const HazardPlan* const> run);
  void find_hazards(const State& state, const HazardPlan& second, std::vector<Hazard>& hazards) const;

  emu::StepSettings settings_;
  std::vector<HazardRule> rules_;
  std::set<State> states_;
  const State* start_;
};

}  // namespace gcn::check
