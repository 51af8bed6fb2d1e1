// Races between waves in LDS, and between waves or workgroups in global memory.
#pragma once

#include <cstdint>
#include <vector>

#include "emu/check/footprint.hpp"
#include "emu/check/races/access_history.hpp"
#include "emu/check/races/access_log.hpp"
#include "emu/check/races/ordering.hpp"
#include "emu/check/reporter.hpp"
#include "emu/state/region_table.hpp"

namespace gcn::check {

/// What the race check keeps per workgroup. A barrier orders all of LDS, so its history starts anew at each.
struct GroupRaces {
  GroupClock clock;
  AccessLog lds_log;
  AccessHistory lds_history;
  std::vector<LineHistory> lds_lines;
  std::vector<uint32_t> used_lines;
};

/// How an access takes part in synchronisation.
struct SyncRole {
  /// The source calls it an atomic, though it may be a plain load or store in machine code.
  bool atomic_in_source = false;
  /// An atomic whose result goes nowhere cannot order what follows it.
  bool returns = false;
};

class RaceCheck {
 public:
  RaceCheck(Reporter& reporter, Footprints& footprints)
      : reporter_(reporter), memory_(reporter.launch().device().memory()), footprints_(footprints) {}

  void group_begins(GroupRaces& races, const emu::Workgroup& group);
  void barrier_releases(GroupRaces& races);
  void group_ends(const GroupRaces& races) { ordering_.end(races.clock); }

  /// See LoggedAccess.
  static bool may_put_off(const WaveClock& wave) {
    return wave.knowledge.channels == 0 && wave.now == wave.since_barrier;
  }
  /// For a plain access to LDS or to one buffer. If this gives false, `check` must follow.
  [[gnu::always_inline]] bool put_off(SiteId site, GroupRaces& races, const WaveClock& wave, emu::Space space,
                                      emu::AccessKind kind, const LaneAddresses& addresses,
                                      const Arrangement& arrangement);
  /// For LDS, GDS and global memory.
  void check(const Moment& moment, GroupRaces& races, const emu::Access& access, const Footprint& footprint,
             SyncRole role);
  /// Before and after an instruction of the global wave sync unit.
  void synchronise_device(const Moment& moment, GroupRaces& races);

 private:
  class Arrival;
  class LateArrival;

  struct BufferHistory {
    uint64_t first_line = 0;
    AccessLog log;
    SparseTable<LineHistory, 16> lines;
  };

  static void forget_lds(GroupRaces& races);
  static void visit_lds(GroupRaces& races, const Footprint& footprint, Visitor& visitor);
  void visit_global(const Footprint& footprint, Visitor& visitor);
  void close_lds_log(GroupRaces& races);
  void close_log(BufferHistory& buffer);
  /// Two buffers of the host's own memory can share a line. The lower one keeps its history.
  BufferHistory& buffer_of_line(uint64_t line);
  BufferHistory& history_of(const emu::Region& region);
  static void begin_history(const emu::Region& region, BufferHistory& buffer);
  LineHistory& global_line(uint64_t line);

  Reporter& reporter_;
  const emu::AddressSpace& memory_;
  Footprints& footprints_;
  Ordering ordering_;
  AccessHistory global_history_;
  emu::RegionTable<BufferHistory> buffers_;
};

inline RaceCheck::BufferHistory& RaceCheck::history_of(const emu::Region& region) {
  return buffers_.of(region, [&](BufferHistory& buffer) { begin_history(region, buffer); });
}

inline bool RaceCheck::put_off(SiteId site, GroupRaces& races, const WaveClock& wave, emu::Space space,
                               emu::AccessKind kind, const LaneAddresses& addresses,
                               const Arrangement& arrangement) {
  if (kind == emu::AccessKind::atomic || !may_put_off(wave)) return false;
  if (space == emu::Space::lds && races.clock.waves.size() == 1) return true;
  AccessLog& log =
      space == emu::Space::lds ? races.lds_log : history_of(*memory_.region_at(addresses.first)).log;
  races.clock.left_traces |= space != emu::Space::lds && log.is_open();
  return log.is_open() &&
         log.add({wave.now, races.clock.began, 0, wave.id, site, arrangement.shape, addresses.width, kind},
                 addresses, arrangement, footprints_);
}

}  // namespace gcn::check
