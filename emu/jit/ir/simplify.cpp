// The identities that the builder applies to each new node. None is a guess, and none touches a float.
#include <algorithm>
#include <bit>
#include <utility>

#include "emu/jit/ir/builder.hpp"
#include "emu/jit/ir/evaluate.hpp"

namespace gcn::emu::jit {

class Simplifier {
 public:
  using Result = std::optional<Value>;

  Simplifier(Builder& builder, Node& node)
      : ir_(builder), node_(node), a_(node.operands[0]), b_(node.operands[1]) {}

  Result run() {
    if (node_.is_float()) return std::nullopt;
    if (node_.is_primitive() &&
        std::ranges::all_of(node_.used(), [&](Value v) { return is(v, Op::constant); }))
      return fold();
    if (const Result chosen = fold_both_ways()) return chosen;
    make_canonical();
    switch (node_.op) {
      case Op::add: return add();
      case Op::subtract: return subtract();
      case Op::multiply:
      case Op::multiply_wide: return multiply();
      case Op::bit_and:
      case Op::bit_or:
      case Op::bit_xor: return logic();
      case Op::shift_left:
      case Op::shift_right: return shift();
      case Op::min:
        return node_.is_signed()                                 ? std::nullopt
               : is_at_most(a_, b_)                              ? Result(a_)
               : is_at_most(b_, a_) || ir_.constant_of(b_) == 0U ? Result(b_)
                                                                 : std::nullopt;
      case Op::less: return less();
      case Op::equal: return equal();
      case Op::select: return select();
      case Op::low:
      case Op::high: return half();
      case Op::join: return join();
      case Op::spread: return ir_.varies(a_) ? Result(a_) : std::nullopt;
      case Op::permute: return ir_.varies(a_) ? std::nullopt : Result(a_);
      case Op::extract: return extract();
      case Op::expand: return expand();
      case Op::collect: return collect();
      case Op::shortcut:
        return ir_.constant_of(a_) == 0U ? Result(b_)
               : is(a_, Op::constant)    ? Result(node_.operands[2])
                                         : std::nullopt;
      case Op::guard:
        return ir_.is_all_ones(a_) ? Result(node_.operands[node_.operand_count - 1]) : std::nullopt;
      default: return std::nullopt;
    }
  }

 private:
  bool is(Value value, Op op) const { return ir_.op_of(value) == op; }
  /// Whether it is that operation on integers.
  bool is_integer(Value value, Op op) const { return ir_.region_[value].is_on_integers(op); }
  Value operand(Value value, size_t k) const { return ir_.region_[value].operands[k]; }
  /// For `x op constant`.
  std::optional<uint64_t> constant_in(Value value, Op op) const {
    return is_integer(value, op) ? ir_.constant_of(operand(value, 1)) : std::nullopt;
  }
  Result inverse_of(Value value) const {
    return is(value, Op::bit_xor) && ir_.is_all_ones(operand(value, 1)) ? Result(operand(value, 0))
                                                                        : std::nullopt;
  }
  bool is_at_most(Value value, Value limit) const {
    return is(limit, Op::constant) && ir_.possible_bits(value) <= *ir_.constant_of(limit);
  }
  bool is_never_negative(Value value) const {
    return ir_.possible_bits(value) >> (width_of(ir_.type_of(value)) - 1) == 0;
  }
  Value own(uint64_t bits) { return ir_.constant(node_.type, bits); }

  Value fold() {
    std::array<uint64_t, 3> operands{};
    for (size_t k = 0; k < node_.operand_count; ++k) operands[k] = *ir_.constant_of(node_.operands[k]);
    return own(evaluate(node_, ir_.type_of(a_), operands));
  }

  /// Where the only operand that is no constant is one of two, as when compilers scale denormals.
  Result fold_both_ways() {
    if (!node_.is_primitive() || node_.operand_count > 2) return std::nullopt;
    Value& choice = is(a_, Op::select) || node_.operand_count == 1 ? a_ : b_;
    if (!is(choice, Op::select) || (node_.operand_count == 2 && !is(&choice == &a_ ? b_ : a_, Op::constant)))
      return std::nullopt;
    const Node select = ir_[choice];
    if (!is(select.operands[1], Op::constant) || !is(select.operands[2], Op::constant)) return std::nullopt;
    // See `sum_of_pairs`.
    if (node_.op == Op::add && ir_.region_.is_one_or_zero(choice)) return std::nullopt;
    choice = select.operands[1];
    const Value first = fold();
    choice = select.operands[2];
    return ir_.select(select.operands[0], first, fold());
  }

