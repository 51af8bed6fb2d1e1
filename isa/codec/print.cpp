#include "isa/codec/codec.hpp"
#include "isa/codec/constants.hpp"
#include "isa/codec/instruction_set.hpp"
#include "isa/codec/names.hpp"
#include "isa/codec/print_packed.hpp"
#include "isa/codec/register_use.hpp"
#include "isa/codec/scalar_banks.hpp"
#include "isa/codec/text_writer.hpp"

namespace gcn::isa {
namespace {

void print_numbers(TextWriter& out, unsigned first, unsigned count) {
  count == 1 ? out << first : out << '[' << first << ':' << first + count - 1 << ']';
}

void print_vectors(TextWriter& out, unsigned first, unsigned count) {
  first < kFirstAgpr ? print_numbers(out << 'v', first, count)
                     : print_numbers(out << 'a', first - kFirstAgpr, count);
}

void print_scalars(TextWriter& out, unsigned first, unsigned count) {
  const ScalarBank& bank = bank_of(first);
  out << bank.name;
  if (bank.is_numbered()) return print_numbers(out, first - bank.first, count);
  if (count == 1 && first != kM0) out << (first == bank.first ? "_lo" : "_hi");
}

class Printer {
 public:
  Printer(const Target& target, const Instruction& instruction, std::string& out, const Symbolic& symbolic)
      : target_(target),
        in_(instruction),
        variant_(InstructionSet::of(target).variant_of(instruction)),
        op_(*variant_.operation),
        symbolic_(symbolic),
        out_(out) {}

  void print() {
    out_ << op_.form(target_).mnemonic << variant_.suffix;
    bool after_comma = false;
    for (const Parameter& parameter : variant_.parameters()) {
      if (is_left_out(parameter)) continue;
      after_comma ? out_ << ", " : out_ << ' ';
      print(parameter);
      after_comma = parameter.kind != Parameter::Kind::export_target;
    }
    for (ModifierSet rest = variant_.modifiers; !rest.empty();) print(written_order(rest.take_first()));
  }

 private:
  bool is_left_out(const Parameter& parameter) const {
    if (parameter.kind == Parameter::Kind::operand) return !in_[parameter.slot] && !parameter.accepts.off;
    return op_.immediate == Immediate::optional_number && in_.immediate == 0;
  }

  Modifier written_order(Modifier modifier) const {
    if (in_.op != Op::buffer_store_lds_dword) return modifier;
    switch (modifier) {  // Here alone, lds comes before glc and slc.
      case Modifier::glc: return Modifier::lds;
      case Modifier::slc: return Modifier::glc;
      case Modifier::scc: return Modifier::slc;
      case Modifier::lds: return variant_.modifiers.has(Modifier::scc) ? Modifier::scc : Modifier::slc;
      default: return modifier;
    }
  }

  void print(const Parameter& parameter) {
    switch (parameter.kind) {
      case Parameter::Kind::operand: return print_modified(in_[parameter.slot]);
      case Parameter::Kind::immediate: return print_immediate();
      case Parameter::Kind::scalar_offset: return print_scalar_offset();
      case Parameter::Kind::attribute:
        out_ << "attr" << in_.interpolation.attribute << '.' << kChannelLetters[in_.interpolation.channel];
        return;
      case Parameter::Kind::interpolant: return print_interpolant();
      case Parameter::Kind::export_target: return print_export_target();
    }
  }

  void print_modified(const Operand& operand) {
    const bool neg = operand.neg && !variant_.modifiers.has(Modifier::neg_lo);
    if (!neg && !operand.abs && !operand.sext) return print(operand);
    const bool neg_as_call = neg && !operand.abs && operand.is_constant();  // -1 is another constant.
    if (operand.sext) out_ << "sext(";
    if (neg) out_ << (neg_as_call ? "neg(" : "-");
    if (operand.abs) out_ << '|';
    print(operand);
    if (operand.abs) out_ << '|';
    if (neg_as_call) out_ << ')';
    if (operand.sext) out_ << ')';
  }

  void print(const Operand& operand) {
    switch (operand.kind) {
      case OperandKind::none: out_ << "off"; return;
      case OperandKind::vgpr: return print_vectors(out_, operand.index, operand.dwords);
      case OperandKind::scalar: return print_scalars(out_, operand.index, operand.dwords);
      case OperandKind::special: out_ << name_of(operand.special()); return;
      case OperandKind::literal: return print_literal(operand);
      case OperandKind::inline_constant: return print_inline_constant(operand.index, operand.type);
    }
  }

  void print_inline_constant(unsigned code, Type type) {
    const std::optional<int> integer = inline_integer(code);
    integer ? out_ << *integer : out_ << inline_float_text(code, type);
  }

  void print_literal(const Operand& operand) {
    if (!symbolic_.literal.empty()) return out_.append_long(symbolic_.literal);
    const auto number = static_cast<int32_t>(operand.literal);
    const bool is_decimal =
        (op_.traits.literal_src0 && is_inline_integer(number)) || is_extended_short(operand);
    is_decimal ? out_ << number : out_ << Hex{operand.literal};
  }

