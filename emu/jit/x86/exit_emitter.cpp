#include "emu/jit/x86/exit_emitter.hpp"

namespace gcn::emu::jit {
namespace {

x86::Mem turn_left() { return wave_field(offsetof(Wave, turn_left), sizeof(int64_t)); }
x86::Mem current_seat() { return workspace_field(offsetof(Runtime, seat)); }

class ExitEmitter {
 public:
  ExitEmitter(CodeBuffer& code, const asmjit::Operand& exec) : code_(code), a_(code.a), exec_(exec) {}

  /// With a branch of its own for a full EXEC, which the host predicts better than a jump through memory.
  void go(const Way& way, bool is_backwards) {
    if (way[0] != way[1]) {
      const asmjit::Label partial = a_.newLabel();
      a_.emit(Inst::kIdCmp, exec_, -1);
      a_.jne(partial);
      go_to(way[1], is_backwards);
      a_.bind(partial);
    }
    go_to(way[0], is_backwards);
  }

  /// The usual case is here: the next wave can run. The others are for `pass_turn`.
  void end_turn(const Way& way, WaveStatus status) {
    constexpr x86::Gpq kSeat = x86::rdx;
    const asmjit::Label unusual = a_.newLabel();
    if (status == WaveStatus::ended) count_end();
    a_.mov(x86::rax, way[0]);
    if (way[0] != way[1]) {
      a_.mov(x86::rcx, way[1]);
      a_.emit(Inst::kIdCmp, exec_, -1);
      a_.cmove(x86::rax, x86::rcx);
    }
    a_.mov(wave_field(offsetof(Wave, status), sizeof status), status);
    a_.mov(kSeat, current_seat());
    a_.mov(x86::rsi, x86::qword_ptr(kSeat, sizeof(Seat) + offsetof(Seat, wave)));
    a_.cmp(x86::byte_ptr(x86::rsi, offsetof(Wave, status)), WaveStatus::running);
    a_.jne(unusual);
    a_.mov(x86::qword_ptr(kSeat, offsetof(Seat, resume)), x86::rax);
    a_.mov(x86::rcx, turn_left());
    a_.sub(x86::rcx, kWaveTurn);
    a_.mov(x86::rsi, workspace_field(offsetof(Runtime, group)));
    a_.add(x86::qword_ptr(x86::rsi, offsetof(Workgroup, turn_left)), x86::rcx);
    a_.add(kSeat, sizeof(Seat));
    a_.mov(current_seat(), kSeat);
    take_seat(a_, kSeat);
    a_.mov(turn_left(), kWaveTurn);
    a_.mov(x86::rax, x86::qword_ptr(kSeat, offsetof(Seat, resume)));
    follow_link(a_);
    a_.bind(unusual);
    pass_turn(a_);
  }

 private:
  void count_end() {
    const asmjit::Label was_last = a_.newLabel();
    a_.dec(workspace_field(offsetof(Runtime, waves_alive)));
    a_.jz(was_last);
    code_.emit_later([&a = a_, was_last] {
      a.bind(was_last);
      a.mov(x86::rax, workspace_field(offsetof(Runtime, stop)));
      follow_link(a);
    });
  }

  static void pass_turn(x86::Assembler& a) {
    a.call(workspace_field(offsetof(Workspace, pass_turn)));
    follow_link(a);
  }

  void go_to(const Link* link, bool is_backwards) {
    a_.mov(x86::rax, link);
    if (is_backwards) {
      if (!yield_.isValid()) emit_yield_later();
      a_.cmp(turn_left(), 0);
      a_.jle(yield_);
    }
    follow_link(a_);
  }

  void emit_yield_later() {
    code_.emit_later([&a = a_, yield = yield_ = a_.newLabel()] {
      a.bind(yield);
      a.mov(wave_field(offsetof(Wave, status), sizeof(WaveStatus)), WaveStatus::yielding);
      pass_turn(a);
    });
  }

  CodeBuffer& code_;
  x86::Assembler& a_;
  asmjit::Operand exec_;
  asmjit::Label yield_;
};

}  // namespace

void take_seat(x86::Assembler& a, const x86::Gpq& seat) {
  a.mov(kWaveRegister, x86::qword_ptr(seat, offsetof(Seat, wave)));
  a.mov(kVgprRegister, x86::qword_ptr(seat, offsetof(Seat, vgprs)));
}

void emit_exit(CodeBuffer& code, const Region& region, const Wiring& wiring, ScalarRegisters& registers,
               ScalarEmitter& scalars) {
  x86::Assembler& a = code.a;
  const Exit& exit = region.exit;
  if (exit.context.mode != region.context.mode)
    a.mov(wave_field(offsetof(Wave, mode), sizeof(Mode)), exit.context.mode.bits);
  if (exit.instructions != 0) {
    a.add(wave_field(offsetof(Wave, executed), sizeof(uint64_t)), exit.instructions);
    a.sub(turn_left(), exit.instructions + (exit.may_spin ? Wave::kCostOfSpin : 0));
  }
  if (exit.kind == Exit::Kind::step) {
    a.mov(x86::rsi, wiring.step);
    a.call(workspace_field(offsetof(Workspace, run_step)));
    return follow_link(a);
  }
  const Value exec = region.nodes.back().operands[0], condition = region.nodes.back().operands[1];
  ExitEmitter ways(code, region.constant(exec) ? asmjit::Operand() : registers.register_or_memory(exec));
  if (exit.kind == Exit::Kind::barrier || exit.kind == Exit::Kind::end)
    return ways.end_turn(wiring.next,
                         exit.kind == Exit::Kind::barrier ? WaveStatus::at_barrier : WaveStatus::ended);
  if (region.constant(condition))
    return region.is_all_ones(condition) ? ways.go(wiring.target, exit.target_is_behind)
                                         : ways.go(wiring.next, false);
  // A jump backwards is mostly taken, and one forwards mostly not.
  const asmjit::Label other_way = a.newLabel();
  const x86::CondCode jumps = scalars.test(condition);
  const bool is_likely = exit.target_is_behind || exit.kind == Exit::Kind::sweep;
  a.j(is_likely ? x86::negateCond(jumps) : jumps, other_way);
  ways.go(is_likely ? wiring.target : wiring.next, exit.target_is_behind);
  a.bind(other_way);
  ways.go(is_likely ? wiring.next : wiring.target, false);
}

}  // namespace gcn::emu::jit
