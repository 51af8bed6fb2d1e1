#include "emu/exec/group_starter.hpp"

#include <algorithm>
#include <bit>

#include "emu/state/address_space.hpp"
#include "emu/state/garbage_fill.hpp"

namespace gcn::emu {
namespace {

using garbage::EightDwords;

EightDwords& eight_at(uint32_t* dwords) { return *reinterpret_cast<EightDwords*>(dwords); }
const EightDwords& eight_at(const uint32_t* dwords) { return *reinterpret_cast<const EightDwords*>(dwords); }

static_assert(kMostWavesInGroup * kWaveSize == kMaxGroupItems);

uint32_t items_in(const Dim3& size) { return size[0] * size[1] * size[2]; }

std::vector<WavePlacement> placements_for(const Occupancy& occupancy) {
  const uint32_t window = occupancy.limit(Resource::lds).allocated;
  std::vector<WavePlacement> placements;
  for (uint32_t in_unit = 0; in_unit < occupancy.workgroups_per_unit * occupancy.waves_per_group; ++in_unit) {
    const uint32_t wave_slot = in_unit / kSimdsPerUnit;
    placements.push_back(
        {.simd = static_cast<uint8_t>(in_unit % kSimdsPerUnit),
         .wave_slot = static_cast<uint8_t>(wave_slot),
         .group_slot = static_cast<uint8_t>(in_unit / occupancy.waves_per_group),
         .vgpr_base = static_cast<uint16_t>(wave_slot * occupancy.limit(Resource::vgprs).allocated),
         .sgpr_base = static_cast<uint16_t>(wave_slot * occupancy.limit(Resource::sgprs).allocated),
         .lds = {in_unit / occupancy.waves_per_group * window, window}});
  }
  return placements;
}

}  // namespace

GroupStarter::GroupStarter(const Dispatch& dispatch, const Occupancy& occupancy)
    : dispatch_(dispatch),
      start_(dispatch.simd >= HostSimd::avx2 ? &GroupStarter::start_with_avx2
                                             : &GroupStarter::start_on_any_host),
      vgprs_(dispatch.vgprs_per_wave()),
      agprs_(dispatch.agprs_per_wave()),
      waves_per_group_(occupancy.waves_per_group),
      scratch_bytes_(dispatch.scratch_bytes_per_wave()),
      placements_(placements_for(occupancy)),
      user_sgpr_count_(dispatch.registers.user_sgprs.size()),
      first_rare_sgpr_(user_sgpr_count_),
      has_rare_sgprs_(dispatch.registers.group_info || dispatch.registers.scratch_offset ||
                      dispatch.registers.flat_scratch),
      group_counts_(dispatch.group_counts()),
      usual_size_(dispatch.size_of_group({})),
      has_partial_groups_(usual_size_ != dispatch.size_of_group({group_counts_[0] - 1, group_counts_[1] - 1,
                                                                 group_counts_[2] - 1})),
      usual_items_(items_of(usual_size_)) {
  is_unset_.fill(UINT32_MAX);
  for (size_t index = 0; index < user_sgpr_count_; ++index) {
    user_sgprs_.at(index) = dispatch.registers.user_sgprs[index];
    is_unset_[index] = 0;
  }
  for (size_t d = 0; d < group_id_sgprs_.size(); ++d)
    group_id_sgprs_[d] = dispatch.registers.group_id[d] ? first_rare_sgpr_++ : isa::kExec;
}

GroupStarter::Economy GroupStarter::economy_for(const FreshRegisters& fresh) const {
  const InitialRegisters& initial = dispatch_.registers;
  Economy economy{fresh, 0};
  ScalarSet unset = fresh.scalars & ~scalar_pair(isa::kExec);
  if (initial.flat_scratch) unset &= ~scalar_pair(isa::kFlatScratch);
  const size_t given = first_rare_sgpr_ + (initial.group_info ? 1 : 0) + (initial.scratch_offset ? 1 : 0);
  for (size_t index = given; index < isa::kScalarFileSize; ++index)
    economy.sgpr_octets |= uint32_t{unset[index]} << index / 8;

  // The idle lanes of a partial wave hold garbage, and no id.
  const uint64_t of_ids = first_lanes(initial.item_id_dimensions);
  const uint64_t seen_in_idle_lanes = (fresh.in_idle_lanes & VgprSet(of_ids)).to_ullong();
  economy.fresh.written_first = (fresh.written_first | of_ids) & ~seen_in_idle_lanes;
  economy.needs_garbage = economy.sgpr_octets != 0 || unset[kScc] || (fresh.agprs && agprs_ != 0) ||
                          fresh.vgprs > static_cast<uint32_t>(std::countr_one(economy.fresh.written_first)) ||
                          scratch_bytes_ != 0 || has_rare_sgprs_;
  return economy;
}

GroupStarter::Economy GroupStarter::economy_for_compiled_code(const FreshRegisters& fresh) const {
  Economy economy = economy_for(fresh);
  const uint32_t ids = dispatch_.registers.item_id_dimensions;
  const bool shows_idle_lanes =
      usual_items_.back().exec != kAllLanes && (~economy.fresh.written_first & first_lanes(ids)) != 0;
  if (!shows_idle_lanes && are_waves_alike())
    economy.id_distances = std::span(usual_items_.front().ids).first(ids);
  return economy;
}

/// The idle lanes of the last wave go on counting.
std::vector<GroupStarter::Items> GroupStarter::items_of(const Dim3& size) const {
  std::vector<Items> waves((items_in(size) + kWaveSize - 1) / kWaveSize);
  for (uint32_t item = 0; item < waves.size() * kWaveSize; ++item) {
    auto& [ids, exec] = waves[item / kWaveSize];
    const unsigned lane = item % kWaveSize;
    const Dim3 id = coordinates_of(item, size);
    for (size_t d = 0; d < id.size(); ++d) ids[d][lane] = id[d];
    for (size_t d = 1; d < dispatch_.registers.packed_id_dimensions; ++d) ids[0][lane] |= id[d] << 10 * d;
    if (item < items_in(size)) exec |= lane_bit(lane);
  }
  return waves;
}

/// Whether the ids of each have the distances of the first one's.
bool GroupStarter::are_waves_alike() const {
  bool are_alike = true;
  for (const Items& items : usual_items_) {
    for (size_t d = 0; d < dispatch_.registers.item_id_dimensions; ++d) {
      for_each_lane(items.exec, [&](unsigned lane) {
        are_alike &= items.ids[d][lane] - items.ids[d][0] == usual_items_.front().ids[d][lane];
      });
    }
  }
  return are_alike;
}

// Short waves spend much of their time here.
GCN_FOR_AVX2 void GroupStarter::start_with_avx2(Workgroup& group, std::span<std::byte> window,
                                                const Economy& economy) const {
  start_on_any_host(group, window, economy);
}

void GroupStarter::start_on_any_host(Workgroup& group, std::span<std::byte> window,
                                     const Economy& economy) const {
  const auto [x, y, z] = coordinates_of(group.residency.number, group_counts_);
  group.id = {x, y, z};
  group.barriers_passed = 0;
  group.current_wave = 0;
  group.turn_left = kGroupTurn;
  group.announced_waves = 0;
  if (!window.empty()) fill_with_garbage(window, garbage_key_of(group));
  if (!has_usual_size(group.residency.number)) [[unlikely]] {
    return start_at_edge(group, economy);
  }
  start_waves(group, usual_items_, economy);
}

[[gnu::noinline]] void GroupStarter::start_at_edge(Workgroup& group, const Economy& economy) const {
  start_waves(group, items_of(dispatch_.size_of_group(group.id)), economy);
}

inline void GroupStarter::start_waves(Workgroup& group, std::span<const Items> items,
                                      const Economy& economy) const {
  if (group.waves.size() != items.size()) make_waves(group, items.size());
  if (economy.needs_garbage) add_garbage(group, items, economy);

  // These copies stay in registers, whatever the stores may change.
  const uint32_t x = group.id[0], y = group.id[1], z = group.id[2];
  const auto unit = static_cast<uint16_t>(group.residency.compute_unit);
  const WavePlacement* placement = &placements_[size_t{group.residency.slot} * waves_per_group_];
  const bool keeps_garbage = economy.sgpr_octets != 0;
  const size_t dimensions = economy.id_distances.size();
  const Items* own = items.data();
  for (Wave& wave : group.waves) {
    for (size_t index = 0; index < user_sgpr_count_; index += 8) {
      EightDwords eight = eight_at(&user_sgprs_[index]);
      if (keeps_garbage) eight |= eight_at(&wave.sgpr[index]) & eight_at(&is_unset_[index]);
      eight_at(&wave.sgpr[index]) = eight;
    }
    wave.sgpr[group_id_sgprs_[0]] = wave.workgroup[0] = x;
    wave.sgpr[group_id_sgprs_[1]] = wave.workgroup[1] = y;
    wave.sgpr[group_id_sgprs_[2]] = wave.workgroup[2] = z;
    wave.set_sgpr_pair(isa::kExec, own->exec);
    wave.pc = dispatch_.entry;
    wave.mode = dispatch_.registers.mode;
    wave.status = WaveStatus::running;
    wave.priority = 0;
    wave.trapsts = 0;
    wave.gws_ticket = std::optional<uint32_t>();
    wave.executed = 0;
    wave.placement = *placement++;
    wave.placement.compute_unit = unit;
    Lanes* const vgprs = wave.vgpr.data();
    if (dimensions > 0) vgprs[0][0] = own->ids[0][0];
    if (dimensions > 1) vgprs[1][0] = own->ids[1][0];
    if (dimensions > 2) vgprs[2][0] = own->ids[2][0];
    ++own;
  }
  group.waves.front().turn_left = kWaveTurn;
  if (dimensions == 0) set_ids(group, items);
  if (has_rare_sgprs_) set_rare_sgprs(group);
}

/// With what no wave can change.
[[gnu::noinline]] void GroupStarter::make_waves(Workgroup& group, size_t count) const {
  group.waves.resize(count);
  for (uint32_t index = 0; index < count; ++index) {
    Wave& wave = group.waves[index];
    wave.index = index;
    wave.waves_in_group = static_cast<uint32_t>(count);
    wave.vgpr.resize(agprs_ == 0 ? vgprs_ : isa::kFirstAgpr + agprs_);
    wave.scratch.reset(AddressSpace::kScratchAddress, 0, 0);
  }
}

inline uint64_t GroupStarter::garbage_key_of(const Workgroup& group) const {
  return derive_garbage_key(dispatch_.seed, group.residency.number);
}

inline void GroupStarter::add_garbage(Workgroup& group, std::span<const Items> items,
                                      const Economy& economy) const {
  const InitialRegisters& initial = dispatch_.registers;
  const uint32_t ids = initial.item_id_dimensions;
  const uint32_t fresh = std::min(std::max(economy.fresh.vgprs, ids), vgprs_);
  const uint64_t group_key = garbage_key_of(group);
  for (Wave& wave : group.waves) {
    const uint64_t key = derive_garbage_key(group_key, wave.index);
    if (economy.sgpr_octets != 0) garbage::fill_octets(wave.sgpr, economy.sgpr_octets, key);
    wave.scc = (key & 1) != 0;
    // The ids of a full wave leave none to see.
    const uint32_t first = items[wave.index].exec == kAllLanes ? ids : 0;
    garbage::fill_all_but(std::span(wave.vgpr).first(fresh).subspan(first),
                          economy.fresh.written_first >> first, ~key);
    if (agprs_ != 0 && economy.fresh.agprs)
      fill_with_garbage(std::as_writable_bytes(std::span(wave.vgpr).last(agprs_)), ~key + 1);

    // The offset must fit an SGPR. Where it wraps, waves share addresses, but never storage.
    const auto in_device = static_cast<uint32_t>(group.residency.compute_unit * placements_.size()) +
                           group.residency.slot * waves_per_group_ + wave.index;
    const uint32_t offset =
        initial.scratch_offset || initial.flat_scratch ? (in_device * scratch_bytes_) & 0x7fffffff : 0;
    wave.scratch.reset(AddressSpace::kScratchAddress + offset, scratch_bytes_, key + 1);
  }
}

inline void GroupStarter::set_rare_sgprs(Workgroup& group) const {
  const InitialRegisters& initial = dispatch_.registers;
  for (Wave& wave : group.waves) {
    uint32_t* next = &wave.sgpr[first_rare_sgpr_];
    if (initial.group_info) *next++ = wave.waves_in_group | (wave.index == 0 ? 1U << 31 : 0);
    if (initial.scratch_offset)
      *next = static_cast<uint32_t>(wave.scratch.address() - AddressSpace::kScratchAddress);
    if (initial.flat_scratch) wave.set_sgpr_pair(isa::kFlatScratch, wave.scratch.address());
  }
}

inline void GroupStarter::set_ids(Workgroup& group, std::span<const Items> items) const {
  for (Wave& wave : group.waves) {
    const auto& [ids, exec] = items[wave.index];
    for (uint32_t d = 0; d < dispatch_.registers.item_id_dimensions; ++d) {
      if (exec != kAllLanes) std::copy_n(ids[d].begin(), std::countr_one(exec), wave.vgpr[d].begin());
      for (unsigned lane = 0; lane < kWaveSize && exec == kAllLanes; lane += 8)
        eight_at(&wave.vgpr[d][lane]) = eight_at(&ids[d][lane]);
    }
  }
}

}  // namespace gcn::emu
