#include "asm/syntax/operand_stack.hpp"

#include <algorithm>

#include "asm/source/source_error.hpp"
#include "asm/syntax/scanner.hpp"

namespace gcn::as {
namespace {

constexpr int64_t kMaxRegisterIndex = 1023;

bool is_bare_word(std::string_view text) {
  if (text[0] < 'A' && text[0] != '.' && text[0] != '$') return false;
  const char* cursor = text.data();
  const Head head = scan_head(cursor);
  return head.kind != Head::Kind::other && head.name.size() == text.size();
}

bool is_plain_register(const Operand& operand) {
  return operand.kind == Operand::Kind::reg && !operand.negated && !operand.absolute;
}

// `[vcc_lo, vcc_hi]` is `vcc`.
Register join_halves(std::span<const Operand> halves, std::string_view text) {
  constexpr int kNamesPerPair = 3;
  const int low = static_cast<int>(halves[0].reg.special);
  if (halves.size() != 2 || halves[0].reg.special > SpecialRegister::tma_lo || low % kNamesPerPair != 1 ||
      static_cast<int>(halves[1].reg.special) != low + 1) {
    fail(text, "a list can join only the two halves of a special register, as in [vcc_lo, vcc_hi]");
  }
  return {RegisterFile::special, static_cast<SpecialRegister>(low - 1), 0, 2};
}

Register join_registers(std::span<const Operand> items, std::string_view text) {
  Register joined = items[0].reg;
  if (items.size() == 1 && is_plain_register(items[0]) && joined.file == RegisterFile::special) return joined;
  for (size_t i = 0; i < items.size(); ++i) {
    const Operand& item = items[i];
    if (!is_plain_register(item) || item.reg.count != 1 || item.reg.file != joined.file) {
      fail(item.text, "a register list takes single registers of one kind, as in [s2, s3]");
    }
    if (joined.file != RegisterFile::special && item.reg.first != joined.first + i) {
      fail(item.text, "the registers of a list must be consecutive");
    }
  }
  if (joined.file == RegisterFile::special && items.size() > 1) return join_halves(items, text);
  joined.count = static_cast<uint16_t>(items.size());
  return joined;
}

}  // namespace

Operand& OperandStack::add(Operand::Kind kind, std::string_view text) {
  if (size_ + child_count_ == kMaxOperands) fail(text, "there are more than {} operands", kMaxOperands);
  return stack_[size_++] = Operand{.kind = kind, .separator = ' ', .text = text};
}

void OperandStack::push(const Term& term, std::string_view text) {
  Operand& operand = add(Operand::Kind::symbolic, text);
  if (depth_ > 0 && text.front() == '"' && text.back() == '"') {
    operand.kind = Operand::Kind::string;
    operand.name = text.substr(1, text.size() - 2);
    return;
  }
  if (is_bare_word(text)) operand.name = text;
  if (term.is_constant() && (!term.from_labels || depth_ > 0)) {
    operand.kind = Operand::Kind::integer;
    operand.value = term.value;
  } else {
    operand.expression = &symbols_.tree(term);
  }
}

void OperandStack::push_range(RegisterFile file, const Term& first, const Term& last, std::string_view text) {
  const int64_t low = symbols_.number(first, text);
  const int64_t high = symbols_.number(last, text);
  if (low < 0 || high > kMaxRegisterIndex) fail(text, "there is no register number {}", low < 0 ? low : high);
  if (low > high) fail(text, "the range {}:{} runs backwards; put the lower register first", low, high);
  push(Register{file, {}, static_cast<uint16_t>(low), static_cast<uint16_t>(high - low + 1)}, text);
}

void OperandStack::push_part(Register whole, const Term& first, const Term& last, std::string_view text) {
  push_range(whole.file, first, last, text);
  Register& part = top().reg;
  if (part.first + part.count > whole.count)
    fail(text, "the last register of this name is number {}", whole.count - 1);
  part.first += whole.first;
}

void OperandStack::negate(std::string_view text) {
  top().negated = true;
  top().text = text;
}

void OperandStack::make_absolute(std::string_view text) {
  top().absolute = true;
  top().text = text;
}

size_t OperandStack::open() {
  ++depth_;
  return size_;
}

void OperandStack::close(Operand::Kind kind, size_t mark, std::string_view name, std::string_view text) {
  const std::span<const Operand> children(children_.data() + child_count_, size_ - mark);
  std::copy_n(stack_.data() + mark, children.size(), children_.data() + child_count_);
  child_count_ += children.size();
  size_ = mark;
  --depth_;
  Operand& operand = add(kind, text);
  operand.name = name;
  operand.children = children;
}

void OperandStack::close_list(size_t mark, std::string_view text) {
  close(Operand::Kind::list, mark, {}, text);
  const std::span<const Operand> items = top().children;
  if (items[0].kind != Operand::Kind::reg) return;
  --size_;
  push(join_registers(items, text), text);
}

}  // namespace gcn::as
