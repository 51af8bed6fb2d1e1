// Fills an instruction's operand slots from registers, numbers and symbols.
#pragma once

#include "asm/sema/attempt.hpp"

namespace gcn::as {

bool bind_operand(Attempt& attempt, const isa::Parameter& parameter, const Operand& written);

}  // namespace gcn::as
