#include "emu/jit/frontend/fused_load.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace gcn::emu::jit {

bool FusedLoad::can_fuse(const AccessPlan& plan, const isa::Instruction& instruction) {
  return isa::operation(instruction.op).memory.action == isa::Action::load && plan.space != Space::scratch &&
         instruction.dst.is_vgpr();
}

FusedLoad::FusedLoad(const AccessPlan& plan, const isa::Instruction& instruction,
                     const StepSettings& settings, FusedBlock& block, uint64_t pc,
                     uint32_t instructions_before, size_t recent_buffer)
    : plan_(plan),
      memory_(isa::operation(instruction.op).memory),
      dword_count_(instruction.dst.dwords),
      host_(HostVectors::of(settings)),
      step_(prepare_memory(instruction, settings)),
      block_(block),
      pc_(pc),
      instructions_before_(instructions_before),
      recent_buffer_(recent_buffer),
      dwords_{{{this, 0}, {this, 1}, {this, 2}, {this, 3}}} {}

std::array<Value, 4> FusedLoad::lower(LaneProgram& p, Value low_address, Value high_address) {
  using Form = Node::Form;
  const uint32_t element = std::min<uint32_t>(memory_.bytes, 4);
  const Value first = p.base_of(low_address);
  const Value base = element < 4 ? p.bit_and(first, p.dwords(~3U)) : first;
  const Value distance = p.subtract(low_address, base);
  Value stray_bits = p.bit_and(distance, p.dwords(~(host_.bytes() - element)));
  stray_bits = p.bit_or(stray_bits, p.bit_and(low_address, p.dwords(plan_.alignment)));
  if (has_wide_address()) {
    const Value recent_high = p.leaf(Form::slot, Workspace::kSlots + recent_buffer_);
    stray_bits = p.bit_or(stray_bits, p.bit_xor(high_address, recent_high));
  }
  const Value is_usual = p.equal(stray_bits, p.dwords(0));
  const Value index = p.shift_right(distance, p.dwords(2), false);

  std::array<Value, 4> values{};
  for (unsigned k = 0; k < dword_count_; ++k) {
    Value quick = p.load(Form::window_load, &dwords_[k], {base, index});
    if (element < 4) {
      const Value bits_below = p.bit_and(p.shift_left(distance, p.dwords(3)), p.dwords(24));
      const Value bits_above = p.dwords(32 - 8 * element);
      quick = p.shift_right(p.shift_left(p.shift_right(quick, bits_below, false), bits_above), bits_above,
                            memory_.is_signed);
    }
    values[k] =
        p.shortcut(is_usual, quick, p.load(Form::interpreted_load, &dwords_[k], {low_address, high_address}));
  }
  return values;
}

void FusedLoad::interpret(const Dword& dword, Wave& wave, Workspace& workspace, unsigned first_lane) {
  dword.load->interpret_chunk(dword.number, wave, workspace, first_lane);
}

// The loop has already run later instructions on the earlier chunks, and has not reached this one on the
// later chunks. So every register that the interpreter uses is put back afterwards.
void FusedLoad::interpret_chunk(uint32_t number, Wave& wave, Workspace& workspace, unsigned first_lane) {
  const unsigned lanes = host_.lanes();
  const LaneMask exec = wave.exec();
  const LaneMask chunk = exec & first_lanes(lanes) << first_lane;
  Lanes* const address = &wave.vgpr[plan_.addressing.vgpr];
  Lanes* const destination = &wave.vgpr[plan_.destination];
  std::array<Lanes, 6> saved;
  std::copy_n(destination, dword_count_, std::copy_n(address, plan_.addressing.vgpr_count, saved.begin()));

  for (unsigned k = 0; k < plan_.addressing.vgpr_count; ++k) {
    std::copy_n(workspace.exchange[k].begin(), lanes, &addresses_[k][first_lane]);
    address[k] = addresses_[k];
  }
  wave.set_sgpr_pair(isa::kExec, chunk);
  Surroundings surroundings{.lds = workspace.surroundings->lds, .memory = workspace.surroundings->memory};
  const WaveStatus status = std::exchange(wave.status, WaveStatus::running);
  step_->run(wave, surroundings);
  if (surroundings.fault) faulted_chunks_ |= chunk;
  wave.status = surroundings.fault ? WaveStatus::faulted : status;
  std::copy_n(&destination[number][first_lane], lanes, workspace.exchange[0].begin());

  wave.set_sgpr_pair(isa::kExec, exec);
  std::copy_n(saved.begin(), plan_.addressing.vgpr_count, address);
  std::copy_n(saved.begin() + plan_.addressing.vgpr_count, dword_count_, destination);
  if (number != 0) return;
  count_miss(!fits_window(chunk));
  if (plan_.space == Space::global) remember_buffer(wave, workspace, std::countr_zero(chunk));
}

void FusedLoad::remember_buffer(const Wave& wave, Workspace& workspace, unsigned lane) const {
  const uint32_t high = has_wide_address() ? addresses_[1][lane] : 0;
  // The wave's VGPRs may not hold the address, so only the scalar part is taken from there.
  const uint64_t address = addresses_of(wave, plan_.addressing, plan_.offset).origin +
                           (uint64_t{high} << 32) + addresses_[0][lane];
  if (const Region* region = workspace.surroundings->memory->region_at(address))
    workspace.recent_buffers[recent_buffer_] = RecentBuffer::of(*region, high, host_.bytes());
}

bool FusedLoad::fits_window(LaneMask lanes) const {
  const uint32_t base = addresses_[0][std::countr_zero(lanes)];
  for (; lanes != 0; lanes &= lanes - 1) {
    if (addresses_[0][std::countr_zero(lanes)] - base >= host_.bytes()) return false;
  }
  return true;
}

// Gives up fusing this load when it misses too often: a chunk in the interpreter costs about what fusing
// saves in 64 runs. One scattered load sends all loads of its loop there, so a miss counts less for a load
// that is not to blame.
void FusedLoad::count_miss(bool is_to_blame) {
  misses_ += is_to_blame ? 8 : 1;
  if (misses_ < 128 + block_.runs / 8 || std::exchange(has_given_up_, true)) return;
  block_.feedback.scattered_loads.insert(pc_);
  block_.discard();
}

std::optional<uint64_t> FusedLoad::set_up_fault(Wave& wave) {
  const LaneMask lanes = std::exchange(faulted_chunks_, 0);
  if (lanes == 0 || wave.status != WaveStatus::faulted) return std::nullopt;
  wave.status = WaveStatus::running;
  wave.set_sgpr_pair(isa::kExec, lanes);
  std::copy_n(addresses_.begin(), plan_.addressing.vgpr_count, &wave.vgpr[plan_.addressing.vgpr]);
  wave.executed += instructions_before_;
  wave.turn_left -= instructions_before_;
  return pc_;
}

}  // namespace gcn::emu::jit
