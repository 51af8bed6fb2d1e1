// Pairs of instructions that need wait states between them, which the hardware does not insert.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "emu/check/reporter.hpp"
#include "emu/check/site_facts.hpp"
#include "emu/semantics/step.hpp"

namespace gcn::check {

/// What the first instruction of a pair did, as bits. The classes are narrow, so that most second
/// instructions can rule out a hazard without comparing registers.
using Causes = uint8_t;

/// An instruction's part in hazards, as the first of a pair and as the second.
struct HazardPlan {
  HazardPlan(const SiteFacts& site, const emu::StepSettings& settings);

  struct Need {
    Causes causes;
    RegisterSet registers;
    unsigned wait_states;
    /// Completes "... needs N wait states after".
    std::string_view after;
  };

  /// Byte n holds the causes that are too close when n wait states have passed.
  uint64_t too_close = 0;
  Causes causes = 0;
  /// That it gives to the instructions around it.
  uint8_t wait_states = 1;

  const SiteFacts& facts;
  /// The registers through which it can be a cause.
  RegisterSet exposed;
  std::vector<Need> needs;
};

/// The last few wait states of one wave.
class HazardWindow {
 public:
  static constexpr unsigned kLength = 7;
  static constexpr unsigned kLongestNeed = 5;

  void reset() { recent_ = 0; }

  void step(const Moment& moment, const HazardPlan& plan, Reporter& reporter) {
    if (has_any_of(plan.too_close)) [[unlikely]] {
      examine(moment, plan, reporter);
    }
    pass(plan);
  }

  bool has_any_of(uint64_t too_close) const { return (recent_ & too_close) != 0; }
  bool is_too_close_to(const HazardPlan& plan) const;
  void pass(const HazardPlan& plan) {
    recent_ = recent_ << (8 * plan.wait_states) | plan.causes;
    clock_ += plan.wait_states;
    plans_[clock_ % plans_.size()] = &plan;
  }
  /// Passes all that `later` has passed since it was made: fewer than kLength wait states.
  void pass(const HazardWindow& later, unsigned wait_states) {
    recent_ = recent_ << (8 * wait_states) | later.recent_;
    for (unsigned tick = 1; tick <= wait_states; ++tick)
      plans_[++clock_ % plans_.size()] = later.plans_[tick];
  }

 private:
  template <class Visit>
  void for_each_hazard(const HazardPlan& plan, Visit visit) const;
  void examine(const Moment& moment, const HazardPlan& plan, Reporter& reporter) const;

  /// Byte n holds the causes of the instruction since which n wait states have passed.
  uint64_t recent_ = 0;
  unsigned clock_ = 0;
  std::array<const HazardPlan*, kLength + 1> plans_{};
};

}  // namespace gcn::check
