#include "emu/jit/row_shapes.hpp"

#include <algorithm>
#include <bit>
#include <vector>

namespace gcn::emu::jit {
namespace {

/// Steps stay below this, so that they and their differences are exact as integers.
constexpr int64_t kLongestStep = 1 << 29;
constexpr uint32_t kSignBit = 0x80000000;

/// A dword of the program, and its shape if it has one.
struct Dword {
  Chunk chunk = 0;
  std::optional<RowShape> shape;

  bool is_flat() const { return shape && shape->is_flat(); }
  std::optional<uint32_t> constant(const ChunkProgram& program) const {
    return shape ? program.constant_dword(chunk) : std::nullopt;
  }
};

/// A narrow term has only the low one.
struct Halves {
  Dword low;
  Dword high;
};

using MaybeShape = std::optional<RowShape>;

/// `step_of` gives any number for each lane of a row. The conditions are those of the sources.
template <class StepOf>
MaybeShape derive(std::initializer_list<const Dword*> sources, StepOf step_of) {
  RowShape result;
  for (const Dword* source : sources) {
    if (!source->shape) return std::nullopt;
    result.conditions.insert(source->shape->conditions.begin(), source->shape->conditions.end());
  }
  for (unsigned lane = 0; lane < kRowLanes; ++lane) {
    const int64_t step = int64_t{step_of(lane)} - int64_t{step_of(0)};
    if (std::abs(step) >= kLongestStep) return std::nullopt;
    result.steps[lane] = static_cast<int32_t>(step);
  }
  return result;
}

MaybeShape flat(std::initializer_list<const Dword*> sources) {
  return derive(sources, [](unsigned) { return 0; });
}

MaybeShape sum(const Dword& a, const Dword& b, int sign) {
  return derive({&a, &b}, [&](unsigned lane) { return a.shape->steps[lane] + sign * b.shape->steps[lane]; });
}

MaybeShape scaled(const Dword& a, int64_t factor, const Dword& other) {
  return derive({&a, &other}, [&](unsigned lane) { return a.shape->steps[lane] * factor; });
}

/// The rules for terms that have an operand which is not flat.
class ShapeRules {
 public:
  explicit ShapeRules(ChunkProgram& program) : p_(program) {}

  MaybeShape narrow(Primitive primitive, bool is_signed, const Dword& a, const Dword& b, const Dword& c) {
    switch (primitive) {
      case Primitive::add: return sum(a, b, 1);
      case Primitive::subtract: return sum(a, b, -1);
      case Primitive::multiply: return a.is_flat() ? product(b, a, true) : product(a, b, true);
      case Primitive::shift_left:
      case Primitive::shift_right: return shifted(primitive, is_signed, a, b);
      case Primitive::bit_and:
      case Primitive::bit_or:
      case Primitive::bit_xor: return a.is_flat() ? bitwise(primitive, b, a) : bitwise(primitive, a, b);
      case Primitive::less: return order(a, b, is_signed);
      case Primitive::min:
      case Primitive::max:
        return a.is_flat() ? unclamped(primitive, is_signed, b, a) : unclamped(primitive, is_signed, a, b);
      case Primitive::select:
        if (!a.is_flat() || !b.shape || !c.shape || b.shape->steps != c.shape->steps) return std::nullopt;
        return derive({&a, &b, &c}, [&](unsigned lane) { return b.shape->steps[lane]; });
      default: return std::nullopt;
    }
  }

