#include "emu/jit/block_compiler.hpp"

#include <vector>

#include "emu/jit/load_emitter.hpp"
#include "emu/jit/recipes.hpp"
#include "emu/jit/scalar_emitter.hpp"
#include "emu/jit/turn_emitter.hpp"
#include "emu/jit/vector_run.hpp"
#include "isa/codec/immediates.hpp"
#include "isa/codec/operation.hpp"

namespace gcn::emu::jit {
namespace {

using isa::Op;

class BlockCompiler {
 public:
  BlockCompiler(x86::Assembler& assembler, BlockContext& context, EntryPoint& point, Sample& sample)
      : a_(assembler),
        context_(context),
        start_(point),
        sample_(sample),
        mode_(sample.wave().mode),
        constants_(assembler),
        scalars_(assembler),
        vectors_(assembler, constants_, scalars_, context, point.pc, sample.wave()),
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
      vectors_.finish(pc_);
      account_for(count_);
      go_to(pc_);
    }
    for (Declined& declined : declined_) {
      a_.bind(declined.label);
      if (declined.held_back) declined.held_back->finish_briefly(declined.pc);
      account_for(declined.instructions_done);
      leave_at(declined.pc);
    }
    a_.bind(other_mode);
    a_.jmp(start_.code != nullptr ? start_.code : context_.routines.leave);
    a_.bind(leave_);
    a_.jmp(context_.routines.leave);
    constants_.emit();
    return count_ != 0;
  }

 private:
  /// Where a transfer that declines hands its instruction to the interpreter.
  struct Declined {
    asmjit::Label label;
    uint64_t pc;
    uint32_t instructions_done;
    /// A scalar load goes ahead of these, as scalar arithmetic does. If it declines, they catch up first.
    std::optional<VectorRun> held_back;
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
    if (operation.unit == isa::Unit::vector_alu) return vectors_.add(instruction, pc_, mode_);
    return operation.unit == isa::Unit::scalar_alu ? scalar(instruction) : transfer(instruction);
  }

  bool scalar(const isa::Instruction& instruction) {
    std::optional<Recording> recording = record_operation(instruction, mode_, context_.settings.target);
    if (!recording || !has_plain_scalar_operands(instruction, context_.settings)) return false;
    if (context_.liveness.are_dead(ScalarSet().set(kScc), pc_ + instruction.size)) recording->flag.reset();
    vectors_.make_way_for_scalar(pc_);
    emit_scalar(a_, scalars_, instruction, *recording, context_.settings);
    return true;
  }

  bool transfer(const isa::Instruction& instruction) {
    const std::optional<Transfer> planned = plan_transfer(instruction, context_.settings);
    if (!planned) return false;
    if (is_private_row(*planned)) return private_row(*planned, instruction);
    const bool has_room = planned->space != Space::global || context_.recent_buffers < Frame::kRecentBuffers;
    if (has_room && FusedLoad::can_fuse(*planned, instruction) &&
        !context_.lessons.scattered_loads.contains(pc_))
      return fuse(*planned, instruction);
    const asmjit::Label declined = a_.newLabel();
    if (planned->attempt == nullptr) {
      vectors_.make_way_for_scalar(pc_);
      declined_.push_back({declined, pc_, count_, vectors_});
      emit_scalar_load(a_, constants_, scalars_, *planned,
                       has_room ? std::optional(context_.recent_buffers++) : std::nullopt, declined);
      return true;
    }
    const Transfer& kept = context_.transfers.emplace_back(*planned);
    declined_.push_back({declined, pc_, count_, std::nullopt});
    if (vectors_.add_store(kept, instruction, pc_, declined)) {
      count_runs();
    } else {
      vectors_.finish(pc_);
      emit_attempt(a_, kept, declined);
      if (instruction.dst)
        vectors_.forget_rows(VgprSet((1U << instruction.dst.dwords) - 1) << instruction.dst.index);
      scalars_.forget();
    }
    return true;
  }

  bool private_row(const Transfer& transfer, const isa::Instruction& instruction) {
    const bool stores = isa::operation(instruction.op).memory.action == isa::Action::store;
    vectors_.make_way_for_private(transfer, pc_);
    declined_.push_back({a_.newLabel(), pc_, count_, vectors_});
    vectors_.add_private(transfer, stores, pc_, declined_.back().label);
    return true;
  }

  void count_runs() {
    if (fused_ != nullptr) return;
    fused_ = &context_.fused_blocks.emplace_back(FusedBlock{0, start_, context_.lessons, context_.links});
    a_.mov(x86::rax, &fused_->runs);
    a_.inc(x86::qword_ptr(x86::rax));
  }

  bool fuse(const Transfer& transfer, const isa::Instruction& instruction) {
    count_runs();
    vectors_.add(context_.fused_loads.emplace_back(transfer, instruction, context_.settings, *fused_, pc_,
                                                   count_, context_.recent_buffers),
                 pc_);
    if (transfer.space == Space::global) ++context_.recent_buffers;
    return true;
  }

  /// Division switches denormals on and off. The next block is chosen by the new MODE.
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

  /// Not past a place that other blocks lead to, or each would compile all the rest again.
  bool goes_on_behind(const isa::Instruction& branch, const BranchTest& test) {
    const Wave& sample = sample_.wave();
    const bool is_zero = test.tested == kScc ? !sample.scc : sample.sgpr_pair(test.tested) == 0;
    return is_zero != test.taken_if_zero && !has_passed_link_ && start_.most_instructions == 0 &&
           isa::branch_target(branch, pc_) > pc_ &&
           context_.code.entry_point(pc_ + branch.size).link == nullptr;
  }

  bool leave_by_side(const isa::Instruction& branch, const BranchTest& test) {
    vectors_.finish(pc_);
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

  /// The current instruction is the last.
  void end_block() {
    vectors_.finish(pc_);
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
  Sample& sample_;
  Mode mode_;
  ConstantPool constants_;
  ScalarCache scalars_;
  VectorRun vectors_;
  /// Of the instruction being compiled, and how many came before it.
  uint64_t pc_;
  uint32_t count_ = 0;
  bool ended_ = false;
  bool has_passed_link_ = false;
  asmjit::Label top_;
  asmjit::Label leave_;
  std::vector<Declined> declined_;
};

}  // namespace

bool emit_block(x86::Assembler& assembler, BlockContext& context, EntryPoint& point, Sample sample) {
  return !sample.wave().mode.has(Mode::kGprIndexing | Mode::kSkipVector) &&
         BlockCompiler(assembler, context, point, sample).compile();
}

}  // namespace gcn::emu::jit
