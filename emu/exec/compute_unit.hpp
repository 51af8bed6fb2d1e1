#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "emu/exec/memory_tally.hpp"
#include "emu/state/data_share.hpp"
#include "emu/state/workgroup.hpp"

namespace gcn::emu {

/// The workgroups that one compute unit holds, those that wait for it, and its LDS pool.
class alignas(64) ComputeUnit {
 public:
  /// How a launch is dealt out. The unit gets the workgroups index, index + units, index + 2 * units...
  struct Share {
    uint32_t index = 0;
    uint32_t units = 1;
    uint64_t total_groups = 0;
    uint32_t slots = 1;
    uint32_t window_bytes = 0;
  };

  struct Saved;

  explicit ComputeUnit(const Share& share);

  bool is_idle() const { return occupied_ == 0; }
  bool has_begun_group() const;
  /// Whether its workgroups will begin one after the other, as long as each ends in its first turn.
  bool is_in_order() const { return !numbers_ && (!contents_ || !has_begun_group()); }
  /// Those that it holds, and those that wait.
  uint64_t groups_left() const {
    const uint64_t end = std::max(share_.total_groups, next_waiting_);
    return occupied_ + (end - next_waiting_ + share_.units - 1) / share_.units;
  }
  std::vector<Residency> residents() const;

  /// The slot whose turn it is. The unit must not be idle.
  uint32_t current_slot() const { return current_; }
  void select(uint32_t slot) {
    list_numbers();
    current_ = slot;
  }
  void select_next() {
    if (is_idle()) return;
    list_numbers();
    do {
      current_ = following(current_);
    } while (numbers_[current_] == kVacant);
  }

  Residency residency(uint32_t slot) const {
    return {number_in(slot), share_.index, slot, {slot * share_.window_bytes, share_.window_bytes}};
  }
  /// The number of the current slot's workgroup, unless that has begun or the unit is idle.
  std::optional<uint64_t> group_to_begin() const {
    return is_idle() || peek(current_) != nullptr ? std::nullopt : std::optional(number_in(current_));
  }
  /// Empty until the slot's workgroup begins. The caller may change the group and its window.
  std::unique_ptr<Workgroup>& group_in(uint32_t slot);
  const Workgroup* peek(uint32_t slot) const { return contents_ ? contents_[slot].group.get() : nullptr; }
  std::span<std::byte> window_of(uint32_t slot);
  LdsPool& pool();

  /// Frees the current slot for the next workgroup that waits, and passes the turn on. The caller has taken
  /// the ended one out.
  void retire_current() {
    const bool is_refilled = next_waiting_ < share_.total_groups;
    if (numbers_) numbers_[current_] = is_refilled ? next_waiting_ : kVacant;
    if (is_refilled) {
      next_waiting_ += share_.units;
    } else {
      --occupied_;
    }
    if (numbers_ && !is_refilled) return select_next();
    current_ = following(current_);
  }

  /// Workgroups that have not run since the last time are not copied again.
  std::shared_ptr<const Saved> save(MemoryTally& tally);
  void restore(const Saved& saved);

 private:
  struct SavedGroup;
  static constexpr uint64_t kVacant = UINT64_MAX;

  struct Contents {
    std::unique_ptr<Workgroup> group;
    /// Set while the group and its window are as they were saved.
    std::shared_ptr<const SavedGroup> saved;
  };

  uint32_t following(uint32_t slot) const { return slot + 1 == share_.slots ? 0 : slot + 1; }
  uint64_t number_in(uint32_t slot) const {
    if (numbers_) return numbers_[slot];
    const uint32_t place = slot >= current_ ? slot - current_ : slot + share_.slots - current_;
    return place < occupied_ ? next_waiting_ - uint64_t{occupied_ - place} * share_.units : kVacant;
  }
  /// Before the turn passes from a workgroup that has not ended.
  void list_numbers();
  std::span<Contents> contents();
  /// Its workgroup or its window is about to change.
  Contents& touch(uint32_t slot);
  std::span<std::byte> window_bytes(uint32_t slot);

  /// With only the slots that it uses.
  Share share_;
  /// By slot. Null while each workgroup has ended in its first turn: they then rise from the current slot on.
  std::unique_ptr<uint64_t[]> numbers_;
  /// The same. Null until a workgroup needs a place.
  std::unique_ptr<Contents[]> contents_;
  uint64_t next_waiting_;
  uint32_t occupied_ = 0;
  uint32_t current_ = 0;
  std::unique_ptr<LdsPool> pool_;
};

/// Of all these units, by their numbers.
std::vector<Residency> residents_of(std::span<const ComputeUnit> units);

}  // namespace gcn::emu
