#include "asm/syntax/expression.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <unordered_map>

#include "asm/source/limits.hpp"
#include "asm/source/source_error.hpp"
#include "asm/syntax/symbols.hpp"
#include "isa/support/bytes.hpp"

namespace gcn::as {
namespace {

int64_t divide(Operator op, int64_t left, int64_t right) {
  if (right == 0) fail({}, "division by zero");
  if (op == Operator::align_to) return static_cast<int64_t>(round_up(left, right));
  if (right == -1) return op == Operator::divide ? static_cast<int64_t>(-static_cast<uint64_t>(left)) : 0;
  return op == Operator::divide ? left / right : left % right;
}

Value not_linear(const Value& left, const Value& right) {
  Symbol* culprit = nullptr;
  for (Symbol* symbol : {right.subtracted, right.added, left.subtracted, left.added}) {
    if (symbol != nullptr && (culprit == nullptr || !symbol->is_defined())) culprit = symbol;
  }
  return {.added = culprit, .is_linear = false};
}

// Labels of one section cancel out, leaving their distance.
Value sum(const Value& left, Value right, Operator op) {
  if (op == Operator::subtract) {
    if (right.variant != Variant::none) return not_linear(left, right);
    std::swap(right.added, right.subtracted);
  }
  Value total{.constant = apply_operator(op, left.constant, right.constant),
              .variant = std::max(left.variant, right.variant),
              .from_labels = left.from_labels || right.from_labels};
  std::array added{left.added, right.added}, subtracted{left.subtracted, right.subtracted};
  for (Symbol*& plus : added) {
    for (Symbol*& minus : subtracted) {
      if (plus == nullptr || minus == nullptr || total.variant != Variant::none) continue;
      if (plus != minus && !plus->shares_section_with(*minus)) continue;
      total.constant = apply_operator(Operator::add, total.constant, plus->value - minus->value);
      total.from_labels = true;
      plus = minus = nullptr;
    }
  }
  if ((added[0] && added[1]) || (subtracted[0] && subtracted[1])) return not_linear(left, right);
  total.added = added[0] ? added[0] : added[1];
  total.subtracted = subtracted[0] ? subtracted[0] : subtracted[1];
  return total;
}

class Evaluator {
 public:
  explicit Evaluator(size_t& steps) : steps_(steps) {}

  Value value_of(const Expression& expression, size_t depth) {
    if (++steps_ > kMaxEvaluationSteps) {
      give_up("working out the symbols takes more than {} steps", kMaxEvaluationSteps);
    }
    if (depth > kMaxExpressionDepth) {
      give_up("an expression, with the symbols in it, is nested more than {} deep", kMaxExpressionDepth);
    }
    switch (expression.kind) {
      case Expression::Kind::constant:
        return {.constant = expression.constant, .from_labels = expression.from_labels};
      case Expression::Kind::symbol: return value_of(*expression.symbol, depth);
      case Expression::Kind::variant: return with_variant(value_of(*expression.left, depth + 1), expression);
      default:
        return combine(expression.op, value_of(*expression.left, depth + 1),
                       value_of(*expression.right, depth + 1));
    }
  }

 private:
  static Value with_variant(Value value, const Expression& expression) {
    if (!value.is_constant()) {
      value.variant = expression.variant;
    } else if (expression.variant == Variant::abs32_lo || expression.variant == Variant::abs32_hi) {
      value.constant =
          static_cast<uint32_t>(value.constant >> (expression.variant == Variant::abs32_hi ? 32 : 0));
    } else if (expression.variant != Variant::abs64) {
      fail({}, "a relative relocation needs a label, not a number");
    }
    return value;
  }

  static Value combine(Operator op, const Value& left, const Value& right) {
    if (left.is_constant() && right.is_constant()) {
      return {.constant = apply_operator(op, left.constant, right.constant),
              .from_labels = left.from_labels || right.from_labels};
    }
    const bool is_sum = op == Operator::add || op == Operator::subtract;
    return is_sum && left.is_linear && right.is_linear ? sum(left, right, op) : not_linear(left, right);
  }

  Value value_of(Symbol& symbol, size_t depth) {
    if (symbol.state == Symbol::State::constant) {
      return {.constant = symbol.value, .from_labels = symbol.from_labels};
    }
    if (symbol.state != Symbol::State::formula) return {.added = &symbol};
    const auto [known, is_new] = formulas_.try_emplace(&symbol);
    std::optional<Value>& result = known->second;
    if (is_new) result = value_of(*symbol.formula, depth + 1);
    if (!result) fail({}, "'{}' is defined in terms of itself", symbol.name);
    return *result;
  }

  size_t& steps_;
  // Each formula is worked out once. One that has no value yet is being worked out.
  std::unordered_map<const Symbol*, std::optional<Value>> formulas_;
};

}  // namespace

int64_t apply_operator(Operator op, int64_t left, int64_t right) {
  const uint64_t a = left, b = right;
  switch (op) {
    case Operator::add: return static_cast<int64_t>(a + b);
    case Operator::subtract: return static_cast<int64_t>(a - b);
    case Operator::multiply: return static_cast<int64_t>(a * b);
    case Operator::shift_left: return static_cast<int64_t>(a << b % 64);
    case Operator::shift_right: return static_cast<int64_t>(a >> b % 64);
    case Operator::bit_and: return left & right;
    case Operator::bit_or: return left | right;
    case Operator::bit_xor: return left ^ right;
    case Operator::or_not: return left | ~right;
    case Operator::logical_and: return left != 0 && right != 0;
    case Operator::logical_or: return left != 0 || right != 0;
    case Operator::equal: return -int64_t{left == right};
    case Operator::not_equal: return -int64_t{left != right};
    case Operator::less: return -int64_t{left < right};
    case Operator::less_equal: return -int64_t{left <= right};
    case Operator::greater: return -int64_t{left > right};
    case Operator::greater_equal: return -int64_t{left >= right};
    case Operator::maximum: return std::max(left, right);
    default: return divide(op, left, right);
  }
}

Value evaluate(const Expression& expression, size_t& steps) {
  return Evaluator(steps).value_of(expression, 0);
}

int64_t require_constant(const Value& value, std::string_view where) {
  if (value.is_constant()) return value.constant;
  const Symbol& culprit = *not_linear(value, {}).added;
  if (!culprit.is_defined())
    fail(where, "a number is needed here, but '{}' is not defined yet", culprit.name);
  fail(where, "a number is needed here, but '{}' is an address; subtract a label of the same section",
       culprit.name);
}

}  // namespace gcn::as
