#pragma once

#include <optional>

#include "emu/check/check.hpp"

namespace gcn::check {

/// Registers past the allocation, and numbered SGPRs that lie where the hardware keeps VCC and its like.
class RegisterRangeCheck : public CheckOfInstructions {
 public:
  explicit RegisterRangeCheck(Common& common);

  void plan_site(SitePlan& plan);
  /// Before all other checks. False if the instruction names a register that the wave does not have.
  bool has_its_registers(const Context& at);

  /// Takes in the registers that another member of a team has met. False if they clash with its own.
  bool agrees_with(const RegisterRangeCheck& other);

  /// Whether an instruction's plan may depend on which others have run.
  bool may_find_clash(const Foresight& foresight) const;

  static bool vouches_for_site(const SitePlan& plan);
  static bool vouches_for_block(const BlockEntry& /*entry*/) { return true; }
  static bool is_at_rest(WaveState& /*state*/) { return true; }
  static bool vouches_for_loop(const LoopEntry& /*entry*/) { return true; }

 private:
  /// A special register pair, and the SGPRs that hold it. A kernel may use one or the other.
  struct Alias {
    isa::RegisterRange special;
    isa::RegisterRange numbered;
    const SiteFacts* special_user = nullptr;
    const SiteFacts* numbered_user = nullptr;
  };

  /// Whether each run of the instruction must be looked at.
  bool concerns(const SiteFacts& facts);
  std::optional<isa::RegisterRange> missing_register(const SiteFacts& facts) const;
  void report_missing(const ProgramPoint& point, const isa::RegisterRange& range);
  void check_alias(const ProgramPoint& point, const Alias& alias);

  emu::StepSettings settings_;
  Reporter& reporter_;
  std::vector<Alias> aliases_;
};

}  // namespace gcn::check
