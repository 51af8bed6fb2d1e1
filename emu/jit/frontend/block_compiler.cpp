#include "emu/jit/frontend/block_compiler.hpp"

#include <vector>

#include "emu/jit/frontend/loop_fuser.hpp"
#include "emu/jit/frontend/recorded_operations.hpp"
#include "emu/jit/x86/load_emitter.hpp"
#include "emu/jit/x86/scalar_emitter.hpp"
#include "emu/jit/x86/turn_emitter.hpp"
#include "isa/codec/immediates.hpp"
#include "isa/codec/operation.hpp"
#include "isa/support/log.hpp"

namespace gcn::emu::jit {
namespace {

using isa::Op;

class BlockCompiler {
 public:
  BlockCompiler(x86::Assembler& assembler, BlockContext& context, EntryPoint& point, SampleWave& sample)
      : a_(assembler),
        context_(context),
        start_(point),
        sample_(sample),
        mode_(sample.wave().mode),
        constants_(assembler),
        scalars_(assembler),
        fuser_(assembler, constants_, scalars_, context, point.pc, sample.wave()),
        pc_(point.pc),
        top_(assembler.newLabel()),
        leave_(assembler.newLabel()) {}

  bool compile() {
    const asmjit::Label other_mode = a_.newLabel();
    a_.cmp(wave_field(offsetof(Wave, mode), sizeof(Mode)), mode_.bits);
    a_.jne(other_mode);
    a_.bind(top_);
    const uint32_t most = start_.most_instructions != 0 ? start_.most_instructions : kLongestBlock;
    while (!ended_ && count_ < most && count_ < kLongestBlock) {
      const isa::Instruction* instruction = context_.code.instruction_at(pc_);
      if (instruction == nullptr || !compile(*instruction)) break;
      sample_.pass(*instruction);
      pc_ += instruction->size;
      if (!ended_ && start_.most_instructions == 0)
        has_passed_link_ |= context_.code.entry_point(pc_).link != nullptr;
      ++count_;
    }
    if (!ended_) {
      fuser_.finish(pc_);
      account_for(count_);
      go_to(pc_);
    }
    for (BailOut& bail_out : bail_outs_) {
      a_.bind(bail_out.label);
      if (bail_out.held_back) bail_out.held_back->finish_briefly(bail_out.pc);
      account_for(bail_out.instructions_done);
      leave_at(bail_out.pc);
    }
    a_.bind(other_mode);
    a_.jmp(start_.code != nullptr ? start_.code : context_.routines.leave);
    a_.bind(leave_);
    a_.jmp(context_.routines.leave);
    constants_.emit();
    if (count_ != 0) {
      log_debug("compiled {} instructions at {:#x} to {} bytes of host code", count_, start_.pc, a_.offset());
    }
    return count_ != 0;
  }

 private:
  /// An exit to the interpreter, for an access that is misaligned, out of range or otherwise unusual.
  struct BailOut {
    asmjit::Label label;
    uint64_t pc;
    uint32_t instructions_done;
    /// The vector instructions before it that are not emitted yet. The exit runs them first.
    std::optional<LoopFuser> held_back;
  };

  bool compile(const isa::Instruction& instruction) {
    switch (instruction.op) {
      case Op::s_nop:
      case Op::s_waitcnt: return true;
      case Op::s_barrier: return end_turn(instruction, WaveStatus::at_barrier);
      case Op::s_endpgm: return end_turn(instruction, WaveStatus::ended);
      case Op::s_setreg_b32:
      case Op::s_setreg_imm32_b32: return set_float_fields(instruction);
      default: break;
    }
    if (!context_.liveness.effects_at(pc_).are_known) return false;
    const isa::Operation& operation = isa::operation(instruction.op);
    if (operation.immediate == isa::Immediate::branch) return branch(instruction);
    if (operation.unit == isa::Unit::vector_alu) return fuser_.add(instruction, pc_, mode_);
    return operation.unit == isa::Unit::scalar_alu ? scalar(instruction) : memory_access(instruction);
  }

  bool scalar(const isa::Instruction& instruction) {
    std::optional<Recording> recording = record_operation(instruction, mode_, context_.settings.target);
    if (!recording || !has_plain_scalar_operands(instruction, context_.settings)) return false;
    if (context_.liveness.are_dead(ScalarSet().set(kScc), pc_ + instruction.size)) recording->flag.reset();
    fuser_.make_way_for_scalar(pc_);
    emit_scalar(a_, scalars_, instruction, *recording, context_.settings);
    return true;
  }

