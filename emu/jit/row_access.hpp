// Loads and stores whose addresses have a RowShape. One test on the leads holds all their lanes in bounds,
// and a row then moves with instructions that are chosen for its steps.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>

#include "emu/jit/row_shapes.hpp"
#include "emu/jit/transfer.hpp"

namespace gcn::emu::jit {

/// Bytes from the start of a row, for each dword of a register.
using RowPlaces = std::array<int32_t, kRowLanes>;

/// Where the frame says the rows of an address start.
struct RowStarts {
  /// Holds an offset for each row. That of an idle row is 0, which is in bounds too.
  size_t slot = 0;
  /// Of the pointer that they count from.
  size_t base_field = 0;
};

/// The `detail` of a node of the form `row_read` points at one of these.
struct RowRead {
  RowStarts starts;
  RowPlaces places{};
  /// From each place. Below 4, the rest of the dword is undefined. Above, neighbours share their place.
  unsigned bytes = 4;
};

/// And that of a `row_value` at one of these.
struct RowValue {
  size_t leads_slot = 0;
  RowSteps steps{};
};

/// By wave of a workgroup: the offset of its first row, last time. Only prefetching goes by this.
using PrefetchHistory = std::array<uint32_t, kMostWavesInGroup>;

struct RowStore {
  /// The lowest lane of each row goes to `first` plus the row's offset.
  using Run = void (*)(std::byte* first, const uint32_t* offsets, const Lanes* data, LaneMask exec,
                       const RowStore& store);

  RowStore(Space space, unsigned bytes, const RowPlaces& lane_places);

  Run run;
  RowPlaces places;
  int32_t lowest;
  /// Where the lanes fill 32 bytes: the lane that goes to each dword.
  std::array<uint32_t, kRowLanes> order{};
};

/// Whether the places are `bytes` apart, in the order of the lanes.
bool are_in_order(const RowPlaces& places, unsigned bytes);
/// Whether they are dwords that reach from the first to the last of 32 bytes.
bool span_a_register(const RowPlaces& places);

/// Adds the nodes that load `dwords` registers, and gives them. `keep` gives each RowRead its lasting place.
std::array<Chunk, 4> lower_row_load(ChunkProgram& program, const Transfer& transfer,
                                    const isa::Memory& memory, unsigned dwords, RowRead lanes,
                                    const std::function<const RowRead*(const RowRead&)>& keep);

}  // namespace gcn::emu::jit
