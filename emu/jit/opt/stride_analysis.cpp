#include "emu/jit/opt/stride_analysis.hpp"

#include <algorithm>
#include <bit>
#include <vector>

namespace gcn::emu::jit {
namespace {

/// Strides stay below this, so that they and their differences are exact as integers.
constexpr int64_t kLongestStride = 1 << 29;
constexpr uint32_t kSignBit = 0x80000000;

/// A dword of the program, and its pattern if it has one.
struct Dword {
  Value node = 0;
  std::optional<StridePattern> pattern;

  bool is_same_in_octet() const { return pattern && pattern->is_same_in_octet(); }
  std::optional<uint32_t> constant(const LaneProgram& program) const {
    return pattern ? program.constant_dword(node) : std::nullopt;
  }
};

/// A narrow term has only the low one.
struct Halves {
  Dword low;
  Dword high;
};

using MaybePattern = std::optional<StridePattern>;

/// `stride_of` gives any number for each lane of an octet. The guards are those of the sources.
template <class StrideOf>
MaybePattern derive(std::initializer_list<const Dword*> sources, StrideOf stride_of) {
  StridePattern result;
  for (const Dword* source : sources) {
    if (!source->pattern) return std::nullopt;
    result.guards.insert(source->pattern->guards.begin(), source->pattern->guards.end());
  }
  for (unsigned lane = 0; lane < kOctetLanes; ++lane) {
    const int64_t stride = int64_t{stride_of(lane)} - int64_t{stride_of(0)};
    if (std::abs(stride) >= kLongestStride) return std::nullopt;
    result.strides[lane] = static_cast<int32_t>(stride);
  }
  return result;
}

MaybePattern same_in_octet(std::initializer_list<const Dword*> sources) {
  return derive(sources, [](unsigned) { return 0; });
}

MaybePattern sum(const Dword& a, const Dword& b, int sign) {
  return derive({&a, &b},
                [&](unsigned lane) { return a.pattern->strides[lane] + sign * b.pattern->strides[lane]; });
}

MaybePattern scaled(const Dword& a, int64_t factor, const Dword& other) {
  return derive({&a, &other}, [&](unsigned lane) { return a.pattern->strides[lane] * factor; });
}

/// How strides pass through each primitive, and under which guards. For terms with an operand that varies
/// within an octet.
class PatternRules {
 public:
  explicit PatternRules(LaneProgram& program) : p_(program) {}

  MaybePattern narrow(Primitive primitive, bool is_signed, const Dword& a, const Dword& b, const Dword& c) {
    switch (primitive) {
      case Primitive::add: return sum(a, b, 1);
      case Primitive::subtract: return sum(a, b, -1);
      case Primitive::multiply: return a.is_same_in_octet() ? product(b, a, true) : product(a, b, true);
      case Primitive::shift_left:
      case Primitive::shift_right: return shifted(primitive, is_signed, a, b);
      case Primitive::bit_and:
      case Primitive::bit_or:
      case Primitive::bit_xor:
        return a.is_same_in_octet() ? bitwise(primitive, b, a) : bitwise(primitive, a, b);
      case Primitive::less: return order(a, b, is_signed);
      case Primitive::min:
      case Primitive::max:
        return a.is_same_in_octet() ? unclamped(primitive, is_signed, b, a)
                                    : unclamped(primitive, is_signed, a, b);
      case Primitive::select:
        if (!a.is_same_in_octet() || !b.pattern || !c.pattern || b.pattern->strides != c.pattern->strides)
          return std::nullopt;
        return derive({&a, &b, &c}, [&](unsigned lane) { return b.pattern->strides[lane]; });
      default: return std::nullopt;
    }
  }

