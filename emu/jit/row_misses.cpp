#include "emu/jit/row_misses.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "emu/jit/row_shapes.hpp"

namespace gcn::emu::jit {

void RowMisses::count(RowMisses& misses, const Wave& wave, Frame& frame) {
  const Lanes* stray_input = std::exchange(frame.stray_input, nullptr);
  const unsigned first_row = std::countr_zero(wave.exec()) / kRowLanes;
  for (const Address& address : misses.addresses) {
    if (stray_input != nullptr || wave.exec() == 0) break;
    const uint32_t high = frame.slots[address.high_slot][first_row];
    RecentBuffer& buffer = frame.recent_buffers[address.buffer];
    const auto low = static_cast<uint32_t>(frame.slots[address.offset_slot][first_row] + buffer.origin);
    const Region* region = frame.surroundings->memory->find(uint64_t{high} << 32 | low, address.bytes_needed);
    if (region != nullptr && (!address.stores || region->writable_begin == 0))
      buffer = RecentBuffer::of_part(*region, high, address.bytes_needed);
  }
  // A miss wastes about as much as a hit saves.
  FusedBlock& block = misses.block;
  if (++misses.so_far < 128 + block.runs / 2 || block.is_discarded) return;
  if (stray_input != nullptr) {
    block.lessons.shapeless_inputs.insert({block.start.pc, stray_input - wave.vgpr.data()});
  } else {
    // New guesses can do better, as for another size of matrix, but hardly if these never held.
    const unsigned weight = misses.so_far >= block.runs ? Lessons::kMostRowFailures : 1;
    for (const uint64_t pc : misses.access_pcs) block.lessons.row_failures[pc] += weight;
  }
  block.discard();
}

}  // namespace gcn::emu::jit
