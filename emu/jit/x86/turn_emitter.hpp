// Passes the turn among the waves of a workgroup without leaving compiled code, in the usual cases: the next
// wave resumes where this one did, or all wait at one barrier. The order is that of exec's Worker.
#pragma once

#include "emu/jit/x86/workspace.hpp"

namespace gcn::emu::jit {

/// For a wave that has ended or waits at a barrier, with its status and pc set, and its Link in rax.
/// Behind this code the next wave has the turn, at the Link in rax. Both other ways change nothing.
void emit_turn_of_next_wave(x86::Assembler& assembler, const asmjit::Label& is_last,
                            const asmjit::Label& is_unusual);

/// A routine for the last wave, in the same state. If it releases the barrier, it gives the first wave the
/// turn, and sets the zero flag.
void emit_release_of_barrier(x86::Assembler& assembler);

}  // namespace gcn::emu::jit
