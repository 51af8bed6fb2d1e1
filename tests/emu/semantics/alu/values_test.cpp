// Runs each case of values/ in every encoding, with every kind of operand, and behind modifiers that undo
// a disguise of its inputs. The results must be the same each time, and nothing else may change.
#include <fmt/core.h>

#include <catch2/catch.hpp>
#include <cstring>

#include "isa/codec/codec.hpp"
#include "isa/codec/instruction_set.hpp"
#include "isa/codec/rules.hpp"
#include "tests/emu/semantics/alu/case_files.hpp"

namespace gcn::emu::test {
namespace {

using isa::Encoding;
using isa::OperandKind;
using isa::Slot;
using isa::Type;

/// A case's inputs are in kProbed. The mirror images of these lanes in their rows are active too, for DPP.
constexpr std::array<unsigned, 3> kProbed = {0, 21, 62};
constexpr unsigned kRowMirror = 0x140;
constexpr LaneMask kProbedLanes = lane_bit(0) | lane_bit(21) | lane_bit(62);
constexpr LaneMask kActiveLanes = kProbedLanes | lane_bit(15) | lane_bit(26) | lane_bit(49);

/// On gfx9. Every other 16-bit result clears the upper half.
constexpr const char* kKeepsUpperHalf =
    "v_@(@(mac|madak|madmk|fma|div_fixup)_f16|mad_[fiu]16|*_mixlo_f16|bitop3_b16|ashr_pk_*)";

enum class Disguise : uint8_t { none, in_sgpr, as_literal, negated, absolute, other_half };

/// One instruction, the wave before it, and the wave that it should leave.
class ValueTrial {
 public:
  ValueTrial(const ValueCase& given, const isa::Variant& variant, Disguise disguise, unsigned disguised)
      : case_(given),
        variant_(variant),
        operation_(*given.operation),
        instruction_(blank_instruction(variant)) {
    before_.mode = given.mode;
    before_.scc = disguise == Disguise::none;
    before_.set_sgpr_pair(isa::kExec, kActiveLanes);
    instruction_.clamp = given.clamp;
    if (operation_.traits.mix) instruction_.op_sel_hi = 7;
    if (variant.encoding == Encoding::dpp) instruction_.dpp.control = kRowMirror;
    for (unsigned number = 0; number < isa::source_count(operation_); ++number) {
      set_source(number, number == disguised ? disguise : Disguise::none);
    }
    set_destinations();
    set_implicit_inputs();
    after_ = before_;
    expect_results();
  }

  bool is_possible() const {
    return is_possible_ && (!case_.clamp || variant_.modifiers.has(isa::Modifier::clamp)) &&
           !isa::find_violation(*case_.target, variant_, instruction_);
  }

  void check(HostSimd simd) const {
    const auto decoded = isa::decode(*case_.target, isa::encode(*case_.target, instruction_).words());
    const std::unique_ptr<Step> step = prepare_any(decoded.value(), settings_for(*case_.target, simd));
    if (step == nullptr) FAIL(operation_.name << " has no semantics");
    Wave wave = before_;
    Surroundings surroundings;
    step->run(wave, surroundings);
    if (const std::string wrong = difference(wave); !wrong.empty()) {
      FAIL_CHECK(fmt::format("{}: {} on {}, {}: {}", case_.place, isa::to_string(*case_.target, *decoded),
                             case_.target->name, name_of(simd), wrong));
    }
  }

 private:
  bool is_vector() const { return operation_.unit == isa::Unit::vector_alu; }
  uint64_t next_input(Type type) { return parse_value(case_.inputs.at(inputs_used_++), type); }
  uint64_t next_result(Type type) { return parse_value(case_.results.at(results_used_++), type); }

  isa::Accepts accepts(Slot slot) const {
    for (const isa::Parameter& parameter : variant_.parameters()) {
      if (parameter.kind == isa::Parameter::Kind::operand && parameter.slot == slot) return parameter.accepts;
    }
    return {.literal = true};
  }

  isa::Operand& name_register(Slot slot, OperandKind kind, unsigned index) {
    const Type type = operation_.type(slot);
    return instruction_[slot] = {.kind = kind,
                                 .type = type,
                                 .dwords = static_cast<uint8_t>(isa::dwords_of(type)),
                                 .index = static_cast<uint16_t>(index)};
  }

