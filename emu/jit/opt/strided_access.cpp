#include "emu/jit/opt/strided_access.hpp"

#include <algorithm>

#include "emu/jit/helpers/avx2_moves.hpp"

namespace gcn::emu::jit {
namespace {

/// `kExclusive` if no other host thread writes there, so that a blend can stand for a slow masked store.
template <bool kInOrder, bool kExclusive>
GCN_FOR_AVX2 void store_whole_octets(std::byte* first, const uint32_t* offsets, const Lanes* data,
                                     LaneMask exec, const OctetStore& store) {
  const __m256i order =
      kInOrder ? _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7) : chunks::load(store.order.data());
  const auto value_of = [=](size_t octet) GCN_FOR_AVX2 {
    const __m256i lanes = chunks::load(&(*data)[octet * kOctetLanes]);
    return kInOrder ? lanes : _mm256_permutevar8x32_epi32(lanes, order);
  };
  if (exec == kAllLanes) {
#pragma GCC unroll 8
    for (size_t octet = 0; octet < kOctetLanes; ++octet)
      chunks::store(first + offsets[octet], value_of(octet));
    return;
  }
  // `bits` are those of the inactive lanes, with some `below` the octet.
  const auto store_octet = [=](size_t octet, __m256i bits, int below) GCN_FOR_AVX2 {
    auto* to = reinterpret_cast<float*>(first + offsets[octet]);
    const __m256i mask = _mm256_sllv_epi32(bits, _mm256_sub_epi32(chunks::all(31 - below), order));
    const __m256 value = _mm256_castsi256_ps(value_of(octet));
    if (kExclusive) {
      _mm256_storeu_ps(to, _mm256_blendv_ps(value, _mm256_loadu_ps(to), _mm256_castsi256_ps(mask)));
    } else if (chunks::bits_of(exec, octet * kOctetLanes) == 0xff) {
      _mm256_storeu_ps(to, value);
    } else {
      _mm256_maskstore_ps(to, ~mask, value);
    }
  };
  LaneMask octets = chunks::last_lanes_of_chunks(exec);
  // To skip a few idle octets saves less than it costs to mispredict how many there are.
  if (kExclusive && std::popcount(octets) > 2) {
#pragma GCC unroll 8
    for (int octet = 0; octet < 8; ++octet)
      store_octet(octet, chunks::all(~exec >> (octet / 4 * 32)), octet % 4 * 8);
    return;
  }
  for (; octets != 0; octets &= octets - 1) {
    const size_t octet = chunks::first_of(octets) / kOctetLanes;
    store_octet(octet, chunks::all(~exec >> (octet * kOctetLanes)), 0);
  }
}

template <class Element, unsigned kCount>
GCN_FOR_AVX2 void store_each_lane(std::byte* first, const uint32_t* offsets, const Lanes* data, LaneMask exec,
                                  const OctetStore& store) {
  Lanes indices;
  const __m256i places = _mm256_sub_epi32(chunks::load(store.places.data()), chunks::all(store.lowest));
  for (unsigned lane = 0; lane < kWaveSize; lane += kOctetLanes)
    chunks::store(&indices[lane], _mm256_add_epi32(chunks::all(offsets[lane / kOctetLanes]), places));
  LaneStorer<Element, kCount>::store_at(first, indices, exec, data);
}

OctetStore::Run store_each_lane_of(unsigned bytes) {
  switch (bytes) {
    case 1: return store_each_lane<uint8_t, 1>;
    case 2: return store_each_lane<uint16_t, 1>;
    case 4: return store_each_lane<uint32_t, 1>;
    case 8: return store_each_lane<uint32_t, 2>;
    case 12: return store_each_lane<uint32_t, 3>;
    default: return store_each_lane<uint32_t, 4>;
  }
}

}  // namespace

bool are_in_order(const OctetPlaces& places, unsigned bytes) {
  const auto is_gap = [bytes](int32_t place, int32_t next) {
    return next - place != static_cast<int32_t>(bytes);
  };
  return std::ranges::adjacent_find(places, is_gap) == places.end();
}

bool span_a_register(const OctetPlaces& places) {
  const auto [lowest, highest] = std::ranges::minmax(places);
  return highest - lowest == 28 &&
         std::ranges::all_of(places, [&](int32_t place) { return (place - places[0]) % 4 == 0; });
}

OctetStore::OctetStore(Space space, unsigned bytes, const OctetPlaces& lane_places)
    : run(store_each_lane_of(bytes)), places(lane_places), lowest(std::ranges::min(places)) {
  OctetPlaces sorted = places;
  std::ranges::sort(sorted);
  if (bytes != 4 || !are_in_order(sorted, 4)) return;
  for (unsigned lane = 0; lane < kOctetLanes; ++lane) order[(places[lane] - lowest) / 4] = lane;
  if (space == Space::lds) {
    run = sorted == places ? store_whole_octets<true, true> : store_whole_octets<false, true>;
  } else {
    run = sorted == places ? store_whole_octets<true, false> : store_whole_octets<false, false>;
  }
}

std::array<Value, 4> lower_strided_load(LaneProgram& p, const AccessPlan& plan, const isa::Memory& memory,
                                        unsigned dwords, OctetRead lanes,
                                        const std::function<const OctetRead*(const OctetRead&)>& keep) {
  const auto read = [&](unsigned bytes, auto place_of) {
    OctetRead part{lanes.starts, {}, bytes};
    for (unsigned k = 0; k < kOctetLanes; ++k) part.places[k] = place_of(k);
    return p.octet_node(Node::Form::octet_read, keep(part));
  };
  // Lanes that lie apart are read whole, and the registers are sorted out afterwards.
  const bool lie_apart = lanes.places[1] != lanes.places[0] && !are_in_order(lanes.places, 4);
  const bool are_adjacent = plan.extent == 4 * dwords && plan.displacements[0] == 0;
  if (lie_apart && are_adjacent && dwords == 2) {
    const auto pairs = [&](unsigned first) {
      return read(8, [&](unsigned k) { return lanes.places[k / 4 * 4 + first + k % 4 / 2]; });
    };
    const WideValue whole{pairs(0), pairs(2)};
    return {p.low_of(whole), p.high_of(whole)};
  }
  if (lie_apart && are_adjacent && dwords == 4) {
    const auto quads = [&](unsigned first) {
      return read(16, [&](unsigned k) { return lanes.places[k / 4 * 4 + first]; });
    };
    const WideValue a{quads(0), quads(1)};
    const WideValue b{quads(2), quads(3)};
    const WideValue even{p.low_of(a), p.low_of(b)};
    const WideValue odd{p.high_of(a), p.high_of(b)};
    return {p.low_of(even), p.low_of(odd), p.high_of(even), p.high_of(odd)};
  }
  const unsigned bytes = std::min<unsigned>(memory.bytes, 4);
  const Value bits_above = p.dwords(32 - 8 * bytes);
  std::array<Value, 4> values{};
  for (unsigned dword = 0; dword < dwords; ++dword) {
    const Value value = read(bytes, [&](unsigned k) { return lanes.places[k] + plan.displacements[dword]; });
    values[dword] = p.shift_right(p.shift_left(value, bits_above), bits_above, memory.is_signed);
  }
  return values;
}

}  // namespace gcn::emu::jit
