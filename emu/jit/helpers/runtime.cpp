#include "emu/jit/helpers/runtime.hpp"

#include "emu/jit/links.hpp"

namespace gcn::emu::jit {
namespace {

/// While a kernel runs, the program's own threads may use only memory that has the same address on both
/// sides.
bool is_open_to_host(const AddressSpace& memory, const std::byte* address) {
  return memory.region_at(detail_of(address)) != nullptr;
}

}  // namespace

bool Runtime::may_be_shared(const std::byte* address) {
  if (is_only_thread && address != unshared && !is_open_to_host(*surroundings->memory, address))
    unshared = address;
  return !is_only_thread || address != unshared;
}

Link* pass_turn(Runtime& runtime) {
  Workgroup* const group = runtime.group;
  if (group == nullptr) return runtime.stop;
  Wave& wave = *runtime.seat->wave;
  group->current_wave = wave.index;
  Wave* const next = group->next_in_turn();
  if (next == nullptr || (next <= &wave && group->turn_left <= Workgroup::cost_of_turn(wave)))
    return runtime.stop;
  group->end_turn_of(wave);
  if (next->status == WaveStatus::at_barrier) group->release_barrier();
  group->begin_turn_of(*next);
  runtime.seat = &runtime.seats[next->index];
  return runtime.seat->resume;
}

Link* run_step(Runtime& runtime, StepCall& call) {
  Seat& seat = *runtime.seat;
  Wave& wave = *seat.wave;
  ++runtime.steps_called;
  const size_t private_bytes = wave.scratch.host_bytes();
  runtime.restore_float_mode();
  seat.resume = call.before;
  wave.pc = call.next_pc;
  try {
    call.step->run(wave, *runtime.surroundings);
    if (wave.scratch.host_bytes() != private_bytes) runtime.recent_frame.seat = nullptr;
    if (wave.status == WaveStatus::faulted) return runtime.stop;
    wave.finish_instruction(call.before->pc);
    if (wave.pc != call.after[0]->pc || wave.mode != call.after[0]->context.mode) {
      call.after = runtime.links->plain_way(wave.pc, wave.mode);
      call.has_strayed = true;
    }
    if (call.has_strayed) store_strided_vgprs(call.before->context, wave);
  } catch (...) {
    runtime.exception = std::current_exception();
    return runtime.stop;
  }
  seat.resume = call.after[wave.exec() == kAllLanes];
  return wave.status == WaveStatus::running ? seat.resume : pass_turn(runtime);
}

std::byte* find_buffer(Runtime& runtime, RecentBuffer& buffer, uint64_t distance) {
  const uint64_t address = buffer.first + distance;
  const emu::Region* region = runtime.surroundings->memory->find(address, buffer.extent);
  if (region == nullptr || (buffer.stores && !region->allows_store_at(address))) return nullptr;
  if (buffer.reorders_stores && is_open_to_host(*runtime.surroundings->memory, region->bytes)) return nullptr;
  buffer.first = region->address + (buffer.stores ? region->writable_begin : 0);
  buffer.count = region->address + region->size - buffer.extent + 1 - buffer.first;
  buffer.bytes = region->host(buffer.first);
  return region->host(address);
}

void store_strided_vgprs(const Context& context, Wave& wave) {
  for (const StridedVgpr& vgpr : context.strided) {
    Lanes& lanes = wave.vgpr[vgpr.index];
    const uint32_t base = lanes[0];
    lanes = vgpr.pattern != nullptr ? vgpr.pattern->lanes : Lanes{};
    for (uint32_t& lane : lanes) lane += base;
  }
}

}  // namespace gcn::emu::jit