  /// Lanes come before scalars, and those before constants. A sign that makes no difference is dropped.
  void make_canonical() {
    const Op op = node_.op;
    const bool is_ordered = op == Op::min || op == Op::max || op == Op::less || op == Op::multiply_wide;
    const bool needs_sign = is_ordered
                                ? !is_never_negative(a_) || !is_never_negative(b_)
                                : (op == Op::shift_right || op == Op::extend) && !is_never_negative(a_);
    if (!needs_sign) node_.number = Number::unsigned_integer;
    const bool commutes = op == Op::add || (op >= Op::multiply && op <= Op::bit_xor) || op == Op::equal ||
                          (is_ordered && op != Op::less);
    const auto rank = [this](Value value) { return ir_.varies(value) ? 0 : is(value, Op::constant) ? 2 : 1; };
    if (commutes && rank(a_) > rank(b_)) std::swap(a_, b_);
  }

  Result add() {
    const std::optional<uint64_t> amount = ir_.constant_of(b_), inner = constant_in(a_, Op::add);
    if (amount == 0U) return a_;
    return amount && inner ? Result(ir_.add(operand(a_, 0), own(*amount + *inner))) : std::nullopt;
  }

  Result subtract() {
    if (a_ == b_) return own(0);
    if (const std::optional<uint64_t> amount = ir_.constant_of(b_)) return ir_.add(a_, own(0 - *amount));
    if (!is_integer(a_, Op::add)) return std::nullopt;
    if (operand(a_, 0) == b_ || operand(a_, 1) == b_) return operand(a_, operand(a_, 0) == b_ ? 1 : 0);
    const std::optional<uint64_t> first = constant_in(a_, Op::add), second = constant_in(b_, Op::add);
    return first && second && operand(a_, 0) == operand(b_, 0) ? Result(own(*first - *second)) : std::nullopt;
  }

  Result multiply() {
    const std::optional<uint64_t> factor = ir_.constant_of(b_);
    if (factor == 0U) return own(0);
    if (!factor || !std::has_single_bit(*factor) || *factor > INT32_MAX) return std::nullopt;
    return ir_.shift_left(node_.op == Op::multiply ? a_ : ir_.extend(a_, node_.is_signed()),
                          std::countr_zero(*factor));
  }

  /// For a first operand of which only `bits` matter: a simpler value that has the same ones.
  Result only_part_with(uint64_t bits) const {
    if (const std::optional<uint64_t> mask = constant_in(a_, Op::bit_and); mask && (bits & ~*mask) == 0)
      return operand(a_, 0);
    for (size_t k = 0; k < 2 && is(a_, Op::bit_or); ++k) {
      if ((ir_.possible_bits(operand(a_, k)) & bits) == 0) return operand(a_, 1 - k);
    }
    return std::nullopt;
  }

  Result logic() {
    const Op op = node_.op;
    if (a_ == b_) return op == Op::bit_xor ? own(0) : a_;
    if (is(a_, Op::expand) && is(b_, Op::expand))
      return ir_.expand(ir_.make(op, Type::qword, {operand(a_, 0), operand(b_, 0)}));
    if (op == Op::bit_and && node_.type == Type::qword && !node_.varies) {
      if (ir_.is_subset(a_, b_)) return a_;
      if (ir_.is_subset(b_, a_)) return b_;
    }
    const std::optional<uint64_t> bits = ir_.constant_of(b_), inner = constant_in(a_, op);
    if (!bits) return std::nullopt;
    if (inner)
      return ir_.make(op, node_.type, {operand(a_, 0), ir_.make(op, node_.type, {operand(a_, 1), b_})});
    const uint64_t possible = ir_.possible_bits(a_);
    if (const Result rest = op == Op::bit_and ? only_part_with(*bits) : std::nullopt)
      return ir_.bit_and(*rest, b_);
    if (op == Op::bit_and)
      return (possible & *bits) == 0 ? own(0) : (possible & ~*bits) == 0 ? Result(a_) : std::nullopt;
    if (*bits == 0) return a_;
    if (op == Op::bit_or) return ir_.is_all_ones(b_) ? Result(b_) : std::nullopt;
    return is(a_, Op::expand) ? Result(ir_.expand(ir_.bit_not(operand(a_, 0)))) : std::nullopt;
  }

