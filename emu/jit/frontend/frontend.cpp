// Walks the instructions of a region, and decides where it ends.
#include <algorithm>

#include "emu/analysis/call_stack.hpp"
#include "emu/jit/frontend/translation.hpp"
#include "emu/jit/jit.hpp"
#include "isa/codec/operation.hpp"

namespace gcn::emu::jit {
namespace {

/// It must fit Node::instruction.
constexpr uint32_t kMostInstructions = 250;
/// One more instruction may add some hundred.
constexpr size_t kMostNodes = 2000;

bool works_on_lanes(const isa::Instruction& instruction) {
  const isa::Unit unit = isa::operation(instruction.op).unit;
  return unit != isa::Unit::scalar_alu && unit != isa::Unit::control && unit != isa::Unit::scalar_memory;
}

class Translator {
 public:
  Translator(const Job& job, Region& region)
      : job_(job),
        region_(region),
        ir_(region),
        pc_(job.pc),
        state_{job, ir_, GuestRegisters(ir_), SampleValues(region, job.sample), job.context.mode},
        first_exec_(state_.registers.exec()),
        condition_(ir_.boolean(false)) {}

  /// False if it was to sweep or unroll, and cannot.
  bool run() {
    Exit& exit = region_.exit;
    const uint32_t most = job_.only_drops_context ? 0 : sweeps() ? kMostInSweep : kMostInstructions;
    for (Outcome outcome = Outcome::done; outcome == Outcome::done && exit.instructions < most;) {
      state_.facts = &job_.liveness.at(pc_);
      const isa::Instruction* instruction = state_.facts->instruction;
      if (instruction == nullptr || region_.size() > kMostNodes || comes_to_a_join()) break;
      // A guess is trusted or not in all iterations alike.
      ir_.set_instruction(
          static_cast<uint8_t>(exit.instructions - iterations_done_ * job_.unrolling.instructions_each));
      region_.mostly_flushes |= state_.mode.f32().flush_outputs;
      exit.last_pc = pc_;
      next_pc_ = pc_ + instruction->size;
      outcome = translate(*instruction);
      if (outcome == Outcome::must_be_first) break;
      if (sweeps()) keep_all_lanes(state_, first_exec_);
      exit.path = exit.path * 31 + pc_;
      pc_ = next_pc_;
      if (outcome == Outcome::needs_step) exit.kind = Exit::Kind::step;
      if (outcome != Outcome::needs_step) ++exit.instructions;
    }
    if (state_.crosses_lanes || (region_.outer_mask && ir_.is_all_ones(*region_.outer_mask)))
      region_.outer_mask.reset();
    if (sweeps()) return finish_sweep();
    finish();
    const auto [iterations, each] = job_.unrolling;
    return iterations == 1 || (iterations_done_ + 1 == iterations && exit.instructions == iterations * each &&
                               exit.target == job_.pc);
  }

 private:
  bool sweeps() const { return job_.context.sweep != nullptr; }

  /// Whether, within so many instructions, one comes that ends a region, and none that is `too_much`.
  template <class Test>
  bool ends_within(int count, Test too_much) const {
    for (uint64_t pc = pc_; count > 0; --count) {
      const isa::Instruction* instruction = job_.liveness.at(pc).instruction;
      if (instruction == nullptr || instruction->op == isa::Op::s_barrier ||
          instruction->op == isa::Op::s_endpgm ||
          isa::operation(instruction->op).immediate == isa::Immediate::branch)
        return true;
      if (too_much(*instruction)) break;
      pc += instruction->size;
    }
    return false;
  }

  /// Each way there would compile all the rest again, which is worth it only for a few scalar instructions.
  bool comes_to_a_join() const {
    const Liveness::Facts& facts = *state_.facts;
    if (pc_ == job_.pc || !facts.is_jump_target || sweeps()) return false;
    // Behind a new EXEC, the region ends anyway before it works on lanes again.
    const bool sets_exec = !works_on_lanes(*facts.instruction) && facts.effects.scalar_writes[isa::kExec];
    return !sets_exec && !ends_within(8, works_on_lanes);
  }

  /// All vector work of a region is on lanes of one mask, and best begins where it is known whether that is
  /// full.
  bool admits_vector_work() {
    GuestRegisters& registers = state_.registers;
    const Value exec = registers.exec();
    if (registers.outer_mask()) return ir_.is_subset(exec, *registers.outer_mask());
    if (!ir_.constant_of(exec) && !ir_.is_subset(exec, first_exec_) &&
        !ends_within(10, [](const isa::Instruction&) { return false; }))
      return false;
    registers.begin_vector_work();
    return true;
  }

