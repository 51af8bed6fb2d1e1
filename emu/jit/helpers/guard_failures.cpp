#include "emu/jit/helpers/guard_failures.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "emu/jit/opt/stride_analysis.hpp"

namespace gcn::emu::jit {

void GuardFailures::count(GuardFailures& failures, const Wave& wave, Workspace& workspace) {
  const Lanes* stray_input = std::exchange(workspace.stray_input, nullptr);
  const unsigned first_octet = std::countr_zero(wave.exec()) / kOctetLanes;
  for (const Address& address : failures.addresses) {
    if (stray_input != nullptr || wave.exec() == 0) break;
    const uint32_t high = workspace.slots[address.high_slot][first_octet];
    RecentBuffer& buffer = workspace.recent_buffers[address.buffer];
    const auto low = static_cast<uint32_t>(workspace.slots[address.offset_slot][first_octet] + buffer.origin);
    const Region* region =
        workspace.surroundings->memory->find(uint64_t{high} << 32 | low, address.bytes_needed);
    if (region != nullptr && (!address.stores || region->writable_begin == 0))
      buffer = RecentBuffer::of_part(*region, high, address.bytes_needed);
  }
  // A failure wastes about as much time as a success saves.
  FusedBlock& block = failures.block;
  if (++failures.so_far < 128 + block.runs / 2 || block.is_discarded) return;
  if (stray_input != nullptr) {
    block.feedback.irregular_inputs.insert({block.start.pc, stray_input - wave.vgpr.data()});
  } else {
    // New guesses can do better, as for another size of matrix. But if these never held, new ones hardly
    // will.
    const unsigned weight = failures.so_far >= block.runs ? Feedback::kMostGuardFailures : 1;
    for (const uint64_t pc : failures.access_pcs) block.feedback.guard_failures[pc] += weight;
  }
  block.discard();
}

}  // namespace gcn::emu::jit