  Result shift() {
    if (ir_.constant_of(a_) == 0U) return a_;
    if (!is(b_, Op::constant)) return std::nullopt;
    const unsigned width = width_of(node_.type), count = *ir_.constant_of(b_) % width;
    if (count == 0) return a_;
    b_ = ir_.dword(count);
    const uint64_t all = all_bits_of(node_.type);
    if (const Result rest = only_part_with(node_.op == Op::shift_left ? all >> count : all << count & all))
      return ir_.make(node_.op, node_.type, node_.number, {*rest, b_});
    const std::optional<uint64_t> left = constant_in(a_, Op::shift_left);
    if (node_.op == Op::shift_left) {
      if (!left) return std::nullopt;
      return *left + count >= width ? own(0) : ir_.shift_left(operand(a_, 0), *left + count);
    }
    if (!node_.is_signed() && ir_.possible_bits(a_) >> count == 0) return own(0);
    if (const std::optional<uint64_t> right = constant_in(a_, Op::shift_right);
        right && !node_.is_signed() && !ir_[a_].is_signed())
      return ir_.shift_right(operand(a_, 0), *right + count);
    if (!node_.is_signed() && left == count)
      return ir_.masked(operand(a_, 0), all_bits_of(node_.type) >> count);
    // Compilers extend and scale an index in one shift, from the high dword.
    if (is(a_, Op::join) && ir_.constant_of(operand(a_, 0)) == 0U && count <= 32)
      return ir_.shift_left(ir_.extend(operand(a_, 1), node_.is_signed()), 32 - count);
    return std::nullopt;
  }

  Result less() {
    if (a_ == b_ || (!node_.is_signed() && (ir_.constant_of(b_) == 0U || is_at_most(b_, a_)))) return own(0);
    if (node_.is_signed()) return std::nullopt;
    if (is(b_, Op::constant) && ir_.possible_bits(a_) < *ir_.constant_of(b_)) return own(1);
    // The carry of a sum that is too small to have one.
    const bool is_carry = is_integer(a_, Op::add) && (operand(a_, 0) == b_ || operand(a_, 1) == b_);
    return is_carry && is_never_negative(operand(a_, 0)) && is_never_negative(operand(a_, 1)) ? Result(own(0))
                                                                                              : std::nullopt;
  }

  Result equal() {
    if (a_ == b_) return own(1);
    if (ir_.type_of(a_) == Type::boolean) return ir_.bit_not(ir_.bit_xor(a_, b_));
    return (ir_.constant_of(b_).value_or(0) & ~ir_.possible_bits(a_)) != 0 ? Result(own(0)) : std::nullopt;
  }

  Result select() {
    Value& otherwise = node_.operands[2];
    if (is(a_, Op::constant)) return ir_.is_all_ones(a_) ? b_ : otherwise;
    if (const Result inverse = inverse_of(a_)) return ir_.select(*inverse, otherwise, b_);
    if (is(otherwise, Op::select) && operand(otherwise, 0) == a_) otherwise = operand(otherwise, 2);
    if (b_ == otherwise) return b_;
    if (node_.type != Type::boolean || !is(b_, Op::constant) || !is(otherwise, Op::constant))
      return std::nullopt;
    return ir_.is_all_ones(b_) ? a_ : ir_.bit_not(a_);
  }

  Result half() {
    const bool is_high = node_.op == Op::high;
    if (is(a_, Op::join)) return operand(a_, is_high ? 1 : 0);
    if (is(a_, Op::extend) && !is_high) return operand(a_, 0);
    if (is(a_, Op::extend) && ir_[a_].is_signed()) return ir_.shift_right(operand(a_, 0), 31, true);
    if (is_high) return ir_.possible_bits(a_) >> 32 == 0 ? Result(own(0)) : std::nullopt;
    return constant_in(a_, Op::shift_right) == 32U ? Result(ir_.high(operand(a_, 0))) : std::nullopt;
  }

  bool is_sign_of(Value high, Value low) const {
    return constant_in(high, Op::shift_right) == 31U && ir_[high].is_signed() && operand(high, 0) == low;
  }
  bool are_halves(Value low, Value high) const {
    return is(low, Op::low) && is(high, Op::high) && operand(low, 0) == operand(high, 0);
  }

