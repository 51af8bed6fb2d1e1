// One try at fitting a statement to one variant of its operation.
#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "asm/sema/matcher.hpp"
#include "isa/codec/names.hpp"
#include "isa/codec/variant.hpp"

namespace gcn::as {

// Most failed attempts are followed by one that succeeds, so errors are put into words only when the
// matcher repeats the most promising attempt with `explains` set. Functions that take an Attempt return
// false from fail(), or nothing from refuse().
struct Attempt {
  const Statement& statement;
  const isa::Target& target;
  const isa::Variant& variant;
  std::vector<MatchMessage>& messages;
  const bool explains;

  const isa::Operation& operation = *variant.operation;
  isa::Instruction instruction = isa::blank_instruction(variant);
  OperandFixup fixup = OperandFixup::none;
  const Operand* unresolved = nullptr;
  unsigned progress = 0;  // How many steps went well.

  template <class... Arguments>
  std::nullopt_t refuse(std::string_view where, fmt::format_string<Arguments...> text,
                        Arguments&&... arguments) {
    if (explains) say(Severity::error, where, text, fmt::make_format_args(arguments...));
    return std::nullopt;
  }
  template <class... Arguments>
  bool fail(std::string_view where, fmt::format_string<Arguments...> text, Arguments&&... arguments) {
    refuse(where, text, std::forward<Arguments>(arguments)...);
    return false;
  }
  template <class... Arguments>
  void warn(std::string_view where, fmt::format_string<Arguments...> text, Arguments&&... arguments) {
    if (!explains) say(Severity::warning, where, text, fmt::make_format_args(arguments...));
  }

  std::string_view generation() const { return isa::name_of(target.generation); }

 private:
  void say(Severity severity, std::string_view where, fmt::string_view text, fmt::format_args arguments) {
    messages.push_back({severity, where, fmt::vformat(text, arguments)});
  }
};

// The word, if the operand is one bare word; else empty.
inline std::string_view word_of(const Operand& operand) {
  // The modifiers `a16` and `scc` and the export target `null` are spelt like registers.
  if (operand.kind == Operand::Kind::reg) {
    const Register& reg = operand.reg;
    const bool is_special_word = reg.file == RegisterFile::special && (reg.special == SpecialRegister::null ||
                                                                       reg.special == SpecialRegister::scc);
    return is_special_word || reg.file == RegisterFile::agpr ? operand.text : std::string_view();
  }
  const bool may_be_word = operand.kind == Operand::Kind::symbolic || operand.kind == Operand::Kind::integer;
  return may_be_word && !operand.negated && !operand.absolute ? operand.name : std::string_view();
}
// What names a modifier: its word, or the part before the colon.
inline std::string_view key_of(const Operand& operand) {
  return operand.kind == Operand::Kind::named ? operand.name : word_of(operand);
}
bool is_word(const Operand& operand, std::string_view word);
bool is_call(const Operand& operand, std::string_view function);

// `what` names the value in messages.
std::optional<int64_t> read_integer(Attempt& attempt, const Operand& operand, std::string_view what,
                                    int64_t least = INT64_MIN, int64_t most = INT64_MAX);
// For fields where llvm-mc drops the upper bits of a value. So do we, with a warning.
int64_t truncate(Attempt& attempt, const Operand& operand, std::string_view what, int64_t value,
                 unsigned bits);

// Null if the operand is none of the names, on any chip.
const isa::Name* find_name(isa::Names names, const Operand& operand);
std::optional<unsigned> read_name(Attempt& attempt, const Operand& operand, isa::Names names,
                                  std::string_view what);

}  // namespace gcn::as
