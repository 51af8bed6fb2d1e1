// What single marks tell: stray indices, divisions by zero, and variables that are not yet set.
#pragma once

#include "emu/check/check.hpp"

namespace gcn::check {

/// All that is read of a wave for a mark that `is_test`.
std::vector<isa::Operand> registers_of_test(const emu::Mark& mark);

class ValueMarkCheck : public CheckOfInstructions {
 public:
  explicit ValueMarkCheck(Common& common) : common_(common) {}

  void before(const Context& at);

  static bool vouches_for_site(const SitePlan& plan);
  static void plan_block(BlockPlan& block);
  static bool vouches_for_block(const BlockEntry& /*entry*/) { return true; }
  static bool is_at_rest(WaveState& /*state*/) { return true; }
  bool vouches_for_operands(const BlockEntry& entry) const;
  static bool vouches_for_loop(const LoopEntry& /*entry*/) { return true; }

 private:
  void report_subscript(const Context& at, emu::LaneMask lanes);
  emu::LaneMask strays_of_extent(const emu::Mark& mark, const emu::Wave& wave, emu::LaneMask lanes) const;
  void check_extent(const Context& at, emu::LaneMask lanes);
  /// Null for an unknown one.
  const emu::MarkedArray* array_in(const emu::Mark& mark, const emu::Wave& wave, unsigned lane) const;
  uint64_t size_of(const emu::MarkedArray& array) const;

  Common& common_;
};

}  // namespace gcn::check
