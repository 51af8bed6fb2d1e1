// Memory that is used while a card may not have written it yet: by the wave of a load into LDS, or by another
// wave after a barrier, which itself waits for nothing.
#pragma once

#include <vector>

#include "emu/check/check.hpp"
#include "emu/check/sync/wait_rules.hpp"

namespace gcn::check {

/// A store, an atomic or a load into LDS.
struct PendingStore {
  PendingAccess progress;
  /// Its instruction is under way, and so has yet to raise its counter.
  bool is_being_issued;
  emu::Place place;
  emu::Space space;
  emu::AccessKind kind;
  uint64_t begin;
  uint64_t end;
  std::vector<Piece> pieces;

  bool is_load_into_lds() const { return space == emu::Space::lds && progress.plan->facts.instruction.lds; }
};

class PendingStoreCheck : public Check {
 public:
  explicit PendingStoreCheck(Common& common) : common_(common) {}

  static void group_begins(const emu::Workgroup& group, GroupState& state);
  static void barrier_releases(const emu::Workgroup& group, GroupState& state);
  static void wave_ends(const emu::Running& now, GroupState& state);
  static void before(const Context& at);
  void on_access(const Context& at, const AccessEvent& event);
  static void after(const Context& at);

  static bool vouches_for_site(const SitePlan& plan);
  static bool vouches_for_block(const BlockEntry& /*entry*/) { return true; }
  static bool is_at_rest(WaveState& state);
  static bool vouches_for_loop(const LoopEntry& entry);
  static bool vouches_for_access(const PlannedAccess& access);
  static bool vouches_for_batch(const BlockEntry& entry, const LoadBatch& batch);
  static bool ignores_input(const PlannedAccess& /*access*/) { return true; }
  static void pass_block(const BlockEntry& entry);

 private:
  void check_against(const Context& at, const emu::Access& access, const PendingStore& store);

  Common& common_;
};

}  // namespace gcn::check