  /// For a term whose result is wide.
  Halves wide(Primitive primitive, bool is_signed, const Halves& a, const Halves& b, WideValue result) {
    const auto with_low = [&](const MaybePattern& low) { return Dword{low ? p_.low_of(result) : 0, low}; };
    const std::optional<uint32_t> count = b.low.constant(p_);
    const unsigned bits = count.value_or(0) % 64;
    Halves made;
    switch (primitive) {
      case Primitive::add:
      case Primitive::subtract:
        made.low = with_low(sum(a.low, b.low, primitive == Primitive::add ? 1 : -1));
        if (a.high.is_same_in_octet() && b.high.is_same_in_octet()) {
          made.high.pattern =
              without_wraps(same_in_octet({&made.low, &a.high, &b.high}), {&a.low, &b.low, &made.low});
        }
        break;
      case Primitive::multiply_wide:
        made.low = with_low(a.low.is_same_in_octet() ? product(b.low, a.low, is_signed)
                                                     : product(a.low, b.low, is_signed));
        made.high.pattern = without_wraps(
            without_wraps(same_in_octet({&made.low}), {&a.low, &b.low}, is_signed), {&made.low});
        break;
      case Primitive::shift_left:
        // From gfx942 on, compilers add pointers with a v_lshl_add_u64 that shifts by 0.
        if (count && bits == 0) return a;
        if (bits == 0 || bits >= 32) break;
        made.low = with_low(scaled(a.low, int64_t{1} << bits, a.low));
        if (a.high.is_same_in_octet())
          made.high.pattern = without_wraps(same_in_octet({&made.low, &a.high}), {&made.low});
        break;
      case Primitive::shift_right:
        // Compilers extend and scale an index in one shift, from the high dword.
        if (bits == 0 || bits >= 32 || !a.low.is_same_in_octet()) break;
        made.low = with_low(scaled(a.high, int64_t{1} << (32 - bits), a.low));
        made.high.pattern = without_wraps(same_in_octet({&made.low}), {&made.low});
        break;
      default: break;
    }
    if (made.high.pattern) made.high.node = p_.high_of(result);
    return made;
  }

  MaybePattern shifted_right(const Dword& a, unsigned bits, bool is_signed) {
    if (!a.pattern || bits == 0) return a.pattern;
    if (a.pattern->span() >> bits == 0) return within_block(same_in_octet({&a}), a, bits);
    const auto offset = [&](unsigned lane) { return a.pattern->strides[lane] - a.pattern->lowest(); };
    MaybePattern result =
        within_block(derive({&a}, [&](unsigned lane) { return offset(lane) >> bits; }), a, bits, true);
    return without_wraps(result, {&a}, is_signed);
  }

 private:
  MaybePattern without_wraps(MaybePattern result, std::initializer_list<const Dword*> values,
                             bool is_signed = false) {
    for (const Dword* value : values) {
      if (!result || !value->pattern) return std::nullopt;
      StridePattern checked{value->pattern->strides};
      require_no_wrap(p_, checked, value->node, is_signed);
      result->guards.merge(checked.guards);
    }
    return result;
  }

  /// The octets of `a` lie in aligned blocks of 2^bits numbers, or begin where such a block does.
  MaybePattern within_block(MaybePattern result, const Dword& a, unsigned bits, bool at_start = false) {
    if (!result || bits == 32) return result;
    const uint32_t low_bits = (1U << bits) - 1;
    const Value lowest = p_.add(a.node, p_.dwords(a.pattern->lowest()));
    result->guards.insert(
        {p_.bit_and(lowest, p_.dwords(low_bits)), at_start ? 0 : low_bits - a.pattern->span()});
    return result;
  }

  MaybePattern product(const Dword& a, const Dword& factor, bool is_signed) {
    if (!factor.pattern || !factor.pattern->guess) return std::nullopt;
    const uint32_t guess = *factor.pattern->guess;
    return as_guessed(scaled(a, is_signed ? int64_t{static_cast<int32_t>(guess)} : guess, factor), factor);
  }

  MaybePattern as_guessed(MaybePattern result, const Dword& scalar) {
    if (result && !scalar.constant(p_))
      result->guards.insert({p_.bit_xor(scalar.node, p_.dwords(*scalar.pattern->guess)), 0});
    return result;
  }

  MaybePattern shifted(Primitive primitive, bool is_signed, const Dword& a, const Dword& count) {
    const std::optional<uint32_t> bits = count.constant(p_);
    if (!bits) return std::nullopt;
    return primitive == Primitive::shift_left ? scaled(a, int64_t{1} << *bits % 32, a)
                                              : shifted_right(a, *bits % 32, is_signed);
  }