  /// If `high` is some value plus the carry out of the sum `low`: that value, and an operand of the sum.
  std::optional<std::pair<Value, Value>> without_carry(Value low, Value high) {
    const auto addend_of = [&](Value carry) -> Result {
      if (!ir_.region_.is_one_or_zero(carry)) return std::nullopt;
      const Value wraps = operand(carry, 0);
      if (!is_integer(wraps, Op::less) || ir_[wraps].is_signed() || operand(wraps, 0) != low)
        return std::nullopt;
      return operand(wraps, 1);
    };
    if (const Result addend = addend_of(high)) return {{ir_.dword(0), *addend}};
    for (size_t k = 0; k < 2 && is_integer(high, Op::add); ++k) {
      if (const Result addend = addend_of(operand(high, k))) return {{operand(high, 1 - k), *addend}};
    }
    return std::nullopt;
  }

  /// How likely two dwords are to be the halves of one number.
  int affinity(Value low, Value high) {
    if (are_halves(low, high) || is_sign_of(high, low) || without_carry(low, high)) return 3;
    if (ir_.varies(low) != ir_.varies(high)) return ir_.constant_of(high) == 0U ? 2 : 0;
    return ir_.op_of(low) == ir_.op_of(high) || ir_.constant_of(high) == 0U ? 2 : 1;
  }

  /// GCN adds pointers in two halves. As one sum again, they show their base and their index.
  Result sum_of_pairs() {
    const auto found = without_carry(a_, b_);
    if (!found || !is_integer(a_, Op::add)) return std::nullopt;
    const auto [highs, first] = *found;
    const Value second = ir_.subtract(a_, first), zero = ir_.dword(0);
    List<std::pair<Value, Value>> ways = {{highs, zero}, {zero, highs}};
    if (is_integer(highs, Op::add))
      ways.insert(ways.begin(),
                  {{operand(highs, 0), operand(highs, 1)}, {operand(highs, 1), operand(highs, 0)}});
    const auto [first_high, second_high] = std::ranges::max(ways, {}, [&, low = first](const auto& way) {
      return affinity(low, way.first) + affinity(second, way.second);
    });
    const Value augend = ir_.join(first, first_high);
    return ir_.add(augend, ir_.join(second, second_high));
  }

  Result join() {
    if (are_halves(a_, b_)) return operand(a_, 0);
    if (ir_.constant_of(b_) == 0U) return ir_.extend(a_);
    if (is_sign_of(b_, a_)) return ir_.extend(a_, true);
    const Node low = ir_[a_], high = ir_[b_];
    if (low.op == Op::read_sgpr && high.op == Op::read_sgpr && high.detail == low.detail + 1)
      return ir_.make(Op::read_sgpr, Type::qword, {}, low.detail);
    return sum_of_pairs();
  }

  /// Logic on collected masks is done on their lanes instead, which keeps it in the loop over them.
  Result expand() {
    const Node mask = ir_[a_];
    if (ir_.constant_of(a_) == 0U || ir_.is_all_ones(a_)) return own(mask.detail);
    if (mask.op == Op::collect) return mask.operands[0];
    const bool chooses =
        mask.op == Op::select && ir_.is_all_ones(mask.operands[1]) && ir_.constant_of(mask.operands[2]) == 0U;
    if (chooses) return mask.operands[0];
    if (!ir_.facts_[a_].is_collected) return std::nullopt;
    const Value first = ir_.expand(mask.operands[0]);
    return ir_.make(mask.op, Type::boolean, {first, ir_.expand(mask.operands[1])});
  }

  /// Compilers spill SGPRs to single lanes, and read them back.
  Result extract() {
    if (!ir_.varies(a_)) return a_;
    if (!is(a_, Op::select) || !is(operand(a_, 0), Op::expand)) return std::nullopt;
    const std::optional<uint64_t> lane = ir_.constant_of(b_),
                                  chosen = ir_.constant_of(operand(operand(a_, 0), 0));
    if (!lane || !chosen) return std::nullopt;
    return ir_.extract(operand(a_, has_lane(*chosen, *lane % kWaveSize) ? 1 : 2), b_);
  }

  Result collect() {
    if (!ir_.varies(a_)) return ir_.select(a_, own(kAllLanes), own(0));
    if (is(a_, Op::expand)) return operand(a_, 0);
    const Result inverse = inverse_of(a_);
    return inverse ? Result(ir_.bit_not(ir_.collect(*inverse))) : std::nullopt;
  }

  Builder& ir_;
  Node& node_;
  Value& a_;
  Value& b_;
};

std::optional<Value> Builder::simplify(Node& node) { return Simplifier(*this, node).run(); }

}  // namespace gcn::emu::jit