  Outcome translate(const isa::Instruction& instruction) {
    using enum isa::Op;
    const isa::Operation& operation = isa::operation(instruction.op);
    if (may_call_or_return(instruction.op) && job_.is_whole_program) return call(instruction);
    if ((instruction.op == s_set_gpr_idx_on || instruction.op == s_set_gpr_idx_off) && job_.is_whole_program)
      return translate_indexing(state_, instruction);
    if (!state_.facts->effects.are_known) return Outcome::needs_step;
    if (instruction.op == s_nop || instruction.op == s_waitcnt || instruction.op == v_nop)
      return Outcome::done;
    if (instruction.op == s_barrier || instruction.op == s_endpgm) {
      region_.exit.kind = instruction.op == s_barrier ? Exit::Kind::barrier : Exit::Kind::end;
      return Outcome::is_last;
    }
    if (operation.immediate == isa::Immediate::branch) {
      const uint64_t target = isa::branch_target(instruction, pc_);
      if (target == job_.pc && iterations_done_ + 1 < job_.unrolling.iterations)
        return iterate(instruction.op);
      return branch(instruction, condition_of(instruction.op), target);
    }
    if (operation.unit == isa::Unit::scalar_memory) return translate_access(state_, instruction);
    if (!works_on_lanes(instruction)) return translate_scalar(state_, instruction, pc_);
    if (state_.mode.has(Mode::kGprIndexing)) return Outcome::needs_step;
    if (is_access_without_lanes(state_, instruction)) return Outcome::done;
    if (!admits_vector_work()) return Outcome::must_be_first;
    if (instruction.op == ds_swizzle_b32 || instruction.op == ds_bpermute_b32)
      return translate_lane_exchange(state_, instruction);
    return operation.unit == isa::Unit::vector_alu ? translate_vector(state_, instruction)
                                                   : translate_access(state_, instruction);
  }

  std::optional<Value> condition_of(isa::Op op) {
    const auto flag = [this](ScalarSource::Kind kind) { return state_.registers.read({kind}); };
    switch (op) {
      case isa::Op::s_branch: return ir_.boolean(true);
      case isa::Op::s_cbranch_scc1: return flag(ScalarSource::Kind::scc);
      case isa::Op::s_cbranch_vccz: return flag(ScalarSource::Kind::vccz);
      case isa::Op::s_cbranch_execz: return flag(ScalarSource::Kind::execz);
      case isa::Op::s_cbranch_scc0: return ir_.bit_not(flag(ScalarSource::Kind::scc));
      case isa::Op::s_cbranch_vccnz: return ir_.bit_not(flag(ScalarSource::Kind::vccz));
      case isa::Op::s_cbranch_execnz: return ir_.bit_not(flag(ScalarSource::Kind::execz));
      default: return std::nullopt;
    }
  }

  /// A return, too, is taken to go where that of the sample wave does.
  Outcome call(const isa::Instruction& instruction) {
    GuestRegisters& registers = state_.registers;
    const Value given =
        instruction.src[0]
            ? ir_.as_type(registers.read(ScalarSource::of(instruction.src[0], job_.settings)), Type::qword)
            : ir_.qword(isa::branch_target(instruction, pc_));
    const std::optional<uint64_t> address = state_.sample.of(given);
    if (!address || (!ir_.constant_of(given) && !state_.may_guess(Guess::scalar_value)))
      return Outcome::needs_step;
    ir_.guard(Guess::scalar_value, ir_.equal(given, ir_.qword(*address)));
    registers.write(ScalarDestination::of(instruction.dst, job_.settings), ir_.qword(next_pc_));
    // The wave of a sweep has a whole turn, and a jump backwards only ends one that is used up.
    if (sweeps() && kMostInSweep + state_.cost_of_spins < kWaveTurn) {
      next_pc_ = as_pc(*address);
      return Outcome::done;
    }
    return branch(instruction, ir_.boolean(true), as_pc(*address));
  }

