// Addresses that the hardware rounds down, and pointers that break the alignment of their type.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "emu/check/check.hpp"
#include "emu/compile/facts.hpp"

namespace gcn::check {

/// Checks the accesses of one wave against the alignment that their types in the source promise.
///
/// The compiler splits a wide access into fragments, drops those that are not used, and may interleave
/// several. A fragment of full width that crosses a boundary proves a fault at once. Narrower fragments prove
/// one only together, so they are gathered until the first of them runs again.
class PromiseCheck {
 public:
  /// An access that is wider than the promise was merged from several, and may begin with any of them.
  static bool may_break(unsigned bytes, uint64_t address_bits, const emu::AlignmentPromise& promise) {
    if (bytes > promise.size || promise.alignment < promise.size) return false;
    return bytes < promise.size || (address_bits & (promise.alignment - 1)) != 0;
  }

  void check(const ProgramPoint& point, const emu::Access& access, const Footprint& footprint,
             const emu::AlignmentPromise& promise, Reporter& reporter);
  /// When the wave ends.
  void finish(const emu::Wave& wave, Reporter& reporter);

 private:
  /// Some lanes that have the same alignment, and the bytes that the first of them has touched. If there are
  /// two such sets, one of them is misaligned.
  struct Span {
    emu::LaneMask lanes = 0;
    uint64_t begin = UINT64_MAX;
    uint64_t end = 0;
    uint64_t bytes = 0;
  };
  struct Fragments {
    const emu::AlignmentPromise* promise = nullptr;
    const SiteFacts* first = nullptr;
    uint64_t executed = 0;
    emu::Space space = emu::Space::global;
    emu::LaneMask lanes = 0;
    std::array<Span, 2> spans;
  };

  void gather(const ProgramPoint& point, const emu::Access& access, const emu::AlignmentPromise& promise,
              Reporter& reporter);
  static void judge(const emu::Wave& wave, const Fragments& fragments, Reporter& reporter);

  std::vector<Fragments> open_;
};

class AlignmentCheck : public Check {
 public:
  explicit AlignmentCheck(Common& common) : common_(common) {}

  void plan_site(SitePlan& plan) const;
  void before(const Context& at);
  void on_request(const Context& at, AccessEvent& event);
  void on_access(const Context& at, const AccessEvent& event);
  void wave_ends(const emu::Running& now, GroupState& state);

  static bool vouches_for_site(const SitePlan& /*plan*/) { return true; }
  static void plan_block(BlockPlan& block);
  static bool vouches_for_block(const BlockEntry& /*entry*/) { return true; }
  static bool is_at_rest(WaveState& /*state*/) { return true; }
  bool vouches_for_operands(const BlockEntry& entry) const;
  static bool vouches_for_loop(const LoopEntry& /*entry*/) { return true; }
  static bool vouches_for_access(const PlannedAccess& /*access*/) { return true; }
  static bool vouches_for_batch(const BlockEntry& entry, const LoadBatch& batch);
  static bool ignores_input(const PlannedAccess& access);
  void pass_access(const PlannedAccess& access);

 private:
  void check_promise(PlannedAccess access);

  Common& common_;
};

}  // namespace gcn::check