  /// For a term whose result is wide.
  Halves wide(Primitive primitive, bool is_signed, const Halves& a, const Halves& b, WideChunk result) {
    const auto with_low = [&](const MaybeShape& low) { return Dword{low ? p_.low_of(result) : 0, low}; };
    const std::optional<uint32_t> count = b.low.constant(p_);
    const unsigned bits = count.value_or(0) % 64;
    Halves made;
    switch (primitive) {
      case Primitive::add:
      case Primitive::subtract:
        made.low = with_low(sum(a.low, b.low, primitive == Primitive::add ? 1 : -1));
        if (a.high.is_flat() && b.high.is_flat()) {
          made.high.shape = without_wraps(flat({&made.low, &a.high, &b.high}), {&a.low, &b.low, &made.low});
        }
        break;
      case Primitive::multiply_wide:
        made.low =
            with_low(a.low.is_flat() ? product(b.low, a.low, is_signed) : product(a.low, b.low, is_signed));
        made.high.shape =
            without_wraps(without_wraps(flat({&made.low}), {&a.low, &b.low}, is_signed), {&made.low});
        break;
      case Primitive::shift_left:
        if (bits == 0 || bits >= 32) break;
        made.low = with_low(scaled(a.low, int64_t{1} << bits, a.low));
        if (a.high.is_flat()) made.high.shape = without_wraps(flat({&made.low, &a.high}), {&made.low});
        break;
      case Primitive::shift_right:
        // Compilers extend and scale an index in one shift, from the high dword.
        if (bits == 0 || bits >= 32 || !a.low.is_flat()) break;
        made.low = with_low(scaled(a.high, int64_t{1} << (32 - bits), a.low));
        made.high.shape = without_wraps(flat({&made.low}), {&made.low});
        break;
      default: break;
    }
    if (made.high.shape) made.high.chunk = p_.high_of(result);
    return made;
  }

  MaybeShape shifted_right(const Dword& a, unsigned bits, bool is_signed) {
    if (!a.shape || bits == 0) return a.shape;
    if (a.shape->span() >> bits == 0) return within_block(flat({&a}), a, bits);
    const auto offset = [&](unsigned lane) { return a.shape->steps[lane] - a.shape->lowest(); };
    MaybeShape result =
        within_block(derive({&a}, [&](unsigned lane) { return offset(lane) >> bits; }), a, bits, true);
    return without_wraps(result, {&a}, is_signed);
  }

 private:
  MaybeShape without_wraps(MaybeShape result, std::initializer_list<const Dword*> values,
                           bool is_signed = false) {
    for (const Dword* value : values) {
      if (!result || !value->shape) return std::nullopt;
      RowShape checked{value->shape->steps};
      require_no_wrap(p_, checked, value->chunk, is_signed);
      result->conditions.merge(checked.conditions);
    }
    return result;
  }

  /// The rows of `a` lie in aligned blocks of 2^bits numbers, or begin where such a block does.
  MaybeShape within_block(MaybeShape result, const Dword& a, unsigned bits, bool at_start = false) {
    if (!result || bits == 32) return result;
    const uint32_t low_bits = (1U << bits) - 1;
    const Chunk lowest = p_.add(a.chunk, p_.dwords(a.shape->lowest()));
    result->conditions.insert(
        {p_.bit_and(lowest, p_.dwords(low_bits)), at_start ? 0 : low_bits - a.shape->span()});
    return result;
  }

  MaybeShape product(const Dword& a, const Dword& factor, bool is_signed) {
    if (!factor.shape || !factor.shape->guess) return std::nullopt;
    const uint32_t guess = *factor.shape->guess;
    return as_guessed(scaled(a, is_signed ? int64_t{static_cast<int32_t>(guess)} : guess, factor), factor);
  }

  MaybeShape as_guessed(MaybeShape result, const Dword& scalar) {
    if (result && !scalar.constant(p_))
      result->conditions.insert({p_.bit_xor(scalar.chunk, p_.dwords(*scalar.shape->guess)), 0});
    return result;
  }

  MaybeShape shifted(Primitive primitive, bool is_signed, const Dword& a, const Dword& count) {
    const std::optional<uint32_t> bits = count.constant(p_);
    if (!bits) return std::nullopt;
    return primitive == Primitive::shift_left ? scaled(a, int64_t{1} << *bits % 32, a)
                                              : shifted_right(a, *bits % 32, is_signed);
  }

