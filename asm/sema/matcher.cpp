#include "asm/sema/matcher.hpp"

#include "asm/sema/binder.hpp"
#include "asm/sema/mnemonic.hpp"
#include "isa/codec/codec.hpp"
#include "isa/codec/instruction_set.hpp"

namespace gcn::as {
namespace {

class Matcher {
 public:
  Matcher(const Statement& statement, const isa::Target& target, std::vector<MatchMessage>& messages)
      : statement_(statement),
        target_(target),
        set_(isa::InstructionSet::of(target)),
        mnemonic_(statement.mnemonic),
        messages_(messages) {}

  bool match(EncodedInstruction& encoded) {
    const isa::Operation* operation = set_.find(mnemonic_.stem);
    if (!operation) return fail(explain_unknown_mnemonic(mnemonic_, target_));
    if (try_variants(*operation, encoded)) return true;
    const isa::Variant* closest = closest_;
    if (!closest) return fail(explain_missing_variant(mnemonic_, *operation, target_));
    if (!suggest_namesake(*operation)) explain(*closest);
    return false;
  }

 private:
  bool fail(std::string text) {
    messages_.push_back({Severity::error, statement_.mnemonic_text, std::move(text)});
    return false;
  }

  bool try_variants(const isa::Operation& operation, EncodedInstruction& encoded) {
    const size_t earlier_messages = messages_.size();
    for (const isa::Variant& variant : set_.variants(operation.op)) {
      if (!mnemonic_.allows(target_, variant)) continue;
      Attempt attempt{statement_, target_, variant, messages_, false};
      if (bind_statement(attempt)) {
        const isa::MachineCode code = isa::encode(target_, attempt.instruction);
        encoded = {code.storage, code.count, attempt.fixup, attempt.unresolved};
        return true;
      }
      messages_.resize(earlier_messages);
      // Of two that got equally far, VOP3 has the fewer restrictions and so the better reason.
      const unsigned score = 2 * attempt.progress + (variant.encoding == isa::Encoding::vop3);
      if (!closest_ || score > closest_score_) {
        closest_ = &variant;
        closest_score_ = score;
      }
    }
    return false;
  }

  // Whether the statement would fit what its mnemonic means on another generation.
  bool suggest_namesake(const isa::Operation& operation) {
    for (const isa::Operation* other : operations_spelt(mnemonic_.stem)) {
      EncodedInstruction unused;
      if (other == &operation || !try_variants(*other, unused)) continue;
      const bool differs_in_carry = other->has(isa::Slot::sdst) && !operation.has(isa::Slot::sdst);
      fail(fmt::format("on {} '{}' {}; use '{}'", isa::name_of(target_.generation), mnemonic_.stem,
                       differs_in_carry ? "has no carry-out" : "is another instruction",
                       other->form(target_).mnemonic));
      return true;
    }
    return false;
  }

  void explain(const isa::Variant& variant) {
    explain_once(variant);
    const isa::Variant* long_form = set_.find(variant.operation->op, isa::Encoding::vop3);
    if (variant.suffix != "_e32" || !long_form || !mnemonic_.suffix.empty()) return;
    // Say why the assembler did not fall back on it.
    const std::string first = messages_.back().text;
    explain_once(*long_form);
    if (messages_.back().text == first) return messages_.pop_back();
    messages_.back().severity = Severity::note;
    messages_.back().text.insert(0, "the 64-bit encoding does not fit either: ");
  }

  void explain_once(const isa::Variant& variant) {
    Attempt attempt{statement_, target_, variant, messages_, true};
    bind_statement(attempt);
  }

  const Statement& statement_;
  const isa::Target& target_;
  const isa::InstructionSet& set_;
  const Mnemonic mnemonic_;
  std::vector<MatchMessage>& messages_;
  const isa::Variant* closest_ = nullptr;
  unsigned closest_score_ = 0;
};

}  // namespace

bool match_instruction(const Statement& statement, const isa::Target& target, EncodedInstruction& encoded,
                       std::vector<MatchMessage>& messages) {
  return Matcher(statement, target, messages).match(encoded);
}

}  // namespace gcn::as
