#include <algorithm>
#include <array>
#include <utility>

#include "emu/debug/error.hpp"
#include "emu/debug/expr/lexer.hpp"
#include "emu/debug/expr/syntax.hpp"

namespace gcn::debug {
namespace {

struct OperatorSpelling {
  std::string_view text;
  Operator op;
  /// Higher binds tighter.
  int precedence = 0;
};

// clang-format off
constexpr std::array<OperatorSpelling, 7> kPrefixOperators{{
    {"-", Operator::negate}, {"+", Operator::plus}, {"!", Operator::logical_not}, {"~", Operator::complement},
    {"*", Operator::dereference}, {"&", Operator::address_of}, {"sizeof", Operator::size_of},
}};
constexpr std::array<OperatorSpelling, 19> kInfixOperators{{
    {"*", Operator::multiply, 11}, {"/", Operator::divide, 11}, {"%", Operator::remainder, 11},
    {"+", Operator::add, 10}, {"-", Operator::subtract, 10},
    {"@", Operator::repeat, 9},
    {"<<", Operator::shift_left, 8}, {">>", Operator::shift_right, 8},
    {"<", Operator::less, 7}, {"<=", Operator::less_equal, 7},
    {">", Operator::greater, 7}, {">=", Operator::greater_equal, 7},
    {"==", Operator::equal, 6}, {"!=", Operator::not_equal, 6},
    {"&", Operator::bit_and, 5}, {"^", Operator::bit_xor, 4}, {"|", Operator::bit_or, 3},
    {"&&", Operator::logical_and, 2}, {"||", Operator::logical_or, 1},
}};
// clang-format on

const OperatorSpelling* find_operator(std::span<const OperatorSpelling> table, const Token& token) {
  const auto found = std::ranges::find(table, token.text, &OperatorSpelling::text);
  return found == table.end() ? nullptr : &*found;
}

std::optional<Space> space_named(std::string_view word) {
  if (word.starts_with("__")) word.remove_prefix(2);
  if (word == "global" || word == "constant") return Space::global;
  if (word == "local") return Space::lds;
  if (word == "private") return Space::scratch;
  if (word == "region") return Space::gds;
  return std::nullopt;
}

void check_expression_depth(unsigned depth) {
  if (depth > kMaxExpressionDepth) {
    throw Error("the expression is nested more than {} levels deep", kMaxExpressionDepth);
  }
}

void adopt_operand(Expression& parent, Expression operand) {
  parent.height = std::max(parent.height, operand.height + 1);
  check_expression_depth(parent.height);
  parent.operands.push_back(std::move(operand));
}

template <class... Operands>
Expression with_operands(Expression parent, Operands... operands) {
  (adopt_operand(parent, std::move(operands)), ...);
  return parent;
}

class ExpressionParser {
 public:
  explicit ExpressionParser(std::string_view text) : tokens_(tokenise(text)) {}

  Expression whole() {
    Expression result = conditional(0);
    if (peek().kind != Token::Kind::end) fail("an operator");
    return result;
  }

 private:
  using Kind = Expression::Kind;

  const Token& peek(size_t ahead = 0) const { return tokens_[std::min(next_ + ahead, tokens_.size() - 1)]; }

  bool accept(std::string_view text) {
    const bool matches = peek().text == text;
    if (matches) ++next_;
    return matches;
  }

  [[noreturn]] void fail(std::string_view expected) const {
    if (peek().kind == Token::Kind::end) throw Error("expected {} at the end of the expression", expected);
    throw Error("expected {} before '{}'", expected, peek().text);
  }

  void expect(std::string_view text) {
    if (!accept(text)) fail(fmt::format("'{}'", text));
  }

  std::string name(std::string_view expected) {
    if (peek().kind != Token::Kind::name) fail(expected);
    return std::string(tokens_[next_++].text);
  }

