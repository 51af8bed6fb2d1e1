#include "emu/jit/x86/turn_emitter.hpp"

namespace gcn::emu::jit {
namespace {

constexpr x86::Gpq kOther = x86::rsi;
constexpr x86::Gpq kGroupTurnLeft = x86::rdi;

x86::Mem of_turns(size_t field) {
  return workspace_field(offsetof(Workspace, turns) + field, sizeof(uint64_t));
}
x86::Mem status_of_other() { return x86::byte_ptr(kOther, offsetof(Wave, status)); }
x86::Mem pc_of_other() { return x86::qword_ptr(kOther, offsetof(Wave, pc)); }
x86::Mem turn_left() { return wave_field(offsetof(Wave, turn_left), sizeof(int64_t)); }

void count_turn(x86::Assembler& a) {
  a.mov(kGroupTurnLeft, turn_left());
  a.sub(kGroupTurnLeft, kWaveTurn);
  a.add(kGroupTurnLeft, of_turns(offsetof(Turns, group_turn_left)));
}

void give_turn_to_other(x86::Assembler& a) {
  a.mov(of_turns(offsetof(Turns, group_turn_left)), kGroupTurnLeft);
  a.mov(kWaveRegister, kOther);
  a.mov(turn_left(), kWaveTurn);
  a.mov(x86::ecx, wave_field(offsetof(Wave, index), sizeof(uint32_t)));
  x86::Mem vgprs = of_turns(offsetof(Turns, vgprs));
  vgprs.setIndex(x86::rcx, 3);
  a.mov(kVgprRegister, vgprs);
  a.imul(x86::ecx, x86::ecx, sizeof(KnownStrides));
  a.lea(x86::rcx, x86::ptr(kWorkspaceRegister, x86::rcx, 0, offsetof(Workspace, known_strides)));
  a.mov(known_strides_pointer(), x86::rcx);
}

}  // namespace

void emit_turn_of_next_wave(x86::Assembler& a, const asmjit::Label& is_last,
                            const asmjit::Label& is_unusual) {
  a.cmp(kWaveRegister, of_turns(offsetof(Turns, last)));
  a.jae(is_last);
  a.lea(kOther, wave_field(sizeof(Wave), 0));
  a.cmp(status_of_other(), WaveStatus::running);
  a.jne(is_unusual);
  a.mov(x86::rdx, of_turns(offsetof(Turns, resume_point)));
  a.mov(x86::rcx, x86::qword_ptr(x86::rdx, offsetof(Link, pc)));
  a.cmp(x86::rcx, pc_of_other());
  a.jne(is_unusual);
  count_turn(a);
  give_turn_to_other(a);
  a.mov(x86::rax, x86::rdx);
}

void emit_release_of_barrier(x86::Assembler& a) {
  const asmjit::Label refuse = a.newLabel();
  const asmjit::Label test = a.newLabel();
  const asmjit::Label wake = a.newLabel();
  a.cmp(kWaveRegister, of_turns(offsetof(Turns, last)));
  a.jne(refuse);
  count_turn(a);
  a.jle(refuse);
  a.mov(x86::rcx, x86::qword_ptr(x86::rax, offsetof(Link, pc)));
  a.mov(kOther, of_turns(offsetof(Turns, first)));
  a.bind(test);
  a.cmp(status_of_other(), WaveStatus::at_barrier);
  a.jne(refuse);
  a.cmp(x86::rcx, pc_of_other());
  a.jne(refuse);
  a.add(kOther, sizeof(Wave));
  a.cmp(kOther, kWaveRegister);
  a.jbe(test);
  a.bind(wake);
  a.sub(kOther, sizeof(Wave));
  a.mov(status_of_other(), WaveStatus::running);
  a.cmp(kOther, of_turns(offsetof(Turns, first)));
  a.jne(wake);
  give_turn_to_other(a);
  a.mov(of_turns(offsetof(Turns, resume_point)), x86::rax);
  a.inc(of_turns(offsetof(Turns, barriers_passed)));
  a.xor_(x86::ecx, x86::ecx);
  a.ret();
  a.bind(refuse);
  a.or_(x86::ecx, 1);
  a.ret();
}

}  // namespace gcn::emu::jit
