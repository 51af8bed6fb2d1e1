#include "emu/jit/frontend/vector_lowering.hpp"

#include <bit>
#include <stdexcept>

#include "emu/semantics/lane/float_format.hpp"

namespace gcn::emu::jit {
namespace {

/// The predicates of vcmpps, and the immediates of vroundps.
enum FloatTest : uint8_t { kEqual = 0x00, kUnordered = 0x03, kLess = 0x11, kLessEqual = 0x12 };
enum RoundTo : uint8_t { kNearest = 8, kDown = 9, kUp = 10, kZero = 11 };

WideValue narrow(Value value) { return {value, value}; }

/// Applies `lower` to the first registers of the operands, and to the second ones.
template <class Lower, class... Operands>
WideValue on_both(Lower lower, Operands... operands) {
  return {lower(operands.first...), lower(operands.second...)};
}

/// Float primitives on one register of f32 or of f64.
class FloatLowering {
 public:
  FloatLowering(LaneProgram& program, bool wide, bool flush_inputs, bool flush_output)
      : p_(program), wide_(wide), flush_inputs_(flush_inputs), flush_output_(flush_output) {}

  Value lower(Primitive primitive, Value a, Value b, Value c) {
    switch (primitive) {
      case Primitive::add: return flushed_if(flush_output_, add(input(a), input(b)));
      case Primitive::subtract:
        return flushed_if(flush_output_,
                          p_.apply(pick(Inst::kIdVsubps, Inst::kIdVsubpd), {input(a), input(b)}));
      case Primitive::multiply: return product(pick(Inst::kIdVmulps, Inst::kIdVmulpd), input(a), input(b));
      case Primitive::divide: return product(pick(Inst::kIdVdivps, Inst::kIdVdivpd), input(a), input(b));
      case Primitive::fma: return fma(input(a), input(b), input(c));
      case Primitive::sqrt: return p_.apply(pick(Inst::kIdVsqrtps, Inst::kIdVsqrtpd), {input(a)});
      case Primitive::floor: return round(a, kDown);
      case Primitive::ceil: return round(a, kUp);
      case Primitive::trunc: return round(a, kZero);
      case Primitive::round_even: return round(a, kNearest);
      case Primitive::less: return test(input(a), input(b), kLess);
      case Primitive::less_equal: return test(input(a), input(b), kLessEqual);
      case Primitive::equal: return test(input(a), input(b), kEqual);
      case Primitive::unordered: return test(a, b, kUnordered);
      default: throw std::logic_error("not a float primitive");
    }
  }

  Value input(Value value) { return flushed_if(flush_inputs_, value); }
  Value add(Value a, Value b) { return p_.apply(pick(Inst::kIdVaddps, Inst::kIdVaddpd), {a, b}); }

  /// A tiny result can round up to the smallest normal number. Twice the result, rounded apart, shows that.
  Value flushed_result(Value value, Value doubled) {
    const Value size = p_.bit_and(value, magnitude_bits());
    const Value rounded_up =
        p_.bit_and(test(p_.bit_and(doubled, magnitude_bits()), smallest_normal(2), kLess),
                   test(size, smallest_normal(1), kEqual));
    return zero_where(p_.bit_or(test(size, smallest_normal(1), kLess), rounded_up), value);
  }

 private:
  asmjit::InstId pick(asmjit::InstId single, asmjit::InstId twice) const { return wide_ ? twice : single; }
  Value magnitude_bits() {
    return wide_ ? p_.qwords(lane::Binary64::kMagnitude) : p_.dwords(lane::Binary32::kMagnitude);
  }
  Value smallest_normal(uint32_t times) {
    return wide_ ? p_.qwords(lane::Binary64::kSmallestNormal * times)
                 : p_.dwords(lane::Binary32::kSmallestNormal * times);
  }
  Value test(Value a, Value b, FloatTest which) {
    return p_.test(pick(Inst::kIdVcmpps, Inst::kIdVcmppd), a, b, which);
  }
  Value round(Value a, RoundTo which) {
    return p_.apply(pick(Inst::kIdVroundps, Inst::kIdVroundpd), {input(a)}, which);
  }
  Value zero_where(Value mask, Value value) {
    return p_.bit_and(p_.bit_not(p_.bit_and(mask, magnitude_bits())), value);
  }

