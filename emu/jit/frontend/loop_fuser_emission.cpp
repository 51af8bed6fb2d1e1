// The part of LoopFuser that emits what it has held back.
#include <utility>

#include "emu/jit/frontend/loop_fuser.hpp"
#include "emu/jit/x86/body_emitter.hpp"
#include "emu/jit/x86/load_emitter.hpp"
#include "emu/jit/x86/octet_emitter.hpp"

namespace gcn::emu::jit {
namespace {

/// Of kMaskRegisters, only so many are not also registers of the ScalarCache.
constexpr size_t kMasksBesideCache = 3;

}  // namespace

ProgramResults LoopFuser::results_live_at(uint64_t pc) const {
  ProgramResults results = pending_.results;

  const VgprSet live = liveness_.live_vgprs(results.real_vgprs(), pc, results.masks.contains(isa::kExec));
  std::erase_if(results.vgprs,
                [&](const auto& result) { return result.first < kFirstPrivateDword && !live[result.first]; });
  std::erase_if(results.masks,
                [&](const auto& result) { return liveness_.are_dead(scalar_pair(result.first), pc); });
  return results;
}

void LoopFuser::finish(uint64_t pc) {
  if (pending_.float_mode) set_float_mode(*pending_.float_mode);
  if (pending_.strided.empty()) {
    emit_general_version(pc, false);
  } else {
    emit_both_versions(pc);
    scalars_.forget();
  }

  pending_ = {LaneProgram(pending_.program.host())};
}

void LoopFuser::finish_briefly(uint64_t pc) {
  if (pending_.float_mode) set_float_mode(*pending_.float_mode);
  emit_general_version(pc, true);
}

void LoopFuser::emit_general_version(uint64_t pc, bool is_rare) {
  const ProgramResults results = results_live_at(pending_.stores.empty() ? pc : pending_.stores.front().pc);
  if (!results.vgprs.empty() || !results.masks.empty() || pending_.may_fault) {
    forget_strides(results.real_vgprs());
    LoopSetting setting{pending_.slots, pending_.may_fault ? context_.routines.leave : nullptr, is_rare};
    // A rare version is emitted after the block, when the ScalarCache no longer describes this place.
    if (!is_rare) {
      setting.unrolling_left = &context_.unrolling_left;
      setting.exec = scalars_.read(isa::kExec, 2);
    }
    emit_loop(a_, constants_, pending_.program, results, setting);
    if (!is_rare) take_note_of_masks(results);
  }
  for (const Store& store : pending_.stores) emit_helper_call(a_, *store.plan, store.bail_out);
}

/// The loop has used all host registers, and left its masks in some.
void LoopFuser::take_note_of_masks(const ProgramResults& results) {
  scalars_.forget();
  auto held = kMaskRegisters.begin();
  for (const auto& [pair, node] : results.masks) {
    if (held != kMaskRegisters.begin() + kMasksBesideCache) scalars_.remember(pair, *held++);
  }
}

void LoopFuser::forget_strides(const VgprSet& written) {
  emit_forget_strides(a_, written & ~forgotten_strides_);
  forgotten_strides_ |= written;
}

void LoopFuser::emit_both_versions(uint64_t pc) {
  forgotten_strides_.reset();
  ProgramResults results = results_live_at(pc);
  for (const Store& store : pending_.stores) {
    for (const unsigned index : store.data) {
      if (pending_.results.vgprs.contains(index)) results.vgprs[index] = pending_.results.vgprs[index];
    }
  }
  const asmjit::Label general = a_.newLabel();
  const asmjit::Label done = a_.newLabel();
  pending_.strided.emit(pending_.program, results,
                        {a_, constants_, context_.routines, context_.strided, context_.fused_blocks.back(),
                         context_.recent_buffers, context_.unrolling_left, pending_.slots, general});
  a_.bind(done);
  pending_.strided = {};
  constants_.emit_later([run = *this, pc, general, done]() mutable {
    run.a_.bind(general);
    run.emit_general_version(pc, true);
    run.a_.jmp(done);
  });
}

void LoopFuser::set_float_mode(HostFloatMode mode) {
  if (std::exchange(host_float_mode_, mode) == mode) return;
  const x86::Mem current = workspace_field(offsetof(Workspace, float_mode), sizeof mode);
  const asmjit::Label is_set = a_.newLabel();
  a_.cmp(current, mode);
  a_.short_().je(is_set);
  a_.mov(current, mode);
  a_.vldmxcsr(current);
  a_.bind(is_set);
}

}  // namespace gcn::emu::jit