  MaybeShape bitwise(Primitive primitive, const Dword& a, const Dword& other) {
    const std::optional<uint32_t> constant = other.constant(p_);
    if (!a.shape || !constant) return std::nullopt;
    const bool is_and = primitive == Primitive::bit_and;
    const auto untouched =
        static_cast<unsigned>(is_and ? std::countr_one(*constant) : std::countr_zero(*constant));
    const auto varying = static_cast<unsigned>(std::bit_width(a.shape->span()));
    if (varying <= untouched) return within_block(scaled(a, 1, a), a, untouched);
    const auto step_of = [&](unsigned lane) {
      const uint32_t offset = a.shape->steps[lane] - a.shape->lowest();
      return is_and                           ? offset & *constant
             : primitive == Primitive::bit_or ? offset | *constant
                                              : offset ^ *constant;
    };
    return within_block(derive({&a}, step_of), a, varying, true);
  }

  /// A compare has one result in a row if the difference keeps its sign. So it is with most carries.
  MaybeShape order(const Dword& a, const Dword& b, bool is_signed) {
    Dword difference{0, sum(a, b, -1)};
    if (!difference.shape) return std::nullopt;
    if (!difference.is_flat()) difference.chunk = p_.subtract(a.chunk, b.chunk);
    return without_wraps(without_wraps(flat({&a, &b}), {&a, &b}, is_signed), {&difference});
  }

  /// Most rows are not at the border that an index is clamped to, and most indices are above 0.
  MaybeShape unclamped(Primitive primitive, bool is_signed, const Dword& a, const Dword& border) {
    if (!a.shape || !border.is_flat()) return std::nullopt;
    const bool is_min = primitive == Primitive::min;
    const bool is_above = !is_min || border.shape->guess == 0U;
    MaybeShape result = without_wraps(scaled(a, is_min && is_above ? 0 : 1, border), {&a}, is_signed);
    if (!result) return result;
    const Chunk nearest = p_.add(a.chunk, p_.dwords(a.shape->lowest() + (is_above ? 0 : a.shape->span())));
    result->conditions.insert(
        {is_above ? p_.less(nearest, border.chunk, is_signed) : p_.less(border.chunk, nearest, is_signed),
         0});
    return result;
  }