  Value flushed_if(bool flush, Value value) {
    return flush ? zero_where(test(p_.bit_and(value, magnitude_bits()), smallest_normal(1), kLess), value)
                 : value;
  }

  Value product(asmjit::InstId instruction, Value a, Value b) {
    const Value result = p_.apply(instruction, {a, b});
    return flush_output_ ? flushed_result(result, p_.apply(instruction, {add(a, a), b})) : result;
  }

  Value fma(Value a, Value b, Value c) {
    const asmjit::InstId instruction = pick(Inst::kIdVfmadd231ps, Inst::kIdVfmadd231pd);
    const Value result = p_.apply(instruction, {c, a, b});
    return flush_output_ ? flushed_result(result, p_.apply(instruction, {add(c, c), add(a, a), b})) : result;
  }

  LaneProgram& p_;
  bool wide_;
  bool flush_inputs_;
  bool flush_output_;
};

/// Integer primitives on 64 bits. Values that came from two VGPRs stay split where that is cheaper.
class WideLowering {
 public:
  explicit WideLowering(LaneProgram& program) : p_(program) {}

  template <class Lower>
  WideValue bitwise(Lower lower, WideValue a, WideValue b) {
    if (!p_.is_split(a) || !p_.is_split(b)) return on_both(lower, a, b);
    return p_.join(lower(p_.low_of(a), p_.low_of(b)), lower(p_.high_of(a), p_.high_of(b)));
  }

  WideValue select(Value mask, WideValue a, WideValue b) {
    return on_both([&](Value m, Value x, Value y) { return p_.select(m, x, y); }, p_.join(mask, mask), a, b);
  }

  WideValue apply(asmjit::InstId instruction, WideValue a, WideValue b) {
    return on_both([&](Value x, Value y) { return p_.apply(instruction, {x, y}); }, a, b);
  }

  WideValue add(WideValue a, WideValue b) {
    const auto is_zero = [this](WideValue x) {
      return p_.constant_dword(x.first) == 0U && x.first == x.second;
    };
    return is_zero(a) ? b : is_zero(b) ? a : apply(Inst::kIdVpaddq, a, b);
  }

  Value equal(WideValue a, WideValue b) {
    if (p_.is_split(a) && p_.is_split(b)) {
      return p_.bit_and(p_.equal(p_.low_of(a), p_.low_of(b)), p_.equal(p_.high_of(a), p_.high_of(b)));
    }
    return p_.low_of(on_both([&](Value x, Value y) { return p_.test(Inst::kIdVpcmpeqq, x, y); }, a, b));
  }

  Value less(WideValue a, WideValue b, bool is_signed) {
    if (p_.host().avx512 && !is_signed) {
      return p_.low_of(
          on_both([&](Value x, Value y) { return p_.test(Inst::kIdVpcmpuq, x, y, kIsBelow); }, a, b));
    }
    const Value bias = p_.qwords(is_signed ? 0 : uint64_t{1} << 63);
    return p_.low_of(
        on_both([&](Value x,
                    Value y) { return p_.test(Inst::kIdVpcmpgtq, p_.bit_xor(y, bias), p_.bit_xor(x, bias)); },
                a, b));
  }

  WideValue shift_left(WideValue value, Value count) {
    const std::optional<uint32_t> known = p_.constant_dword(count);
    if (!known) return apply(Inst::kIdVpsllvq, value, p_.join(count, p_.dwords(0)));
    if (!p_.is_split(value))
      return on_both([&](Value x) { return p_.apply(Inst::kIdVpsllq, {x}, *known); }, value);
    const Value low = p_.low_of(value);
    if (*known >= 32) return p_.join(p_.dwords(0), p_.shift_left(low, p_.dwords(*known - 32)));
    const Value carried = p_.shift_right(low, p_.dwords(32 - *known), false);
    return p_.join(p_.shift_left(low, count), p_.bit_or(p_.shift_left(p_.high_of(value), count), carried));
  }

