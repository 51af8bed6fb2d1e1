// Races between waves in LDS, and between waves or workgroups in GDS and global memory.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "emu/check/check.hpp"
#include "emu/check/races/access_history.hpp"
#include "emu/check/races/access_log.hpp"
#include "emu/check/races/ordering.hpp"
#include "emu/check/range_memo.hpp"
#include "emu/state/region_table.hpp"

namespace gcn::check {

/// What the race check keeps per workgroup. The history of LDS starts anew at each barrier that covers it.
struct GroupRaces {
  GroupClock clock;
  /// What the source says of the barrier that waves are coming to.
  std::optional<Fences> next_barrier;
  /// The spaces that the latest barrier left out.
  Fences unfenced;
  /// What the waves that have come to a barrier may do behind it.
  LdsUses coming_lds_uses;
  /// No two accesses to LDS can race until the next barrier, so none need be listed.
  bool lds_is_safe = false;
  AccessLog lds_log;
  AccessHistory lds_history;
  std::vector<LineHistory> lds_lines;
  std::vector<uint32_t> used_lines;
};

/// A load that is checked once selects have shown which lanes use it.
struct HeldLoad {
  emu::Access access;
  SitePlan* plan;
  /// Those still to come.
  std::span<const Select> selects;
  emu::LaneMask users = 0;
};

class RaceCheck : public Check {
 public:
  explicit RaceCheck(Common& common);

  void group_begins(const emu::Workgroup& group, GroupState& state);
  static void reaches_barrier(const Context& at);
  void barrier_releases(const emu::Workgroup& group, GroupState& state);
  void group_ends(GroupState& state);
  void before(const Context& at);
  void on_access(const Context& at, const AccessEvent& event);
  void after(const Context& at);

  bool is_on() const { return is_on_; }

  // For a member of a team, at its end. These are in races_team.cpp.
  /// What it can do by itself, on its own thread.
  void survey_territory();
  /// False if one has touched what another has written.
  static bool have_kept_apart(std::span<RaceCheck* const> members);

  // It needs no values but those of a store, which no other store to its space precedes in the block.
  bool vouches_for_site(const SitePlan& plan) const;
  static bool vouches_for_block(const BlockEntry& entry);
  static bool is_at_rest(WaveState& state);
  static bool vouches_for_loop(const LoopEntry& entry);
  bool vouches_for_access(const PlannedAccess& access);
  static bool vouches_for_batch(const BlockEntry& entry, const LoadBatch& batch);
  static bool ignores_input(const PlannedAccess& /*access*/) { return true; }
  void pass_access(const PlannedAccess& access);
  void pass_batch(const BlockEntry& entry, const LoadBatch& batch) const;
  void pass_fence(const Context& at);

 private:
  struct BufferHistory {
    uint64_t address = 0;
    uint64_t first_line = 0;
    bool has_stores = false;
    /// Loads from it are left out: it is an input, or a member of a team has no room for them. No member may
    /// then write it.
    bool is_only_read = false;
    /// The territory has all its accesses.
    bool is_surveyed = false;
    AccessLog log;
    SparseTable<LineHistory, 16> lines;
    /// Where `lines` ignore one more access of the latest kind that they have seen.
    RangeMemo settled;
    emu::AccessKind latest_kind = emu::AccessKind::load;
  };

  /// Whether a load goes unchecked until it is known to be used. `region` is null outside global memory.
  bool holds_back(const Context& at, const emu::Region* region);
  void follow_held_loads(const Context& at);
  void check(const Context& at, const emu::Access& access, const Footprint& footprint);
  void note_store(BufferHistory& buffer) const;
  void check_unlisted(PlannedAccess access, BufferHistory* buffer, bool may_synchronise);
  bool ignores(BufferHistory& buffer, const PlannedAccess& access);
  void synchronise_device(const Context& at);

  static void forget_lds(GroupRaces& races);
  static void forget_lds_history(GroupRaces& races);
  static void visit_lds(GroupRaces& races, const Footprint& footprint, NewAccess& incoming);
  bool is_only_read(const Footprint& footprint);
  void visit_global(const Footprint& footprint, NewAccess& incoming);
  void close_lds_log(GroupRaces& races);
  void close_log(BufferHistory& buffer);
  /// Two buffers of the host's own memory can share a line. The lower one keeps its history.
  BufferHistory& buffer_of_line(uint64_t line);
  BufferHistory& history_of(const emu::Region& region);
  LineHistory& global_line(uint64_t line);
  void survey(BufferHistory& buffer);

  Common& common_;
  const emu::AddressSpace& memory_;
  bool is_on_;
  Ordering& ordering_;
  /// Of global memory and of GDS.
  AccessHistory device_history_;
  emu::RegionTable<BufferHistory> buffers_;
  std::vector<BufferHistory*> all_buffers_;
  SparseTable<LineHistory, 16> gds_lines_;
  emu::Territory territory_;
};

}  // namespace gcn::check