  bool memory_access(const isa::Instruction& instruction) {
    const std::optional<AccessPlan> planned = plan_access(instruction, context_.settings);
    if (!planned) return false;
    if (is_private_dword(*planned)) return private_dword(*planned, instruction);
    const bool has_room =
        planned->space != Space::global || context_.recent_buffers < Workspace::kRecentBuffers;
    if (has_room && FusedLoad::can_fuse(*planned, instruction) &&
        !context_.feedback.scattered_loads.contains(pc_))
      return fuse(*planned, instruction);
    const asmjit::Label bail_out = a_.newLabel();
    if (planned->helper == nullptr) {
      fuser_.make_way_for_scalar(pc_);
      bail_outs_.push_back({bail_out, pc_, count_, fuser_});
      emit_scalar_load(a_, constants_, scalars_, *planned,
                       has_room ? std::optional(context_.recent_buffers++) : std::nullopt, bail_out);
      return true;
    }
    const AccessPlan& kept = context_.plans.emplace_back(*planned);
    bail_outs_.push_back({bail_out, pc_, count_, std::nullopt});
    if (fuser_.add_store(kept, instruction, pc_, bail_out)) {
      count_runs();
    } else {
      fuser_.finish(pc_);
      emit_helper_call(a_, kept, bail_out);
      if (instruction.dst)
        fuser_.forget_strides(VgprSet((1U << instruction.dst.dwords) - 1) << instruction.dst.index);
      scalars_.forget();
    }
    return true;
  }

  bool private_dword(const AccessPlan& plan, const isa::Instruction& instruction) {
    const bool stores = isa::operation(instruction.op).memory.action == isa::Action::store;
    fuser_.make_way_for_private(plan, pc_);
    bail_outs_.push_back({a_.newLabel(), pc_, count_, fuser_});
    fuser_.add_private(plan, stores, pc_, bail_outs_.back().label);
    return true;
  }

  void count_runs() {
    if (fused_ != nullptr) return;
    fused_ = &context_.fused_blocks.emplace_back(FusedBlock{0, start_, context_.feedback, context_.links});
    a_.mov(x86::rax, &fused_->runs);
    a_.inc(x86::qword_ptr(x86::rax));
  }

  bool fuse(const AccessPlan& plan, const isa::Instruction& instruction) {
    count_runs();
    fuser_.add(context_.fused_loads.emplace_back(plan, instruction, context_.settings, *fused_, pc_, count_,
                                                 context_.recent_buffers),
               pc_);
    if (plan.space == Space::global) ++context_.recent_buffers;
    return true;
  }

  /// Compiled divisions switch denormals on and off with s_setreg. That ends the block, and the next one is
  /// chosen by the new MODE.
  bool set_float_fields(const isa::Instruction& instruction) {
    const auto field = isa::HardwareField::unpack(instruction.immediate);
    const ScalarSource source = ScalarSource::of(instruction.src[0], context_.settings);
    if (field.id != isa::HardwareRegister::mode || field.offset + field.width > 8) return false;
    if (source.kind > ScalarSource::Kind::dword) return false;
    end_block();
    const uint32_t changed = ((1U << field.width) - 1) << field.offset;
    if (source.kind == ScalarSource::Kind::constant) {
      a_.mov(x86::eax, static_cast<uint32_t>(source.constant));
    } else {
      a_.mov(x86::eax, scalar_register(source.index, 1));
    }
    a_.shl(x86::eax, field.offset);
    a_.and_(x86::eax, changed);
    a_.or_(x86::eax, mode_.bits & ~changed);
    a_.mov(wave_field(offsetof(Wave, mode), sizeof(Mode)), x86::eax);
    go_to(pc_ + instruction.size);
    return true;
  }

  bool end_turn(const isa::Instruction& instruction, WaveStatus status) {
    end_block();
    const uint64_t next_pc = pc_ + instruction.size;
    if (start_.most_instructions != 0) {
      leave_as(status, next_pc);
      return true;
    }
    a_.mov(wave_field(offsetof(Wave, status), sizeof status), status);
    a_.mov(x86::rax, next_pc);
    a_.mov(wave_field(offsetof(Wave, pc), sizeof next_pc), x86::rax);
    point_at(next_pc);
    const asmjit::Label is_last = status == WaveStatus::at_barrier ? a_.newLabel() : leave_;
    emit_turn_of_next_wave(a_, is_last, leave_);
    follow_link();
    if (status != WaveStatus::at_barrier) return true;
    a_.bind(is_last);
    a_.call(context_.routines.release_barrier);
    a_.jnz(leave_);
    follow_link();
    return true;
  }

  struct BranchTest {
    /// SCC or a pair of registers.
    unsigned tested;
    bool taken_if_zero;
  };

  void compare_with_zero(const BranchTest& test) {
    a_.emit(Inst::kIdCmp, scalars_.read(test.tested, test.tested == kScc ? 1 : 2), 0);
  }