  WideValue shift_right(WideValue value, Value count, bool arithmetic) {
    const std::optional<uint32_t> known = p_.constant_dword(count);
    if (!known) {
      // Inverting a negative number before and after makes a logical shift an arithmetic one.
      const Value sign = arithmetic ? p_.less(p_.high_of(value), p_.dwords(0), true) : p_.dwords(0);
      const auto invert = [&](WideValue x) {
        return on_both([&](Value y, Value s) { return p_.bit_xor(y, s); }, x, p_.join(sign, sign));
      };
      return invert(apply(Inst::kIdVpsrlvq, invert(value), p_.join(count, p_.dwords(0))));
    }
    const Value high = p_.high_of(value);
    const Value top = p_.shift_right(high, count, arithmetic);
    if (*known >= 32) return p_.join(p_.shift_right(high, p_.dwords(*known - 32), arithmetic), top);
    const Value carried = p_.shift_left(high, p_.dwords(32 - *known));
    return p_.join(p_.bit_or(p_.shift_right(p_.low_of(value), count, false), carried), top);
  }

  WideValue multiply_wide(Value a, Value b, bool is_signed) {
    const auto twice = [this](Value x) { return p_.repeats_dwords(x) ? WideValue{x, x} : p_.join(x, x); };
    return apply(is_signed ? Inst::kIdVpmuldq : Inst::kIdVpmuludq, twice(a), twice(b));
  }

 private:
  LaneProgram& p_;
};

class TermLowering {
 public:
  TermLowering(LaneProgram& program, const Recording& recording, HostFloatMode host_mode)
      : p_(program),
        wide_(program),
        recording_(recording),
        host_keeps_(host_mode == HostFloatMode::keep_denormals) {}

  WideValue lower(const Term& term, std::span<const WideValue> values) {
    switch (term.primitive) {
      case Primitive::constant: return narrow(constant(term));
      case Primitive::lane: return narrow(p_.leaf(Node::Form::lane_numbers));
      default: break;
    }
    const Kind kind = recording_.kind_of(term.operands[0]);
    const auto [a, b, c] =
        std::array{values[term.operands[0]], values[term.operands[1]], values[term.operands[2]]};
    switch (term.primitive) {
      case Primitive::reinterpret: return a;
      case Primitive::convert: return convert(term, kind, a);
      case Primitive::select:
        return is_wide(term.kind) ? wide_.select(a.first, b, c)
                                  : narrow(p_.select(a.first, b.first, c.first));
      case Primitive::shortcut:
        return on_both(
            [&, usual = a.first](Value quick, Value general) { return p_.shortcut(usual, quick, general); },
            b, c);
      case Primitive::bit_and: return bitwise(kind, &LaneProgram::bit_and, a, b);
      case Primitive::bit_or: return bitwise(kind, &LaneProgram::bit_or, a, b);
      case Primitive::bit_xor: return bitwise(kind, &LaneProgram::bit_xor, a, b);
      case Primitive::bit_not: return bitwise(kind, &LaneProgram::bit_xor, a, narrow(p_.dwords(UINT32_MAX)));
      case Primitive::multiply_wide: return wide_.multiply_wide(a.first, b.first, is_signed(kind));
      default: break;
    }
    if (is_floating(kind)) return lower_float(term, kind, a, b, c);
    if (is_wide(kind)) return lower_wide(term.primitive, is_signed(kind), a, b);
    return narrow(lower_narrow(term.primitive, is_signed(kind), a.first, b.first));
  }

 private:
  Value constant(const Term& term) {
    if (term.kind == Kind::boolean) return p_.dwords(term.constant != 0 ? UINT32_MAX : 0);
    return is_wide(term.kind) ? p_.qwords(term.constant) : p_.dwords(static_cast<uint32_t>(term.constant));
  }

