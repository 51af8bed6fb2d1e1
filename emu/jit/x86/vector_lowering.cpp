#include "emu/jit/x86/vector_lowering.hpp"

#include <bit>
#include <stdexcept>

#include "emu/semantics/lane/float_format.hpp"

namespace gcn::emu::jit {
namespace {

/// The predicates of vcmpps, and the immediates of vroundps.
enum FloatTest : uint8_t { kEqual = 0x00, kUnordered = 0x03, kLess = 0x11, kLessEqual = 0x12 };
enum RoundTo : uint8_t { kNearest = 8, kDown = 9, kUp = 10, kZero = 11 };

/// Applies `lower` to the first registers of the operands, and to the second ones.
template <class Lower, class... Operands>
VectorPair on_both(Lower lower, Operands... operands) {
  return {lower(operands.first...), lower(operands.second...)};
}

/// Float primitives on one register of f32 or of f64.
class FloatLowering {
 public:
  FloatLowering(VectorProgram& program, bool wide, Flushing flushing)
      : p_(program), wide_(wide), flushing_(flushing) {}

  Vector lower(Op primitive, Vector a, Vector b, Vector c) {
    a = input(0, a);
    b = input(1, b);
    switch (primitive) {
      case Op::add: return flushed_if(flushing_.output, add(a, b));
      case Op::subtract:
        return flushed_if(flushing_.output, p_.apply(pick(Inst::kIdVsubps, Inst::kIdVsubpd), {a, b}));
      case Op::multiply: return product(pick(Inst::kIdVmulps, Inst::kIdVmulpd), a, b);
      case Op::divide: return product(pick(Inst::kIdVdivps, Inst::kIdVdivpd), a, b);
      case Op::fma: return fma(a, b, input(2, c));
      case Op::sqrt: return p_.apply(pick(Inst::kIdVsqrtps, Inst::kIdVsqrtpd), {a});
      case Op::floor: return round(a, kDown);
      case Op::ceil: return round(a, kUp);
      case Op::trunc: return round(a, kZero);
      case Op::round_even: return round(a, kNearest);
      case Op::less: return test(a, b, kLess);
      case Op::less_equal: return test(a, b, kLessEqual);
      case Op::equal: return test(a, b, kEqual);
      case Op::unordered: return test(a, b, kUnordered);
      default: throw std::logic_error("not a float primitive");
    }
  }

  Vector input(size_t number, Vector value) { return flushed_if(flushing_.inputs[number], value); }
  Vector add(Vector a, Vector b) { return p_.apply(pick(Inst::kIdVaddps, Inst::kIdVaddpd), {a, b}); }

  /// A tiny result can round up to the smallest normal number. Twice the result, rounded apart, shows that.
  Vector flushed_result(Vector value, Vector doubled) {
    return zero_where(is_below_normal(doubled, 2), value);
  }

 private:
  asmjit::InstId pick(asmjit::InstId single, asmjit::InstId twice) const { return wide_ ? twice : single; }
  Vector magnitude_bits() {
    return wide_ ? p_.qwords(lane::Binary64::kMagnitude) : p_.dwords(lane::Binary32::kMagnitude);
  }
  Vector is_below_normal(Vector value, uint32_t times) {
    return test(p_.bit_and(value, magnitude_bits()),
                wide_ ? p_.qwords(lane::Binary64::kSmallestNormal * times)
                      : p_.dwords(lane::Binary32::kSmallestNormal * times),
                kLess);
  }
  Vector test(Vector a, Vector b, FloatTest which) {
    return p_.test(pick(Inst::kIdVcmpps, Inst::kIdVcmppd), a, b, which);
  }
  Vector round(Vector a, RoundTo which) {
    return p_.apply(pick(Inst::kIdVroundps, Inst::kIdVroundpd), {a}, which);
  }
  Vector zero_where(Vector mask, Vector value) {
    return p_.bit_and(p_.bit_not(p_.bit_and(mask, magnitude_bits())), value);
  }

  Vector flushed_if(bool flush, Vector value) {
    return flush ? zero_where(is_below_normal(value, 1), value) : value;
  }

