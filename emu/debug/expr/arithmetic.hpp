// C's operators and conversions, on loaded scalars. They throw Error for operands of other types.
#pragma once

#include "emu/debug/expr/syntax.hpp"
#include "emu/debug/expr/value.hpp"

namespace gcn::debug {

bool is_true(const Value& value);
Value truth_value(bool truth);

/// As a cast does. A float that becomes raw bits keeps its bits, so that `set v2 = 1.5` stores a float.
Value convert(const Value& value, const Type& type);

Value apply_unary(Operator op, const Value& operand);
Value apply_binary(Operator op, const Value& left, const Value& right);

}  // namespace gcn::debug