  FloatLowering floats(const Term& term, Kind kind) {
    return {p_, is_wide(kind), host_keeps_ && term.inputs == Denormals::flush,
            host_keeps_ && term.output == Denormals::flush};
  }

  WideValue bitwise(Kind kind, Value (LaneProgram::*operation)(Value, Value), WideValue a, WideValue b) {
    const auto lower = [&](Value x, Value y) { return (p_.*operation)(x, y); };
    return is_wide(kind) ? wide_.bitwise(lower, a, b) : narrow(lower(a.first, b.first));
  }

  WideValue lower_float(const Term& term, Kind kind, WideValue a, WideValue b, WideValue c) {
    FloatLowering lowering = floats(term, kind);
    const WideValue result =
        on_both([&](Value x, Value y, Value z) { return lowering.lower(term.primitive, x, y, z); }, a, b, c);
    if (!is_wide(kind)) return narrow(result.first);
    return term.kind == Kind::boolean ? narrow(p_.low_of(result)) : result;
  }

  WideValue lower_wide(Primitive primitive, bool is_signed, WideValue a, WideValue b) {
    switch (primitive) {
      case Primitive::add: return wide_.add(a, b);
      case Primitive::subtract: return wide_.apply(Inst::kIdVpsubq, a, b);
      case Primitive::equal: return narrow(wide_.equal(a, b));
      case Primitive::less: return narrow(wide_.less(a, b, is_signed));
      case Primitive::shift_left: return wide_.shift_left(a, p_.bit_and(b.first, p_.dwords(63)));
      case Primitive::shift_right: return wide_.shift_right(a, p_.bit_and(b.first, p_.dwords(63)), is_signed);
      default: throw std::logic_error("the primitive has no 64-bit vector form");
    }
  }

  Value lower_narrow(Primitive primitive, bool is_signed, Value a, Value b) {
    switch (primitive) {
      case Primitive::add: return p_.add(a, b);
      case Primitive::subtract: return p_.subtract(a, b);
      case Primitive::multiply: return p_.apply(Inst::kIdVpmulld, {a, b});
      case Primitive::equal: return p_.equal(a, b);
      case Primitive::less: return p_.less(a, b, is_signed);
      case Primitive::min: return extreme(is_signed, true, a, b);
      case Primitive::max: return extreme(is_signed, false, a, b);
      case Primitive::shift_left: return p_.shift_left(a, p_.bit_and(b, p_.dwords(31)));
      case Primitive::shift_right: return p_.shift_right(a, p_.bit_and(b, p_.dwords(31)), is_signed);
      case Primitive::population_count: return population_count(a);
      case Primitive::leading_zeros: return leading_zeros(a);
      default: throw std::logic_error("not an integer primitive");
    }
  }

  Value extreme(bool is_signed, bool least, Value a, Value b) {
    if (p_.constant_dword(a) && p_.constant_dword(b))
      return p_.select(p_.less(a, b, is_signed), least ? a : b, least ? b : a);
    if (least) return p_.apply(is_signed ? Inst::kIdVpminsd : Inst::kIdVpminud, {a, b});
    return p_.apply(is_signed ? Inst::kIdVpmaxsd : Inst::kIdVpmaxud, {a, b});
  }

  Value field(Value value, uint32_t shift, uint32_t mask) {
    return p_.bit_and(p_.shift_right(value, p_.dwords(shift), false), p_.dwords(mask));
  }

  Value population_count(Value value) {
    const Value pairs = p_.subtract(value, field(value, 1, 0x55555555));
    const Value nibbles = p_.add(field(pairs, 0, 0x33333333), field(pairs, 2, 0x33333333));
    const Value bytes = p_.add(field(nibbles, 0, 0x0f0f0f0f), field(nibbles, 4, 0x0f0f0f0f));
    return field(p_.apply(Inst::kIdVpmulld, {bytes, p_.dwords(0x01010101)}), 24, UINT32_MAX);
  }

