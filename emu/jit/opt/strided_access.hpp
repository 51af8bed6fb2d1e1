// Loads and stores whose addresses have a StridePattern. One test on the bases holds all their lanes in
// bounds, and an octet then moves with instructions that are chosen for its strides.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>

#include "emu/jit/helpers/access_plan.hpp"
#include "emu/jit/opt/stride_analysis.hpp"

namespace gcn::emu::jit {

/// Bytes from the start of an octet, for each dword of a register.
using OctetPlaces = std::array<int32_t, kOctetLanes>;

/// Where compiled code finds the host address of each octet of an access: a pointer, plus an offset for each.
struct OctetStarts {
  /// The slot with the offsets. That of an octet with no active lane is 0, which is in bounds too.
  size_t slot = 0;
  /// The offset in the workspace of the pointer.
  size_t memory_field = 0;
};

/// The `detail` of a node of the form `octet_read` points at one of these.
struct OctetRead {
  OctetStarts starts;
  OctetPlaces places{};
  /// How many bytes are read at each place. Below 4, the rest of the dword is undefined. Above 4,
  /// neighbouring dwords of the register have the same place, and get consecutive parts of it.
  unsigned bytes = 4;
};

/// The `detail` of a node of the form `strided_value` points at one of these.
struct StridedValue {
  size_t bases_slot = 0;
  Strides strides{};
};

/// By wave of a workgroup: the offset of its first octet, last time. Only prefetching goes by this.
using PrefetchHistory = std::array<uint32_t, kMostWavesInGroup>;

struct OctetStore {
  /// The lowest lane of each octet goes to `first` plus the octet's offset.
  using Run = void (*)(std::byte* first, const uint32_t* offsets, const Lanes* data, LaneMask exec,
                       const OctetStore& store);

  OctetStore(Space space, unsigned bytes, const OctetPlaces& lane_places);

  Run run;
  OctetPlaces places;
  int32_t lowest;
  /// Where the lanes fill 32 bytes: the lane that goes to each dword.
  std::array<uint32_t, kOctetLanes> order{};
};

/// Whether the places are `bytes` apart, in the order of the lanes.
bool are_in_order(const OctetPlaces& places, unsigned bytes);
/// Whether they are dwords that reach from the first to the last of 32 bytes.
bool span_a_register(const OctetPlaces& places);

/// Adds the nodes that load `dwords` registers, and gives them. `keep` gives each OctetRead its lasting
/// place.
std::array<Value, 4> lower_strided_load(LaneProgram& program, const AccessPlan& plan,
                                        const isa::Memory& memory, unsigned dwords, OctetRead lanes,
                                        const std::function<const OctetRead*(const OctetRead&)>& keep);

}  // namespace gcn::emu::jit
