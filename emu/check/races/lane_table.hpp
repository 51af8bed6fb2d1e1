// Which lane of a wave has touched each dword since the wave's latest fence.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "emu/check/site_facts.hpp"
#include "emu/semantics/memory/access.hpp"

namespace gcn::check {

/// All waves share one table of fixed size. An entry that another has displaced is forgotten, which can only
/// hide a race.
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
    uint64_t epoch = 0;
    /// By AccessKind.
    std::array<Party, 3> parties;
    /// Tells the lanes of one store from those of an earlier one.
    uint64_t store_number = 0;

    Party& of(emu::AccessKind kind) { return parties[static_cast<size_t>(kind)]; }
  };

  /// Calls visit(cell, offset, bytes) for the dwords of an access, or for its bytes if it is not of whole
  /// dwords. `epoch` is unique to one wave in one space between two fences.
  template <class Visit>
  void for_each_cell(uint64_t epoch, uint64_t address, unsigned width, Visit visit) {
    if (cells_.empty()) cells_.resize(kCells);
    const unsigned unit = (address | width) % 4 == 0 ? 4 : 1;
    for (unsigned offset = 0; offset < width; offset += unit) {
      visit(cell_of((address + offset) / unit * 2 + unit % 2, epoch), offset, unit);
    }
  }

 private:
  static constexpr unsigned kIndexBits = 14;
  static constexpr uint64_t kCells = 1 << kIndexBits;

  /// A key has two cells to choose from, and displaces the older. Neighbouring dwords get neighbouring cells.
  Cell& cell_of(uint64_t key, uint64_t epoch) {
    const uint64_t scatter = (key / 2 / kCells + (epoch * 2 + key % 2) * kCells) * 0x9e3779b97f4a7c15U;
    const uint64_t index = (key / 2 + (scatter >> (64 - kIndexBits))) % kCells;
    Cell& first = cells_[index];
    Cell& second = cells_[index ^ kCells / 2];
    if (first.key == key && first.epoch == epoch) return first;
    if (second.key == key && second.epoch == epoch) return second;
    return (first.epoch <= second.epoch ? first : second) = {key, epoch, {}, 0};
  }

  std::vector<Cell> cells_;
};

}  // namespace gcn::check
