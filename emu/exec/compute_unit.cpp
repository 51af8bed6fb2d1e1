#include "emu/exec/compute_unit.hpp"

#include <algorithm>
#include <iterator>
#include <ranges>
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
  std::vector<std::pair<uint64_t, std::shared_ptr<const SavedGroup>>> slots;
  uint64_t next_waiting;
  uint32_t occupied;
  uint32_t current;
};

ComputeUnit::ComputeUnit(const Share& share) : share_(share), next_waiting_(share.index) {
  share_.slots = static_cast<uint32_t>(std::min<uint64_t>(share.slots, groups_left()));
  occupied_ = share_.slots;
  next_waiting_ += uint64_t{occupied_} * share.units;
}

void ComputeUnit::list_numbers() {
  if (numbers_) return;
  auto numbers = std::make_unique_for_overwrite<uint64_t[]>(share_.slots);
  for (uint32_t slot = 0; slot < share_.slots; ++slot) numbers[slot] = number_in(slot);
  numbers_ = std::move(numbers);
}

std::span<ComputeUnit::Contents> ComputeUnit::contents() {
  if (!contents_) contents_ = std::make_unique<Contents[]>(share_.slots);
  return {contents_.get(), share_.slots};
}

ComputeUnit::Contents& ComputeUnit::touch(uint32_t slot) {
  Contents& touched = contents()[slot];
  if (touched.saved) touched.saved.reset();
  return touched;
}

bool ComputeUnit::has_begun_group() const {
  return std::ranges::any_of(std::views::iota(0U, share_.slots),
                             [this](uint32_t slot) { return peek(slot) != nullptr; });
}

std::vector<Residency> ComputeUnit::residents() const {
  std::vector<Residency> all;
  for (uint32_t slot = 0; slot < share_.slots; ++slot) {
    if (number_in(slot) != kVacant) all.push_back(residency(slot));
  }
  return all;
}

std::vector<Residency> residents_of(std::span<const ComputeUnit> units) {
  std::vector<Residency> all;
  for (const ComputeUnit& unit : units) std::ranges::copy(unit.residents(), std::back_inserter(all));
  std::ranges::sort(all, {}, &Residency::number);
  return all;
}

std::unique_ptr<Workgroup>& ComputeUnit::group_in(uint32_t slot) { return touch(slot).group; }

std::span<std::byte> ComputeUnit::window_of(uint32_t slot) {
  if (share_.window_bytes != 0) touch(slot);
  return window_bytes(slot);
}

std::span<std::byte> ComputeUnit::window_bytes(uint32_t slot) {
  if (share_.window_bytes == 0) return {};
  // Left untouched here: a window is filled when its workgroup begins.
  if (!pool_) pool_ = std::make_unique_for_overwrite<LdsPool>();
  return std::span(*pool_).subspan(size_t{slot} * share_.window_bytes, share_.window_bytes);
}

LdsPool& ComputeUnit::pool() {
  for (Contents& slot : contents()) slot.saved.reset();
  if (!pool_) pool_ = std::make_unique<LdsPool>();
  return *pool_;
}

std::shared_ptr<const ComputeUnit::Saved> ComputeUnit::save(MemoryTally& tally) {
  auto saved = std::make_unique<Saved>(Saved{{}, next_waiting_, occupied_, current_});
  for (uint32_t index = 0; index < share_.slots; ++index) {
    Contents& slot = contents()[index];
    if (slot.group && !slot.saved) {
      const std::span<std::byte> window = window_bytes(index);
      auto copy = std::make_unique<SavedGroup>(SavedGroup{*slot.group, {window.begin(), window.end()}});
      const size_t bytes = copy->bytes();
      slot.saved = tally.share(std::move(copy), bytes);
    }
    saved->slots.emplace_back(number_in(index), slot.saved);
  }
  const size_t saved_bytes = std::span(saved->slots).size_bytes();
  return tally.share(std::move(saved), sizeof(Saved) + saved_bytes);
}

void ComputeUnit::restore(const Saved& saved) {
  list_numbers();
  next_waiting_ = saved.next_waiting;
  occupied_ = saved.occupied;
  current_ = saved.current;
  for (uint32_t index = 0; index < share_.slots; ++index) {
    Contents& slot = contents()[index];
    const auto& [number, group] = saved.slots[index];
    numbers_[index] = number;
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
