#include "asm/sema/binder.hpp"

#include <algorithm>

#include "asm/sema/explain.hpp"
#include "asm/sema/immediates.hpp"
#include "asm/sema/modifiers.hpp"
#include "asm/sema/operands.hpp"
#include "isa/codec/rules.hpp"

namespace gcn::as {
namespace {

using Kind = isa::Parameter::Kind;

class Binder {
 public:
  explicit Binder(Attempt& attempt)
      : attempt_(attempt), in_(attempt.instruction), parameters_(attempt.variant.parameters()) {}

  bool bind() {
    const std::span<const Operand> all = attempt_.statement.operands;
    if (attempt_.operation.immediate == isa::Immediate::waitcnt && !all.empty())
      return bind_wait_counts(attempt_, all);
    split(all);
    if (!bind_modifiers(attempt_, split_format_, all.subspan(operands_.size()))) return false;
    ++attempt_.progress;
    if (!bind_parameters()) return false;
    if (in_.exp.compressed) pair_export_halves();
    if (!check_rules()) return false;
    warn_of_hardware_limits();
    return true;
  }

 private:
  // A label may be called `done` or `high`, so a word is a modifier only where no operand can be.
  bool is_modifier(const Operand& written, size_t position) const {
    if (written.kind == Operand::Kind::named) return true;
    if (word_of(written).empty()) return false;
    if (position >= parameters_.size()) return true;
    if (is_word(written, "scc"))
      return written.separator == ' ' && attempt_.variant.modifiers.has(isa::Modifier::scc);
    if (position + 1 != parameters_.size() || attempt_.variant.modifiers.empty()) return false;
    const isa::Accepts accepts = parameters_[position].accepts;
    if (accepts.agpr && written.kind == Operand::Kind::reg) return false;
    if (accepts.off && is_word(written, "off")) return false;
    return (written.kind == Operand::Kind::symbolic || !accepts.inline_constant) && modifier_named(written);
  }

  void split(std::span<const Operand> all) {
    constexpr size_t kFormatPosition = 3;
    size_t count = 0;
    for (; count < all.size(); ++count) {
      const size_t position = count - split_format_.size();
      if (in_.encoding == isa::Encoding::mtbuf && position == kFormatPosition &&
          is_split_format(all[count])) {
        split_format_ = all.subspan(kFormatPosition, split_format_.size() + 1);
      } else if (is_modifier(all[count], position)) {
        break;
      }
    }
    operands_ = all.first(count);
  }

  // Modifiers can take the destination away.
  bool is_absent(const isa::Parameter& parameter) const {
    return parameter.kind == Kind::operand && parameter.slot == isa::Slot::dst &&
           isa::operand_dwords(attempt_.target, in_, isa::Slot::dst) == 0;
  }

  bool is_optional(const isa::Parameter& parameter) const {
    const isa::Operation& op = attempt_.operation;
    if (parameter.kind == Kind::scalar_offset) return !in_.offset_and_soffset;
    if (!parameter.accepts.vcc) return op.immediate == isa::Immediate::optional_number;
    if (!isa::is_short_vector(in_.encoding)) return false;
    const bool has_carry = op.has(isa::Slot::dst) && op.has(isa::Slot::sdst);
    return !has_carry || (!op.has(isa::Slot::src2) && attempt_.target.generation >= isa::Generation::gfx9);
  }

  bool bind_parameters() {
    const size_t written = operands_.size() - split_format_.size();
    const size_t expected = parameters_.size() - (!parameters_.empty() && is_absent(parameters_[0]));
    const auto optional = [this](const isa::Parameter& parameter) { return is_optional(parameter); };
    const bool omits_one =
        written + 1 == expected && std::any_of(parameters_.begin(), parameters_.end(), optional);
    if (written != expected && !omits_one)
      return explain_operand_count(attempt_, operands_.first(written), expected);
    const Operand* next = operands_.data();
    for (const isa::Parameter& parameter : parameters_.last(expected)) {
      ++attempt_.progress;
      if (omits_one && is_optional(parameter)) {
        if (parameter.accepts.vcc)
          in_[parameter.slot] = {.kind = isa::OperandKind::scalar, .dwords = 2, .index = isa::kVcc};
        continue;
      }
      if (next == split_format_.data()) next += split_format_.size();
      if (!bind_parameter(parameter, *next++)) return false;
    }
    ++attempt_.progress;
    return true;
  }

