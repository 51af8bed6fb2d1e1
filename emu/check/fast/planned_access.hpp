#pragma once

#include "emu/check/check.hpp"
#include "emu/check/fast/lane_layout.hpp"
#include "emu/check/state.hpp"

namespace gcn::check {

/// Where a part of a plain access goes this time, worked out from the registers at the start of its block.
struct LocatedAccess {
  SitePlan& plan;
  unsigned part = 0;
  /// In scratch these are private addresses.
  LaneAddresses addresses;
  LaneLayout layout;
  /// The lowest byte of any lane, and one past the highest.
  uint64_t begin = 0;
  uint64_t end = 0;
  /// These two are null outside global memory.
  const emu::Region* region = nullptr;
  const BufferFacts* buffer = nullptr;

  const PlainAccess& plain() const { return *plan.plain; }
  const Arrangement& arrangement() const { return layout.arrangement(); }
  bool is_irregular() const { return arrangement().pattern == LaneMap::kIrregular; }

  /// These two are not for scratch.
  const Footprint& footprint(Footprints& footprints) const { return footprints.of(addresses, arrangement()); }
  /// Calls visit(piece) while that gives true. Only those of an irregular access can share a byte.
  template <class Visit>
  bool all_pieces(Footprints& footprints, Visit visit) const {
    return is_irregular() ? std::ranges::all_of(footprint(footprints).pieces, visit)
                          : all_shifted(arrangement().pieces, begin, visit);
  }
};

/// An access that a block is about to make. It will not fault, and the hardware will neither round nor drop a
/// lane of it.
///
/// What is not inlined into the fast path takes it by value. It can then stay in registers.
struct PlannedAccess {
  const BlockEntry& entry;
  const LocatedAccess& located;
  /// These are constants to the C++ compiler.
  emu::Space space;
  emu::AccessKind kind;

  const emu::Wave& wave() const { return entry.now.wave; }
  Context at() const { return context_of(entry.now, located.plan, entry.state, entry.group); }
  /// Those of `at()`, mostly without a look at the site.
  AccessMarks marks() const {
    return entry.state.calls.may_blame_caller() ? at().marks() : located.plan.facts.marks;
  }
  SiteId blamed_site() const {
    return entry.state.calls.may_blame_caller() ? at().blamed.site.number : located.plan.number;
  }

  /// It takes some work, and is not for scratch.
  emu::Access record(const LaneScans& scans) const {
    emu::Access access;
    located.plain().describe(located.part, located.addresses, wave(), scans, access);
    return access;
  }
};

}  // namespace gcn::check
