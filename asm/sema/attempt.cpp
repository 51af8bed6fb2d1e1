#include "asm/sema/attempt.hpp"

#include <fmt/format.h>

#include "isa/support/text.hpp"

namespace gcn::as {

bool is_word(const Operand& operand, std::string_view word) {
  return equals_ignoring_case(word_of(operand), word);
}

bool is_call(const Operand& operand, std::string_view function) {
  return operand.kind == Operand::Kind::call && equals_ignoring_case(operand.name, function);
}

std::optional<int64_t> read_integer(Attempt& attempt, const Operand& operand, std::string_view what,
                                    int64_t least, int64_t most) {
  if (operand.kind == Operand::Kind::symbolic) {
    return attempt.refuse(operand.text,
                          "{} must be a number that is known at this line; define '{}' before it is used",
                          what, operand.text);
  }
  if (operand.kind != Operand::Kind::integer || operand.negated || operand.absolute) {
    return attempt.refuse(operand.text, "{} must be an integer", what);
  }
  if (operand.value < least || operand.value > most) {
    if (least == most) return attempt.refuse(operand.text, "{} must be {}", what, least);
    return attempt.refuse(operand.text, "{} must be from {} to {}, not {}", what, least, most, operand.value);
  }
  return operand.value;
}

int64_t truncate(Attempt& attempt, const Operand& operand, std::string_view what, int64_t value,
                 unsigned bits) {
  const int64_t kept = value & ((int64_t{1} << bits) - 1);
  if (kept != value && value >> (bits - 1) != -1) {
    attempt.warn(operand.text, "{} has only {} bits, so {} becomes {}", what, bits, value, kept);
  }
  return kept;
}

const isa::Name* find_name(isa::Names names, const Operand& operand) {
  for (const isa::Name& name : names) {
    if (is_word(operand, name.text)) return &name;
  }
  return nullptr;
}

std::optional<unsigned> read_name(Attempt& attempt, const Operand& operand, isa::Names names,
                                  std::string_view what) {
  const isa::Name* name = find_name(names, operand);
  if (name && name->exists_on(attempt.target)) return name->value;
  if (name) return attempt.refuse(operand.text, "{} does not exist on {}", name->text, attempt.generation());
  std::vector<std::string_view> choices;
  for (const isa::Name& choice : names) {
    if (choice.exists_on(attempt.target)) choices.push_back(choice.text);
  }
  const std::string hint = did_you_mean(operand.text, choices);
  if (!hint.empty()) return attempt.refuse(operand.text, "'{}' is not {}{}", operand.text, what, hint);
  return attempt.refuse(operand.text, "'{}' is not {}; choose from {}", operand.text, what,
                        fmt::join(choices, ", "));
}

}  // namespace gcn::as