  Vector product(asmjit::InstId instruction, Vector a, Vector b) {
    const Vector result = p_.apply(instruction, {a, b});
    // A reciprocal is never so near to that.
    if (instruction == Inst::kIdVdivps && p_.constant_dword(a) == lane::Binary32::kOne)
      return flushed_if(flushing_.output, result);
    return flushing_.output ? flushed_result(result, p_.apply(instruction, {add(a, a), b})) : result;
  }

  Vector fma(Vector a, Vector b, Vector c) {
    const asmjit::InstId instruction = pick(Inst::kIdVfmadd231ps, Inst::kIdVfmadd231pd);
    const Vector result = p_.apply(instruction, {c, a, b});
    if (!flushing_.output) return result;
    // Twice a huge factor is infinite, and hides a tiny sum.
    const Vector doubled = p_.apply(instruction, {add(c, c), add(a, a), b});
    return zero_where(p_.bit_or(is_below_normal(result, 1), is_below_normal(doubled, 2)), result);
  }

  VectorProgram& p_;
  bool wide_;
  Flushing flushing_;
};

/// Integer primitives on 64 bits. Values that came from two VGPRs stay split where that is cheaper.
class WideLowering {
 public:
  explicit WideLowering(VectorProgram& program) : p_(program) {}

  template <class Lower>
  VectorPair bitwise(Lower lower, VectorPair a, VectorPair b) {
    if (!p_.is_split(a) || !p_.is_split(b)) return on_both(lower, a, b);
    return p_.join(lower(p_.low_of(a), p_.low_of(b)), lower(p_.high_of(a), p_.high_of(b)));
  }

  VectorPair select(Vector mask, VectorPair a, VectorPair b) {
    return on_both([&](Vector m, Vector x, Vector y) { return p_.select(m, x, y); }, p_.join(mask, mask), a,
                   b);
  }

  VectorPair apply(asmjit::InstId instruction, VectorPair a, VectorPair b) {
    return on_both([&](Vector x, Vector y) { return p_.apply(instruction, {x, y}); }, a, b);
  }

  VectorPair add(VectorPair a, VectorPair b) {
    const auto is_zero = [this](VectorPair x) {
      return p_.constant_dword(x.first) == 0U && x.first == x.second;
    };
    return is_zero(a) ? b : is_zero(b) ? a : apply(Inst::kIdVpaddq, a, b);
  }

  Vector equal(VectorPair a, VectorPair b) {
    if (p_.is_split(a) && p_.is_split(b)) {
      return p_.bit_and(p_.equal(p_.low_of(a), p_.low_of(b)), p_.equal(p_.high_of(a), p_.high_of(b)));
    }
    return p_.low_of(on_both([&](Vector x, Vector y) { return p_.test(Inst::kIdVpcmpeqq, x, y); }, a, b));
  }

  Vector less(VectorPair a, VectorPair b, bool is_signed) {
    if (p_.host().avx512 && !is_signed) {
      return p_.low_of(
          on_both([&](Vector x, Vector y) { return p_.test(Inst::kIdVpcmpuq, x, y, kIsBelow); }, a, b));
    }
    const Vector bias = p_.qwords(is_signed ? 0 : uint64_t{1} << 63);
    return p_.low_of(on_both(
        [&](Vector x, Vector y) {
          return p_.test(Inst::kIdVpcmpgtq, p_.bit_xor(y, bias), p_.bit_xor(x, bias));
        },
        a, b));
  }

  VectorPair shift_left(VectorPair value, Vector count) {
    const std::optional<uint32_t> known = p_.constant_dword(count);
    if (!known) return apply(Inst::kIdVpsllvq, value, p_.join(count, p_.dwords(0)));
    if (!p_.is_split(value))
      return on_both([&](Vector x) { return p_.apply(Inst::kIdVpsllq, {x}, *known); }, value);
    const Vector low = p_.low_of(value);
    if (*known >= 32) return p_.join(p_.dwords(0), p_.shift_left(low, p_.dwords(*known - 32)));
    const Vector carried = p_.shift_right(low, p_.dwords(32 - *known), false);
    return p_.join(p_.shift_left(low, count), p_.bit_or(p_.shift_left(p_.high_of(value), count), carried));
  }

