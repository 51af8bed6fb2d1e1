// Branches, calls, fork and join, and the instructions that end, park or stop a wave.
#include <fmt/core.h>

#include <bit>

#include "emu/semantics/scalar/operand.hpp"
#include "emu/semantics/scalar/simple_step.hpp"
#include "emu/semantics/scalar/steps.hpp"
#include "emu/state/host_listener.hpp"

namespace gcn::emu {
namespace {

/// From the next instruction, in bytes.
uint64_t branch_distance(const isa::Instruction& instruction) {
  return isa::branch_target(instruction, 0) - 4;
}

template <class Condition>
std::unique_ptr<Step> branch_if(const isa::Instruction& instruction, Condition taken) {
  return make_step([taken, distance = branch_distance(instruction)](Wave& wave) {
    if (taken(wave)) wave.pc += distance;
  });
}

/// Where an instruction goes: to the address in `address`, or without one by its immediate.
class JumpTarget {
 public:
  JumpTarget(const isa::Instruction& instruction, const isa::Operand& address, const StepSettings& settings)
      : source_(address ? ScalarSource::of(address, settings)
                        : ScalarSource{.constant = branch_distance(instruction)}),
        relative_(!address) {}

  uint64_t address(const Wave& wave) const { return as_pc((relative_ ? wave.pc : 0) + source_.read(wave)); }

 private:
  ScalarSource source_;
  bool relative_;
};

/// s_setpc, s_swappc and s_call, and s_getpc, which calls the next instruction.
std::unique_ptr<Step> prepare_call(const isa::Instruction& instruction, const StepSettings& settings) {
  return make_step([target = JumpTarget(instruction, instruction.src[0], settings),
                    link = ScalarDestination::of(instruction.dst, settings)](Wave& wave) {
    const uint64_t address = target.address(wave);
    link.write(wave, wave.pc);
    wave.pc = address;
  });
}

/// The paths that fork has put off. Entry n is s[4n:4n+3], EXEC and then PC; MODE holds the depth.
class BranchStack {
 public:
  BranchStack(Wave& wave, const StepSettings& settings) : wave_(wave), settings_(settings) {}

  uint32_t depth() const { return wave_.mode.bits >> kDepthShift; }

  void push(LaneMask lanes, uint64_t pc) {
    if (is_top_in_range()) {
      wave_.set_sgpr_pair(4 * depth(), lanes);
      wave_.set_sgpr_pair(4 * depth() + 2, pc);
    }
    wave_.mode.bits += 1U << kDepthShift;
  }

  void resume_last() {
    wave_.mode.bits -= 1U << kDepthShift;
    const unsigned first = is_top_in_range() ? 4 * depth() : 0;
    wave_.set_sgpr_pair(isa::kExec, wave_.sgpr_pair(first));
    wave_.pc = wave_.sgpr_pair(first + 2) & ~uint64_t{3};
  }

 private:
  static constexpr unsigned kDepthShift = 29;

  bool is_top_in_range() const { return has_scalar_registers(4 * depth(), 4, settings_); }