  ChunkProgram& p_;
};

/// Only what lies between a scalar register and a 24-bit product.
std::optional<uint32_t> guess_of(Primitive primitive, bool is_signed, const RowShape& a, const RowShape& b) {
  if (!a.guess || !b.guess) return std::nullopt;
  switch (primitive) {
    case Primitive::bit_and: return *a.guess & *b.guess;
    case Primitive::shift_left: return *a.guess << *b.guess % 32;
    case Primitive::shift_right:
      return is_signed ? static_cast<int32_t>(*a.guess) >> *b.guess % 32 : *a.guess >> *b.guess % 32;
    default: return std::nullopt;
  }
}

/// Any operation on flat values gives a flat one.
MaybeShape flat_result(const Recording& recording, const Term& term, std::span<const Halves> earlier) {
  Dword result{0, RowShape()};
  for (const uint16_t operand : std::span(term.operands).first(term.operand_count)) {
    const Halves& source = earlier[operand];
    const Dword& high = is_wide(recording.kind_of(operand)) ? source.high : source.low;
    if (!source.low.is_flat() || !high.is_flat()) return std::nullopt;
    result.shape = flat({&result, &source.low, &high});
  }
  return result.shape;
}

Halves follow_term(ChunkProgram& p, const Recording& recording, std::span<const Halves> earlier,
                   WideChunk value) {
  const Term& term = recording.terms[earlier.size()];
  if (term.operand_count == 0 || term.primitive == Primitive::shortcut) return {};
  const Kind kind = recording.kind_of(term.operands[0]);
  const Halves& a = earlier[term.operands[0]];
  const Halves& b = earlier[term.operands[1]];
  const bool converts = term.primitive == Primitive::convert || term.primitive == Primitive::reinterpret;
  if (is_floating(kind) || is_floating(term.kind)) return {};
  if (converts && (is_wide(kind) || !is_wide(term.kind))) return a;

  if (MaybeShape shape = flat_result(recording, term, earlier)) {
    if (is_wide(term.kind)) return {{p.low_of(value), shape}, {p.high_of(value), shape}};
    if (!is_wide(kind) && term.operand_count == 2)
      shape->guess = guess_of(term.primitive, is_signed(kind), *a.low.shape, *b.low.shape);
    return {{value.first, shape}};
  }
  ShapeRules rules(p);
  if (converts && !a.low.shape) return {};
  if (converts)
    return {a.low, {p.high_of(value), is_signed(kind) ? rules.shifted_right(a.low, 31, true) : RowShape()}};
  if (is_wide(term.kind)) return rules.wide(term.primitive, is_signed(kind), a, b, value);
  if (is_wide(kind)) return {};
  return {{value.first,
           rules.narrow(term.primitive, is_signed(kind), a.low, b.low, earlier[term.operands[2]].low)}};
}

}  // namespace

int32_t RowShape::lowest() const { return std::ranges::min(steps); }
uint32_t RowShape::span() const { return std::ranges::max(steps) - lowest(); }

std::optional<RowSteps> steps_of(const Lanes& values, LaneMask exec) {
  const auto step_to = [&](unsigned lane) {
    return static_cast<int32_t>(values[lane] - values[lane / kRowLanes * kRowLanes]);
  };
  // Inactive lanes mostly have the same steps, and then tell those of a sparse EXEC.
  for (const LaneMask lanes : {kAllLanes, exec}) {
    RowSteps steps{};
    std::array<unsigned, kRowLanes> seen{};
    bool agree = true;
    for_each_lane(lanes, [&](unsigned lane) {
      if (seen[lane % kRowLanes]++ == 0) steps[lane % kRowLanes] = step_to(lane);
      agree &= steps[lane % kRowLanes] == step_to(lane) && std::abs(int64_t{step_to(lane)}) < kLongestStep;
    });
    if (agree && std::ranges::min(seen) >= 2) return steps;
  }
  return std::nullopt;
}

void require_no_wrap(ChunkProgram& p, RowShape& shape, Chunk value, bool is_signed) {
  if (shape.is_flat()) return;
  const Chunk lowest = p.add(value, p.dwords(shape.lowest() + (is_signed ? kSignBit : 0)));
  shape.conditions.insert({lowest, UINT32_MAX - shape.span()});
}

void RowShapes::guess_input(Chunk leaf, const RowSteps& steps) {
  shapes_.try_emplace(leaf, RowShape{steps, {{leaf, std::nullopt}}});
}

void RowShapes::guess_scalar(Chunk slot, uint32_t value) {
  shapes_.try_emplace(slot, RowShape{.guess = value});
}

std::optional<RowShape> RowShapes::of(const ChunkProgram& program, Chunk value) const {
  if (const std::optional<uint32_t> constant = program.constant_dword(value))
    return RowShape{.guess = constant};
  const auto found = shapes_.find(value);
  if (found != shapes_.end()) return found->second;
  return program[value].is_uniform ? std::optional(RowShape()) : std::nullopt;
}

void RowShapes::follow(ChunkProgram& program, const Recording& recording, std::span<const WideChunk> values) {
  const auto known = [&](Chunk chunk) { return Dword{chunk, of(program, chunk)}; };
  std::vector<Halves> terms;
  for (const Term& term : recording.terms) {
    const WideChunk value = values[terms.size()];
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
      if (half->shape) shapes_.try_emplace(half->chunk, *half->shape);
    }
    terms.push_back(std::move(halves));
  }
}

}  // namespace gcn::emu::jit