  void print_immediate() {
    const uint16_t bits = in_.immediate;
    switch (op_.immediate) {
      case Immediate::hwreg: return print_hwreg(out_, target_, bits);
      case Immediate::sendmsg: return print_sendmsg(out_, target_, bits);
      case Immediate::waitcnt: return print_waitcnt(out_, target_, bits);
      case Immediate::gpr_idx: return print_gpr_idx(out_, bits);
      case Immediate::branch:
        if (!symbolic_.branch_target.empty()) return out_.append_long(symbolic_.branch_target);
        [[fallthrough]];
      case Immediate::optional_number: out_ << bits; return;
      default: is_inline_integer(bits) && !immediate_is_source(op_) ? out_ << bits : out_ << Hex{bits};
    }
  }

  void print_scalar_offset() {
    if (in_.soffset) return print(in_.soffset);
    out_ << Hex{in_.offset / scalar_offset_unit(target_)};
  }

  void print_interpolant() {
    const std::string_view name = name_of(kInterpolantNames, target_, in_.src[0].literal);
    name.empty() ? out_ << "invalid_param_" << in_.src[0].literal : out_ << name;
  }

  void print_export_target() {
    const NameRun* run = find_run(kExportTargets, in_.exp.target);
    run ? out_ << run->text : out_ << "invalid_target_" << in_.exp.target;
    if (run && run->count != 0) out_ << run->number_of(in_.exp.target);
  }

  TextWriter& start(Modifier modifier) { return out_ << ' ' << name_of(modifier) << ':'; }

  void print(Modifier modifier) {
    const int64_t value = value_of(in_, modifier);
    if (kFlags.has(modifier)) {
      if (value) out_ << ' ' << name_of(modifier);
      return;
    }
    switch (modifier) {
      case Modifier::format: return print_format();
      case Modifier::offset: return print_offset();
      case Modifier::op_sel:
      case Modifier::op_sel_hi:
      case Modifier::neg:
      case Modifier::neg_lo:
      case Modifier::neg_hi: return print_per_source(modifier, value);
      case Modifier::omod: return print_omod();
      case Modifier::bitop3:
        if (value) value <= 10 ? start(modifier) << value : start(modifier) << Hex{value};
        return;
      case Modifier::dst_sel:
      case Modifier::src0_sel:
      case Modifier::src1_sel: start(modifier) << name_of(kSelectNames, target_, value); return;
      case Modifier::dst_unused: start(modifier) << name_of(kUnusedNames, target_, value); return;
      case Modifier::dpp_control: return print_dpp_control(out_ << ' ', value);
      case Modifier::row_mask:
      case Modifier::bank_mask: start(modifier) << Hex{value}; return;
      default:
        if (value) modifier == Modifier::dmask ? start(modifier) << Hex{value} : start(modifier) << value;
    }
  }

  void print_format() {
    const bool has_data = in_.data_format != 1;
    const bool has_number = in_.number_format != 0;
    if (!has_data && !has_number) return;
    start(Modifier::format) << '[';
    if (has_data) out_ << name_of(kDataFormatNames, target_, in_.data_format) << (has_number ? "," : "");
    if (has_number) out_ << name_of(kNumberFormatNames, target_, in_.number_format);
    out_ << ']';
  }

  void print_offset() {
    if (in_.encoding == Encoding::smem) {
      if (in_.offset_and_soffset) start(Modifier::offset) << Hex{in_.offset};
    } else if (in_.offset != 0) {
      start(Modifier::offset);
      if (in_.op == Op::ds_swizzle_b32) return print_swizzle(out_, target_, in_.offset);
      out_ << in_.offset;
    }
  }

  void print_per_source(Modifier modifier, unsigned bits) {
    const bool set_by_default = modifier == Modifier::op_sel_hi && !op_.traits.mix;
    if (bits == (set_by_default ? 7 : 0)) return;
    start(modifier);
    for (unsigned i = 0; i < selected_source_count(op_); ++i) out_ << (i == 0 ? '[' : ',') << (bits >> i & 1);
    if (in_.encoding == Encoding::vop3) out_ << ',' << (bits >> 3);
    out_ << ']';
  }

  void print_omod() {
    constexpr std::array<std::string_view, 4> kTexts = {"", " mul:2", " mul:4", " div:2"};
    out_ << kTexts[static_cast<size_t>(in_.omod)];
  }

  const Target& target_;
  const Instruction& in_;
  const Variant& variant_;
  const Operation& op_;
  const Symbolic& symbolic_;
  TextWriter out_;
};

}  // namespace

void print(const Target& target, const Instruction& instruction, std::string& out, const Symbolic& symbolic) {
  Printer(target, instruction, out, symbolic).print();
}

std::string to_string(const Target& target, const Instruction& instruction) {
  std::string text;
  print(target, instruction, text);
  return text;
}

std::string to_string(const RegisterRange& range) {
  if (range.file == RegisterFile::scc) return "scc";
  std::string text;
  if (TextWriter out(text); range.file == RegisterFile::vector) {
    print_vectors(out, range.first, range.count);
  } else {
    print_scalars(out, range.first, range.count);
  }
  return text;
}

}  // namespace gcn::isa