  MaybePattern bitwise(Primitive primitive, const Dword& a, const Dword& other) {
    const std::optional<uint32_t> constant = other.constant(p_);
    if (!a.pattern || !constant) return std::nullopt;
    const bool is_and = primitive == Primitive::bit_and;
    const auto untouched =
        static_cast<unsigned>(is_and ? std::countr_one(*constant) : std::countr_zero(*constant));
    const auto varying = static_cast<unsigned>(std::bit_width(a.pattern->span()));
    if (varying <= untouched) return within_block(scaled(a, 1, a), a, untouched);
    const auto stride_of = [&](unsigned lane) {
      const uint32_t offset = a.pattern->strides[lane] - a.pattern->lowest();
      return is_and                           ? offset & *constant
             : primitive == Primitive::bit_or ? offset | *constant
                                              : offset ^ *constant;
    };
    return within_block(derive({&a}, stride_of), a, varying, true);
  }

  /// A compare has the same result in all lanes of an octet if the difference keeps its sign. Most carries
  /// are such compares.
  MaybePattern order(const Dword& a, const Dword& b, bool is_signed) {
    Dword difference{0, sum(a, b, -1)};
    if (!difference.pattern) return std::nullopt;
    if (!difference.is_same_in_octet()) difference.node = p_.subtract(a.node, b.node);
    return without_wraps(without_wraps(same_in_octet({&a, &b}), {&a, &b}, is_signed), {&difference});
  }

  /// For min and max, guesses which operand wins: an index is mostly within the border that it is clamped to,
  /// and above 0.
  MaybePattern unclamped(Primitive primitive, bool is_signed, const Dword& a, const Dword& border) {
    if (!a.pattern || !border.is_same_in_octet()) return std::nullopt;
    const bool is_min = primitive == Primitive::min;
    const bool is_above = !is_min || border.pattern->guess == 0U;
    MaybePattern result = without_wraps(scaled(a, is_min && is_above ? 0 : 1, border), {&a}, is_signed);
    if (!result) return result;
    const Value nearest = p_.add(a.node, p_.dwords(a.pattern->lowest() + (is_above ? 0 : a.pattern->span())));
    result->guards.insert(
        {is_above ? p_.less(nearest, border.node, is_signed) : p_.less(border.node, nearest, is_signed), 0});
    return result;
  }

