// The end of a region: counts, branches, and passing the turn to the next wave.
#pragma once

#include "emu/jit/back_end.hpp"
#include "emu/jit/x86/code_buffer.hpp"
#include "emu/jit/x86/scalar_emitter.hpp"

namespace gcn::emu::jit {

void emit_exit(CodeBuffer& code, const Region& region, const Wiring& wiring, ScalarRegisters& registers,
               ScalarEmitter& scalars);

/// To the code of the link in rax.
inline void follow_link(x86::Assembler& a) { a.jmp(x86::qword_ptr(x86::rax, offsetof(Link, code))); }
/// Sets the registers that lead to the wave of a seat.
void take_seat(x86::Assembler& a, const x86::Gpq& seat);

}  // namespace gcn::emu::jit
