// The attempts that a Transfer can name: a space joined to a way of moving lanes.
#pragma once

#include "emu/jit/transfer_spaces.hpp"
#include "emu/jit/wide_moves.hpp"
#include "emu/semantics/memory/atomics.hpp"

namespace gcn::emu::jit {

/// An attempt in AVX2, and one in AVX-512.
using AttemptPair = std::array<Transfer::Attempt, 2>;

inline uint32_t first_active(const Lanes& values, const Wave& wave) {
  return values[chunks::first_of(wave.exec())];
}

template <class Where>
GCN_LANE_MOVE const Lanes* locate(const Transfer& transfer, Wave& wave, const Surroundings& surroundings,
                                  bool stores, Bounds& bounds, Lanes& spare) {
  const Lanes* high = &wave.vgpr[transfer.addressing.vgpr] + 1;
  if (Where::kWideAddress && !lanes_count_from<0>(*high, first_active(*high, wave), wave.exec()))
    return nullptr;
  return Where::locate(transfer, wave, surroundings, stores, bounds, spare);
}

template <class Where>
GCN_WIDE_MOVE const Lanes* locate_widely(const Transfer& transfer, Wave& wave,
                                         const Surroundings& surroundings, bool stores, Bounds& bounds,
                                         Lanes& spare) {
  const Lanes* high = &wave.vgpr[transfer.addressing.vgpr] + 1;
  if (Where::kWideAddress && !wide::lanes_count_from<0>(*high, first_active(*high, wave), wave.exec()))
    return nullptr;
  return Where::locate(transfer, wave, surroundings, stores, bounds, spare);
}

template <class Where>
uint32_t* last_lead_of(const Transfer& transfer, const Wave& wave) {
  return Where::kWorthPrefetching ? &transfer.last_leads[wave.index % transfer.last_leads.size()] : nullptr;
}

template <class Where, class Element, unsigned kCount, bool kAdjacent>
GCN_SHARED_MOVE bool attempt_load(const Transfer& transfer, Wave& wave, const Surroundings& surroundings) {
  if (wave.exec() == 0) return true;
  Bounds bounds;
  Lanes spare;
  const Lanes* addresses = locate<Where>(transfer, wave, surroundings, false, bounds, spare);
  return addresses != nullptr &&
         LaneLoader<Element, kCount, kAdjacent>::run(*addresses, wave.exec(), bounds, transfer.displacements,
                                                     &wave.vgpr[transfer.destination]);
}

/// For a dword of LDS in lanes that are known to be scattered, as those of a table lookup are.
GCN_FOR_AVX2 inline bool attempt_lds_gather(const Transfer& transfer, Wave& wave,
                                            const Surroundings& surroundings) {
  Bounds bounds;
  Lanes spare;
  const Lanes* indices =
      wave.exec() == kAllLanes ? InLds::locate(transfer, wave, surroundings, false, bounds, spare) : nullptr;
  if (indices == nullptr) return attempt_load<InLds, uint32_t, 1, true>(transfer, wave, surroundings);
  indices = index_unless_plain(*indices, kAllLanes, bounds, spare);
  if (indices == nullptr) return false;
  uint32_t* const to = wave.vgpr[transfer.destination].data();
#pragma GCC unroll 8
  for (unsigned lane = 0; lane < kWaveSize; lane += kChunkLanes)
    chunks::store(to + lane, chunks::gather<uint32_t>(bounds.first, &(*indices)[lane]));
  return true;
}

template <class Where, unsigned kCount, bool kAdjacent>
GCN_FOR_AVX512 bool attempt_wide_load(const Transfer& transfer, Wave& wave,
                                      const Surroundings& surroundings) {
  const LaneMask exec = wave.exec();
  if (exec == 0) return true;
  Bounds bounds;
  Lanes spare;
  const Lanes* addresses = locate_widely<Where>(transfer, wave, surroundings, false, bounds, spare);
  if (addresses == nullptr) return false;
  Lanes* to = &wave.vgpr[transfer.destination];
  if constexpr (kAdjacent && (kCount == 2 || kCount == 4)) {
    if (wide::load_vectors<kCount>(*addresses, exec, bounds, to, last_lead_of<Where>(transfer, wave)))
      return true;
  }
  const Displacements displacements = transfer.displacements;
  return wide::load_lanes<kCount>(*addresses, exec, bounds, displacements, to,
                                  last_lead_of<Where>(transfer, wave)) ||
         LaneLoader<uint32_t, kCount, kAdjacent>::run(*addresses, exec, Bounds(bounds),
                                                      transfer.displacements, to);
}

template <class Where, class Element, unsigned kCount>
GCN_SHARED_MOVE bool attempt_store(const Transfer& transfer, Wave& wave, const Surroundings& surroundings) {
  if (wave.exec() == 0) return true;
  Bounds bounds;
  Lanes spare;
  const Lanes* addresses = locate<Where>(transfer, wave, surroundings, true, bounds, spare);
  if (addresses == nullptr) return false;
  if (uint32_t* last_lead = last_lead_of<Where>(transfer, wave))
    prefetch_rows(*addresses, bounds, *last_lead);
  return LaneStorer<Element, kCount>::run(*addresses, wave.exec(), bounds, transfer.repeats,
                                          transfer.displacements, &wave.vgpr[transfer.data],
                                          transfer.data_step);
}

template <class Where, unsigned kCount>
GCN_FOR_AVX512 bool attempt_wide_store(const Transfer& transfer, Wave& wave,
                                       const Surroundings& surroundings) {
  const LaneMask exec = wave.exec();
  if (exec == 0) return true;
  Bounds bounds;
  Lanes spare;
  const Lanes* addresses = locate_widely<Where>(transfer, wave, surroundings, true, bounds, spare);
  if (addresses == nullptr) return false;
  const Lanes* data = &wave.vgpr[transfer.data];
  uint32_t* last_lead = last_lead_of<Where>(transfer, wave);
  const bool is_done =
      (transfer.repeats == 1 && wide::store_vectors<kCount>(*addresses, exec, bounds, data, last_lead)) ||
      (kCount == 1 && wide::store_lanes(*addresses, exec, bounds, transfer.repeats, transfer.displacements,
                                        data, transfer.data_step, last_lead));
  return is_done || LaneStorer<uint32_t, kCount>::run(*addresses, exec, Bounds(bounds), transfer.repeats,
                                                      transfer.displacements, data, transfer.data_step);
}

// Scratch is mostly reached at one private address by all lanes, and is then laid out as VGPRs are.

template <bool kStores, Transfer::Attempt kScattered>
GCN_FOR_AVX2 bool attempt_scratch(const Transfer& transfer, Wave& wave, const Surroundings& surroundings) {
  if (wave.exec() == 0) return true;
  const WaveAddresses addresses = addresses_in_frame(wave, transfer.addressing, transfer.offset);
  const unsigned first = chunks::first_of(wave.exec());
  const bool is_uniform = transfer.addressing.vgpr_count == 0 ||
                          lanes_count_from<0>(*addresses.low, (*addresses.low)[first], wave.exec());
  Lanes* rows = is_uniform ? InScratch::dwords_at(addresses[first], transfer, wave) : nullptr;
  if (rows == nullptr) return kScattered(transfer, wave, surroundings);
  Lanes* vgprs = &wave.vgpr[kStores ? transfer.data : transfer.destination];
  for (unsigned k = 0; k < transfer.repeats; ++k) {
    merge_row(kStores ? &rows[k] : &vgprs[k], wave.exec(), kStores ? vgprs[k] : rows[k]);
  }
  return true;
}

template <bool kStores, Transfer::Attempt kScattered>
GCN_FOR_AVX512 bool attempt_wide_scratch(const Transfer& transfer, Wave& wave,
                                         const Surroundings& surroundings) {
  if (wave.exec() == 0) return true;
  const WaveAddresses addresses = addresses_in_frame(wave, transfer.addressing, transfer.offset);
  const unsigned first = chunks::first_of(wave.exec());
  const bool is_uniform = transfer.addressing.vgpr_count == 0 ||
                          wide::lanes_count_from<0>(*addresses.low, (*addresses.low)[first], wave.exec());
  Lanes* rows = is_uniform ? InScratch::dwords_at(addresses[first], transfer, wave) : nullptr;
  if (rows == nullptr) return kScattered(transfer, wave, surroundings);
  Lanes* vgprs = &wave.vgpr[kStores ? transfer.data : transfer.destination];
  for (unsigned k = 0; k < transfer.repeats; ++k) {
    wide::merge_row(kStores ? rows[k] : vgprs[k], wave.exec(), kStores ? vgprs[k] : rows[k]);
  }
  return true;
}

/// One host thread runs a whole workgroup, so an LDS atomic needs no lock.
template <isa::Atomic kAtomic>
GCN_FOR_AVX2 bool attempt_lds_atomic(const Transfer& transfer, Wave& wave, const Surroundings& surroundings) {
  Bounds bounds;
  Lanes indices;
  const Lanes* addresses = InLds::locate(transfer, wave, surroundings, true, bounds, indices);
  if (addresses != nullptr) addresses = index_unless_plain(*addresses, wave.exec(), bounds, indices);
  if (addresses == nullptr) return false;
  const Lanes& data = wave.vgpr[transfer.data];
  const auto update = [&, first = bounds.first](unsigned lane) {
    auto* word = reinterpret_cast<uint32_t*>(first + (*addresses)[lane]);
    const uint32_t old = *word;
    *word = atomic_result<uint32_t>(kAtomic, old, data[lane], 0, {});
    return old;
  };
  if (transfer.returns) {
    for_each_lane(wave.exec(), [&](unsigned lane) { wave.vgpr[transfer.destination][lane] = update(lane); });
  } else if (wave.exec() == kAllLanes) {
#pragma GCC unroll 8
    for (unsigned lane = 0; lane < kWaveSize; ++lane) update(lane);
  } else {
    for_each_lane(wave.exec(), update);
  }
  return true;
}

}  // namespace gcn::emu::jit