  LaneProgram& p_;
};

/// Folds guessed scalars, for the few primitives that stand between an SGPR and a 24-bit product.
std::optional<uint32_t> guess_of(Primitive primitive, bool is_signed, const StridePattern& a,
                                 const StridePattern& b) {
  if (!a.guess || !b.guess) return std::nullopt;
  switch (primitive) {
    case Primitive::bit_and: return *a.guess & *b.guess;
    case Primitive::shift_left: return *a.guess << *b.guess % 32;
    case Primitive::shift_right:
      return is_signed ? static_cast<int32_t>(*a.guess) >> *b.guess % 32 : *a.guess >> *b.guess % 32;
    default: return std::nullopt;
  }
}

/// Any operation on values that are the same within an octet gives another such value.
MaybePattern same_in_octet_result(const Recording& recording, const Term& term,
                                  std::span<const Halves> earlier) {
  Dword result{0, StridePattern()};
  for (const uint16_t operand : std::span(term.operands).first(term.operand_count)) {
    const Halves& source = earlier[operand];
    const Dword& high = is_wide(recording.kind_of(operand)) ? source.high : source.low;
    if (!source.low.is_same_in_octet() || !high.is_same_in_octet()) return std::nullopt;
    result.pattern = same_in_octet({&result, &source.low, &high});
  }
  return result.pattern;
}

Halves follow_term(LaneProgram& p, const Recording& recording, std::span<const Halves> earlier,
                   WideValue value) {
  const Term& term = recording.terms[earlier.size()];
  if (term.operand_count == 0 || term.primitive == Primitive::shortcut) return {};
  const Kind kind = recording.kind_of(term.operands[0]);
  const Halves& a = earlier[term.operands[0]];
  const Halves& b = earlier[term.operands[1]];
  const bool converts = term.primitive == Primitive::convert || term.primitive == Primitive::reinterpret;
  if (is_floating(kind) || is_floating(term.kind)) return {};
  if (converts && (is_wide(kind) || !is_wide(term.kind))) return a;

  if (MaybePattern pattern = same_in_octet_result(recording, term, earlier)) {
    if (is_wide(term.kind)) return {{p.low_of(value), pattern}, {p.high_of(value), pattern}};
    if (!is_wide(kind) && term.operand_count == 2)
      pattern->guess = guess_of(term.primitive, is_signed(kind), *a.low.pattern, *b.low.pattern);
    return {{value.first, pattern}};
  }
  PatternRules rules(p);
  if (converts && !a.low.pattern) return {};
  if (converts)
    return {a.low,
            {p.high_of(value), is_signed(kind) ? rules.shifted_right(a.low, 31, true) : StridePattern()}};
  if (is_wide(term.kind)) return rules.wide(term.primitive, is_signed(kind), a, b, value);
  if (is_wide(kind)) return {};
  return {{value.first,
           rules.narrow(term.primitive, is_signed(kind), a.low, b.low, earlier[term.operands[2]].low)}};
}

}  // namespace

int32_t StridePattern::lowest() const { return std::ranges::min(strides); }
uint32_t StridePattern::span() const { return std::ranges::max(strides) - lowest(); }

std::optional<Strides> strides_of(const Lanes& values, LaneMask exec) {
  const auto stride_to = [&](unsigned lane) {
    return static_cast<int32_t>(values[lane] - values[lane / kOctetLanes * kOctetLanes]);
  };
  // Try all lanes first: inactive ones mostly have the same strides, and a sparse EXEC alone would not show
  // them all.
  for (const LaneMask lanes : {kAllLanes, exec}) {
    Strides strides{};
    std::array<unsigned, kOctetLanes> seen{};
    bool agree = true;
    for_each_lane(lanes, [&](unsigned lane) {
      if (seen[lane % kOctetLanes]++ == 0) strides[lane % kOctetLanes] = stride_to(lane);
      agree &= strides[lane % kOctetLanes] == stride_to(lane) &&
               std::abs(int64_t{stride_to(lane)}) < kLongestStride;
    });
    if (agree && std::ranges::min(seen) >= 2) return strides;
  }
  return std::nullopt;
}

void require_no_wrap(LaneProgram& p, StridePattern& pattern, Value value, bool is_signed) {
  if (pattern.is_same_in_octet()) return;
  const Value lowest = p.add(value, p.dwords(pattern.lowest() + (is_signed ? kSignBit : 0)));
  pattern.guards.insert({lowest, UINT32_MAX - pattern.span()});
}

void StrideAnalysis::guess_input(Value leaf, const Strides& strides) {
  patterns_.try_emplace(leaf, StridePattern{strides, {{leaf, std::nullopt}}});
}

void StrideAnalysis::guess_scalar(Value slot, uint32_t value) {
  patterns_.try_emplace(slot, StridePattern{.guess = value});
}

std::optional<StridePattern> StrideAnalysis::of(const LaneProgram& program, Value value) const {
  if (const std::optional<uint32_t> constant = program.constant_dword(value))
    return StridePattern{.guess = constant};
  const auto found = patterns_.find(value);
  if (found != patterns_.end()) return found->second;
  return program[value].is_uniform ? std::optional(StridePattern()) : std::nullopt;
}

void StrideAnalysis::follow(LaneProgram& program, const Recording& recording,
                            std::span<const WideValue> values) {
  const auto known = [&](Value node) { return Dword{node, of(program, node)}; };
  std::vector<Halves> terms;
  for (const Term& term : recording.terms) {
    const WideValue value = values[terms.size()];
    const bool is_given = term.primitive == Primitive::parameter || term.primitive == Primitive::constant ||
                          (!is_wide(term.kind) && program.constant_dword(value.first));
    Halves halves;
    if (!is_given) {
      halves = follow_term(program, recording, terms, value);
    } else if (!is_wide(term.kind)) {
      halves.low = known(value.first);
    } else if (!is_floating(term.kind)) {
      halves = {known(program.low_of(value)), known(program.high_of(value))};
    }
    for (const Dword* half : {&halves.low, &halves.high}) {
      if (half->pattern) patterns_.try_emplace(half->node, *half->pattern);
    }
    terms.push_back(std::move(halves));
  }
}

}  // namespace gcn::emu::jit
