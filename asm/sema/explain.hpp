// The messages for a statement that does not fit: each names the rule, and the fix where there is one.
// All return false.
#pragma once

#include "asm/sema/attempt.hpp"
#include "isa/codec/rules.hpp"

namespace gcn::as {

bool explain_operand_count(Attempt& attempt, std::span<const Operand> written, size_t expected);
bool explain_kind(Attempt& attempt, const isa::Parameter& parameter, const Operand& written,
                  const isa::Operand& operand);
bool explain_source_modifier(Attempt& attempt, const isa::Parameter& parameter, const Operand& written,
                             const isa::Operand& operand);
bool explain_symbol(Attempt& attempt, const Operand& written, isa::Accepts accepts);
bool explain_unknown_modifier(Attempt& attempt, const Operand& written);
bool explain_foreign_modifier(Attempt& attempt, const Operand& written, isa::Modifier modifier);
bool explain_violation(Attempt& attempt, isa::Violation violation, std::string_view where);

}  // namespace gcn::as