  VectorPair shift_right(VectorPair value, Vector count, bool arithmetic) {
    const std::optional<uint32_t> known = p_.constant_dword(count);
    if (!known) {
      // Inverting a negative number before and after makes a logical shift an arithmetic one.
      const Vector sign = arithmetic ? p_.less(p_.high_of(value), p_.dwords(0), true) : p_.dwords(0);
      const auto invert = [&](VectorPair x) {
        return on_both([&](Vector y, Vector s) { return p_.bit_xor(y, s); }, x, p_.join(sign, sign));
      };
      return invert(apply(Inst::kIdVpsrlvq, invert(value), p_.join(count, p_.dwords(0))));
    }
    const Vector high = p_.high_of(value);
    const Vector top = p_.shift_right(high, count, arithmetic);
    if (*known >= 32) return p_.join(p_.shift_right(high, p_.dwords(*known - 32), arithmetic), top);
    const Vector carried = p_.shift_left(high, p_.dwords(32 - *known));
    return p_.join(p_.bit_or(p_.shift_right(p_.low_of(value), count, false), carried), top);
  }

  VectorPair multiply_wide(Vector a, Vector b, bool is_signed) {
    const auto twice = [this](Vector x) { return p_.repeats_dwords(x) ? VectorPair{x, x} : p_.join(x, x); };
    return apply(is_signed ? Inst::kIdVpmuldq : Inst::kIdVpmuludq, twice(a), twice(b));
  }

 private:
  VectorProgram& p_;
};

class PrimitiveLowering {
 public:
  PrimitiveLowering(VectorProgram& program, const Node& node, Flushing flushing)
      : p_(program), wide_(program), node_(node), flushing_(flushing) {}

  VectorPair lower(Type from, VectorPair a, VectorPair b, VectorPair c) {
    const bool is_wide = from == Type::qword;
    switch (node_.op) {
      case Op::convert: return convert(is_wide, a);
      case Op::select:
        return node_.type == Type::qword ? wide_.select(a.first, b, c)
                                         : narrow(p_.select(a.first, b.first, c.first));
      case Op::bit_and: return bitwise(is_wide, &VectorProgram::bit_and, a, b);
      case Op::bit_or: return bitwise(is_wide, &VectorProgram::bit_or, a, b);
      case Op::bit_xor: return bitwise(is_wide, &VectorProgram::bit_xor, a, b);
      case Op::multiply_wide: return wide_.multiply_wide(a.first, b.first, node_.is_signed());
      case Op::extend: return p_.join(a.first, p_.shift_right(a.first, p_.dwords(32), node_.is_signed()));
      case Op::low: return narrow(p_.low_of(a));
      case Op::high: return narrow(p_.high_of(a));
      case Op::join: return p_.join(a.first, b.first);
      default: break;
    }
    if (node_.is_float()) return lower_float(is_wide, a, b, c);
    if (is_wide) return lower_wide(node_.op, node_.is_signed(), a, b);
    return narrow(lower_narrow(node_.op, node_.is_signed(), a.first, b.first));
  }

 private:
  FloatLowering floats(bool is_wide) { return {p_, is_wide, flushing_}; }

  VectorPair bitwise(bool is_wide, Vector (VectorProgram::*operation)(Vector, Vector), VectorPair a,
                     VectorPair b) {
    const auto lower = [&](Vector x, Vector y) { return (p_.*operation)(x, y); };
    return is_wide ? wide_.bitwise(lower, a, b) : narrow(lower(a.first, b.first));
  }

  VectorPair lower_float(bool is_wide, VectorPair a, VectorPair b, VectorPair c) {
    FloatLowering lowering = floats(is_wide);
    const auto lower = [&](Vector x, Vector y, Vector z) { return lowering.lower(node_.op, x, y, z); };
    if (!is_wide) return narrow(lower(a.first, b.first, c.first));
    const VectorPair result = on_both(lower, a, b, c);
    return node_.type == Type::boolean ? narrow(p_.low_of(result)) : result;
  }

