#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "asm/syntax/functions.hpp"
#include "asm/syntax/operand_stack.hpp"
#include "asm/syntax/scanner.hpp"
#include "asm/syntax/symbols.hpp"

namespace gcn::as {

// A string_view that Bison can keep on its stack.
struct TextSpan {
  const char* begin;
  const char* end;

  operator std::string_view() const { return {begin, static_cast<size_t>(end - begin)}; }
};

using NameSet = std::set<std::string, std::less<>>;

// Reads one statement, part by part. What does not fit throws SourceError.
class Parser {
 public:
  // `user_names` are spelt like registers in capitals, but are known to be symbols.
  Parser(SymbolTable& symbols, std::function<Position()> here, const NameSet& user_names)
      : symbols_(symbols), here_(std::move(here)), user_names_(user_names), operands_(symbols) {}

  void set_function_facts(const FunctionFacts& facts) { function_facts_ = facts; }

  // `line` must be followed in memory by '\n'.
  void start(std::string_view line) { cursor_ = line.data(); }
  Head head() { return scan_head(cursor_); }
  std::span<Operand> operands();

  bool at_end() const;
  bool at(char c) const { return *skip_blanks(cursor_) == c; }
  bool at_number() const;
  bool accept(char c);
  bool accept_word(std::string_view word);
  void expect(char c);
  void expect_end();

  Term expression();
  int64_t constant();
  int64_t constant(std::string_view what, int64_t least, int64_t most);
  // One token, for numbers that only blanks separate.
  uint32_t plain_number(std::string_view what, uint32_t most);
  __uint128_t wide_constant();
  template <typename Real>  // float or double
  Real real();
  // A symbol's name, which may be in quotes.
  std::string_view name();
  // One without quotes, that is no register's.
  std::string_view plain_name();
  std::string string();
  // Up to a comma or a blank, whatever the characters: a section's name.
  std::string_view word();
  // Unscanned, without a comment.
  std::string_view rest();
  // The text of what was read last.
  std::string_view last() const { return TextSpan{last_, cursor_}; }

  // Calls `read_item` for each of the remaining items, which commas separate.
  template <typename Reader>
  void list(const Reader& read_item) {
    if (at_end()) return;
    do {
      read_item();
    } while (accept(','));
  }

  // Words in capitals that were taken for registers, since no symbol had the name at the time.
  const NameSet& capital_registers() const { return capital_registers_; }

  // Those of `.reg`.
  using RegisterNames = std::map<std::string, Register, std::less<>>;
  RegisterNames& register_names() { return register_names_; }

  // For the grammar.
  Token next_token(TextSpan& span);
  void unread(TextSpan token) { cursor_ = token.begin; }
  Term symbol_term(std::string_view name);
  void push_argument(const Term& term) { arguments_.push_back(term); }
  // With the last `count` arguments.
  Term call(std::string_view function, size_t count);
  [[noreturn]] void reject(std::string_view token) const;

 private:
  Term parse(int start_token);
  void push_word(std::string_view text);
  void push_plain(const PlainOperand& plain);
  bool resolve_register_name(Token& token, std::string_view text);
  bool means_register(const Token& token, std::string_view text);
  void classify_name(Token& token, std::string_view text) const;
  [[noreturn]] void expected(std::string_view what) const;

  SymbolTable& symbols_;
  std::function<Position()> here_;
  const NameSet& user_names_;
  NameSet capital_registers_;
  RegisterNames register_names_;
  OperandStack operands_;
  std::vector<Term> arguments_;
  FunctionFacts function_facts_;
  const char* cursor_ = nullptr;
  const char* last_ = nullptr;
  int start_token_ = 0;
  int previous_token_ = 0;
  int token_before_ = 0;  // The one before that.
  bool in_instruction_ = false;
  bool in_register_range_ = false;
};

}  // namespace gcn::as
