#include "emu/jit/opt/stride_rules.hpp"

#include <algorithm>
#include <bit>

namespace gcn::emu::jit {
namespace {

/// A compare with a pattern of at most this span is a look-up in a table of masks.
constexpr uint32_t kLongestMaskTable = 512;

/// Those that are set in some lane's distance from the lowest.
uint32_t varying_bits(Strided a) {
  uint32_t bits = 0;
  for (unsigned lane = 0; lane < kWaveSize; ++lane) bits |= static_cast<uint32_t>(a.at(lane) - a.lowest());
  return bits;
}

}  // namespace

std::optional<Strided> StrideRules::strided(Value value) {
  if (!ir_.varies(value)) return Strided{value, nullptr};
  const std::optional<Sum> parts = as_sum(ir_.region(), value);
  if (!parts) return std::nullopt;
  const std::optional<Value> base = base_of(ir_.region(), value);
  return Strided{base ? *base : ir_.like(value, 0), parts->pattern};
}

template <class DistanceOf>
StrideRules::Result StrideRules::with_distances(Value base, DistanceOf distance_of) {
  const auto first = static_cast<uint64_t>(distance_of(0));
  Lanes distances;
  bool fits = true;
  uint32_t any = 0;
  for (unsigned lane = 0; lane < kWaveSize; ++lane) {
    const auto distance = static_cast<int64_t>(static_cast<uint64_t>(distance_of(lane)) - first);
    fits &= distance == static_cast<int32_t>(distance);
    any |= distances[lane] = static_cast<uint32_t>(distance);
  }
  if (!fits && ir_.type_of(base) == Type::qword) return std::nullopt;
  base = ir_.add(base, ir_.like(base, first));
  return any == 0 ? base : ir_.add(ir_.table(job_.details.patterns.of(distances), ir_.type_of(base)), base);
}

bool StrideRules::expect(Guess guess, std::initializer_list<Value> conditions) {
  const bool may_guess = job_.distrust.allows({guess, ir_.instruction()});
  const auto is_likely = [&](Value condition) {
    return ir_.is_all_ones(condition) || (may_guess && sample_.of(condition) != 0U);
  };
  if (!std::ranges::all_of(conditions, is_likely)) return false;
  for (const Value condition : conditions) ir_.guard(guess, condition);
  return true;
}

std::optional<uint64_t> StrideRules::guess_value(Value scalar) {
  const std::optional<uint64_t> value = sample_.of(scalar);
  return value && expect(Guess::scalar_value, {ir_.equal(scalar, ir_.like(scalar, *value))}) ? value
                                                                                             : std::nullopt;
}

Value StrideRules::does_not_wrap(Strided a, bool is_signed) {
  const uint64_t highest = all_bits_of(ir_.type_of(a.base)) >> (is_signed ? 1 : 0);
  if (a.pattern == nullptr) return ir_.boolean(true);
  return ir_.at_most(lowest_lane(a), ir_.like(a.base, highest - a.span()), is_signed);
}

/// Whether all lanes agree in all but their low `bits`.
Value StrideRules::stays_in_block(Strided a, unsigned bits) {
  const uint64_t low_bits = (uint64_t{1} << bits) - 1;
  if (a.span() > low_bits) return ir_.boolean(false);
  return ir_.at_most(ir_.masked(lowest_lane(a), low_bits), ir_.like(a.base, low_bits - a.span()));
}

/// For what follows from the lanes' numbers alone.
StrideRules::Result StrideRules::fold_constants(const Node& node) {
  std::array<Sum, 3> sums;
  std::array<std::optional<uint64_t>, 3> masks;
  for (size_t k = 0; k < std::min<size_t>(node.operand_count, 3); ++k) {
    const Node operand = ir_[node.operands[k]];
    const std::optional<Sum> parts = as_sum(ir_.region(), node.operands[k]);
    if (operand.op == Op::expand) masks[k] = ir_.constant_of(operand.operands[0]);
    if (!masks[k] && (!parts || parts->root)) return std::nullopt;
    sums[k] = parts.value_or(Sum());
  }
  const Type from = ir_.type_of(node.operands[0]);
  const auto value_in = [&](unsigned lane) {
    std::array<uint64_t, 3> operands{};
    for (size_t k = 0; k < std::min<size_t>(node.operand_count, 3); ++k) {
      const uint64_t distance = sums[k].pattern != nullptr ? int64_t{(*sums[k].pattern)[lane]} : 0;
      operands[k] = masks[k] ? *masks[k] >> lane & 1 : sums[k].offset + distance;
    }
    return evaluate(node, from, operands);
  };
  if (node.type != Type::boolean) return with_distances(ir_.constant(node.type, 0), value_in);
  LaneMask mask = 0;
  for (unsigned lane = 0; lane < kWaveSize; ++lane) mask |= value_in(lane) << lane;
  return ir_.expand(ir_.qword(mask));
}

/// Constants are kept outermost, so that accesses that differ only in them can share one test.
StrideRules::Result StrideRules::sum(Strided a, Strided b, bool subtracts) {
  const Sum x = *as_sum(ir_.region(), a.base), y = *as_sum(ir_.region(), b.base);
  const Value zero = ir_.like(a.base, 0);
  const uint64_t sign = subtracts ? UINT64_MAX : 1;
  const Value roots = ir_.make(subtracts ? Op::subtract : Op::add, ir_.type_of(zero),
                               {x.root.value_or(zero), y.root.value_or(zero)});
  const uint64_t offset = uint64_t(x.offset) + sign * uint64_t(y.offset);
  // Most sums only move the base, and need no look at the lanes.
  if (b.pattern == nullptr && a.span() != 0 && a.at(0) == 0)
    return ir_.add(ir_.table(*a.pattern, ir_.type_of(zero)), ir_.add(roots, ir_.like(zero, offset)));
  return with_distances(
      roots, [&](unsigned lane) { return offset + uint64_t(a.at(lane)) + sign * uint64_t(b.at(lane)); });
}

StrideRules::Result StrideRules::scaled(Strided a, uint64_t factor) {
  const Sum x = *as_sum(ir_.region(), a.base);
  const Value root = x.root.value_or(ir_.like(a.base, 0));
  return with_distances(ir_.make(Op::multiply, ir_.type_of(root), {root, ir_.like(root, factor)}),
                        [&](unsigned lane) { return (uint64_t(x.offset) + uint64_t(a.at(lane))) * factor; });
}

StrideRules::Result StrideRules::extended(Strided a, bool is_signed) {
  if (!expect(Guess::lanes_agree, {does_not_wrap(a, is_signed)})) return std::nullopt;
  return with_distances(ir_.extend(a.base, is_signed), [&](unsigned lane) { return a.at(lane); });
}

StrideRules::Result StrideRules::product(const Node& node, Strided a, Strided b) {
  if (a.pattern == nullptr) std::swap(a, b);
  const std::optional<uint64_t> likely = b.pattern == nullptr ? sample_.of(b.base) : std::nullopt;
  if (!likely) return std::nullopt;
  const int64_t factor =
      node.op == Op::multiply || node.is_signed() ? int64_t{int32_t(*likely)} : int64_t(*likely);
  // So large a factor makes a hash or a quotient, and no address.
  if (std::abs(factor) > INT32_MAX / std::max(a.span(), 1U) || !guess_value(b.base)) return std::nullopt;
  if (node.op == Op::multiply) return scaled(a, factor);
  const Result wide = extended(a, node.is_signed());
  return wide ? scaled(*strided(*wide), factor) : std::nullopt;
}

StrideRules::Result StrideRules::bitwise(Op op, Strided a, Strided b) {
  const Type type = ir_.type_of(a.base);
  if (const std::optional<uint64_t> bits = b.pattern == nullptr ? ir_.constant_of(b.base) : std::nullopt) {
    const int untouched = op == Op::bit_and ? std::countr_one(*bits) : std::countr_zero(*bits);
    if (untouched < 64 && expect(Guess::lanes_agree, {stays_in_block(a, untouched)})) {
      return with_distances(ir_.make(op, type, {lowest_lane(a), b.base}),
                            [&](unsigned lane) { return a.at(lane) - a.lowest(); });
    }
  }
  // Else the bits that vary are worked out here, and the others by the scalars. The sums must not carry.
  const uint32_t bits = varying_bits(a) | varying_bits(b);
  const Value first = ir_.masked(lowest_lane(a), bits), second = ir_.masked(lowest_lane(b), bits);
  const std::optional<uint64_t> x = sample_.of(first), y = sample_.of(second);
  if (!x || !y || (*x & varying_bits(a)) != 0 || (*y & varying_bits(b)) != 0) return std::nullopt;
  if (!guess_value(first) || !guess_value(second)) return std::nullopt;
  const Node node{.op = op, .type = type};
  return with_distances(
      ir_.masked(ir_.make(op, type, {lowest_lane(a), lowest_lane(b)}), ~uint64_t{bits}), [&](unsigned lane) {
        return evaluate(node, type, {*x + (a.at(lane) - a.lowest()), *y + (b.at(lane) - b.lowest())});
      });
}

StrideRules::Result StrideRules::shifted_right(Strided a, unsigned bits, bool is_signed) {
  const Value lowest = lowest_lane(a), shifted = ir_.shift_right(lowest, bits, is_signed);
  // A small shift leaves the lanes apart, unless the sample is a rare one.
  if (uint64_t{a.span()} * 4 >> bits == 0)
    return expect(Guess::lanes_agree, {stays_in_block(a, bits)}) ? Result(shifted) : std::nullopt;
  const std::optional<uint64_t> lost = guess_value(ir_.masked(lowest, (uint64_t{1} << bits) - 1));
  if (!lost || !expect(Guess::lanes_agree, {does_not_wrap(a, is_signed)})) return std::nullopt;
  return with_distances(shifted, [&](unsigned lane) { return (*lost + (a.at(lane) - a.lowest())) >> bits; });
}

/// An index is mostly within the border that it is clamped to, even if that of the sample is not.
StrideRules::Result StrideRules::unclamped(const Node& node, Strided a, Value border) {
  const bool is_signed = node.is_signed(), is_min = node.op == Op::min;
  if (!job_.distrust.allows({Guess::no_clamp, ir_.instruction()}) ||
      !expect(Guess::lanes_agree, {does_not_wrap(a, is_signed)}))
    return std::nullopt;
  const Value lowest = lowest_lane(a);
  const Value is_below = ir_.at_most(ir_.add_constant(lowest, a.span()), border, is_signed);
  const Value is_above = ir_.at_most(border, lowest, is_signed);
  const Value is_within = is_min ? is_below : is_above, is_past = is_min ? is_above : is_below;
  const bool takes_border = sample_.of(is_past) == 1U;
  ir_.guard(Guess::no_clamp, takes_border ? is_past : is_within);
  return takes_border ? border : node.operands[0] == border ? node.operands[1] : node.operands[0];
}

Value StrideRules::looked_up_mask(const Pattern& pattern, bool of_all_below, Value entry) {
  const LaneMask* masks = job_.details.patterns.masks_of(pattern, of_all_below);
  const Value place =
      ir_.add(ir_.shift_left(ir_.as_type(entry, Type::qword), 3), ir_.qword(detail_of(masks)));
  const MemoryPlace& whole = job_.details.places.emplace_back(MemoryPlace{.bytes = sizeof(LaneMask)});
  return ir_.expand(ir_.make(Op::read_memory, Type::qword, {place}, detail_of(&whole)));
}

StrideRules::Result StrideRules::order(Strided a, Strided b, bool is_signed, bool must_agree) {
  if (a.pattern != nullptr && b.pattern != nullptr) {
    if (!expect(Guess::lanes_agree, {does_not_wrap(a, is_signed), does_not_wrap(b, is_signed)}))
      return std::nullopt;
    if (a.pattern == b.pattern) return ir_.less(a.base, b.base, is_signed);
    if (ir_.type_of(a.base) == Type::qword) return std::nullopt;
    const Result moved =
        with_distances(ir_.extend(a.base, is_signed), [&](unsigned lane) { return a.at(lane) - b.at(lane); });
    return moved ? order(*strided(*moved), {ir_.extend(b.base, is_signed), nullptr}, true, must_agree)
                 : std::nullopt;
  }
  const bool is_reversed = a.pattern == nullptr;
  const Strided lanes = is_reversed ? b : a;
  const Value scalar = is_reversed ? a.base : b.base, lowest = lowest_lane(lanes);
  const auto holds_for = [&](Value lane) {
    return is_reversed ? ir_.less(scalar, lane, is_signed) : ir_.less(lane, scalar, is_signed);
  };
  const Value first = holds_for(lowest), never_wraps = does_not_wrap(lanes, is_signed);
  if (must_agree &&
      expect(Guess::lanes_agree,
             {never_wraps, ir_.equal(first, holds_for(ir_.add_constant(lowest, lanes.span())))}))
    return first;
  if (lanes.span() > kLongestMaskTable || !expect(Guess::lanes_agree, {never_wraps})) return std::nullopt;
  // Reversed, the lanes that are at most the scalar are those for which it does not hold.
  const Value room =
      ir_.min(ir_.subtract(scalar, lowest), ir_.like(lowest, lanes.span() + (is_reversed ? 0 : 1)));
  const Value none = ir_.like(lowest, 0);
  const Value entry =
      is_reversed ? ir_.select(first, none, ir_.add_constant(room, 1)) : ir_.select(first, room, none);
  const Value below = looked_up_mask(*lanes.pattern, true, entry);
  return is_reversed ? ir_.bit_not(below) : below;
}

StrideRules::Result StrideRules::equality(Strided a, Strided b) {
  const Result difference = sum(a, b, true);
  if (!difference) return std::nullopt;
  const Strided lanes = *strided(*difference);
  if (lanes.pattern == nullptr) return ir_.is_zero(lanes.base);
  if (lanes.span() > kLongestMaskTable) return std::nullopt;
  const Value to_zero = ir_.subtract(ir_.like(lanes.base, 0), lowest_lane(lanes));
  return looked_up_mask(*lanes.pattern, false, ir_.min(to_zero, ir_.like(to_zero, lanes.span() + 1)));
}

StrideRules::Result StrideRules::guessing(const Node& node, Strided a, std::optional<Strided> b, Use use,
                                          bool is_carry) {
  const bool has_scalar = b && b->pattern == nullptr;
  switch (node.op) {
    case Op::extend: return extended(a, node.is_signed());
    case Op::high:
      if (!expect(Guess::lanes_agree, {does_not_wrap({ir_.low(a.base), a.pattern}, false)}))
        return std::nullopt;
      return ir_.high(a.base);
    case Op::join:
      if (!has_scalar || !expect(Guess::lanes_agree, {does_not_wrap(a, false)})) return std::nullopt;
      return with_distances(ir_.join(a.base, b->base), [&](unsigned lane) { return a.at(lane); });
    case Op::multiply:
    case Op::multiply_wide: return product(node, a, *b);
    case Op::bit_and:
    case Op::bit_or:
    case Op::bit_xor: return a.pattern != nullptr ? bitwise(node.op, a, *b) : bitwise(node.op, *b, a);
    case Op::shift_left:
    case Op::shift_right: {
      const std::optional<uint64_t> count = has_scalar ? guess_value(b->base) : std::nullopt;
      if (!count) return std::nullopt;
      const unsigned bits = *count % width_of(node.type);
      return node.op == Op::shift_left ? scaled(a, uint64_t{1} << bits)
                                       : shifted_right(a, bits, node.is_signed());
    }
    case Op::min:
    case Op::max:
      if (use != Use::address || (a.pattern != nullptr && !has_scalar)) return std::nullopt;
      return has_scalar ? unclamped(node, a, b->base) : unclamped(node, *b, a.base);
    case Op::less: return order(a, *b, node.is_signed(), is_carry || use == Use::address);
    case Op::equal: return equality(a, *b);
    default: return std::nullopt;
  }
}

StrideRules::Result StrideRules::apply(const Node& node, Use use, bool is_carry) {
  if (node.is_integer_primitive()) {
    if (const Result folded = fold_constants(node)) return folded;
  } else if (node.op != Op::permute && node.op != Op::extract) {
    return std::nullopt;
  }
  std::array<std::optional<Strided>, 3> operands;
  for (size_t k = 0; k < std::min<size_t>(node.operand_count, 3); ++k) {
    if (!(operands[k] = strided(node.operands[k]))) return std::nullopt;
  }
  const Strided a = *operands[0];
  const std::optional<Strided> b = operands[1], c = operands[2];
  const std::optional<uint64_t> constant = b ? ir_.constant_of(node.operands[1]) : std::nullopt;
  switch (node.op) {
    case Op::add:
    case Op::subtract: return sum(a, *b, node.op == Op::subtract);
    case Op::low: return with_distances(ir_.low(a.base), [&](unsigned lane) { return a.at(lane); });
    case Op::permute:
      return with_distances(a.base, [&](unsigned lane) { return a.at(node.pointee<Pattern>().lanes[lane]); });
    case Op::extract: return ir_.add(a.base, ir_.extract(ir_.table(*a.pattern), b->base));
    case Op::select:
      if (b->pattern != c->pattern) return std::nullopt;
      return with_distances(ir_.select(a.base, b->base, c->base), [&](unsigned lane) { return b->at(lane); });
    default: break;
  }
  if (node.op == Op::shift_left && constant) return scaled(a, uint64_t{1} << *constant % width_of(node.type));
  return use != Use::other ? guessing(node, a, b, use, is_carry) : std::nullopt;
}

}  // namespace gcn::emu::jit
