#pragma once

#include <array>
#include <span>
#include <string_view>

#include "asm/source/limits.hpp"
#include "asm/syntax/statement.hpp"
#include "asm/syntax/symbols.hpp"

namespace gcn::as {

// Where the grammar builds the operands of an instruction, without allocating.
class OperandStack {
 public:
  explicit OperandStack(SymbolTable& symbols) : symbols_(symbols) {}

  void clear() { size_ = child_count_ = depth_ = 0; }
  std::span<Operand> operands() { return {stack_.data(), size_}; }
  Operand& top() { return stack_[size_ - 1]; }

  void push(Register reg, std::string_view text) { add(Operand::Kind::reg, text).reg = reg; }
  void push(double real, std::string_view text) { add(Operand::Kind::real, text).real = real; }
  void push(const Term& term, std::string_view text);
  void push_range(RegisterFile file, const Term& first, const Term& last, std::string_view text);
  // The numbers count from the first register of `whole`.
  void push_part(Register whole, const Term& first, const Term& last, std::string_view text);
  void negate(std::string_view text);
  void make_absolute(std::string_view text);

  // What is pushed between open() and close() becomes the children of one operand.
  size_t open();
  void close(Operand::Kind kind, size_t mark, std::string_view name, std::string_view text);
  void close_list(size_t mark, std::string_view text);

 private:
  Operand& add(Operand::Kind kind, std::string_view text);

  SymbolTable& symbols_;
  std::array<Operand, kMaxOperands> stack_;
  std::array<Operand, kMaxOperands> children_;
  size_t size_ = 0;
  size_t child_count_ = 0;
  size_t depth_ = 0;
};

}  // namespace gcn::as
