// Accesses outside what the kernel declared or was given. One that reaches no buffer at all is a fault, with
// or without the checker.
#pragma once

#include <vector>

#include "emu/check/bounds/variable_bounds.hpp"
#include "emu/check/check.hpp"

namespace gcn::check {

class MemoryRangeCheck : public Check {
 public:
  explicit MemoryRangeCheck(Common& common);

  void on_request(const Context& at, AccessEvent& event);

  static bool vouches_for_site(const SitePlan& /*plan*/) { return true; }
  static bool vouches_for_block(const BlockEntry& /*entry*/) { return true; }
  static bool is_at_rest(WaveState& /*state*/) { return true; }
  static bool vouches_for_loop(const LoopEntry& /*entry*/) { return true; }
  bool vouches_for_access(const PlannedAccess& access) const;
  bool vouches_for_batch(const BlockEntry& entry, const LoadBatch& batch) const;
  bool ignores_input(const PlannedAccess& access) const;

 private:
  /// Whether an access that ends at `end` could be past the declared size, or outside the given sub-buffers.
  /// In scratch that is a private address.
  bool may_stray(emu::Space space, uint64_t end) const;
  /// Whether [begin, end) of a region lies in a sub-buffer that the kernel was given, if it has only such.
  bool is_given(const emu::Region& region, uint64_t begin, uint64_t end) const;
  bool allows(const PlannedAccess& access, uint64_t begin, uint64_t end) const;
  bool strays(const emu::Access& access, uint64_t address);
  const VariableBounds* variables_in(emu::Space space) const;

  void check_dropped(const ProgramPoint& point, const emu::Access& access, bool m0_is_set);
  emu::LaneMask check_strays(const ProgramPoint& point, const emu::Access& access);
  emu::LaneMask check_variables(const ProgramPoint& point, const emu::Access& access,
                                const VariableBounds& variables);
  void check_forbidden(const ProgramPoint& point, const emu::Access& access,
                       const emu::ForbiddenRange& range);
  void check_counter_address(const Context& at);
  void report(const ProgramPoint& point, const emu::Access& access, emu::LaneMask lanes, bool dropped);
  std::string bound_passed(const ProgramPoint& point, const emu::Access& access, unsigned lane);

  Reporter& reporter_;
  Buffers& buffers_;
  uint64_t lds_bytes_;
  uint64_t private_bytes_;
  /// Hand-written kernels that own all of LDS switch lanes of a store off by giving them an address past it.
  bool may_mask_by_lds_address_;
  /// Both are empty where marks tell which array is meant.
  VariableBounds lds_variables_;
  VariableBounds module_variables_;
  /// By AccessKind.
  std::array<std::vector<const emu::ForbiddenRange*>, 3> forbidden_;
};

}  // namespace gcn::check
