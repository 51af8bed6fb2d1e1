#include "emu/check/races/lane_window.hpp"

#include <bit>

namespace gcn::check {
namespace {

uint64_t folded_dwords(const LaneAddresses& addresses, const LaneSpan& span, const LaneScans& scans) {
  const uint64_t firsts = scans.dwords(
      *addresses.values, addresses.base() - static_cast<uint32_t>(addresses.first), addresses.lanes);
  const unsigned furthest_in_dword =
      (addresses.first | span.bits) % 2 != 0 ? 3 : (addresses.first | span.bits) % 4;
  uint64_t dwords = firsts;
  for (int more = 1; 4U * more < furthest_in_dword + addresses.width; ++more)
    dwords |= std::rotl(firsts, more);
  return dwords;
}

/// Whether each lane lies past the one before.
bool lanes_ascend(const LaneAddresses& addresses) {
  uint64_t end = 0;
  bool ascend = true;
  emu::for_each_lane(addresses.lanes, [&](unsigned lane) {
    ascend &= addresses.of_lane(lane) >= end;
    end = addresses.of_lane(lane) + addresses.width;
  });
  return ascend;
}

/// In the lanes that both have.
bool have_same_addresses(const LaneAddresses& one, const LaneAddresses& other, const LaneScans& scans) {
  const auto base = static_cast<uint32_t>(one.base() - other.base() + (other.first - one.first));
  return one.width == other.width && scans.match(*one.values, base, one.lanes & other.lanes, *other.values);
}

}  // namespace

[[gnu::noinline]] void LaneWindow::grow() { listed_.reserve(std::max<size_t>(2 * listed_.size(), 8)); }

[[gnu::noinline]] void LaneWindow::keep_lanes(LaneAddresses addresses) {
  listed_.back().irregular = static_cast<uint16_t>(irregular_.size());
  irregular_.emplace_back(*addresses.values, addresses.lanes);
}

[[gnu::noinline]] void LaneWindow::list_batches(const LaneTools& tools) {
  const size_t first = batches_[0].position;
  const std::vector<Listed> later(listed_.begin() + static_cast<ptrdiff_t>(first), listed_.end());
  listed_.resize(first);
  size_t taken = 0;
  for (uint32_t index = 0; index < batches_.size(); ++index) {
    const auto& [position, run] = batches_[index];
    while (first + taken < position) listed_.push_back(later[taken++]);
    for (const BatchRun::Load& load : run.loads) {
      listed_.push_back({run.first_of(load),
                         tools.footprints.span_of(run.pattern_of(load)),
                         {load.site, emu::AccessKind::load, load.is_volatile},
                         0,
                         run.pattern_of(load),
                         load.width});
    }
  }
  listed_.insert(listed_.end(), later.begin() + static_cast<ptrdiff_t>(taken), later.end());
  batches_.clear();
}

LaneAddresses LaneWindow::addresses_of(const Listed& listed, const LaneTools& tools) const {
  LaneAddresses addresses{.first = listed.first, .width = listed.width};
  if (listed.pattern != LaneMap::kIrregular) {
    tools.footprints.give_lanes(listed.pattern, addresses);
  } else {
    addresses.lanes = irregular_[listed.irregular].lanes;
    addresses.values = &irregular_[listed.irregular].values;
  }
  return addresses;
}

uint64_t LaneWindow::folded_dwords_of(const Listed& listed, const LaneTools& tools) const {
  if (listed.folded == 0)
    listed.folded = folded_dwords(addresses_of(listed, tools), listed.span, tools.scans);
  return listed.folded;
}

bool LaneWindow::are_plainly_apart(const Listed& listed, const LaneTools& tools) const {
  if (listed.pattern != LaneMap::kIrregular) return tools.footprints.keeps_lanes_apart(listed.pattern);
  const LaneAddresses addresses = addresses_of(listed, tools);
  const bool are_dwords = listed.width == 4 && (listed.first | listed.span.bits) % 4 == 0;
  return (are_dwords && std::popcount(folded_dwords_of(listed, tools)) == std::popcount(addresses.lanes)) ||
         lanes_ascend(addresses);
}

[[gnu::noinline]] bool LaneWindow::admit_latest(bool is_opposed, LaneTools& tools) {
  const Listed& latest = listed_.back();
  const bool races_with_itself =
      latest.maker.kind == emu::AccessKind::store && !are_plainly_apart(latest, tools);
  if (!races_with_itself && !(is_opposed && may_race_with_earlier(latest, tools))) return true;
  if (latest.pattern == LaneMap::kIrregular) irregular_.pop_back();
  listed_.pop_back();
  return false;
}

bool LaneWindow::may_race_with_earlier(const Listed& latest, LaneTools& tools) {
  constexpr size_t kRecent = 8;
  // With more comparisons for each access than this, the table is quicker.
  constexpr size_t kMostSearches = 32;
  const emu::AccessKind kind = latest.maker.kind;
  const Range range = latest.range();
  const size_t count = listed_.size() - 1;
  for (; older_count_ + kRecent < count; ++older_count_)
    older_.cover(listed_[older_count_].maker.kind, listed_[older_count_].range());
  const size_t first = older_.oppose(kind, range) ? 0 : older_count_;
  searched_ += older_count_ - first;
  if (searched_ > kMostSearches * count) return true;
  return std::ranges::any_of(std::span(listed_).subspan(first, count - first), [&](const Listed& earlier) {
    return (earlier.maker.kind != kind || kind == emu::AccessKind::store) && earlier.range().meets(range) &&
           may_race(earlier, latest, tools);
  });
}

bool LaneWindow::may_race(const Listed& earlier, const Listed& latest, LaneTools& tools) const {
  Footprints& footprints = tools.footprints;
  if (earlier.pattern != LaneMap::kIrregular && latest.pattern != LaneMap::kIrregular) {
    if (earlier.pattern == latest.pattern && earlier.first == latest.first)
      return !footprints.keeps_lanes_apart(latest.pattern);
    return footprints.lanes_meet(earlier.pattern, latest.pattern,
                                 static_cast<int64_t>(latest.first - earlier.first));
  }
  const LaneAddresses theirs = addresses_of(earlier, tools);
  const LaneAddresses own = addresses_of(latest, tools);
  // No store is listed unless its lanes keep apart.
  const auto keeps_apart = [&footprints](const Listed& listed) {
    return listed.maker.kind == emu::AccessKind::store ||
           (listed.pattern != LaneMap::kIrregular && footprints.keeps_lanes_apart(listed.pattern));
  };
  const bool one_covers_all = ((own.lanes & ~theirs.lanes) == 0 && keeps_apart(earlier)) ||
                              ((theirs.lanes & ~own.lanes) == 0 && keeps_apart(latest));
  if (one_covers_all && have_same_addresses(own, theirs, tools.scans)) return false;
  return (folded_dwords_of(earlier, tools) & folded_dwords_of(latest, tools)) != 0;
}

void LaneWindow::move_to_table(LaneTools& tools) {
  if (!table_ && tools.spare_tables.empty()) table_ = std::make_unique<LaneTable>();
  if (!table_) {
    table_ = std::move(tools.spare_tables.back());
    tools.spare_tables.pop_back();
  }
  if (batches_.size() != 0) list_batches(tools);
  for (const Listed& listed : listed_) {
    const Maker& maker = listed.maker;
    const LaneAddresses addresses = addresses_of(listed, tools);
    table_->suit(listed.first | listed.span.bits, listed.width);
    emu::for_each_lane(addresses.lanes, [&](unsigned lane) {
      const LaneTable::Party party{maker.site, static_cast<uint8_t>(lane), true, false, maker.is_volatile};
      table_->for_each_cell(addresses.of_lane(lane), listed.width,
                            [&](LaneTable::Cell& cell, unsigned /*offset*/, unsigned /*bytes*/) {
                              if (maker.kind == emu::AccessKind::store) cell.of(maker.kind) = {};
                              cell.of(maker.kind).add(party);
                            });
    });
    tabled_.cover(maker.kind, listed.range());
  }
  clear_list();
}

LaneTable& LaneWindow::table_for(emu::AccessKind kind, const Range& range, LaneTools& tools) {
  if (!table_ || has_list()) move_to_table(tools);
  tabled_.cover(kind, range);
  return *table_;
}

[[gnu::noinline]] void LaneWindow::shrink(LaneTools& tools) {
  if (region == nullptr) {
    const Range loads = hulls_.of_kind[static_cast<size_t>(emu::AccessKind::load)];
    move_to_table(tools);
    if (loads.begin < loads.end && table_->has_crowds_in(loads.begin, loads.end)) crowded_ = loads;
    return;
  }
  if (table_ && table_->size() > kMostCellsOfBuffer) give_up_table(tools);
  if (listed_.size() < kMostListed && irregular_.size() < kMostIrregular) return;
  const auto is_irregular = [](const Listed& listed) { return listed.pattern == LaneMap::kIrregular; };
  const auto kept = listed_.begin() + std::ssize(listed_) / 2;
  const ptrdiff_t forgotten = std::count_if(listed_.begin(), kept, is_irregular);
  listed_.erase(listed_.begin(), kept);
  irregular_.erase(irregular_.begin(), irregular_.begin() + forgotten);
  for (Listed& listed : listed_) {
    if (is_irregular(listed)) listed.irregular -= forgotten;
  }
  older_ = {};
  older_count_ = searched_ = 0;
}

void LaneWindow::clear_list() {
  listed_.clear();
  batches_.clear();
  irregular_.clear();
  hulls_ = {};
  if (older_count_ == 0) return;
  older_ = {};
  older_count_ = searched_ = 0;
}

[[gnu::noinline]] void LaneWindow::give_up_table(LaneTools& tools) {
  table_->clear();
  tools.spare_tables.push_back(std::move(table_));
  tabled_ = {};
  crowded_ = {};
}

}  // namespace gcn::check
