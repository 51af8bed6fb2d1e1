// The vocabulary of generic operations, whether their values are plain or recorded. See primitives.hpp.
#pragma once

#include <cstdint>
#include <type_traits>

#include "emu/semantics/lane/primitives.hpp"
#include "isa/codec/operation.hpp"

namespace gcn::emu::lane {

template <class Value>
struct PlainType {
  using Type = Value;
};
template <class Value>
  requires std::is_class_v<Value>
struct PlainType<Value> {
  using Type = typename Value::Plain;
};
/// The plain type that a value has, or stands for.
template <class Value>
using Plain = typename PlainType<std::remove_cvref_t<Value>>::Type;

/// A result with a carry, or with SCC. In a signature it is `Flagged<T>`.
template <class Value, class Flag = bool>
struct Flagged {
  Value value;
  Flag flag;
};

template <class Value, class Flag>
Flagged<Value, Flag> flagged(Value value, Flag flag) {
  return {value, flag};
}

/// The same bits as another type.
template <class To>
auto as(auto& m, auto value) {
  return m.template reinterpret<To>(value);
}

/// The same number in another type.
template <class To>
auto convert(auto& m, auto value) {
  return m.template convert<To>(value);
}

/// Between float and double, where the value is a normal number in both.
template <class To>
auto bare_convert(auto& m, auto value) {
  return m.template bare_convert<To>(value);
}

// Logic that, unlike && and ||, never branches.
template <class Bool>
Bool both(Bool a, Bool b) {
  return a & b;
}
template <class Bool>
Bool either(Bool a, Bool b) {
  return a | b;
}

/// For T, picks one of an operation's 32-bit and 64-bit forms.
template <class T>
constexpr isa::Op of_width(isa::Op narrow, isa::Op wide) {
  return sizeof(T) == 4 ? narrow : wide;
}

/// For the "rev" operations, which swap their first two sources.
template <class Function>
constexpr auto reversed(Function) {
  return [](auto& m, auto a, auto b, auto... rest) { return Function{}(m, b, a, rest...); };
}

/// For the *3 operations, which apply a function of two sources twice.
template <class Function>
constexpr auto of_three(Function) {
  return [](auto& m, auto a, auto b, auto c) { return Function{}(m, Function{}(m, a, b), c); };
}

/// A packed operation, from one that reads the low halves of its sources and clears the top of its result.
template <class Function>
constexpr auto on_both_halves(Function) {
  return [](auto& m, auto... sources) {
    return Function{}(m, sources...) | m.shift_left(Function{}(m, m.shift_right(sources, 16U)...), 16U);
  };
}

}  // namespace gcn::emu::lane
