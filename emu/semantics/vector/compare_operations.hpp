// The vector compares, listed for a binder as in integer_operations.hpp.
#pragma once

#include <cstdint>

#include "emu/semantics/lane/compare.hpp"
#include "emu/semantics/lane/half.hpp"
#include "emu/semantics/vector/integer_operations.hpp"

namespace gcn::emu::lane {

inline constexpr auto kWidenHalf = [](auto& m, auto a) { return widen_half(m, a); };

template <class Binder>
void bind_class_test(Binder& binder, const isa::Operation& operation) {
  switch (operation.compare.type) {
    case isa::Type::f16:
      return binder.template bind<bool(uint32_t, uint32_t)>(operation.op, kIsOfClass<Binary16>);
    case isa::Type::f32:
      return binder.template bind<bool(uint32_t, uint32_t)>(operation.op, kIsOfClass<Binary32>);
    default: return binder.template bind<bool(uint64_t, uint32_t)>(operation.op, kIsOfClass<Binary64>);
  }
}

template <class Binder>
void bind_relation(Binder& binder, const isa::Operation& operation) {
  switch (operation.compare.type) {
    case isa::Type::i16: return bind_integer_compare<uint32_t, decltype(kSignExtend16)>(binder, operation);
    case isa::Type::u16: return bind_integer_compare<uint32_t, decltype(kZeroExtend16)>(binder, operation);
    case isa::Type::i32: return bind_integer_compare<int32_t>(binder, operation);
    case isa::Type::u32: return bind_integer_compare<uint32_t>(binder, operation);
    case isa::Type::i64: return bind_integer_compare<int64_t>(binder, operation);
    case isa::Type::u64: return bind_integer_compare<uint64_t>(binder, operation);
    case isa::Type::f16: return bind_float_compare<uint32_t, decltype(kWidenHalf)>(binder, operation);
    case isa::Type::f32: return bind_float_compare<float>(binder, operation);
    default: return bind_float_compare<double>(binder, operation);
  }
}

template <class Binder>
void bind_compare_operations(Binder& binder) {
  for (const isa::Operation& operation : isa::all_operations()) {
    if (operation.family != isa::Encoding::vopc) continue;
    if (operation.compare.condition == isa::Condition::float_class) {
      bind_class_test(binder, operation);
    } else {
      bind_relation(binder, operation);
    }
  }
}

}  // namespace gcn::emu::lane
