#include "asm/syntax/parser.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <limits>
#include <utility>

#include "asm/source/comments.hpp"
#include "asm/source/source_error.hpp"
#include "asm/syntax/grammar.hpp"
#include "isa/support/text.hpp"

int gcn_lex(GCN_STYPE* value, GCN_LTYPE* span, gcn::as::Parser& parser) {
  const gcn::as::Token token = parser.next_token(*span);
  std::memcpy(value, &token.integer, sizeof token.integer);  // Whichever member is in use.
  return token.kind;
}

namespace gcn::as {
namespace {

bool is_word_token(int kind) {
  return kind == TOKEN_NAME || kind == TOKEN_REGISTER || kind == TOKEN_REGISTER_FILE;
}

// After these, only a number can follow, so `s0` is a symbol there.
bool continues_expression(int kind) {
  return kind == '+' || kind == '*' || kind == '/' || kind == TOKEN_SHIFT_LEFT || kind == TOKEN_SHIFT_RIGHT;
}

// Outside instructions LLVM takes the bits of a floating-point number, and square brackets group.
int kind_in_expression(int kind) {
  return kind == TOKEN_REAL ? TOKEN_INTEGER : kind == '[' ? '(' : kind == ']' ? ')' : kind;
}

// Sources for version 2 read these. Later ones define them, and want to find them undefined.
std::string_view later_name_of(std::string_view name) {
  if (name == ".option.machine_version_major") return ".amdgcn.gfx_generation_number";
  if (name == ".option.machine_version_minor") return ".amdgcn.gfx_generation_minor";
  return name == ".option.machine_version_stepping" ? ".amdgcn.gfx_generation_stepping" : name;
}

}  // namespace

bool Parser::means_register(const Token& token, std::string_view text) {
  if (!in_instruction_ || in_register_range_ || continues_expression(previous_token_)) return false;
  if (token.kind == TOKEN_REGISTER_FILE) return in_register_range_ = at('[');
  if (!has_capitals(text)) {
    return previous_token_ != ':' || !symbols_.is_defined(text);
  }
  if (symbols_.is_defined(text) || user_names_.contains(text)) return false;
  if (!capital_registers_.contains(text)) capital_registers_.emplace(text);
  return true;
}

bool Parser::resolve_register_name(Token& token, std::string_view text) {
  const auto found = register_names_.find(text);
  if (found == register_names_.end() || !in_instruction_ || at(':') || at('(') || previous_token_ == ':')
    return false;
  if (in_register_range_ || continues_expression(previous_token_))
    fail(text, "'{0}' names a register, not a number; write {0} alone, or {0}[1] for part of a range", text);
  token.reg = found->second;
  token.kind = (in_register_range_ = at('[')) ? TOKEN_NAMED_RANGE : TOKEN_REGISTER;
  return true;
}

void Parser::classify_name(Token& token, std::string_view text) const {
  const char following = *skip_blanks(cursor_);
  const bool may_be_operand = in_instruction_ && !in_register_range_;
  token.kind = may_be_operand && following == ':' ? TOKEN_KEY : TOKEN_NAME;
  if (following != '(') return;
  if (is_function(text)) {
    token.kind = TOKEN_FUNCTION;
  } else if (may_be_operand) {
    token.kind = TOKEN_CALL;
  }
}

Token Parser::next_token(TextSpan& span) {
  if (start_token_ != 0) {
    span = {cursor_, cursor_};
    return {.kind = previous_token_ = std::exchange(start_token_, 0)};
  }
  Token token = scan_token(cursor_);
  span = {token.begin, cursor_};
  if (is_word_token(token.kind)) {
    const bool is_register = (token.kind != TOKEN_NAME && means_register(token, span)) ||
                             (!register_names_.empty() && resolve_register_name(token, span));
    if (!is_register) classify_name(token, span);
  } else if (!in_instruction_) {
    token.kind = kind_in_expression(token.kind);
  } else if (token.kind == ']') {
    in_register_range_ = false;
  }
  token_before_ = std::exchange(previous_token_, token.kind);
  // Commas are optional, so `v1+1` would otherwise be two operands.
  const bool is_sum = token.kind == '+' || (token.kind == '-' && token.begin[-1] > ' ');
  if (is_sum && in_instruction_ &&
      (token_before_ == TOKEN_REGISTER || token_before_ == ']' || token_before_ == TOKEN_REAL))
    reject(span);
  return token;
}

Term Parser::symbol_term(std::string_view name) {
  if (name == ".") return SymbolTable::term(symbols_.anonymous_label(here_()));
  if (name.starts_with(".option.") && !symbols_.is_defined(name)) name = later_name_of(name);
  return SymbolTable::term(symbols_[name.starts_with('"') ? name.substr(1, name.size() - 2) : name]);
}

Term Parser::call(std::string_view function, size_t count) {
  const Term result = call_function(function, std::span(arguments_).last(count), symbols_, function_facts_);
  arguments_.resize(arguments_.size() - count);
  return result;
}

void Parser::reject(std::string_view token) const {
  if (token.empty()) fail(token, "the line ends too soon: a value or a closing bracket is missing");
  if (token == "@") {
    fail(token,
         "unknown relocation; there are @rel32@lo, @abs32@lo and @gotpcrel32@lo, the same with @hi, "
         "@rel64, @abs64 and @gotpcrel");
  }
  if (token == "#")
    fail(token, "unexpected '#'; a comment starts with ';' or '//', and a number needs no prefix");
  if (token == "=" && in_instruction_)
    fail(token, "unexpected '='; a modifier takes a colon, as in offset:16");
  const bool is_operator = token.find_first_of("+-*/%<>&^") == 0;
  if (is_operator && token_before_ == TOKEN_REAL)
    fail(token, "a floating-point number cannot be part of an expression");
  if (is_operator && (token_before_ == TOKEN_REGISTER || token_before_ == ']')) {
    fail(token, "a register cannot be part of an expression; compute its number in brackets, as in v[n+1]");
  }
  fail(token, "unexpected '{}'", token);
}

Term Parser::parse(int start_token) {
  start_token_ = start_token;
  in_instruction_ = start_token == TOKEN_START_OPERANDS;
  in_register_range_ = false;
  arguments_.clear();
  Term result{};
  gcn_parse(*this, symbols_, operands_, result);
  return result;
}

void Parser::push_word(std::string_view text) {
  if (const auto named = register_names_.find(text); named != register_names_.end())
    return operands_.push(named->second, text);
  const char* end = text.data();
  const Token token = scan_token(end);
  token.kind == TOKEN_REGISTER ? operands_.push(token.reg, text)
                               : operands_.push(symbols_.settle(symbol_term(text)), text);
}

void Parser::push_plain(const PlainOperand& plain) {
  using Kind = PlainOperand::Kind;
  if (plain.kind == Kind::reg) return operands_.push(plain.reg, plain.text);
  if (plain.kind == Kind::integer) return operands_.push(constant_term(plain.value), plain.text);
  if (plain.kind == Kind::word) return push_word(plain.text);
  const size_t mark = operands_.open();
  operands_.push(constant_term(plain.value), plain.number);
  operands_.close(plain.kind == Kind::named ? Operand::Kind::named : Operand::Kind::call, mark,
                  TextSpan{plain.text.data(), plain.number.data() - 1}, plain.text);
}

std::span<Operand> Parser::operands() {
  operands_.clear();
  // The grammar would make the same of the plain ones, and take three times as long.
  char separator = ' ';
  for (;;) {
    const PlainOperand plain = scan_plain_operand(cursor_);
    if (plain.kind == PlainOperand::Kind::none) break;
    push_plain(plain);
    operands_.top().separator = std::exchange(separator, plain.has_comma ? ',' : ' ');
  }
  if (at_end()) return operands_.operands();
  const size_t plain_count = operands_.operands().size();
  parse(TOKEN_START_OPERANDS);
  operands_.operands()[plain_count].separator = separator;
  return operands_.operands();
}

bool Parser::at_end() const {
  const char* next = skip_blanks(cursor_);
  if (*next == '\n' || *next == ';') return true;
  if (*next > ' ' && *next != '/') return false;
  return scan_token(next).kind == TOKEN_END;
}

bool Parser::at_number() const {
  const char next = *skip_blanks(cursor_);
  return next >= '0' && next <= '9';
}

bool Parser::accept(char c) {
  if (!at(c)) return false;
  last_ = skip_blanks(cursor_);
  cursor_ = last_ + 1;
  return true;
}

bool Parser::accept_word(std::string_view word) {
  const char* end = cursor_;
  const Token token = scan_token(end);
  if (!equals_ignoring_case(TextSpan{token.begin, end}, word)) return false;
  last_ = token.begin;
  cursor_ = end;
  return true;
}

void Parser::expected(std::string_view what) const {
  const char* end = cursor_;
  const Token token = scan_token(end);
  const std::string_view found = TextSpan{token.begin, end};
  if (found.empty()) fail(found, "expected {}", what);
  fail(found, "expected {}, not '{}'", what, found);
}

void Parser::expect(char c) {
  if (!accept(c)) expected(fmt::format("'{}'", c));
}

void Parser::expect_end() {
  if (!at_end()) expected("the end of the line");
}

Term Parser::expression() {
  last_ = skip_blanks(cursor_);
  const char* next = cursor_;
  if (const PlainOperand plain = scan_plain_operand(next); plain.kind == PlainOperand::Kind::integer) {
    cursor_ = plain.text.data() + plain.text.size();
    return constant_term(plain.value);
  }
  const Term term = symbols_.settle(parse(TOKEN_START_EXPRESSION));
  while (cursor_[-1] == ' ' || cursor_[-1] == '\t') --cursor_;
  return term;
}

int64_t Parser::constant() {
  const Term term = expression();
  return symbols_.number(term, last());
}

int64_t Parser::constant(std::string_view what, int64_t least, int64_t most) {
  const int64_t value = constant();
  if (value < least || value > most)
    fail(last(), "{} must be from {} to {}, not {}", what, least, most, value);
  return value;
}

uint32_t Parser::plain_number(std::string_view what, uint32_t most) {
  if (!at_number()) expected(what);
  const Token token = scan_token(cursor_);
  last_ = token.begin;
  if (token.kind != TOKEN_INTEGER || static_cast<uint64_t>(token.integer) > most) {
    fail(last(), "{} must be from 0 to {}", what, most);
  }
  return static_cast<uint32_t>(token.integer);
}

__uint128_t Parser::wide_constant() {
  if (!at_number()) expected("a number");
  const std::string_view digits = word();
  const bool has_prefix =
      digits.size() > 2 && digits[0] == '0' && (to_lower(digits[1]) == 'x' || to_lower(digits[1]) == 'b');
  const char* allowed = !has_prefix                  ? "0123456789"
                        : to_lower(digits[1]) == 'b' ? "01"
                                                     : "0123456789abcdefABCDEF";
  if (digits.find_first_not_of(allowed, has_prefix ? 2 : 0) != digits.npos) {
    fail(digits, "expected a plain number");
  }
  return wide_integer(digits);
}

template <typename Real>
Real Parser::real() {
  const Real sign = accept('-') ? -1 : 1;
  accept('+');
  if (accept_word("inf") || accept_word("infinity")) return sign * std::numeric_limits<Real>::infinity();
  if (accept_word("nan")) return std::bit_cast<double>(sign < 0 ? UINT64_MAX : uint64_t{INT64_MAX});
  const char* end = cursor_;
  const Token token = scan_token(end);
  const std::string_view text = TextSpan{token.begin, end};
  const bool looks_octal =
      text.size() > 1 && text[0] == '0' && text.find_first_not_of("0123456789") == text.npos;
  if (token.kind != TOKEN_REAL && !looks_octal) return sign * static_cast<Real>(constant());
  last_ = token.begin;
  cursor_ = end;
  // A float made from the double would be rounded twice.
  return sign * (sizeof(Real) == sizeof(float) ? std::strtof(token.begin, nullptr)
                                               : std::strtod(token.begin, nullptr));
}

template float Parser::real();
template double Parser::real();

std::string_view Parser::name() {
  const char* end = cursor_;
  const Token token = scan_token(end);
  if (!is_word_token(token.kind) && token.kind != TOKEN_STRING) expected("a name");
  last_ = token.begin;
  cursor_ = end;
  return token.kind == TOKEN_STRING ? last().substr(1, last().size() - 2) : last();
}

std::string_view Parser::plain_name() {
  const char* end = cursor_;
  const int kind = scan_token(end).kind;
  const std::string_view text = name();
  if (kind == TOKEN_STRING) fail(text, "this name cannot be in quotes");
  if (kind == TOKEN_REGISTER) fail(text, "'{}' is a register; choose another name", text);
  return text;
}

std::string Parser::string() {
  if (!at('"')) expected("a string in double quotes");
  return unescape(name());
}

std::string_view Parser::word() {
  if (at('"')) return name();
  const char* begin = skip_blanks(cursor_);
  const char* end = begin;
  while (static_cast<unsigned char>(*end) > ' ' && *end != ',' && *end != ';') ++end;
  if (end == begin) expected("a name");
  last_ = begin;
  cursor_ = end;
  return last();
}

std::string_view Parser::rest() {
  last_ = skip_blanks(cursor_);
  cursor_ = find_comment(last_);
  return trim(last());
}

}  // namespace gcn::as
