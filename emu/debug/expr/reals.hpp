#pragma once

#include <cstdint>

#include "emu/debug/expr/type.hpp"
#include "emu/report/values.hpp"

namespace gcn::debug {

constexpr bool is_size_of_a_real(uint64_t size) { return size == 2 || size == 4 || size == 8; }

constexpr emu::ElementType real_of_size(uint64_t size) {
  return size == 2 ? emu::ElementType::f16 : size == 4 ? emu::ElementType::f32 : emu::ElementType::f64;
}

/// Raw bits are taken for the usual float of their size.
inline emu::ElementType real_of(const Type& type) {
  return type.narrow_format.value_or(real_of_size(type.size));
}

inline const Type& real_type_of_size(uint64_t size) { return builtin_type(emu::name_of(real_of_size(size))); }

}  // namespace gcn::debug