  Expression conditional(unsigned depth) {
    Expression condition = binary(1, depth);
    if (!accept("?")) return condition;
    Expression if_true = conditional(depth + 1);
    expect(":");
    return with_operands({.kind = Kind::conditional}, std::move(condition), std::move(if_true),
                         conditional(depth + 1));
  }

  Expression binary(int least_precedence, unsigned depth) {
    Expression left = unary(depth);
    for (;;) {
      const OperatorSpelling* infix = find_operator(kInfixOperators, peek());
      if (infix == nullptr || infix->precedence < least_precedence) return left;
      ++next_;
      Expression right = binary(infix->precedence + 1, depth + 1);
      left = with_operands({.kind = Kind::binary, .op = infix->op}, std::move(left), std::move(right));
    }
  }

  Expression unary(unsigned depth) {
    check_expression_depth(depth);
    if (const OperatorSpelling* prefix = find_operator(kPrefixOperators, peek())) {
      ++next_;
      if (prefix->op == Operator::size_of && at_cast()) return size_of_type();
      return with_operands({.kind = Kind::unary, .op = prefix->op}, unary(depth + 1));
    }
    if (!at_cast()) return postfix(primary(depth), depth);
    Expression cast = type_in_parentheses();
    return with_operands(std::move(cast), unary(depth + 1));
  }

  /// A cast is recognised by its syntax alone, since the user's type names are known only at a stop.
  bool at_cast() const {
    if (peek().text != "(") return false;
    size_t ahead = 1;
    while (peek(ahead).kind == Token::Kind::name) ++ahead;
    const size_t words = ahead - 1;
    while (peek(ahead).text == "*") ++ahead;
    if (words == 0 || peek(ahead).text != ")" || peek(1).text == "sizeof") return false;
    const Token& after = peek(ahead + 1);
    const bool has_operand = after.kind == Token::Kind::name || after.kind == Token::Kind::number ||
                             after.text == "(" || after.text == "~" || after.text == "!";
    return ahead > 2 || has_operand || find_builtin_type(peek(1).text) != nullptr;
  }

  Expression type_in_parentheses() {
    Expression cast{.kind = Kind::cast};
    expect("(");
    while (peek().kind == Token::Kind::name) {
      const std::string word = name("a type");
      if (word == "const" || word == "volatile") continue;
      if (const std::optional<Space> space = space_named(word)) {
        cast.space = space;
      } else if (cast.name == "unsigned") {
        cast.name = "u" + word;
      } else {
        cast.name += cast.name.empty() ? word : " " + word;
      }
    }
    while (accept("*")) check_expression_depth(++cast.stars);
    expect(")");
    return cast;
  }

  Expression size_of_type() {
    return with_operands({.kind = Kind::unary, .op = Operator::size_of}, type_in_parentheses());
  }

  Expression primary(unsigned depth) {
    if (peek().kind == Token::Kind::number) return {.literal = tokens_[next_++].number};
    if (accept("(")) {
      Expression inner = conditional(depth + 1);
      expect(")");
      return inner;
    }
    Expression named{.kind = Kind::name, .name = name("a value")};
    if (!accept("(")) return named;
    named.kind = Kind::call;
    adopt_operand(named, conditional(depth + 1));
    expect(")");
    return named;
  }

  Expression postfix(Expression base, unsigned depth) {
    for (;;) {
      if (accept("[")) {
        base = with_operands({.kind = Kind::index}, std::move(base), conditional(depth + 1));
        if (accept(":")) adopt_operand(base, conditional(depth + 1));
        expect("]");
      } else if (accept(".") || accept("->")) {
        base = with_operands({.kind = Kind::member, .name = name("a member's name")}, std::move(base));
      } else {
        return base;
      }
    }
  }

  std::vector<Token> tokens_;
  size_t next_ = 0;
};

}  // namespace

Expression parse_expression(std::string_view text) { return ExpressionParser(text).whole(); }

}  // namespace gcn::debug
