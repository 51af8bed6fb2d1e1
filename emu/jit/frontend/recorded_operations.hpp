// The generic operations of the semantics layer, as recordings.
#pragma once

#include <optional>

#include "emu/jit/frontend/recording.hpp"
#include "isa/codec/instruction.hpp"

namespace gcn::emu::jit {

/// With omod and clamp applied to the value. Nothing if the operation has no generic function, or if its
/// modifiers need the interpreter.
std::optional<Recording> record_operation(const isa::Instruction& instruction, Mode mode,
                                          const isa::Target& target);

/// Whether this is s_and_saveexec_b64 or a relative: its recording takes src0 and EXEC, and gives EXEC.
bool is_exec_operation(isa::Op op);
/// Whether such an operation gives its destination the new EXEC, and not the old one.
bool saves_new_exec(isa::Op op);

}  // namespace gcn::emu::jit
