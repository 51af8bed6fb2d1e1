#include "asm/sema/operands.hpp"

#include <algorithm>

#include "asm/sema/explain.hpp"
#include "asm/sema/numbers.hpp"
#include "isa/codec/instruction_set.hpp"
#include "isa/codec/rules.hpp"
#include "isa/codec/scalar_banks.hpp"

namespace gcn::as {
namespace {

using isa::OperandKind;
using isa::Special;

bool is_plain_number(const Operand& operand) {
  return operand.kind != Operand::Kind::reg && operand.kind != Operand::Kind::call && !operand.absolute;
}

// Peels neg(), -, abs(), ||, sext() and lit() off an operand, which nest in that order. Null if they do not.
const Operand* peel_modifiers(Attempt& attempt, const Operand& written, isa::Operand& operand) {
  const Operand* inner = &written;
  while (true) {
    const bool is_neg = is_call(*inner, "neg");
    const bool is_abs = is_call(*inner, "abs");
    const bool is_sext = is_call(*inner, "sext");
    const bool is_wrapper = is_neg || is_abs || is_sext || is_call(*inner, "lit");
    const int negations = operand.neg + inner->negated + is_neg;
    const int absolutes = operand.abs + inner->absolute + is_abs;
    const bool neg_inside_abs = (operand.abs && inner->negated) || (is_neg && absolutes > 0);
    if (negations > 1 || absolutes > 1 || neg_inside_abs || (is_sext && operand.sext) ||
        (is_wrapper && inner->children.size() != 1)) {
      attempt.fail(written.text, "modifiers nest as in -|x| or neg(abs(x)), each at most once");
      return nullptr;
    }
    if (is_call(*inner, "lit") && !is_plain_number(inner->children[0])) {
      attempt.fail(written.text, "lit() takes a number");
      return nullptr;
    }
    operand.neg = negations;
    operand.abs = absolutes;
    operand.sext |= is_sext;
    if (!is_wrapper) return inner;
    inner = &inner->children[0];
  }
}

std::optional<Special> as_special(SpecialRegister name) {
  switch (name) {
    case SpecialRegister::scc: return Special::scc;
    case SpecialRegister::vccz: return Special::vccz;
    case SpecialRegister::execz: return Special::execz;
    case SpecialRegister::lds_direct: return Special::lds_direct;
    case SpecialRegister::shared_base: return Special::shared_base;
    case SpecialRegister::shared_limit: return Special::shared_limit;
    case SpecialRegister::private_base: return Special::private_base;
    case SpecialRegister::private_limit: return Special::private_limit;
    case SpecialRegister::pops_exiting_wave_id: return Special::pops_exiting_wave_id;
    default: return std::nullopt;
  }
}

// For m0, and for a pair or one of its halves.
unsigned named_scalar_index(SpecialRegister name) {
  if (name == SpecialRegister::m0) return isa::kM0;
  constexpr std::array<unsigned, 6> kPairs = {isa::kVcc,       isa::kExec, isa::kFlatScratch,
                                              isa::kXnackMask, isa::kTba,  isa::kTma};
  const auto position = static_cast<unsigned>(name);
  return kPairs[position / 3] + (position % 3 == 2);
}

bool bind_named_register(Attempt& attempt, const Operand& written, isa::Operand& operand) {
  const SpecialRegister name = written.reg.special;
  bool exists = false;
  if (const std::optional<Special> special = as_special(name)) {
    operand.kind = OperandKind::special;
    operand.index = static_cast<uint16_t>(*special);
    exists = isa::has_special(attempt.target, operand.index);
  } else if (name != SpecialRegister::null) {
    operand.kind = OperandKind::scalar;
    operand.index = named_scalar_index(name);
    operand.dwords = written.reg.count;
    exists = isa::bank_of(operand.index).size(attempt.target) != 0;
  }
  return exists || attempt.fail(written.text, "{} has no register '{}'", attempt.target.name, written.text);
}

bool bind_register(Attempt& attempt, const Operand& written, isa::Operand& operand) {
  const Register& reg = written.reg;
  if (reg.file == RegisterFile::special) return bind_named_register(attempt, written, operand);
  const bool is_agpr = reg.file == RegisterFile::agpr;
  if (is_agpr && attempt.target.agprs == isa::AgprFile::none) {
    return attempt.fail(written.text, "{} has no accumulation registers; they came with gfx908",
                        attempt.target.name);
  }
  const bool is_vgpr = reg.file == RegisterFile::vgpr || is_agpr;
  const isa::ScalarBank& bank = isa::bank_of(reg.file == RegisterFile::ttmp ? isa::kTtmp : 0);
  const unsigned size = is_vgpr ? isa::kVgprCount : bank.size(attempt.target);
  if (reg.first + reg.count > size) {
    return attempt.fail(written.text, "register out of range: {0} has {1}0 to {1}{2}", attempt.generation(),
                        is_agpr   ? "a"
                        : is_vgpr ? "v"
                                  : bank.name,
                        size - 1);
  }
  constexpr unsigned kLongestTuple = 32;
  if (reg.count > kLongestTuple) return attempt.fail(written.text, "no operand has {} registers", reg.count);
  operand.kind = is_vgpr ? OperandKind::vgpr : OperandKind::scalar;
  operand.index = (is_agpr ? isa::kFirstAgpr : bank.first) + reg.first;
  operand.dwords = reg.count;
  return true;
}

bool bind_symbol(Attempt& attempt, const Operand& written, isa::Accepts accepts, isa::Operand& operand) {
  const bool is_plain_dword =
      operand.dwords == 1 && !isa::is_16_bit(operand.type) && !operand.neg && !operand.abs;
  if (!accepts.literal || !accepts.inline_constant || !is_plain_dword) {
    return explain_symbol(attempt, written, accepts);
  }
  if (attempt.unresolved) {
    return attempt.fail(written.text, "an instruction has room for one literal, and '{}' has taken it",
                        attempt.unresolved->text);
  }
  operand.kind = OperandKind::literal;
  attempt.fixup = OperandFixup::literal;
  attempt.unresolved = &written;
  return true;
}

// A whole dword needs no extending, so llvm-mc drops sext() from a number where SDWA would have taken it.
bool drops_sext(const Attempt& attempt, const isa::Parameter& parameter) {
  const isa::Variant* sdwa =
      isa::InstructionSet::of(attempt.target).find(attempt.operation.op, isa::Encoding::sdwa);
  if (parameter.accepts.sext || sdwa == nullptr) return false;
  return std::ranges::any_of(sdwa->parameters(), [&](const isa::Parameter& other) {
    return other.slot == parameter.slot && other.accepts.sext;
  });
}

}  // namespace

bool bind_operand(Attempt& attempt, const isa::Parameter& parameter, const Operand& written) {
  if (parameter.accepts.off && is_word(written, "off")) return true;
  isa::Operand operand;
  operand.type = attempt.operation.type(parameter.slot);
  operand.dwords = isa::dwords_of(operand.type);
  const bool is_bare = written.kind != Operand::Kind::call && !written.negated && !written.absolute;
  const Operand* inner = is_bare ? &written : peel_modifiers(attempt, written, operand);
  if (!inner) return false;

  const isa::Accepts accepts = parameter.accepts;
  switch (inner->kind) {
    case Operand::Kind::reg:
      if (!bind_register(attempt, *inner, operand)) return false;
      break;
    case Operand::Kind::integer:
    case Operand::Kind::real:
      if (!accepts.inline_constant && !accepts.literal)
        return explain_kind(attempt, parameter, written, operand);
      if (!bind_number(attempt, *inner, accepts, is_call(written, "lit"), operand)) return false;
      if (operand.sext && drops_sext(attempt, parameter)) operand.sext = false;
      break;
    case Operand::Kind::symbolic:
      if (!bind_symbol(attempt, *inner, accepts, operand)) return false;
      break;
    default: return explain_kind(attempt, parameter, written, operand);
  }
  if (!isa::is_accepted(accepts, operand)) return explain_kind(attempt, parameter, written, operand);
  if ((operand.neg && !accepts.neg) || (operand.abs && !accepts.abs) || (operand.sext && !accepts.sext)) {
    return explain_source_modifier(attempt, parameter, written, operand);
  }
  isa::Operand& slot = attempt.instruction[parameter.slot];
  operand.neg |= slot.neg;  // From neg_lo.
  slot = operand;
  return true;
}

}  // namespace gcn::as