  /// From the exponent of the value as a float. Clearing a bit below the top one keeps it from rounding up.
  Value leading_zeros(Value value) {
    if (p_.host().avx512) return p_.apply(Inst::kIdVplzcntd, {value});
    const Value sparse = p_.bit_and(p_.bit_not(field(value, 8, UINT32_MAX)), value);
    const Value sign_and_exponent = field(p_.apply(Inst::kIdVcvtdq2ps, {sparse}), 23, UINT32_MAX);
    const Value count =
        p_.apply(Inst::kIdVpsubusw, {p_.dwords(lane::Binary32::kBias + 31), sign_and_exponent});
    return extreme(false, true, count, p_.dwords(32));
  }

  WideValue convert(const Term& term, Kind from, WideValue value) {
    const Kind to = term.kind;
    if (from == to) return value;
    if (to == Kind::f64) {
      return widen(from == Kind::f32 ? Inst::kIdVcvtps2pd : Inst::kIdVcvtdq2pd,
                   floats(term, Kind::f32).input(value.first));
    }
    if (from == Kind::f64)
      return narrow(to == Kind::f32 ? round_to_single(term, value) : shrink(Inst::kIdVcvttpd2dq, value));
    if (to == Kind::f32) return narrow(p_.apply(Inst::kIdVcvtdq2ps, {value.first}));
    if (from == Kind::f32) return narrow(p_.apply(Inst::kIdVcvttps2dq, {value.first}));
    if (is_wide(from) == is_wide(to)) return value;
    if (is_wide(from)) return narrow(p_.low_of(value));
    return p_.join(value.first, p_.shift_right(value.first, p_.dwords(32), is_signed(from)));
  }

  Value pick_qwords(Value value, uint32_t digits) {
    return p_.apply(Inst::kIdVpermq, {p_.leaf(Node::Form::table, digits), value});
  }

  // A WideValue has lanes 0, 1, 4, 5... in its first register, but conversions keep lanes in order.
  WideValue widen(asmjit::InstId instruction, Value value) {
    if (p_.host().avx512) {
      return {p_.apply(instruction, {pick_qwords(value, 0x6420)}),
              p_.apply(instruction, {pick_qwords(value, 0x7531)})};
    }
    return {p_.apply(instruction, {p_.apply(Inst::kIdVpermq, {value}, 0x08)}),
            p_.apply(instruction, {p_.apply(Inst::kIdVpermq, {value}, 0x0d)})};
  }

  Value shrink(asmjit::InstId instruction, WideValue value) {
    const WideValue halves = on_both([&](Value x) { return p_.apply(instruction, {x}); }, value);
    if (p_.host().avx512) {
      return pick_qwords(p_.apply(Inst::kIdVinserti64x4, {halves.first, halves.second}, 1), 0x73625140);
    }
    return p_.apply(Inst::kIdVpermq, {p_.apply(Inst::kIdVperm2i128, {halves.first, halves.second}, 0x20)},
                    0xd8);
  }

  Value round_to_single(const Term& term, WideValue value) {
    const Value result = shrink(Inst::kIdVcvtpd2ps, value);
    if (!host_keeps_ || term.output != Denormals::flush) return result;
    const Value doubled = shrink(Inst::kIdVcvtpd2ps, wide_.apply(Inst::kIdVaddpd, value, value));
    return floats(term, Kind::f32).flushed_result(result, doubled);
  }

  LaneProgram& p_;
  WideLowering wide_;
  const Recording& recording_;
  bool host_keeps_;
};

}  // namespace

std::vector<WideValue> lower_to_nodes(LaneProgram& program, const Recording& recording,
                                      std::span<const WideValue> parameters, HostFloatMode host_mode) {
  TermLowering lowering(program, recording, host_mode);
  std::vector<WideValue> values(parameters.begin(), parameters.end());
  while (values.size() < recording.terms.size())
    values.push_back(lowering.lower(recording.terms[values.size()], values));
  return values;
}

}  // namespace gcn::emu::jit
