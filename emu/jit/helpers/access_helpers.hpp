// The helpers that an AccessPlan can name: a space joined to a way of moving lanes.
#pragma once

#include "emu/jit/helpers/access_bounds.hpp"
#include "emu/jit/helpers/avx512_moves.hpp"
#include "emu/semantics/memory/atomics.hpp"

namespace gcn::emu::jit {

/// A helper in AVX2, and one in AVX-512.
using HelperPair = std::array<AccessPlan::Helper, 2>;

inline uint32_t first_active(const Lanes& values, const Wave& wave) {
  return values[chunks::first_of(wave.exec())];
}

template <class Where>
GCN_LANE_MOVE const Lanes* locate(const AccessPlan& plan, Wave& wave, const Surroundings& surroundings,
                                  bool stores, Bounds& bounds, Lanes& spare) {
  const Lanes* high = &wave.vgpr[plan.addressing.vgpr] + 1;
  if (Where::kWideAddress && !lanes_count_from<0>(*high, first_active(*high, wave), wave.exec()))
    return nullptr;
  return Where::locate(plan, wave, surroundings, stores, bounds, spare);
}

template <class Where>
GCN_WIDE_MOVE const Lanes* locate_widely(const AccessPlan& plan, Wave& wave, const Surroundings& surroundings,
                                         bool stores, Bounds& bounds, Lanes& spare) {
  const Lanes* high = &wave.vgpr[plan.addressing.vgpr] + 1;
  if (Where::kWideAddress && !wide::lanes_count_from<0>(*high, first_active(*high, wave), wave.exec()))
    return nullptr;
  return Where::locate(plan, wave, surroundings, stores, bounds, spare);
}

template <class Where>
uint32_t* last_base_of(const AccessPlan& plan, const Wave& wave) {
  return Where::kWorthPrefetching ? &plan.last_bases[wave.index % plan.last_bases.size()] : nullptr;
}

template <class Where, class Element, unsigned kCount, bool kAdjacent>
GCN_SHARED_MOVE bool try_load(const AccessPlan& plan, Wave& wave, const Surroundings& surroundings) {
  if (wave.exec() == 0) return true;
  Bounds bounds;
  Lanes spare;
  const Lanes* addresses = locate<Where>(plan, wave, surroundings, false, bounds, spare);
  return addresses != nullptr &&
         LaneLoader<Element, kCount, kAdjacent>::run(*addresses, wave.exec(), bounds, plan.displacements,
                                                     &wave.vgpr[plan.destination]);
}

/// For a dword of LDS in lanes that are known to be scattered, as those of a table lookup are.
GCN_FOR_AVX2 inline bool try_lds_gather(const AccessPlan& plan, Wave& wave,
                                        const Surroundings& surroundings) {
  Bounds bounds;
  Lanes spare;
  const Lanes* indices =
      wave.exec() == kAllLanes ? InLds::locate(plan, wave, surroundings, false, bounds, spare) : nullptr;
  if (indices == nullptr) return try_load<InLds, uint32_t, 1, true>(plan, wave, surroundings);
  indices = index_unless_plain(*indices, kAllLanes, bounds, spare);
  if (indices == nullptr) return false;
  uint32_t* const to = wave.vgpr[plan.destination].data();
#pragma GCC unroll 8
  for (unsigned lane = 0; lane < kWaveSize; lane += kChunkLanes)
    chunks::store(to + lane, chunks::gather<uint32_t>(bounds.first, &(*indices)[lane]));
  return true;
}

template <class Where, unsigned kCount, bool kAdjacent>
GCN_FOR_AVX512 bool try_wide_load(const AccessPlan& plan, Wave& wave, const Surroundings& surroundings) {
  const LaneMask exec = wave.exec();
  if (exec == 0) return true;
  Bounds bounds;
  Lanes spare;
  const Lanes* addresses = locate_widely<Where>(plan, wave, surroundings, false, bounds, spare);
  if (addresses == nullptr) return false;
  Lanes* to = &wave.vgpr[plan.destination];
  if constexpr (kAdjacent && (kCount == 2 || kCount == 4)) {
    if (wide::load_vectors<kCount>(*addresses, exec, bounds, to, last_base_of<Where>(plan, wave)))
      return true;
  }
  const Displacements displacements = plan.displacements;
  return wide::load_lanes<kCount>(*addresses, exec, bounds, displacements, to,
                                  last_base_of<Where>(plan, wave)) ||
         LaneLoader<uint32_t, kCount, kAdjacent>::run(*addresses, exec, Bounds(bounds), plan.displacements,
                                                      to);
}

template <class Where, class Element, unsigned kCount>
GCN_SHARED_MOVE bool try_store(const AccessPlan& plan, Wave& wave, const Surroundings& surroundings) {
  if (wave.exec() == 0) return true;
  Bounds bounds;
  Lanes spare;
  const Lanes* addresses = locate<Where>(plan, wave, surroundings, true, bounds, spare);
  if (addresses == nullptr) return false;
  if (uint32_t* last_base = last_base_of<Where>(plan, wave)) prefetch_rows(*addresses, bounds, *last_base);
  return LaneStorer<Element, kCount>::run(*addresses, wave.exec(), bounds, plan.repeats, plan.displacements,
                                          &wave.vgpr[plan.data], plan.data_stride);
}

template <class Where, unsigned kCount>
GCN_FOR_AVX512 bool try_wide_store(const AccessPlan& plan, Wave& wave, const Surroundings& surroundings) {
  const LaneMask exec = wave.exec();
  if (exec == 0) return true;
  Bounds bounds;
  Lanes spare;
  const Lanes* addresses = locate_widely<Where>(plan, wave, surroundings, true, bounds, spare);
  if (addresses == nullptr) return false;
  const Lanes* data = &wave.vgpr[plan.data];
  uint32_t* last_base = last_base_of<Where>(plan, wave);
  const bool is_done =
      (plan.repeats == 1 && wide::store_vectors<kCount>(*addresses, exec, bounds, data, last_base)) ||
      (kCount == 1 && wide::store_lanes(*addresses, exec, bounds, plan.repeats, plan.displacements, data,
                                        plan.data_stride, last_base));
  return is_done || LaneStorer<uint32_t, kCount>::run(*addresses, exec, Bounds(bounds), plan.repeats,
                                                      plan.displacements, data, plan.data_stride);
}

// Scratch is mostly reached at one private address by all lanes, and is then laid out as VGPRs are.

template <bool kStores, AccessPlan::Helper kScattered>
GCN_FOR_AVX2 bool try_scratch(const AccessPlan& plan, Wave& wave, const Surroundings& surroundings) {
  if (wave.exec() == 0) return true;
  const WaveAddresses addresses = addresses_in_frame(wave, plan.addressing, plan.offset);
  const unsigned first = chunks::first_of(wave.exec());
  const bool is_uniform = plan.addressing.vgpr_count == 0 ||
                          lanes_count_from<0>(*addresses.low, (*addresses.low)[first], wave.exec());
  Lanes* dwords = is_uniform ? InScratch::dwords_at(addresses[first], plan, wave) : nullptr;
  if (dwords == nullptr) return kScattered(plan, wave, surroundings);
  Lanes* vgprs = &wave.vgpr[kStores ? plan.data : plan.destination];
  for (unsigned k = 0; k < plan.repeats; ++k) {
    merge_lanes(kStores ? &dwords[k] : &vgprs[k], wave.exec(), kStores ? vgprs[k] : dwords[k]);
  }
  return true;
}

template <bool kStores, AccessPlan::Helper kScattered>
GCN_FOR_AVX512 bool try_wide_scratch(const AccessPlan& plan, Wave& wave, const Surroundings& surroundings) {
  if (wave.exec() == 0) return true;
  const WaveAddresses addresses = addresses_in_frame(wave, plan.addressing, plan.offset);
  const unsigned first = chunks::first_of(wave.exec());
  const bool is_uniform = plan.addressing.vgpr_count == 0 ||
                          wide::lanes_count_from<0>(*addresses.low, (*addresses.low)[first], wave.exec());
  Lanes* dwords = is_uniform ? InScratch::dwords_at(addresses[first], plan, wave) : nullptr;
  if (dwords == nullptr) return kScattered(plan, wave, surroundings);
  Lanes* vgprs = &wave.vgpr[kStores ? plan.data : plan.destination];
  for (unsigned k = 0; k < plan.repeats; ++k) {
    wide::merge_lanes(kStores ? dwords[k] : vgprs[k], wave.exec(), kStores ? vgprs[k] : dwords[k]);
  }
  return true;
}

/// One host thread runs a whole workgroup, so an LDS atomic needs no lock.
template <isa::Atomic kAtomic>
GCN_FOR_AVX2 bool try_lds_atomic(const AccessPlan& plan, Wave& wave, const Surroundings& surroundings) {
  Bounds bounds;
  Lanes indices;
  const Lanes* addresses = InLds::locate(plan, wave, surroundings, true, bounds, indices);
  if (addresses != nullptr) addresses = index_unless_plain(*addresses, wave.exec(), bounds, indices);
  if (addresses == nullptr) return false;
  const Lanes& data = wave.vgpr[plan.data];
  const auto update = [&, first = bounds.first](unsigned lane) {
    auto* word = reinterpret_cast<uint32_t*>(first + (*addresses)[lane]);
    const uint32_t old = *word;
    *word = atomic_result<uint32_t>(kAtomic, old, data[lane], 0, {});
    return old;
  };
  if (plan.returns) {
    for_each_lane(wave.exec(), [&](unsigned lane) { wave.vgpr[plan.destination][lane] = update(lane); });
  } else if (wave.exec() == kAllLanes) {
#pragma GCC unroll 8
    for (unsigned lane = 0; lane < kWaveSize; ++lane) update(lane);
  } else {
    for_each_lane(wave.exec(), update);
  }
  return true;
}

}  // namespace gcn::emu::jit