  VectorPair lower_wide(Op primitive, bool is_signed, VectorPair a, VectorPair b) {
    switch (primitive) {
      case Op::add: return wide_.add(a, b);
      case Op::subtract: return wide_.apply(Inst::kIdVpsubq, a, b);
      case Op::equal: return narrow(wide_.equal(a, b));
      case Op::less: return narrow(wide_.less(a, b, is_signed));
      case Op::shift_left: return wide_.shift_left(a, p_.bit_and(b.first, p_.dwords(63)));
      case Op::shift_right: return wide_.shift_right(a, p_.bit_and(b.first, p_.dwords(63)), is_signed);
      default: throw std::logic_error("the primitive has no 64-bit vector form");
    }
  }

  Vector lower_narrow(Op primitive, bool is_signed, Vector a, Vector b) {
    switch (primitive) {
      case Op::add: return p_.add(a, b);
      case Op::subtract: return p_.subtract(a, b);
      case Op::multiply: return p_.apply(Inst::kIdVpmulld, {a, b});
      case Op::equal: return p_.equal(a, b);
      case Op::less: return p_.less(a, b, is_signed);
      case Op::min: return extreme(is_signed, true, a, b);
      case Op::max: return extreme(is_signed, false, a, b);
      case Op::shift_left: return p_.shift_left(a, p_.bit_and(b, p_.dwords(31)));
      case Op::shift_right: return p_.shift_right(a, p_.bit_and(b, p_.dwords(31)), is_signed);
      case Op::population_count: return population_count(a);
      case Op::leading_zeros: return leading_zeros(a);
      default: throw std::logic_error("not an integer primitive");
    }
  }

  Vector extreme(bool is_signed, bool least, Vector a, Vector b) {
    if (p_.constant_dword(a) && p_.constant_dword(b))
      return p_.select(p_.less(a, b, is_signed), least ? a : b, least ? b : a);
    if (least) return p_.apply(is_signed ? Inst::kIdVpminsd : Inst::kIdVpminud, {a, b});
    return p_.apply(is_signed ? Inst::kIdVpmaxsd : Inst::kIdVpmaxud, {a, b});
  }

  Vector field(Vector value, uint32_t shift, uint32_t mask) {
    return p_.bit_and(p_.shift_right(value, p_.dwords(shift), false), p_.dwords(mask));
  }

  Vector population_count(Vector value) {
    const Vector pairs = p_.subtract(value, field(value, 1, 0x55555555));
    const Vector nibbles = p_.add(field(pairs, 0, 0x33333333), field(pairs, 2, 0x33333333));
    const Vector bytes = p_.add(field(nibbles, 0, 0x0f0f0f0f), field(nibbles, 4, 0x0f0f0f0f));
    return field(p_.apply(Inst::kIdVpmulld, {bytes, p_.dwords(0x01010101)}), 24, UINT32_MAX);
  }

  /// From the exponent of the value as a float. Clearing a bit below the top one keeps it from rounding up.
  Vector leading_zeros(Vector value) {
    if (p_.host().avx512) return p_.apply(Inst::kIdVplzcntd, {value});
    const Vector sparse = p_.bit_and(p_.bit_not(field(value, 8, UINT32_MAX)), value);
    const Vector sign_and_exponent = field(p_.apply(Inst::kIdVcvtdq2ps, {sparse}), 23, UINT32_MAX);
    const Vector count =
        p_.apply(Inst::kIdVpsubusw, {p_.dwords(lane::Binary32::kBias + 31), sign_and_exponent});
    return extreme(false, true, count, p_.dwords(32));
  }

  VectorPair convert(bool is_wide, VectorPair value) {
    const bool is_from_float = node_.number == Number::floating,
               is_to_float = Number(node_.detail) == Number::floating;
    if (node_.type == Type::qword)
      return widen(is_from_float ? Inst::kIdVcvtps2pd : Inst::kIdVcvtdq2pd,
                   floats(false).input(0, value.first));
    if (is_wide) return narrow(is_to_float ? round_to_single(value) : shrink(Inst::kIdVcvttpd2dq, value));
    return narrow(p_.apply(is_to_float ? Inst::kIdVcvtdq2ps : Inst::kIdVcvttps2dq, {value.first}));
  }

