#pragma once

#include <optional>

#include "emu/check/reporter.hpp"
#include "emu/check/site_facts.hpp"
#include "emu/semantics/step.hpp"

namespace gcn::check {

/// Registers past the allocation, and numbered SGPRs that lie where the hardware keeps VCC and its like.
class RegisterRangeCheck {
 public:
  RegisterRangeCheck(const emu::StepSettings& settings, Reporter& reporter);

  /// Whether `check` must see each run of the instruction.
  bool concerns(const SiteFacts& facts);
  /// False if the instruction names a register that the wave does not have.
  bool check(const Moment& moment);

 private:
  /// A special register pair, and the SGPRs that hold it. A kernel may use one or the other.
  struct Alias {
    isa::RegisterRange special;
    isa::RegisterRange numbered;
    const SiteFacts* special_user = nullptr;
    const SiteFacts* numbered_user = nullptr;
  };

  std::optional<isa::RegisterRange> missing_register(const SiteFacts& facts) const;
  void report_missing(const Moment& moment, const isa::RegisterRange& range);
  void check_alias(const Moment& moment, const Alias& alias);

  emu::StepSettings settings_;
  Reporter& reporter_;
  std::vector<Alias> aliases_;
};

}  // namespace gcn::check
