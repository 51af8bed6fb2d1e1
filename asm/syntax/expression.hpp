#pragma once

#include <cstdint>
#include <string_view>

namespace gcn::as {

struct Symbol;

// clang-format off
enum class Operator : uint8_t {
  add, subtract, multiply, divide, remainder, shift_left, shift_right,
  bit_and, bit_or, bit_xor, or_not, logical_and, logical_or,
  equal, not_equal, less, less_equal, greater, greater_equal,
  maximum, align_to,
};

// The `@rel32@lo` of `table@rel32@lo`.
enum class Variant : uint8_t {
  none, abs32_lo, abs32_hi, abs64, rel32_lo, rel32_hi, rel64, gotpcrel, gotpcrel32_lo, gotpcrel32_hi,
};
// clang-format on

// Only what cannot be worked out while parsing is kept as a tree.
struct Expression {
  enum class Kind : uint8_t { constant, symbol, variant, binary };

  Kind kind;
  Operator op;
  Variant variant;
  bool from_labels;  // Of a constant: see Term.
  union {
    int64_t constant;
    Symbol* symbol;
    const Expression* left;
  };
  const Expression* right;
};

// A parsed expression: a number, or else a tree.
struct Term {
  const Expression* tree;
  int64_t value;
  // A distance between labels. LLVM does not know these yet when it encodes an instruction, and so
  // gives them a literal even where an inline constant would do.
  bool from_labels;

  bool is_constant() const { return tree == nullptr; }
};

constexpr Term constant_term(int64_t value) { return {nullptr, value, false}; }

// added - subtracted + constant: all that an object file can express.
struct Value {
  Symbol* added = nullptr;
  Symbol* subtracted = nullptr;
  int64_t constant = 0;
  Variant variant = Variant::none;
  bool from_labels = false;
  // If not, `added` is a symbol that stands in the way, as in `label * 2`.
  bool is_linear = true;

  bool is_constant() const { return added == nullptr && subtracted == nullptr; }
};

// With LLVM's results: comparisons give -1, `&&` and `||` give 1, and `>>` shifts zeros in.
int64_t apply_operator(Operator op, int64_t left, int64_t right);

// With the symbols as they are now. Throws SourceError for a cycle or a division by zero.
// `steps` adds up the work, which has a limit.
Value evaluate(const Expression& expression, size_t& steps);

// Throws SourceError, saying why, unless the value is a number.
int64_t require_constant(const Value& value, std::string_view where);

}  // namespace gcn::as
