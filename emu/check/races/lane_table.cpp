#include "emu/check/races/lane_table.hpp"

#include <bit>
#include <utility>

namespace gcn::check {

void LaneTable::clear() {
  // A few cells that are spread over a large table would each miss the cache.
  constexpr size_t kMostCellsKept = 1 << 14;
  if (cells_.size() > kMostCellsKept) cells_ = std::vector<Cell>();
  ++stamp_;
  size_ = 0;
  unit_ = 4;
}

void LaneTable::rebuild(unsigned unit) {
  constexpr size_t kWidestAccess = 64;
  const unsigned parts = std::exchange(unit_, unit) / unit;
  if (size_ == 0 && !cells_.empty()) return;
  const size_t count = std::bit_ceil(3 * (size_ * parts + kWidestAccess));
  const std::vector<Cell> old = std::exchange(cells_, std::vector<Cell>(count));
  shift_ = 64 - std::countr_zero(count);
  size_ *= parts;
  for (Cell cell : old) {
    for (unsigned part = 0; part < parts && cell.stamp == stamp_; ++part, ++cell.key)
      place_of(cell.key) = cell;
  }
}

bool LaneTable::has_crowds_in(uint64_t begin, uint64_t end) {
  if (size_ == 0) return false;
  for (uint64_t address = begin - begin % unit_; address < end; address += unit_) {
    Cell& cell = place_of(address);
    const Party& loads = cell.of(emu::AccessKind::load);
    if (cell.stamp != stamp_ || !loads.has_others || loads.is_volatile) return false;
  }
  return true;
}

}  // namespace gcn::check
