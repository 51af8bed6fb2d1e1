// Adds nodes to a region. Equal nodes are shared, and each is simplified as it comes (simplify.cpp).
#pragma once

#include <array>
#include <initializer_list>
#include <optional>

#include "emu/jit/ir/region.hpp"

namespace gcn::emu::jit {

class Builder {
 public:
  /// The region must have no nodes yet.
  explicit Builder(Region& region, size_t likely_size = 128);

  Region& region() const { return region_; }
  /// A copy, since the list may grow.
  Node operator[](Value value) const { return region_[value]; }
  Op op_of(Value value) const { return region_[value].op; }
  Type type_of(Value value) const { return region_[value].type; }
  bool varies(Value value) const { return region_[value].varies; }
  std::optional<uint64_t> constant_of(Value value) const { return region_.constant(value); }
  bool is_all_ones(Value value) const { return region_.is_all_ones(value); }
  /// No other bit is ever set, in any lane.
  uint64_t possible_bits(Value value) const { return facts_[value].possible_bits; }
  /// For scalar masks: whether the first is sure to have no lane that the second lacks.
  bool is_subset(Value lanes, Value of, int depth = 6) const;

  /// The guest instruction that new nodes belong to.
  void set_instruction(uint8_t instruction) { instruction_ = instruction; }
  uint8_t instruction() const { return instruction_; }

  /// Sets the `varies` of a primitive itself.
  Value add_node(Node node);
  /// For a node that is as simple as it can be.
  Value intern(const Node& node);
  Value make(Op op, Type type, std::initializer_list<Value> operands, uint64_t detail = 0,
             bool varies = false);
  Value make(Op op, Type type, Number number, std::initializer_list<Value> operands);

  Value constant(Type type, uint64_t bits) {
    bits &= all_bits_of(type);
    Value& recent = recent_constants_[(bits * 4 + static_cast<size_t>(type)) % recent_constants_.size()];
    if (recent == kNoValue || region_[recent].detail != bits || region_[recent].type != type)
      recent = intern({.op = Op::constant, .type = type, .detail = bits});
    return recent;
  }
  Value boolean(bool value) { return constant(Type::boolean, value); }
  Value dword(uint32_t bits) { return constant(Type::dword, bits); }
  Value qword(uint64_t bits) { return constant(Type::qword, bits); }
  Value like(Value model, uint64_t bits) { return constant(type_of(model), bits); }
  Value table(const Pattern& pattern, Type type = Type::dword) {
    return make(Op::table, type, {}, detail_of(&pattern), true);
  }

  // On integers.
  Value add(Value a, Value b) { return make(Op::add, type_of(a), {a, b}); }
  Value add_constant(Value a, int64_t b) { return add(a, like(a, b)); }
  Value subtract(Value a, Value b) { return make(Op::subtract, type_of(a), {a, b}); }
  Value bit_and(Value a, Value b) { return make(Op::bit_and, type_of(a), {a, b}); }
  Value bit_or(Value a, Value b) { return make(Op::bit_or, type_of(a), {a, b}); }
  Value bit_xor(Value a, Value b) { return make(Op::bit_xor, type_of(a), {a, b}); }
  Value bit_not(Value a) { return bit_xor(a, like(a, UINT64_MAX)); }
  Value masked(Value a, uint64_t bits) { return bit_and(a, like(a, bits)); }
  Value shift_left(Value a, unsigned bits) { return make(Op::shift_left, type_of(a), {a, dword(bits)}); }
  Value shift_right(Value a, unsigned bits, bool is_signed = false) {
    return make(Op::shift_right, type_of(a), integer(is_signed), {a, dword(bits)});
  }
  Value min(Value a, Value b) { return make(Op::min, type_of(a), {a, b}); }
  Value less(Value a, Value b, bool is_signed = false) {
    return make(Op::less, Type::boolean, integer(is_signed), {a, b});
  }
  Value at_most(Value a, Value b, bool is_signed = false) { return bit_not(less(b, a, is_signed)); }
  Value equal(Value a, Value b) { return make(Op::equal, Type::boolean, {a, b}); }
  Value is_zero(Value a) { return equal(a, like(a, 0)); }
  Value select(Value condition, Value a, Value b) { return make(Op::select, type_of(a), {condition, a, b}); }
  Value extend(Value a, bool is_signed = false) {
    return make(Op::extend, Type::qword, integer(is_signed), {a});
  }
  Value low(Value a) { return make(Op::low, Type::dword, {a}); }
  Value high(Value a) { return make(Op::high, Type::dword, {a}); }
  Value join(Value low, Value high) { return make(Op::join, Type::qword, {low, high}); }
  /// Cuts or extends with zeros. As a bool, all but 0 is true.
  Value as_type(Value a, Type type);

  Value spread(Value a) { return make(Op::spread, type_of(a), {a}, 0, true); }
  Value expand(Value mask) { return make(Op::expand, Type::boolean, {mask}, 0, true); }
  Value collect(Value bools) { return make(Op::collect, Type::qword, {bools}); }
  Value extract(Value lanes, Value lane) { return make(Op::extract, Type::dword, {lanes, lane}); }
  /// Lane 0 if the mask has none.
  Value first_lane_of(Value mask);
  /// Any lane if it has none.
  Value last_lane_of(Value mask);

  /// The helper must stay where it is.
  Value call(const HelperCall& helper, Type type, std::span<const Value> arguments);
  Value part(Value of, unsigned number) { return make(Op::part, Type::dword, {of}, number, true); }

  void guard(Guess guess, Value condition) { make(Op::guard, Type::none, {condition}, uint64_t(guess)); }
  /// What uses the result runs only after the test.
  Value guarded(Guess guess, Value condition, Value value) {
    return make(Op::guard, type_of(value), {condition, value}, uint64_t(guess));
  }

  static Number integer(bool is_signed) {
    return is_signed ? Number::signed_integer : Number::unsigned_integer;
  }

 private:
  friend class Simplifier;

  static constexpr Value kNoValue = UINT16_MAX;

  struct Facts {
    uint64_t possible_bits = 0;
    /// It is made of collected masks by logic alone, so that its lanes can be had without it.
    bool is_collected = false;
  };

  std::optional<Value> simplify(Node& node);
  Value& slot_for(const Node& node);
  uint64_t possible_bits_of(const Node& node) const;

  Region& region_;
  List<Facts> facts_;
  /// A hash table of the nodes, with open addressing.
  List<Value> table_;
  /// What each `join` and `expand` became. They follow both operands back, which else takes exponential time.
  Map<uint32_t, Value> simplified_;
  /// Most calls ask for one of a few constants.
  std::array<Value, 251> recent_constants_;
  uint8_t instruction_ = 0;
};

}  // namespace gcn::emu::jit