  static void put(Wave& wave, const isa::Operand& operand, uint64_t value, unsigned lane_flip = 0) {
    if (operand.type == Type::mask) value = value != 0 ? kProbedLanes : ~kProbedLanes;
    for (unsigned dword = 0; dword < operand.dwords; ++dword, value >>= 32) {
      if (operand.is_scalar()) wave.sgpr[operand.index + dword] = value;
      if (!operand.is_vgpr()) continue;
      for (unsigned lane : kProbed) wave.vgpr[operand.index + dword][lane ^ lane_flip] = value;
    }
  }

  void set_source(unsigned number, Disguise disguise) {
    const Slot slot = isa::source_slot(number);
    const Type type = operation_.type(slot);
    const isa::Accepts may = accepts(slot);
    const bool is_literal = disguise == Disguise::as_literal || (may.literal && !may.scalar);
    const bool in_vgpr = may.vgpr && disguise != Disguise::in_sgpr;
    isa::Operand& operand =
        is_literal ? name_register(slot, OperandKind::literal, 0)
        : type == Type::mask
            ? name_register(slot, OperandKind::scalar, isa::kVcc)
            : name_register(slot, in_vgpr ? OperandKind::vgpr : OperandKind::scalar, 4 + 4 * number);
    uint64_t value = next_input(type);
    if (is_literal) {
      operand.literal = type == Type::f64 ? value >> 32 : value;
      if (isa::immediate_is_source(operation_)) instruction_.immediate = value;
      is_possible_ &= isa::constant_value(operand) == value;
      return;
    }
    if (isa::is_16_bit(type)) value |= kOldValue << 16;
    if (disguise == Disguise::negated || disguise == Disguise::absolute)
      value = negate(number, value, disguise);
    if (disguise == Disguise::other_half) value = swap_halves(number, value);
    put(before_, operand, value, number == 0 && variant_.encoding == Encoding::dpp ? 15 : 0);
  }

  uint64_t negate(unsigned number, uint64_t value, Disguise disguise) {
    isa::Operand& operand = instruction_.src[number];
    if (isa::is_packed(operand.type) && variant_.encoding != Encoding::vop3p) {
      is_possible_ = false;  // See programs/cdna.txt.
      return value;
    }
    if ((operand.type == Type::pk_f16 || operand.type == Type::pk_bf16) && disguise == Disguise::negated) {
      operand.neg = true;
      instruction_.neg_hi = 1 << number;
      return value ^ 0x80008000;
    }
    const uint64_t sign = uint64_t{1} << (isa::is_16_bit(operand.type) ? 15 : 32 * operand.dwords - 1);
    is_possible_ &= accepts(isa::source_slot(number)).neg;
    operand.abs = disguise == Disguise::absolute;
    operand.neg = !operand.abs || (value & sign) != 0;
    return operand.abs ? value | sign : value ^ sign;
  }

  uint64_t swap_halves(unsigned number, uint64_t value) {
    const Type type = instruction_.src[number].type;
    if (variant_.encoding == Encoding::sdwa && isa::is_16_bit(type) && number < 2) {
      instruction_.sdwa.src_sel[number] = isa::Select::word1;
    } else {
      is_possible_ &=
          variant_.modifiers.has(isa::Modifier::op_sel) && (isa::is_16_bit(type) || isa::is_packed(type));
      instruction_.op_sel = 1 << number;
      if (isa::is_packed(type)) instruction_.op_sel_hi ^= 1 << number;
    }
    return std::rotl(static_cast<uint32_t>(value), 16);
  }

  void set_destinations() {
    if (operation_.has(Slot::dst))
      name_register(Slot::dst, is_vector() ? OperandKind::vgpr : OperandKind::scalar, 2);
    if (operation_.has(Slot::sdst))
      name_register(Slot::sdst, OperandKind::scalar, accepts(Slot::sdst).scalar ? 20 : isa::kVcc);
  }

  void set_implicit_inputs() {
    if (operation_.reads.dst) {
      const Type type = instruction_.dst.type;
      put(before_, instruction_.dst, next_input(type) | (isa::is_16_bit(type) ? kOldValue & 0xffff0000 : 0));
    }
    if (operation_.reads.vcc)
      put(before_, {OperandKind::scalar, Type::mask, 2, {}, {}, {}, isa::kVcc}, next_input(Type::b32));
    if (operation_.reads.scc) before_.scc = next_input(Type::b32) != 0;
    if (operation_.reads.exec && !is_vector()) before_.set_sgpr_pair(isa::kExec, next_input(Type::b64));
  }

