// Which lanes of a wave have touched each dword of one memory.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "emu/check/site_facts.hpp"
#include "emu/semantics/memory/access.hpp"

namespace gcn::check {

/// A hash table that forgets nothing until it is cleared, which costs nothing.
class LaneTable {
 public:
  /// The accesses of one kind to a dword or a byte.
  struct Party {
    SiteId site = 0;
    uint8_t lane = 0;
    bool is_present = false;
    /// Other lanes did the same. For stores, they stored the same value.
    bool has_others = false;
    bool is_volatile = false;

    bool has_lane_besides(unsigned other) const { return is_present && (has_others || lane != other); }
    void add(const Party& access) {
      *this = !is_present
                  ? access
                  : Party{site, lane, true, has_lane_besides(access.lane), is_volatile && access.is_volatile};
    }
  };

  struct Cell {
    uint64_t key = 0;
    /// It is free unless this is the table's.
    uint64_t stamp = 0;
    /// By AccessKind.
    std::array<Party, 3> parties;
    /// Tells the lanes of one store from those of an earlier one.
    uint64_t store_number = 0;

    Party& of(emu::AccessKind kind) { return parties[static_cast<size_t>(kind)]; }
  };

  size_t size() const { return size_; }
  void clear();

  /// Before an access. Cells are dwords, until one comes that is not of whole dwords.
  void suit(uint64_t address_bits, unsigned width) {
    if (unit_ == 4 && (address_bits | width) % 4 != 0) rebuild(1);
  }

  /// Calls visit(cell, offset, bytes) for the cells of one lane's access.
  template <class Visit>
  void for_each_cell(uint64_t address, unsigned width, Visit visit) {
    if (2 * (size_ + width) > cells_.size()) rebuild(unit_);
    for (unsigned offset = 0; offset < width; offset += unit_)
      visit(cell_of(address + offset), offset, unit_);
  }

  /// Whether several lanes have loaded each byte of the range, so that one more load would tell nothing.
  bool has_crowds_in(uint64_t begin, uint64_t end);

 private:
  Cell& place_of(uint64_t address) {
    for (size_t index = address * 0x9e3779b97f4a7c15U >> shift_;; index = (index + 1) & (cells_.size() - 1)) {
      if (cells_[index].stamp != stamp_ || cells_[index].key == address) return cells_[index];
    }
  }

  Cell& cell_of(uint64_t address) {
    Cell& cell = place_of(address);
    if (cell.stamp != stamp_) {
      cell = {address, stamp_, {}, 0};
      ++size_;
    }
    return cell;
  }

  /// With room for one more lane's access.
  void rebuild(unsigned unit);

  std::vector<Cell> cells_;
  size_t size_ = 0;
  uint64_t stamp_ = 1;
  unsigned shift_ = 0;
  unsigned unit_ = 4;
};

}  // namespace gcn::check