  Outcome branch(const isa::Instruction& instruction, std::optional<Value> condition, uint64_t target) {
    if (condition && sweeps()) condition = usual_way(state_, *condition);
    if (!condition) return Outcome::needs_step;
    if (ir_.constant_of(*condition) == 0U) return Outcome::done;
    if (ir_.is_all_ones(*condition) && target > pc_) {
      next_pc_ = target;
      return Outcome::done;
    }
    condition_ = *condition;
    Exit& exit = region_.exit;
    exit.target = target;
    exit.target_is_behind = target <= pc_;
    exit.target_has_no_lanes = instruction.op == isa::Op::s_cbranch_execz;
    exit.next_has_no_lanes = instruction.op == isa::Op::s_cbranch_execnz;
    return Outcome::is_last;
  }

  /// For a jump back to the start. It must be taken by all lanes, and must not end the wave's turn.
  Outcome iterate(isa::Op op) {
    keep_all_lanes(state_, first_exec_);
    std::optional<Value> jumps = condition_of(op);
    if (jumps) jumps = usual_way(state_, *jumps);
    if (!jumps || !ir_.is_all_ones(*jumps)) return Outcome::must_be_first;
    if (++iterations_done_ + 1 == job_.unrolling.iterations) {
      const Value used = ir_.qword(region_.exit.instructions + 1 + state_.cost_of_spins);
      ir_.guard(Guess::usual_way, ir_.less(used, ir_.make(Op::turn_left, Type::qword, {}), true));
    }
    next_pc_ = job_.pc;
    return Outcome::done;
  }

  LiveRegisters live_at_exit() const {
    const Exit& exit = region_.exit;
    if (exit.kind != Exit::Kind::branch) {
      // The instruction itself says what it needs, and whether users may look.
      return job_.liveness.before(exit.last_pc);
    }
    if (ir_.constant_of(condition_) == 0U) return job_.liveness.before(pc_);
    LiveRegisters live = job_.liveness.before(exit.last_pc);
    // Only the branch has read these, unless the code behind it does too.
    if (!job_.settings.registers_are_shown && !ir_.constant_of(condition_))
      live.scalars = job_.liveness.before(exit.target).scalars | job_.liveness.before(pc_).scalars;
    return live;
  }

  void finish() {
    Exit& exit = region_.exit;
    exit.next = pc_;
    LiveRegisters live = live_at_exit();
    if (state_.mode.has(Mode::kGprIndexing)) live.vgprs.set();
    if (!job_.only_drops_context && !state_.mode.has(Mode::kGprIndexing)) {
      exit.for_addresses = live.for_addresses;
      exit.may_stay_strided = live.for_addresses | live.for_compares;
    }
    if (exit.kind == Exit::Kind::step) {
      const RegisterEffects& effects = state_.facts->effects;
      exit.may_stay_strided &=
          effects.are_known ? ~(effects.vector_reads | effects.vector_writes) : VgprSet();
    }
    std::vector<StridedVgpr> unchanged = state_.registers.hand_on_strided(live.vgprs, exit.may_stay_strided);
    exit.context = {state_.mode, state_.registers.write_back(live), std::move(unchanged)};
    if (job_.only_drops_context) exit.context.all_ones &= scalar_pair(isa::kExec);
    ir_.make(Op::exit, Type::none, {state_.registers.exec(), condition_});
  }

  bool finish_sweep() {
    Exit& exit = region_.exit;
    if (exit.kind != Exit::Kind::end || state_.mode != job_.context.mode) return false;
    const std::optional<Value> goes_on = pass_to_next_wave(ir_);
    if (!goes_on) return false;
    // Nothing may be written before the guards, since another version reads it too.
    region_.live_at_start.scalars.set();
    exit.kind = Exit::Kind::sweep;
    exit.next = pc_;
    exit.context.mode = state_.mode;
    ir_.make(Op::exit, Type::none, {ir_.qword(kAllLanes), *goes_on});
    return true;
  }

  const Job& job_;
  Region& region_;
  Builder ir_;
  uint64_t pc_;
  uint64_t next_pc_ = 0;
  uint32_t iterations_done_ = 0;
  Translation state_;
  Value first_exec_;
  Value condition_;
};

}  // namespace

std::optional<Region> translate(const Job& job) {
  if (job.context.mode.has(Mode::kSkipVector) || job.liveness.at(job.pc).instruction == nullptr)
    return std::nullopt;
  Region region{job.pc, job.context, job.liveness.before(job.pc)};
  region.covers_rare_cases = job.distrust.count(Guess::shortcut) == 1;
  return Translator(job, region).run() ? std::optional(std::move(region)) : std::nullopt;
}

}  // namespace gcn::emu::jit