  static std::optional<BranchTest> test_of(Op op) {
    switch (op) {
      case Op::s_cbranch_scc0: return {{kScc, true}};
      case Op::s_cbranch_scc1: return {{kScc, false}};
      case Op::s_cbranch_vccz: return {{isa::kVcc, true}};
      case Op::s_cbranch_vccnz: return {{isa::kVcc, false}};
      case Op::s_cbranch_execz: return {{isa::kExec, true}};
      case Op::s_cbranch_execnz: return {{isa::kExec, false}};
      default: return std::nullopt;
    }
  }

  bool branch(const isa::Instruction& instruction) {
    const std::optional<BranchTest> test = test_of(instruction.op);
    if (!test && instruction.op != Op::s_branch) return false;
    if (test && goes_on_behind(instruction, *test)) return leave_by_side(instruction, *test);
    end_block();
    const asmjit::Label not_taken = a_.newLabel();
    if (test) {
      compare_with_zero(*test);
      a_.j(test->taken_if_zero ? x86::CondCode::kNotZero : x86::CondCode::kZero, not_taken);
    }
    jump(isa::branch_target(instruction, pc_));
    a_.bind(not_taken);
    if (test) go_to(pc_ + instruction.size);
    return true;
  }

  /// Whether the block should continue past a forward branch that the sample wave does not take. It stops at
  /// any place that other blocks jump to, or each of them would compile all the rest again.
  bool goes_on_behind(const isa::Instruction& branch, const BranchTest& test) {
    const Wave& sample = sample_.wave();
    const bool is_zero = test.tested == kScc ? !sample.scc : sample.sgpr_pair(test.tested) == 0;
    return is_zero != test.taken_if_zero && !has_passed_link_ && start_.most_instructions == 0 &&
           isa::branch_target(branch, pc_) > pc_ &&
           context_.code.entry_point(pc_ + branch.size).link == nullptr;
  }

  bool leave_by_side(const isa::Instruction& branch, const BranchTest& test) {
    fuser_.finish(pc_);
    const asmjit::Label taken = a_.newLabel();
    const uint64_t target = isa::branch_target(branch, pc_);
    compare_with_zero(test);
    a_.j(test.taken_if_zero ? x86::CondCode::kZero : x86::CondCode::kNotZero, taken);
    context_.links.of(context_.code.entry_point(target));
    constants_.emit_later([this, taken, target, done = count_ + 1] {
      a_.bind(taken);
      account_for(done);
      go_to(target);
    });
    return true;
  }

  void jump(uint64_t target) {
    if (target > pc_) return go_to(target);
    const asmjit::Label turn_is_over = a_.newLabel();
    a_.cmp(turn_left(), 0);
    a_.jle(turn_is_over);
    if (target == start_.pc && start_.most_instructions == 0) {
      a_.jmp(top_);
    } else {
      go_to(target);
    }
    a_.bind(turn_is_over);
    leave_as(WaveStatus::yielding, target);
  }

  static x86::Mem turn_left() { return wave_field(offsetof(Wave, turn_left), sizeof(int64_t)); }

  /// Makes the current instruction the last of the block.
  void end_block() {
    fuser_.finish(pc_);
    account_for(count_ + 1);
    ended_ = true;
  }

  void account_for(uint32_t instructions) {
    a_.add(wave_field(offsetof(Wave, executed), sizeof(uint64_t)), instructions);
    a_.sub(turn_left(), instructions);
  }

  void go_to(uint64_t pc) {
    point_at(pc);
    follow_link();
  }

  void point_at(uint64_t pc) { a_.mov(x86::rax, &context_.links.of(context_.code.entry_point(pc))); }
  void follow_link() { a_.jmp(x86::qword_ptr(x86::rax, offsetof(Link, code))); }

  void leave_at(uint64_t pc) {
    point_at(pc);
    a_.jmp(context_.routines.leave);
  }

  void leave_as(WaveStatus status, uint64_t pc) {
    a_.mov(wave_field(offsetof(Wave, status), sizeof status), status);
    leave_at(pc);
  }

  x86::Assembler& a_;
  BlockContext& context_;
  EntryPoint& start_;
  FusedBlock* fused_ = nullptr;
  SampleWave& sample_;
  Mode mode_;
  ConstantPool constants_;
  ScalarCache scalars_;
  LoopFuser fuser_;
  /// Of the instruction being compiled, and how many came before it.
  uint64_t pc_;
  uint32_t count_ = 0;
  bool ended_ = false;
  bool has_passed_link_ = false;
  asmjit::Label top_;
  asmjit::Label leave_;
  std::vector<BailOut> bail_outs_;
};

}  // namespace

bool emit_block(x86::Assembler& assembler, BlockContext& context, EntryPoint& point, SampleWave sample) {
  return !sample.wave().mode.has(Mode::kGprIndexing | Mode::kSkipVector) &&
         BlockCompiler(assembler, context, point, sample).compile();
}

}  // namespace gcn::emu::jit
