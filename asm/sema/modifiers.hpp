// Reads what follows the operands: `offset:16`, `glc`, `op_sel:[0,1]`, `row_shl:1`.
#pragma once

#include <optional>
#include <span>

#include "asm/sema/attempt.hpp"

namespace gcn::as {

// The modifier that `written` names, on whatever instruction.
std::optional<isa::Modifier> modifier_named(const Operand& written);

// A typed buffer instruction's older spelling: `dfmt:4, nfmt:7` before the last operand.
bool is_split_format(const Operand& written);

bool bind_modifiers(Attempt& attempt, std::span<const Operand> split_format,
                    std::span<const Operand> written);

}  // namespace gcn::as
