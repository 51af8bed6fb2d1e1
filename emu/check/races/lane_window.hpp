#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "emu/check/fast/batch_run.hpp"
#include "emu/check/footprint.hpp"
#include "emu/check/races/lane_table.hpp"
#include "emu/state/paged_vector.hpp"

namespace gcn::check {

/// What the windows of all waves use.
struct LaneTools {
  Footprints& footprints;
  const LaneScans& scans;
  std::vector<std::unique_ptr<LaneTable>> spare_tables;
};

/// What one wave has done in LDS, or in one buffer, since its latest fence. Accesses are only listed while
/// their addresses show that no two lanes race. Once that cannot be shown, they all go into a LaneTable.
class LaneWindow {
 public:
  struct Range {
    uint64_t begin = UINT64_MAX;
    uint64_t end = 0;

    bool meets(const Range& other) const { return begin < other.end && other.begin < end; }
    bool holds(const Range& other) const { return begin <= other.begin && other.end <= end; }
    void cover(const Range& other) { *this = {std::min(begin, other.begin), std::max(end, other.end)}; }
  };

  /// An access, but for its addresses.
  struct Maker {
    SiteId site;
    emu::AccessKind kind;
    bool is_volatile;
  };

  /// Null for LDS.
  const emu::Region* region = nullptr;

  bool is_empty() const { return !table_ && !has_list(); }
  void clear(LaneTools& tools) {
    if (table_) give_up_table(tools);
    if (has_list()) clear_list();
  }

  /// False if its lanes may race, with each other or with earlier ones. It must then go into the table.
  bool list(const Maker& maker, const LaneAddresses& addresses, const Arrangement& arrangement,
            LaneTools& tools) {
    const Range range{addresses.first + arrangement.span.lowest,
                      addresses.first + arrangement.span.highest + addresses.width};
    if (table_ && tabled_.oppose(maker.kind, range)) return false;
    const bool is_opposed = hulls_.oppose(maker.kind, range);
    if (!is_opposed && maker.kind == emu::AccessKind::load && crowded_.holds(range)) return true;
    if (is_opposed && batches_.size() != 0) list_batches(tools);
    append(maker, addresses, arrangement);
    const bool is_safe = maker.kind != emu::AccessKind::store ||
                         (arrangement.pattern != LaneMap::kIrregular && arrangement.keeps_lanes_apart);
    if ((is_opposed || !is_safe) && !admit_latest(is_opposed, tools)) return false;
    hulls_.cover(maker.kind, range);
    make_room(tools);
    return true;
  }

  /// Whether `add_loads` will do for some in the range. Call `cover_loads` and `make_room` after that.
  bool takes_any_load(const Range& range) const {
    return !hulls_.oppose(emu::AccessKind::load, range) &&
           !(table_ && tabled_.oppose(emu::AccessKind::load, range));
  }
  void add_loads(const BatchRun& batch) {
    Batch& added = batches_.add();
    added.position = listed_.size();
    added.run = batch;
  }
  void cover_loads(const Range& range) { hulls_.cover(emu::AccessKind::load, range); }

  /// With all earlier accesses in it, for one that is about to be added. Call `make_room` after that.
  LaneTable& table_for(emu::AccessKind kind, const Range& range, LaneTools& tools);

  /// LDS is small enough to keep all. Of a buffer, this forgets old accesses where there are very many.
  void make_room(LaneTools& tools) {
    if (listed_.size() >= kMostListed || irregular_.size() + batches_.size() >= kMostIrregular ||
        (table_ && region != nullptr))
      shrink(tools);
  }

 private:
  static constexpr size_t kMostListed = 4096;
  static constexpr size_t kMostIrregular = 256;
  static constexpr size_t kMostCellsOfBuffer = 4096;

  /// Of some accesses, by AccessKind.
  struct Hulls {
    std::array<Range, 3> of_kind;

    void cover(emu::AccessKind kind, const Range& range) { of_kind[static_cast<size_t>(kind)].cover(range); }
    bool oppose(emu::AccessKind kind, const Range& range) const {
      const auto& [loads, stores, atomics] = of_kind;
      return stores.meets(range) || (kind != emu::AccessKind::load && loads.meets(range)) ||
             (kind != emu::AccessKind::atomic && atomics.meets(range));
    }
  };

  struct Listed {
    Range range() const { return {first + span.lowest, first + span.highest + width}; }

    uint64_t first;
    LaneSpan span;
    Maker maker;
    /// Where `pattern` is irregular: an index in `irregular_`.
    uint16_t irregular;
    uint16_t pattern;
    uint8_t width;
    /// The dwords that its lanes touch, with all lines laid over each other. 0 until it is needed.
    mutable uint64_t folded = 0;
  };

  struct IrregularLanes {
    IrregularLanes(const emu::Lanes& of_lanes, emu::LaneMask active) : values(of_lanes), lanes(active) {}

    emu::Lanes values;
    emu::LaneMask lanes;
  };

  struct Batch {
    /// In the list.
    size_t position;
    BatchRun run;
  };

  bool has_list() const { return !listed_.empty() || batches_.size() != 0; }

  void append(const Maker& maker, const LaneAddresses& addresses, const Arrangement& arrangement) {
    if (listed_.size() == listed_.capacity()) grow();
    Listed& added = listed_.emplace_back();
    added.first = addresses.first;
    added.span = arrangement.span;
    added.maker.site = maker.site;
    added.maker.kind = maker.kind;
    added.maker.is_volatile = maker.is_volatile;
    added.pattern = arrangement.pattern;
    added.width = addresses.width;
    if (arrangement.pattern == LaneMap::kIrregular) keep_lanes(addresses);
  }

  void grow();
  void list_batches(const LaneTools& tools);
  void keep_lanes(LaneAddresses addresses);
  LaneAddresses addresses_of(const Listed& listed, const LaneTools& tools) const;
  uint64_t folded_dwords_of(const Listed& listed, const LaneTools& tools) const;
  /// True only if no two of its lanes share a byte.
  bool are_plainly_apart(const Listed& listed, const LaneTools& tools) const;
  /// Takes it off the list again unless it is seen to race with nothing.
  bool admit_latest(bool is_opposed, LaneTools& tools);
  bool may_race_with_earlier(const Listed& latest, LaneTools& tools);
  bool may_race(const Listed& earlier, const Listed& latest, LaneTools& tools) const;
  void move_to_table(LaneTools& tools);
  void shrink(LaneTools& tools);
  void clear_list();
  void give_up_table(LaneTools& tools);

  /// In order. All come after those in the table.
  std::vector<Listed> listed_;
  /// They belong in the list, and are put there when it is next searched.
  emu::PagedVector<Batch, 8> batches_;
  std::unique_ptr<LaneTable> table_;
  Hulls hulls_;
  /// See LaneTable::has_crowds_in.
  Range crowded_;
  std::vector<IrregularLanes> irregular_;
  /// Of the first `older_count_` of the list, which a wave that streams through memory does not come back to.
  Hulls older_;
  size_t older_count_ = 0;
  /// How many of the list have been compared with later ones, beyond the most recent.
  size_t searched_ = 0;
  Hulls tabled_;
};

}  // namespace gcn::check