  Vector pick_qwords(Vector value, uint64_t digits) {
    return p_.apply(Inst::kIdVpermq, {p_.leaf(VectorNode::Form::digits, digits), value});
  }

  // A VectorPair has lanes 0, 1, 4, 5... in its first register, but conversions keep lanes in order.
  VectorPair widen(asmjit::InstId instruction, Vector value) {
    if (p_.host().avx512) {
      return {p_.apply(instruction, {pick_qwords(value, 0x06040200)}),
              p_.apply(instruction, {pick_qwords(value, 0x07050301)})};
    }
    const Vector upper = p_.apply(Inst::kIdVextracti128, {value}, 1);
    return {p_.apply(instruction, {p_.apply(Inst::kIdVpunpcklqdq, {value, upper})}),
            p_.apply(instruction, {p_.apply(Inst::kIdVpunpckhqdq, {value, upper})})};
  }

  Vector shrink(asmjit::InstId instruction, VectorPair value) {
    const VectorPair halves = on_both([&](Vector x) { return p_.apply(instruction, {x}); }, value);
    if (p_.host().avx512) {
      return pick_qwords(p_.apply(Inst::kIdVinserti64x4, {halves.first, halves.second}, 1),
                         0x0703060205010400);
    }
    return p_.apply(Inst::kIdVinserti128,
                    {p_.apply(Inst::kIdVpunpcklqdq, {halves.first, halves.second}),
                     p_.apply(Inst::kIdVpunpckhqdq, {halves.first, halves.second})},
                    1);
  }

  Vector round_to_single(VectorPair value) {
    const Vector result = shrink(Inst::kIdVcvtpd2ps, value);
    if (!flushing_.output) return result;
    const Vector doubled = shrink(Inst::kIdVcvtpd2ps, wide_.apply(Inst::kIdVaddpd, value, value));
    return floats(false).flushed_result(result, doubled);
  }

  VectorProgram& p_;
  WideLowering wide_;
  const Node& node_;
  Flushing flushing_;
};

/// For an f32, as far as the few nodes before it show.
bool may_be_denormal(const Region& region, Value value, int depth = 3) {
  using lane::Binary32;
  const Node& node = region[value];
  if (node.op == Op::constant)
    return (node.detail & Binary32::kInfinity) == 0 && (node.detail & Binary32::kMantissa) != 0;
  if (node.output == Denormals::flush || (node.op >= Op::floor && node.op <= Op::round_even) ||
      (node.op == Op::convert && node.number != Number::floating))
    return false;
  const std::optional<uint64_t> bits =
      node.operand_count == 2 ? region.constant(node.operands[1]) : std::nullopt;
  if (node.op == Op::bit_or && (bits.value_or(0) & Binary32::kInfinity) != 0) return false;
  const bool changes_sign = (node.op == Op::bit_xor && bits == Binary32::kSign) ||
                            (node.op == Op::bit_and && bits == Binary32::kMagnitude);
  return !changes_sign || depth == 0 || may_be_denormal(region, node.operands[0], depth - 1);
}

}  // namespace

Flushing Flushing::of(const Region& region, const Node& node) {
  Flushing flushing{.output = node.output == Denormals::flush};
  for (size_t k = 0; k < node.operand_count && node.inputs == Denormals::flush; ++k)
    flushing.inputs[k] =
        region[node.operands[k]].type == Type::qword || may_be_denormal(region, node.operands[k]);
  return flushing;
}

VectorPair lower_primitive(VectorProgram& program, const Node& node, Type from,
                           const std::array<VectorPair, 3>& operands, Flushing flushing) {
  return PrimitiveLowering(program, node, flushing).lower(from, operands[0], operands[1], operands[2]);
}

}  // namespace gcn::emu::jit
