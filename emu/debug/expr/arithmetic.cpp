#include "emu/debug/expr/arithmetic.hpp"

#include <algorithm>
#include <cmath>

#include "emu/debug/error.hpp"
#include "emu/debug/expr/reals.hpp"

namespace gcn::debug {
namespace {

void require_scalar(const Value& value) {
  if (!value.type->is_scalar()) throw Error("a number is needed here, not '{}'", name_of(*value.type));
}

uint64_t saturated_integer(double number) {
  if (std::isnan(number)) return 0;
  if (number >= 0x1p64) return UINT64_MAX;
  if (number >= 0) return static_cast<uint64_t>(number);
  return static_cast<uint64_t>(static_cast<int64_t>(std::max(number, -0x1p63)));
}

const Type& promoted(const Type& type) {
  if (type.size < 4) return builtin_type("int");
  if (type.is(Type::Kind::bits)) return type;
  if (type.is(Type::Kind::signed_integer)) return builtin_type(type.size == 4 ? "int" : "long");
  return builtin_type(type.size == 4 ? "uint" : "ulong");
}

const Type& common_integer_type(const Type& left, const Type& right) {
  const Type& a = promoted(left);
  const Type& b = promoted(right);
  if (a.size != b.size) return a.size > b.size ? a : b;
  return a.is(Type::Kind::signed_integer) ? b : a;
}

template <class Number>
std::optional<bool> compare_numbers(Operator op, Number a, Number b) {
  switch (op) {
    case Operator::less: return a < b;
    case Operator::less_equal: return a <= b;
    case Operator::greater: return a > b;
    case Operator::greater_equal: return a >= b;
    case Operator::equal: return a == b;
    case Operator::not_equal: return a != b;
    default: return std::nullopt;
  }
}

/// Where the other operand is a float, a register's raw bits are read as a float too.
Value as_float_operand(Value value) {
  if (value.type->is(Type::Kind::bits) && is_size_of_a_real(value.type->size)) {
    value.type = &real_type_of_size(value.type->size);
  }
  return value;
}

Value apply_to_reals(Operator op, const Value& left, const Value& right) {
  const auto real_size = [](const Value& value) {
    return value.type->is(Type::Kind::real) ? value.type->size : 0;
  };
  const Type& type = builtin_type(std::max(real_size(left), real_size(right)) == 8 ? "double" : "float");
  const double a = left.as_real();
  const double b = right.as_real();
  if (const std::optional<bool> truth = compare_numbers(op, a, b)) return truth_value(*truth);
  switch (op) {
    case Operator::add: return Value::of_real(type, a + b);
    case Operator::subtract: return Value::of_real(type, a - b);
    case Operator::multiply: return Value::of_real(type, a * b);
    case Operator::divide: return Value::of_real(type, a / b);
    default: throw Error("that operator needs integers, not floats");
  }
}

uint64_t divide_integers(Operator op, uint64_t a, uint64_t b, bool is_signed) {
  if (b == 0) throw Error("division by zero");
  const bool wants_quotient = op == Operator::divide;
  if (!is_signed) return wants_quotient ? a / b : a % b;
  // The most negative number over -1 would trap on the host.
  if (b == UINT64_MAX) return wants_quotient ? 0 - a : 0;
  const auto dividend = static_cast<int64_t>(a);
  const auto divisor = static_cast<int64_t>(b);
  return wants_quotient ? dividend / divisor : dividend % divisor;
}

/// As in OpenCL C, the count is taken modulo the width.
Value shift_integer(Operator op, const Value& left, const Value& right) {
  const Type& type = promoted(*left.type);
  const uint64_t count = right.raw_bits() % (8 * type.size);
  const int64_t number = left.as_integer();
  if (op == Operator::shift_left) return Value::of_bits(type, static_cast<uint64_t>(number) << count);
  return Value::of_bits(
      type, left.type->is(Type::Kind::signed_integer) ? number >> count : left.raw_bits() >> count);
}

Value apply_to_integers(Operator op, const Value& left, const Value& right) {
  if (op == Operator::shift_left || op == Operator::shift_right) return shift_integer(op, left, right);
  const Type& type = common_integer_type(*left.type, *right.type);
  const bool is_signed = type.is(Type::Kind::signed_integer);
  const auto a = static_cast<uint64_t>(convert(left, type).as_integer());
  const auto b = static_cast<uint64_t>(convert(right, type).as_integer());
  const auto truth = is_signed ? compare_numbers<int64_t>(op, a, b) : compare_numbers(op, a, b);
  if (truth) return truth_value(*truth);
  switch (op) {
    case Operator::add: return Value::of_bits(type, a + b);
    case Operator::subtract: return Value::of_bits(type, a - b);
    case Operator::multiply: return Value::of_bits(type, a * b);
    case Operator::bit_and: return Value::of_bits(type, a & b);
    case Operator::bit_xor: return Value::of_bits(type, a ^ b);
    case Operator::bit_or: return Value::of_bits(type, a | b);
    default: return Value::of_bits(type, divide_integers(op, a, b, is_signed));
  }
}

Value apply_to_pointer(Operator op, const Value& pointer, const Value& other) {
  const uint64_t address = pointer.raw_bits();
  const auto number = static_cast<uint64_t>(other.as_integer());
  if (const std::optional<bool> truth = compare_numbers(op, address, number)) return truth_value(*truth);
  const uint64_t stride = std::max<uint64_t>(pointer.type->element->size, 1);
  if (other.type->is_integer() && op == Operator::add) {
    return Value::of_bits(*pointer.type, address + number * stride);
  }
  if (other.type->is_integer() && op == Operator::subtract) {
    return Value::of_bits(*pointer.type, address - number * stride);
  }
  if (other.type->is(Type::Kind::pointer) && op == Operator::subtract) {
    return Value::of_bits(builtin_type("long"),
                          divide_integers(Operator::divide, address - number, stride, true));
  }
  throw Error("that operator does not take a pointer; cast it to ulong");
}

}  // namespace

bool is_true(const Value& value) {
  require_scalar(value);
  return value.type->is(Type::Kind::real) ? value.as_real() != 0 : value.raw_bits() != 0;
}

Value truth_value(bool truth) { return Value::of_bits(builtin_type("int"), truth ? 1 : 0); }

Value convert(const Value& value, const Type& type) {
  if (!type.is_scalar()) throw Error("cannot convert '{}' to '{}'", name_of(*value.type), name_of(type));
  require_scalar(value);
  if (type.is(Type::Kind::boolean)) return Value::of_bits(type, is_true(value) ? 1 : 0);
  if (type.is(Type::Kind::real)) return Value::of_real(type, value.as_real());
  if (!value.type->is(Type::Kind::real)) return Value::of_bits(type, value.as_integer());
  if (type.is(Type::Kind::bits) && is_size_of_a_real(type.size)) {
    return Value::of_bits(type, convert(value, real_type_of_size(type.size)).raw_bits());
  }
  return Value::of_bits(type, saturated_integer(value.as_real()));
}

Value apply_unary(Operator op, const Value& operand) {
  require_scalar(operand);
  if (op == Operator::logical_not) return truth_value(!is_true(operand));
  if (op == Operator::plus) return convert(operand, *operand.type);
  if (operand.type->is(Type::Kind::real)) {
    if (op == Operator::complement) throw Error("'~' needs an integer, not a float");
    return Value::of_real(*operand.type, -operand.as_real());
  }
  const auto number = static_cast<uint64_t>(operand.as_integer());
  return Value::of_bits(promoted(*operand.type), op == Operator::negate ? 0 - number : ~number);
}

Value apply_binary(Operator op, const Value& left, const Value& right) {
  require_scalar(left);
  require_scalar(right);
  if (left.type->is(Type::Kind::pointer)) return apply_to_pointer(op, left, right);
  if (right.type->is(Type::Kind::pointer) && op == Operator::add) return apply_to_pointer(op, right, left);
  if (left.type->is(Type::Kind::real) || right.type->is(Type::Kind::real)) {
    return apply_to_reals(op, as_float_operand(left), as_float_operand(right));
  }
  return apply_to_integers(op, left, right);
}

}  // namespace gcn::debug
