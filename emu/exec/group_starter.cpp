#include "emu/exec/group_starter.hpp"

#include <algorithm>

#include "emu/state/address_space.hpp"
#include "emu/state/garbage_fill.hpp"

namespace gcn::emu {
namespace {

using garbage::EightDwords;

EightDwords& eight_at(uint32_t* dwords) { return *reinterpret_cast<EightDwords*>(dwords); }
const EightDwords& eight_at(const uint32_t* dwords) { return *reinterpret_cast<const EightDwords*>(dwords); }

static_assert(kMostWavesInGroup * kWaveSize == kMaxGroupItems);

uint32_t items_in(const Dim3& size) { return size[0] * size[1] * size[2]; }
uint32_t waves_for(uint32_t items) { return (items + kWaveSize - 1) / kWaveSize; }

}  // namespace

GroupStarter::GroupStarter(const Dispatch& dispatch, const Occupancy& occupancy)
    : dispatch_(dispatch),
      vgprs_(dispatch.vgprs_per_wave()),
      agprs_(dispatch.agprs_per_wave()),
      vector_allocation_(occupancy.limit(Resource::vgprs).allocated),
      sgprs_(occupancy.limit(Resource::sgprs).allocated),
      waves_per_group_(occupancy.waves_per_group),
      groups_per_unit_(occupancy.workgroups_per_unit),
      scratch_bytes_(dispatch.scratch_bytes_per_wave()),
      group_counts_(dispatch.group_counts()),
      usual_size_(dispatch.size_of_group({})),
      has_partial_groups_(usual_size_ != dispatch.size_of_group({group_counts_[0] - 1, group_counts_[1] - 1,
                                                                 group_counts_[2] - 1})),
      usual_item_ids_(item_ids_of({})),
      id_layout_(usual_id_layout()) {
  for (size_t index = 0; index < dispatch.registers.user_sgprs.size(); ++index) {
    user_sgprs_.at(index) = dispatch.registers.user_sgprs[index];
    user_sgpr_mask_[index] = UINT32_MAX;
  }
}

GroupStarter::Economy GroupStarter::economy_for(const FreshRegisters& fresh) const {
  const InitialRegisters& initial = dispatch_.registers;
  ScalarSet unset = fresh.scalars & ~scalar_pair(isa::kExec);
  if (initial.flat_scratch) unset &= ~scalar_pair(isa::kFlatScratch);
  const size_t given = initial.user_sgprs.size() + std::ranges::count(initial.group_id, true) +
                       (initial.group_info ? 1 : 0) + (initial.scratch_offset ? 1 : 0);
  Economy economy{0, fresh.vgprs, fresh.written_first, id_layout_};
  for (size_t index = given; index < isa::kScalarFileSize; ++index)
    economy.sgpr_octets |= uint32_t{unset[index]} << index / 8;
  return economy;
}

/// All that the ids of a full wave follow from, in 26 bits; or 0 if the full waves of a workgroup are not
/// alike.
uint32_t GroupStarter::usual_id_layout() const {
  const ItemIds& first = usual_item_ids_.front();
  for (const ItemIds& ids : std::span(usual_item_ids_).first(items_in(usual_size_) / kWaveSize)) {
    for (size_t d = 0; d < ids.size(); ++d) {
      for (unsigned lane = 0; lane < kWaveSize; ++lane) {
        if (ids[d][lane] - ids[d][0] != first[d][lane]) return 0;
      }
    }
  }
  const InitialRegisters& initial = dispatch_.registers;
  return usual_size_[0] | usual_size_[1] << 11 | initial.item_id_dimensions << 22 |
         initial.packed_id_dimensions << 24;
}

void GroupStarter::start(Workgroup& group, std::span<std::byte> window, const Economy& economy) const {
  if (dispatch_.simd >= HostSimd::avx2) return start_with_avx2(group, window, economy);
  start_on_any_host(group, window, economy);
}

// Short waves spend much of their time here, and most of that on stores.
GCN_FOR_AVX2 void GroupStarter::start_with_avx2(Workgroup& group, std::span<std::byte> window,
                                                const Economy& economy) const {
  start_on_any_host(group, window, economy);
}

inline void GroupStarter::start_on_any_host(Workgroup& group, std::span<std::byte> window,
                                            const Economy& economy) const {
  const Residency& residency = group.residency;
  const auto [x, y, z] = coordinates_of(residency.number, group_counts_);
  group.id = {x, y, z};
  group.barriers_passed = 0;
  group.current_wave = 0;
  group.announced_waves = 0;

  const uint64_t group_key = derive_garbage_key(dispatch_.seed, residency.number);
  if (!window.empty()) fill_with_garbage(window, group_key);

  uint32_t items_left = items_in(usual_size_);
  std::vector<ItemIds> edge_ids;
  if (has_partial_groups_ && dispatch_.size_of_group(group.id) != usual_size_) [[unlikely]] {
    items_left = items_in(dispatch_.size_of_group(group.id));
    edge_ids = item_ids_of(group.id);
  }
  const ItemIds* const ids = edge_ids.empty() ? usual_item_ids_.data() : edge_ids.data();
  const uint32_t count = waves_for(items_left);
  group.waves.resize(count);
  Wave* const waves = group.waves.data();
  for (uint32_t index = 0; index < count; ++index, items_left -= kWaveSize) {
    Wave& wave = waves[index];
    const uint64_t key = derive_garbage_key(group_key, index);
    const unsigned items = std::min(items_left, kWaveSize);
    wave.workgroup = {x, y, z};
    wave.index = index;
    wave.waves_in_group = count;
    place(wave, index, residency, key + 1);
    // A partial wave has its number of lanes in the top bits.
    wave.id_layout =
        edge_ids.empty() && economy.id_layout != 0 ? economy.id_layout | items % kWaveSize << 26 : 0;
    wave.id_vgprs = dispatch_.registers.item_id_dimensions;
    set_scalar_registers(wave, items, economy.sgpr_octets, key);
    set_vector_registers(wave, items, ids[index], economy, ~key);
  }
}

[[gnu::noinline]] std::vector<GroupStarter::ItemIds> GroupStarter::item_ids_of(const Dim3& group_id) const {
  const uint32_t items = items_in(dispatch_.size_of_group(group_id));
  std::vector<ItemIds> ids(waves_for(items));
  for (uint32_t item = 0; item < items; ++item) {
    const Dim3 id = dispatch_.local_id(group_id, item / kWaveSize, item % kWaveSize);
    for (size_t d = 0; d < id.size(); ++d) ids[item / kWaveSize][d][item % kWaveSize] = id[d];
    for (size_t d = 1; d < dispatch_.registers.packed_id_dimensions; ++d)
      ids[item / kWaveSize][0][item % kWaveSize] |= id[d] << 10 * d;
  }
  return ids;
}

// All workgroups of a launch have one size, so each slot has its wave slots and registers for good.
inline void GroupStarter::place(Wave& wave, uint32_t index, const Residency& residency,
                                uint64_t garbage_key) const {
  const uint32_t in_unit = residency.slot * waves_per_group_ + index;
  const uint32_t wave_slot = in_unit / kSimdsPerUnit;
  wave.placement = {.compute_unit = static_cast<uint16_t>(residency.compute_unit),
                    .simd = static_cast<uint8_t>(in_unit % kSimdsPerUnit),
                    .wave_slot = static_cast<uint8_t>(wave_slot),
                    .group_slot = static_cast<uint8_t>(residency.slot),
                    .vgpr_base = static_cast<uint16_t>(wave_slot * vector_allocation_),
                    .sgpr_base = static_cast<uint16_t>(wave_slot * sgprs_),
                    .lds = {residency.lds.base, residency.lds.size}};

  // The offset must fit an SGPR. Where it wraps, waves share addresses, but never storage.
  const uint32_t in_device = residency.compute_unit * groups_per_unit_ * waves_per_group_ + in_unit;
  const uint32_t offset = dispatch_.registers.scratch_offset || dispatch_.registers.flat_scratch
                              ? (in_device * scratch_bytes_) & 0x7fffffff
                              : 0;
  wave.scratch.reset(AddressSpace::kScratchAddress + offset, scratch_bytes_, garbage_key);
}

inline void GroupStarter::set_scalar_registers(Wave& wave, unsigned items, uint32_t octets_to_fill,
                                               uint64_t garbage_key) const {
  const InitialRegisters& initial = dispatch_.registers;
  const size_t given = initial.user_sgprs.size();
  if (octets_to_fill != 0) garbage::fill_octets(wave.sgpr, octets_to_fill, garbage_key);
  for (size_t index = 0; index < given; index += 8)
    eight_at(&wave.sgpr[index]) =
        (eight_at(&wave.sgpr[index]) & ~eight_at(&user_sgpr_mask_[index])) | eight_at(&user_sgprs_[index]);
  wave.set_sgpr_pair(isa::kExec, first_lanes(items));
  if (initial.flat_scratch) wave.set_sgpr_pair(isa::kFlatScratch, wave.scratch.address());
  wave.pc = dispatch_.entry;
  wave.mode = initial.mode;
  wave.scc = (garbage_key & 1) != 0;
  wave.status = WaveStatus::running;
  wave.priority = 0;
  wave.trapsts = 0;
  wave.gws_ticket = std::optional<uint32_t>();
  wave.executed = 0;

  uint32_t* next = &wave.sgpr[given];
  for (size_t d = 0; d < initial.group_id.size(); ++d) {
    if (initial.group_id[d]) *next++ = wave.workgroup[d];
  }
  if (initial.group_info) *next++ = wave.waves_in_group | (wave.index == 0 ? 1U << 31 : 0);
  if (initial.scratch_offset)
    *next = static_cast<uint32_t>(wave.scratch.address() - AddressSpace::kScratchAddress);
}

inline void GroupStarter::set_vector_registers(Wave& wave, unsigned items, const ItemIds& ids,
                                               const Economy& economy, uint64_t garbage_key) const {
  wave.vgpr.resize(agprs_ == 0 ? vgprs_ : isa::kFirstAgpr + agprs_);
  if (agprs_ != 0)
    fill_with_garbage(std::as_writable_bytes(std::span(wave.vgpr).last(agprs_)), garbage_key + 1);
  const uint32_t dimensions = dispatch_.registers.item_id_dimensions;
  const std::span fresh = std::span(wave.vgpr).first(std::min(std::max(economy.vgprs, dimensions), vgprs_));
  if (items != kWaveSize) {
    garbage::fill_all_but(fresh, economy.written_first & ~first_lanes(dimensions), garbage_key);
  } else if (fresh.size() > dimensions) {
    garbage::fill_all_but(fresh.subspan(dimensions), economy.written_first >> dimensions, garbage_key);
  }
  Lanes* const vgprs = wave.vgpr.data();
  for (uint32_t d = 0; d < dimensions; ++d) {
    if (items != kWaveSize) {
      std::copy_n(ids[d].begin(), items, vgprs[d].begin());
      continue;
    }
    for (unsigned lane = 0; lane < kWaveSize; lane += 8) eight_at(&vgprs[d][lane]) = eight_at(&ids[d][lane]);
  }
}

}  // namespace gcn::emu
