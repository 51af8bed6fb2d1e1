// Operands that become small fields: hwreg(), sendmsg(), counters, branches, attributes, export targets.
#pragma once

#include <span>

#include "asm/sema/attempt.hpp"

namespace gcn::as {

bool bind_immediate(Attempt& attempt, const Operand& written);
// s_waitcnt takes any number of operands.
bool bind_wait_counts(Attempt& attempt, std::span<const Operand> written);
bool bind_scalar_offset(Attempt& attempt, const Operand& written);
bool bind_attribute(Attempt& attempt, const Operand& written);
bool bind_interpolant(Attempt& attempt, const Operand& written);
bool bind_export_target(Attempt& attempt, const Operand& written);

}  // namespace gcn::as
