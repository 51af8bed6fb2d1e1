// Races between waves in LDS, and between waves or workgroups in global memory.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "emu/check/access_history.hpp"
#include "emu/check/footprint.hpp"
#include "emu/check/ordering.hpp"
#include "emu/check/reporter.hpp"

namespace gcn::check {

/// What the race check keeps per workgroup. A barrier orders all of LDS, so its history starts anew at each.
struct GroupRaces {
  GroupClock clock;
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
  RaceCheck(Reporter& reporter, const Footprints& footprints)
      : reporter_(reporter), footprints_(footprints) {}

  void group_begins(GroupRaces& races, const emu::Workgroup& group);
  void barrier_releases(GroupRaces& races);
  void group_ends(const GroupRaces& races) { ordering_.end(races.clock); }

  /// For LDS, GDS and global memory.
  void check(const Moment& moment, GroupRaces& races, const emu::Access& access, const Footprint& footprint,
             SyncRole role);
  /// Before and after an instruction of the global wave sync unit.
  void synchronise_device(const Moment& moment, GroupRaces& races);

 private:
  class Arrival;
  static constexpr size_t kLinesPerPage = 16;
  using Page = std::array<LineHistory, kLinesPerPage>;

  static void forget_lds(GroupRaces& races);
  void visit_lds(GroupRaces& races, const Footprint& footprint, Arrival& arrival);
  void visit_global(GroupRaces& races, const Footprint& footprint, Arrival& arrival);
  LineHistory& global_line(uint64_t line);

  Reporter& reporter_;
  const Footprints& footprints_;
  Ordering ordering_;
  AccessHistory global_history_;
  /// By slot of the address space. Pages are made when they are first touched.
  struct SlotHistory {
    uint64_t first_page = 0;
    std::vector<std::unique_ptr<Page>> pages;
  };
  std::vector<SlotHistory> slots_;
};

}  // namespace gcn::check