  void expect_results() {
    if (const isa::Operand& dst = instruction_.dst) {
      const bool keeps = isa::is_16_bit(dst.type) && case_.target->alu.writes_half_registers &&
                         matches(kKeepsUpperHalf, operation_.name);
      put(after_, dst, next_result(dst.type) | (keeps ? kOldValue & 0xffff0000 : 0));
    }
    if (instruction_.sdst) {
      const LaneMask flags = next_result(Type::b32) != 0 ? kProbedLanes : 0;
      after_.set_sgpr_pair(instruction_.sdst.index, flags);
      if (matches("v_cmp?(s)x_*", operation_.name)) after_.set_sgpr_pair(isa::kExec, flags);
    }
    if (!is_vector() && results_used_ < case_.results.size()) after_.scc = next_result(Type::b32) != 0;
    if (!is_vector() && operation_.writes.exec) after_.set_sgpr_pair(isa::kExec, next_result(Type::b64));
    if (inputs_used_ != case_.inputs.size() || results_used_ != case_.results.size()) {
      FAIL(case_.place << ": too many numbers for " << operation_.name);
    }
  }

  /// The active lanes that are not probed have computed something, of no interest.
  std::string difference(Wave& wave) const {
    constexpr LaneMask kUnprobed = kActiveLanes & ~kProbedLanes;
    if (const isa::Operand& mask = instruction_.sdst) {
      wave.set_sgpr_pair(mask.index, wave.sgpr_pair(mask.index) & ~kUnprobed);
      if (operation_.writes.exec) wave.set_sgpr_pair(isa::kExec, wave.exec() & ~kUnprobed);
    }
    for (unsigned number = 0; number < wave.vgpr.size(); ++number) {
      if (std::memcmp(&wave.vgpr[number], &after_.vgpr[number], sizeof(Lanes)) == 0) continue;
      for (unsigned lane = 0; lane < kWaveSize; ++lane) {
        const uint32_t found = wave.vgpr[number][lane], wanted = after_.vgpr[number][lane];
        if (found != wanted && !has_lane(kUnprobed, lane)) {
          return fmt::format("v{}[{}] is {:#x}, not {:#x}", number, lane, found, wanted);
        }
      }
    }
    if (wave.sgpr == after_.sgpr) return wave.scc == after_.scc ? "" : "SCC is wrong";
    const auto [found, wanted] = std::mismatch(wave.sgpr.begin(), wave.sgpr.end(), after_.sgpr.begin());
    return fmt::format("scalar register {} is {:#x}, not {:#x}", found - wave.sgpr.begin(), *found, *wanted);
  }

  const ValueCase& case_;
  const isa::Variant& variant_;
  const isa::Operation& operation_;
  isa::Instruction instruction_;
  Wave before_ = fresh_wave();
  Wave after_;
  size_t inputs_used_ = 0;
  size_t results_used_ = 0;
  bool is_possible_ = true;
};

/// Gives the number of instructions that it ran. The disguises take turns on the copies of the loops.
size_t check_in_form(const ValueCase& given, const isa::Variant& variant,
                     const std::vector<HostSimd>& copies) {
  const ValueTrial plain(given, variant, Disguise::none, 0);
  if (!plain.is_possible()) return 0;
  for (HostSimd simd : copies) plain.check(simd);
  size_t count = copies.size();
  for (unsigned source = 0; source < isa::source_count(*given.operation); ++source) {
    using enum Disguise;
    for (Disguise disguise : {in_sgpr, as_literal, negated, absolute, other_half}) {
      const ValueTrial trial(given, variant, disguise, source);
      if (trial.is_possible()) trial.check(copies[count++ % copies.size()]);
    }
  }
  return count;
}

TEST_CASE("each ALU operation gives its values in every form") {
  const std::vector<HostSimd> copies = runnable_copies();
  size_t total = 0;
  for (const ValueCase& given : value_cases()) {
    for (const isa::Variant& variant : isa::InstructionSet::of(*given.target).variants(given.operation->op)) {
      if (variant.encoding == Encoding::dpp && isa::has_wide_operand(*given.operation))
        continue;  // It cannot mirror.
      const size_t count = check_in_form(given, variant, copies);
      if (count == 0 && !given.clamp) {
        FAIL_CHECK(given.place << ": cannot encode " << given.operation->name << variant.suffix);
      }
      total += count;
    }
  }
  CAPTURE(value_cases().size());
  CHECK(total > value_cases().size());
}

}  // namespace
}  // namespace gcn::emu::test
