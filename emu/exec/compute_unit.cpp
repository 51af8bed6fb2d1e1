#include "emu/exec/compute_unit.hpp"

#include <algorithm>
#include <utility>

namespace gcn::emu {

struct ComputeUnit::SavedGroup {
  Workgroup group;
  std::vector<std::byte> window;

  size_t bytes() const {
    size_t total = window.size();
    for (const Wave& wave : group.waves) {
      total += sizeof wave + wave.vgpr.size() * sizeof(Lanes) + wave.scratch.host_bytes();
    }
    return total;
  }
};

struct ComputeUnit::Saved {
  std::vector<std::pair<std::optional<uint64_t>, std::shared_ptr<const SavedGroup>>> slots;
  uint64_t next_waiting;
  uint32_t occupied;
  uint32_t current;
};

ComputeUnit::ComputeUnit(const Share& share) : share_(share), next_waiting_(share.index) {
  if (next_waiting_ < share.total_groups) slots_.reserve(share.slots);
  for (; occupied_ < share.slots && next_waiting_ < share.total_groups;
       ++occupied_, next_waiting_ += share.units)
    slots_.emplace_back().number = next_waiting_;
}

bool ComputeUnit::has_begun_group() const {
  return std::ranges::any_of(slots_, [](const Slot& slot) { return slot.group != nullptr; });
}

std::vector<Residency> ComputeUnit::residents() const {
  std::vector<Residency> all;
  for (uint32_t slot = 0; slot < slots_.size(); ++slot) {
    if (slots_[slot].number) all.push_back(residency(slot));
  }
  return all;
}

std::unique_ptr<Workgroup>& ComputeUnit::group_in(uint32_t slot) {
  if (slots_[slot].saved) slots_[slot].saved.reset();
  return slots_[slot].group;
}

std::span<std::byte> ComputeUnit::window_of(uint32_t slot) {
  if (share_.window_bytes == 0) return {};
  if (slots_[slot].saved) slots_[slot].saved.reset();
  return window_bytes(slot);
}

std::span<std::byte> ComputeUnit::window_bytes(uint32_t slot) {
  if (share_.window_bytes == 0) return {};
  // Left untouched here: a window is filled when its workgroup begins.
  if (!pool_) pool_ = std::make_unique_for_overwrite<LdsPool>();
  return std::span(*pool_).subspan(size_t{slot} * share_.window_bytes, share_.window_bytes);
}

LdsPool& ComputeUnit::pool() {
  for (Slot& slot : slots_) slot.saved.reset();
  if (!pool_) pool_ = std::make_unique<LdsPool>();
  return *pool_;
}

std::shared_ptr<const ComputeUnit::Saved> ComputeUnit::save(MemoryTally& tally) {
  auto saved = std::make_unique<Saved>(Saved{{}, next_waiting_, occupied_, current_});
  for (uint32_t index = 0; index < slots_.size(); ++index) {
    Slot& slot = slots_[index];
    if (slot.group && !slot.saved) {
      const std::span<std::byte> window = window_bytes(index);
      auto copy = std::make_unique<SavedGroup>(SavedGroup{*slot.group, {window.begin(), window.end()}});
      const size_t bytes = copy->bytes();
      slot.saved = tally.share(std::move(copy), bytes);
    }
    saved->slots.emplace_back(slot.number, slot.saved);
  }
  return tally.share(std::move(saved), sizeof(Saved) + slots_.size() * sizeof(Slot));
}

void ComputeUnit::restore(const Saved& saved) {
  next_waiting_ = saved.next_waiting;
  occupied_ = saved.occupied;
  current_ = saved.current;
  for (uint32_t index = 0; index < slots_.size(); ++index) {
    Slot& slot = slots_[index];
    const auto& [number, group] = saved.slots[index];
    slot.number = number;
    if (!group) {
      slot.group.reset();
    } else if (group != slot.saved) {
      slot.group = std::make_unique<Workgroup>(group->group);
      std::copy(group->window.begin(), group->window.end(), window_bytes(index).begin());
    }
    slot.saved = group;
  }
}

}  // namespace gcn::emu