  bool bind_parameter(const isa::Parameter& parameter, const Operand& written) {
    if (written.separator == '&')
      return attempt_.fail(written.text, "only the counters of s_waitcnt are joined with '&'");
    switch (parameter.kind) {
      case Kind::immediate: return bind_immediate(attempt_, written);
      case Kind::attribute: return bind_attribute(attempt_, written);
      case Kind::interpolant: return bind_interpolant(attempt_, written);
      case Kind::export_target: return bind_export_target(attempt_, written);
      case Kind::scalar_offset:
        if (written.kind == Operand::Kind::reg) break;
        if (!in_.offset_and_soffset) return bind_scalar_offset(attempt_, written);
        return attempt_.fail(written.text,
                             "with 'offset:' this operand must be a register; or add the two numbers");
      case Kind::operand: break;
    }
    written_[static_cast<size_t>(parameter.slot)] = &written;
    return bind_operand(attempt_, parameter, written);
  }

  // With compr, the first and third registers hold two halves each.
  void pair_export_halves() {
    for (unsigned i : {1, 3}) {
      if (in_.data[i] == in_.data[i - 1] || in_.data[i].dwords > 1) continue;
      attempt_.warn(text_of(isa::data_slot(i)),
                    "with compr this operand is ignored: it repeats the one before");
      in_.data[i] = in_.data[i - 1];
    }
  }

  std::string_view text_of(isa::Slot slot) const {
    const Operand* written = written_[static_cast<size_t>(slot)];
    return written ? written->text : attempt_.statement.mnemonic_text;
  }

  bool check_rules() {
    if (attempt_.fixup == OperandFixup::literal && in_.src[0].kind == isa::OperandKind::literal) {
      for (unsigned i : {1, 2}) {  // The value is not known, so it cannot share a literal.
        if (in_.src[i].kind != isa::OperandKind::literal) continue;
        return explain_violation(attempt_, {isa::Rule::two_literals}, text_of(isa::source_slot(i)));
      }
    }
    const std::optional<isa::Violation> violation =
        isa::find_violation(attempt_.target, attempt_.variant, in_);
    if (!violation) return true;
    return explain_violation(attempt_, *violation,
                             violation->rule <= isa::Rule::scratch_address
                                 ? text_of(violation->slot)
                                 : attempt_.statement.mnemonic_text);
  }

  void warn_of_overlap() {
    for (unsigned i = 0; i < in_.src.size(); ++i) {
      const isa::Operand& source = in_.src[i];
      if (!source.is_vgpr() || source.index >= in_.dst.index + in_.dst.dwords ||
          in_.dst.index >= source.index + source.dwords)
        continue;
      attempt_.warn(
          text_of(isa::source_slot(i)),
          "this overlaps the destination, which the hardware writes before it has read all sources");
    }
  }

  // What llvm-mc encodes although the chip does not do it.
  void warn_of_hardware_limits() {
    const isa::Operation& op = attempt_.operation;
    const isa::Generation generation = attempt_.target.generation;
    if (op.traits.distinct_dst) warn_of_overlap();
    if (generation == isa::Generation::gfx6 && op.memory.bytes == 12) {
      attempt_.warn(attempt_.statement.mnemonic_text,
                    "gfx6 hardware has no dwordx3 access; use dwordx2 and dword");
    }
    if (generation == isa::Generation::gfx8 && op.family == isa::Encoding::smem && op.has(isa::Slot::data0) &&
        in_.soffset && in_.soffset.index != isa::kM0) {
      attempt_.warn(text_of(isa::Slot::soffset),
                    "on gfx8 hardware, m0 is the only register offset of a scalar store");
    }
    if (generation < isa::Generation::gfx8 && in_.clamp && op.has(isa::Slot::sdst)) {
      attempt_.warn(attempt_.statement.mnemonic_text,
                    "clamp is dropped: on {} the second result takes its bit", attempt_.generation());
    }
  }

  Attempt& attempt_;
  isa::Instruction& in_;
  const std::span<const isa::Parameter> parameters_;
  std::span<const Operand> operands_;  // Up to the first modifier.
  std::span<const Operand> split_format_;
  std::array<const Operand*, isa::kSlotCount> written_{};
};

}  // namespace

bool bind_statement(Attempt& attempt) { return Binder(attempt).bind(); }

}  // namespace gcn::as