  Wave& wave_;
  const StepSettings& settings_;
};

/// The smaller side goes first, which bounds the depth by log2 of the lanes.
std::unique_ptr<Step> prepare_fork(const isa::Instruction& instruction, const StepSettings& settings) {
  return make_step([condition = ScalarSource::of(instruction.src[0], settings),
                    target = JumpTarget(instruction, instruction.src[1], settings), settings](Wave& wave) {
    const LaneMask jumping = wave.exec() & condition.read(wave);
    const LaneMask staying = wave.exec() & ~jumping;
    const uint64_t address = target.address(wave);
    if (staying == 0) {
      wave.pc = address;
    } else if (std::popcount(staying) < std::popcount(jumping)) {
      BranchStack(wave, settings).push(jumping, address);
      wave.set_sgpr_pair(isa::kExec, staying);
    } else if (jumping != 0) {
      BranchStack(wave, settings).push(staying, wave.pc);
      wave.set_sgpr_pair(isa::kExec, jumping);
      wave.pc = address;
    }
  });
}

std::unique_ptr<Step> prepare_join(const isa::Instruction& instruction, const StepSettings& settings) {
  return make_step([depth_at_fork = ScalarSource::of(instruction.src[0], settings), settings](Wave& wave) {
    BranchStack stack(wave, settings);
    if (stack.depth() != depth_at_fork.read(wave)) stack.resume_last();
  });
}

std::unique_ptr<Step> set_status(WaveStatus status) {
  return make_step([status](Wave& wave) { wave.status = status; });
}

std::unique_ptr<Step> needs(const isa::Instruction& instruction, std::string_view what) {
  return make_faulting_step(FaultKind::illegal_instruction,
                            fmt::format("{} needs {}", isa::operation(instruction.op).name, what));
}

class Interrupt final : public Step {
 public:
  void run(Wave& wave, Surroundings& surroundings) const override {
    if (surroundings.host == nullptr) return;
    if (std::optional<std::string> refusal = surroundings.host->on_interrupt(wave))
      surroundings.raise(wave, FaultKind::trap, std::move(*refusal), wave.exec());
  }
};

/// The host lets a halted wave go on at once.
std::unique_ptr<Step> prepare_message(const isa::Instruction& instruction) {
  constexpr unsigned kInterrupt = 1, kGs = 2, kGsDone = 3, kGsAllocRequest = 9;
  const unsigned message = instruction.immediate & 15;
  if (message == kGs || message == kGsDone || message == kGsAllocRequest) {
    return needs(instruction, "a graphics pipeline for a geometry shader's message");
  }
  if (instruction.op == isa::Op::s_sendmsghalt) return set_status(WaveStatus::yielding);
  return message == kInterrupt ? std::make_unique<Interrupt>() : make_idle_step();
}

std::unique_ptr<Step> prepare_trap(const isa::Instruction& instruction) {
  const unsigned id = instruction.immediate & 0xff;
  const std::string_view meaning = id == 2   ? " (the kernel aborted, as with __builtin_trap)"
                                   : id == 3 ? " (a debug trap, as with __builtin_debugtrap)"
                                             : "";
  return make_faulting_step(FaultKind::trap, fmt::format("the wave reached s_trap {}{}", id, meaning));
}

}  // namespace

std::unique_ptr<Step> prepare_program_flow(const isa::Instruction& instruction,
                                           const StepSettings& settings) {
  using enum isa::Op;
  const bool is_on = (instruction.immediate & 1) != 0;
  switch (instruction.op) {
    case s_branch: return branch_if(instruction, [](const Wave&) { return true; });
    case s_cbranch_scc0: return branch_if(instruction, [](const Wave& wave) { return !wave.scc; });
    case s_cbranch_scc1: return branch_if(instruction, [](const Wave& wave) { return wave.scc; });
    case s_cbranch_vccz: return branch_if(instruction, [](const Wave& wave) { return wave.vcc() == 0; });
    case s_cbranch_vccnz: return branch_if(instruction, [](const Wave& wave) { return wave.vcc() != 0; });
    case s_cbranch_execz: return branch_if(instruction, [](const Wave& wave) { return wave.exec() == 0; });
    case s_cbranch_execnz: return branch_if(instruction, [](const Wave& wave) { return wave.exec() != 0; });

    case s_getpc_b64:
    case s_setpc_b64:
    case s_swappc_b64:
    case s_call_b64: return prepare_call(instruction, settings);
    case s_cbranch_g_fork:
    case s_cbranch_i_fork: return prepare_fork(instruction, settings);
    case s_cbranch_join: return prepare_join(instruction, settings);

    case s_endpgm:
    case s_endpgm_saved:
    case s_endpgm_ordered_ps_done: return set_status(WaveStatus::ended);
    case s_setkill: return is_on ? set_status(WaveStatus::ended) : make_idle_step();
    case s_sethalt: return is_on ? set_status(WaveStatus::yielding) : make_idle_step();
    case s_sleep: return set_status(WaveStatus::yielding);
    case s_barrier: return set_status(WaveStatus::at_barrier);
    case s_sendmsg:
    case s_sendmsghalt: return prepare_message(instruction);

    case s_trap: return prepare_trap(instruction);
    case s_rfe_b64:
    case s_rfe_restore_b64: return needs(instruction, "a trap handler to return from");

    // These concern time, caches, tracing and the flags of a hardware debugger, which are never set.
    case s_nop:
    case s_waitcnt:
    case s_wakeup:
    case s_icache_inv:
    case s_incperflevel:
    case s_decperflevel:
    case s_ttracedata:
    case s_cbranch_cdbgsys:
    case s_cbranch_cdbguser:
    case s_cbranch_cdbgsys_or_user:
    case s_cbranch_cdbgsys_and_user: return make_idle_step();
    default: return nullptr;
  }
}

}  // namespace gcn::emu
