#include "emu/jit/block_compiler.hpp"

#include <vector>

#include "emu/jit/load_emitter.hpp"
#include "emu/jit/recipes.hpp"
#include "emu/jit/scalar_emitter.hpp"
#include "emu/jit/vector_run.hpp"
#include "isa/codec/immediates.hpp"
#include "isa/codec/operation.hpp"

namespace gcn::emu::jit {
namespace {

using isa::Op;

constexpr uint32_t kLongestBlock = 256;

class BlockCompiler {
 public:
  BlockCompiler(x86::Assembler& assembler, BlockContext& context, EntryPoint& point, Mode mode)
      : a_(assembler),
        context_(context),
        start_(point),
        mode_(mode),
        constants_(assembler),
        vectors_(assembler, constants_, context.liveness, HostVectors::of(context.settings), context.leave),
        pc_(point.pc),
        top_(assembler.newLabel()),
        not_compiled_(assembler.newLabel()) {}

  bool compile() {
    const asmjit::Label other_mode = a_.newLabel();
    a_.cmp(wave_field(offsetof(Wave, mode), sizeof(Mode)), mode_.bits);
    a_.jne(other_mode);
    a_.bind(top_);
    const uint32_t most = start_.most_instructions != 0 ? start_.most_instructions : kLongestBlock;
    while (!ended_ && count_ < most && count_ < kLongestBlock) {
      const isa::Instruction* instruction = context_.code.instruction_at(pc_);
      if (instruction == nullptr || !compile(*instruction)) break;
      pc_ += instruction->size;
      ++count_;
    }
    if (!ended_) {
      vectors_.finish(pc_);
      account_for(count_);
      go_to(pc_);
    }
    for (Declined& declined : declined_) {
      a_.bind(declined.label);
      declined.held_back.finish(declined.pc);
      account_for(declined.instructions_done);
      leave_at(declined.pc);
    }
    a_.bind(other_mode);
    a_.jmp(start_.code != nullptr ? start_.code : context_.leave);
    a_.bind(not_compiled_);
    a_.jmp(context_.leave);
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
    VectorRun held_back;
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
    if (operation.unit == isa::Unit::vector_alu)
      return vectors_.add(instruction, pc_, mode_, context_.settings);
    return operation.unit == isa::Unit::scalar_alu ? scalar(instruction) : transfer(instruction);
  }

  bool scalar(const isa::Instruction& instruction) {
    std::optional<Recording> recording =
        record_operation(instruction, mode_, context_.settings.target.generation);
    if (!recording || !has_plain_scalar_operands(instruction, context_.settings)) return false;
    if (context_.liveness.are_dead(ScalarSet().set(kScc), pc_ + instruction.size)) recording->flag.reset();
    vectors_.make_way_for_scalar(pc_);
    emit_scalar(a_, instruction, *recording, context_.settings);
    return true;
  }

  bool transfer(const isa::Instruction& instruction) {
    const std::optional<Transfer> planned = plan_transfer(instruction, context_.settings);
    if (!planned) return false;
    const bool has_room =
        planned->space != Transfer::Space::global || context_.recent_buffers < Frame::kRecentBuffers;
    if (has_room && FusedLoad::can_fuse(*planned, instruction) && !context_.scattered_loads.contains(pc_)) {
      return fuse(*planned, instruction);
    }
    const bool is_scalar = planned->attempt == nullptr;
    if (is_scalar) {
      vectors_.make_way_for_scalar(pc_);
    } else {
      vectors_.finish(pc_);
    }
    declined_.push_back({a_.newLabel(), pc_, count_, vectors_});
    if (is_scalar) {
      emit_scalar_load(a_, *planned, declined_.back().label);
      return true;
    }
    a_.mov(x86::rdi, &context_.transfers.emplace_back(*planned));
    a_.mov(x86::rsi, kWaveRegister);
    a_.mov(x86::rdx, frame_field(offsetof(Frame, surroundings), sizeof(void*)));
    a_.mov(x86::rax, planned->attempt);
    a_.call(x86::rax);
    a_.test(x86::al, x86::al);
    a_.jz(declined_.back().label);
    return true;
  }

  bool fuse(const Transfer& transfer, const isa::Instruction& instruction) {
    if (fused_ == nullptr) {
      context_.fused_blocks.push_back({0, start_, context_.scattered_loads});
      fused_ = &context_.fused_blocks.back();
      a_.mov(x86::rax, &fused_->runs);
      a_.inc(x86::qword_ptr(x86::rax));
    }
    vectors_.add(context_.fused_loads.emplace_back(transfer, instruction, context_.settings, *fused_, pc_,
                                                   count_, context_.recent_buffers),
                 pc_);
    if (transfer.space == Transfer::Space::global) ++context_.recent_buffers;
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
    leave_as(status, pc_ + instruction.size);
    return true;
  }

  struct BranchTest {
    x86::Mem tested;
    bool taken_if_zero;
  };

  static std::optional<BranchTest> test_of(Op op) {
    switch (op) {
      case Op::s_cbranch_scc0: return {{scc_field(), true}};
      case Op::s_cbranch_scc1: return {{scc_field(), false}};
      case Op::s_cbranch_vccz: return {{scalar_register(isa::kVcc, 2), true}};
      case Op::s_cbranch_vccnz: return {{scalar_register(isa::kVcc, 2), false}};
      case Op::s_cbranch_execz: return {{scalar_register(isa::kExec, 2), true}};
      case Op::s_cbranch_execnz: return {{scalar_register(isa::kExec, 2), false}};
      default: return std::nullopt;
    }
  }

  bool branch(const isa::Instruction& instruction) {
    const std::optional<BranchTest> test = test_of(instruction.op);
    if (!test && instruction.op != Op::s_branch) return false;
    end_block();
    const asmjit::Label not_taken = a_.newLabel();
    if (test) {
      a_.cmp(test->tested, 0);
      a_.j(test->taken_if_zero ? x86::CondCode::kNotZero : x86::CondCode::kZero, not_taken);
    }
    jump(isa::branch_target(instruction, pc_));
    a_.bind(not_taken);
    if (test) go_to(pc_ + instruction.size);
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
    a_.mov(x86::rax, &context_.code.entry_point(pc));
    a_.mov(x86::rcx, x86::qword_ptr(x86::rax, offsetof(EntryPoint, code)));
    a_.test(x86::rcx, x86::rcx);
    a_.jz(not_compiled_);
    a_.jmp(x86::rcx);
  }

  void leave_at(uint64_t pc) {
    a_.mov(x86::rax, &context_.code.entry_point(pc));
    a_.jmp(context_.leave);
  }

  void leave_as(WaveStatus status, uint64_t pc) {
    a_.mov(wave_field(offsetof(Wave, status), sizeof status), status);
    leave_at(pc);
  }

  x86::Assembler& a_;
  BlockContext& context_;
  EntryPoint& start_;
  FusedBlock* fused_ = nullptr;
  Mode mode_;
  ConstantPool constants_;
  VectorRun vectors_;
  /// Of the instruction being compiled, and how many came before it.
  uint64_t pc_;
  uint32_t count_ = 0;
  bool ended_ = false;
  asmjit::Label top_;
  asmjit::Label not_compiled_;
  std::vector<Declined> declined_;
};

}  // namespace

bool emit_block(x86::Assembler& assembler, BlockContext& context, EntryPoint& point, Mode mode) {
  return !mode.has(Mode::kGprIndexing | Mode::kSkipVector) &&
         BlockCompiler(assembler, context, point, mode).compile();
}

}  // namespace gcn::emu::jit
