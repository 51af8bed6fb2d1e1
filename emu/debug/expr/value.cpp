#include "emu/debug/expr/value.hpp"

#include <algorithm>

#include "emu/debug/error.hpp"
#include "emu/debug/expr/reals.hpp"

namespace gcn::debug {

Value Value::of_bits(const Type& type, uint64_t bits) {
  Value value{.type = &type, .bytes = std::vector<std::byte>(type.size)};
  std::copy_n(reinterpret_cast<const std::byte*>(&bits), std::min<size_t>(type.size, sizeof bits),
              value.bytes.begin());
  return value;
}

Value Value::of_real(const Type& real_type, double number) {
  return of_bits(real_type, emu::Element::from_real(real_of(real_type), number).bits);
}

bool Value::is_partly_missing() const {
  return std::find(missing.begin(), missing.end(), true) != missing.end();
}

Value Value::part(const Type& part_type, uint64_t offset) const {
  Value result{.type = &part_type};
  if (location) result.location = *location + offset;
  if (offset <= bytes.size() && part_type.size <= bytes.size() - offset) {
    const auto first = static_cast<ptrdiff_t>(offset);
    const auto last = static_cast<ptrdiff_t>(offset + part_type.size);
    result.bytes.assign(bytes.begin() + first, bytes.begin() + last);
    if (!missing.empty()) result.missing.assign(missing.begin() + first, missing.begin() + last);
  } else if (!location) {
    throw Error("that is outside the {}, which is not in memory", name_of(*type));
  }
  return result;
}

uint64_t Value::raw_bits() const {
  if (is_partly_missing()) throw Unknowable("optimized out");
  uint64_t bits = 0;
  std::copy_n(bytes.begin(), std::min(bytes.size(), sizeof bits), reinterpret_cast<std::byte*>(&bits));
  return bits;
}

int64_t Value::as_integer() const {
  const unsigned unused = type->is(Type::Kind::signed_integer) ? 64 - 8 * type->size : 0;
  return static_cast<int64_t>(raw_bits() << unused) >> unused;
}

double Value::as_real() const {
  if (type->is(Type::Kind::real)) return emu::Element{real_of(*type), raw_bits()}.as_real();
  if (type->is(Type::Kind::signed_integer)) return static_cast<double>(as_integer());
  return static_cast<double>(raw_bits());
}

Value load(Value value, Environment& environment) {
  if (value.is_loaded()) return value;
  if (value.type->size > kMaxValueBytes) {
    throw Error("the value has {} bytes, and the limit is {}; ask for a part of it", value.type->size,
                kMaxValueBytes);
  }
  value.bytes.resize(value.type->size);
  environment.read(*value.location, value.bytes);
  return value;
}

}  // namespace gcn::debug
