#include "emu/exec/group_starter.hpp"

#include <algorithm>

#include "emu/state/garbage_rows.hpp"
#include "emu/state/global_memory.hpp"

namespace gcn::emu {
namespace {

uint32_t items_in(const Dim3& size) { return size[0] * size[1] * size[2]; }
uint32_t waves_for(uint32_t items) { return (items + kWaveSize - 1) / kWaveSize; }

}  // namespace

GroupStarter::GroupStarter(const Dispatch& dispatch, const Occupancy& occupancy)
    : dispatch_(dispatch),
      vgprs_(occupancy.limit(Resource::vgprs).allocated),
      sgprs_(occupancy.limit(Resource::sgprs).allocated),
      waves_per_group_(occupancy.waves_per_group),
      groups_per_unit_(occupancy.workgroups_per_unit),
      group_counts_(dispatch.group_counts()),
      usual_size_(dispatch.size_of_group({})),
      has_partial_groups_(usual_size_ != dispatch.size_of_group({group_counts_[0] - 1, group_counts_[1] - 1,
                                                                 group_counts_[2] - 1})),
      usual_item_ids_(item_ids_of({})) {}

void GroupStarter::start(Workgroup& group, const Residency& residency, std::span<std::byte> window,
                         uint32_t vgprs_to_fill) const {
  if (dispatch_.simd >= HostSimd::avx2) return start_with_avx2(group, residency, window, vgprs_to_fill);
  start_on_any_host(group, residency, window, vgprs_to_fill);
}

// Short waves spend much of their time here, and most of that on stores.
GCN_FOR_AVX2 void GroupStarter::start_with_avx2(Workgroup& group, const Residency& residency,
                                                std::span<std::byte> window, uint32_t vgprs_to_fill) const {
  start_on_any_host(group, residency, window, vgprs_to_fill);
}

inline void GroupStarter::start_on_any_host(Workgroup& group, const Residency& residency,
                                            std::span<std::byte> window, uint32_t vgprs_to_fill) const {
  group.residency = residency;
  group.id = coordinates_of(residency.number, group_counts_);
  group.barriers_passed = 0;
  group.current_wave = 0;
  group.announced_waves = 0;

  const uint64_t group_key = derive_garbage_key(dispatch_.seed, residency.number);
  if (!window.empty()) fill_with_garbage(window, group_key);

  const Dim3 size = has_partial_groups_ ? dispatch_.size_of_group(group.id) : usual_size_;
  const std::vector<ItemIds> edge_ids = size == usual_size_ ? std::vector<ItemIds>() : item_ids_of(group.id);
  const std::vector<ItemIds>& ids = edge_ids.empty() ? usual_item_ids_ : edge_ids;
  group.waves.resize(ids.size());
  for (uint32_t index = 0; index < ids.size(); ++index) {
    Wave& wave = group.waves[index];
    wave.workgroup = group.id;
    wave.index = index;
    wave.waves_in_group = static_cast<uint32_t>(ids.size());
    const uint64_t key = derive_garbage_key(group_key, index);
    const unsigned items = std::min(items_in(size) - index * kWaveSize, kWaveSize);
    place(wave, residency, key + 1);
    set_scalar_registers(wave, items, key);
    set_vector_registers(wave, items, ids[index], items == kWaveSize ? vgprs_to_fill : vgprs_, ~key);
  }
}

[[gnu::noinline]] std::vector<GroupStarter::ItemIds> GroupStarter::item_ids_of(const Dim3& group_id) const {
  const uint32_t items = items_in(dispatch_.size_of_group(group_id));
  std::vector<ItemIds> ids(waves_for(items));
  for (uint32_t item = 0; item < items; ++item) {
    const Dim3 id = dispatch_.local_id(group_id, item / kWaveSize, item % kWaveSize);
    for (size_t d = 0; d < id.size(); ++d) ids[item / kWaveSize][d][item % kWaveSize] = id[d];
  }
  return ids;
}

// All workgroups of a launch have one size, so each slot has its wave slots and registers for good.
void GroupStarter::place(Wave& wave, const Residency& residency, uint64_t garbage_key) const {
  const uint32_t in_unit = residency.slot * waves_per_group_ + wave.index;
  const uint32_t wave_slot = in_unit / kSimdsPerUnit;
  wave.placement = {.compute_unit = static_cast<uint16_t>(residency.compute_unit),
                    .simd = static_cast<uint8_t>(in_unit % kSimdsPerUnit),
                    .wave_slot = static_cast<uint8_t>(wave_slot),
                    .group_slot = static_cast<uint8_t>(residency.slot),
                    .vgpr_base = static_cast<uint16_t>(wave_slot * vgprs_),
                    .sgpr_base = static_cast<uint16_t>(wave_slot * sgprs_),
                    .lds = residency.lds};

  // The offset must fit an SGPR. Where it wraps, waves share addresses, but never storage.
  const uint32_t scratch_bytes = dispatch_.scratch_bytes_per_wave();
  const uint32_t in_device = residency.compute_unit * groups_per_unit_ * waves_per_group_ + in_unit;
  const uint32_t offset = dispatch_.registers.scratch_offset ? (in_device * scratch_bytes) & 0x7fffffff : 0;
  wave.scratch.reset(GlobalMemory::kScratchAddress + offset, scratch_bytes, garbage_key);
}

inline void GroupStarter::set_scalar_registers(Wave& wave, unsigned items, uint64_t garbage_key) const {
  const InitialRegisters& initial = dispatch_.registers;
  garbage::fill_rows<garbage::EightDwords>(std::as_writable_bytes(std::span(wave.sgpr)), garbage_key);
  wave.set_sgpr_pair(isa::kExec, first_lanes(items));
  wave.pc = dispatch_.entry;
  wave.mode = initial.mode;
  wave.scc = (garbage_key & 1) != 0;
  wave.status = WaveStatus::running;
  wave.priority = 0;
  wave.trapsts = 0;
  wave.gws_ticket.reset();
  wave.executed = 0;

  auto next = wave.sgpr.begin();
  // In pairs, as they are read, and without the call that std::copy makes.
  for (size_t index = 0; index + 1 < initial.user_sgprs.size(); index += 2) {
    std::memcpy(&next[index], &initial.user_sgprs[index], 2 * sizeof(uint32_t));
  }
  next += initial.user_sgprs.size();
  if (initial.user_sgprs.size() % 2 != 0) next[-1] = initial.user_sgprs.back();
  for (size_t d = 0; d < initial.group_id.size(); ++d) {
    if (initial.group_id[d]) *next++ = wave.workgroup[d];
  }
  if (initial.group_info) *next++ = wave.waves_in_group | (wave.index == 0 ? 1U << 31 : 0);
  if (initial.scratch_offset)
    *next = static_cast<uint32_t>(wave.scratch.address() - GlobalMemory::kScratchAddress);
}

inline void GroupStarter::set_vector_registers(Wave& wave, unsigned items, const ItemIds& ids,
                                               uint32_t to_fill, uint64_t garbage_key) const {
  wave.vgpr.resize(vgprs_);
  const uint32_t dimensions = dispatch_.registers.item_id_dimensions;
  const uint32_t overwritten = items == kWaveSize ? dimensions : 0;
  if (to_fill > overwritten)
    fill_with_garbage(std::as_writable_bytes(std::span(wave.vgpr).first(to_fill).subspan(overwritten)),
                      garbage_key);
  for (uint32_t d = 0; d < dimensions; ++d) {
    if (items == kWaveSize) {
      for (unsigned lane = 0; lane < kWaveSize; lane += 8) {
        garbage::EightDwords piece;
        std::memcpy(&piece, &ids[d][lane], sizeof piece);
        std::memcpy(&wave.vgpr[d][lane], &piece, sizeof piece);
      }
    } else {
      std::copy_n(ids[d].begin(), items, wave.vgpr[d].begin());
    }
  }
}

}  // namespace gcn::emu
