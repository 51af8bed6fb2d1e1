// Turns a written number into an inline constant or a literal.
#pragma once

#include "asm/sema/attempt.hpp"

namespace gcn::as {

// `operand` comes with its type and modifiers. Where the encoding has no bits for neg and abs, they are
// applied to the number.
bool bind_number(Attempt& attempt, const Operand& written, isa::Accepts accepts, bool forces_literal,
                 isa::Operand& operand);

}  // namespace gcn::as
