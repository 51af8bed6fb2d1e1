#include "isa/support/narrow_float.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace gcn {
namespace {

using Specials = NarrowFloat::Specials;

uint32_t sign_bit_of(const NarrowFloat& format) { return 1U << (format.width() - 1); }

uint32_t largest_code(const NarrowFloat& format) {
  const uint32_t all_ones = sign_bit_of(format) - 1;
  if (format.specials == Specials::ieee) return all_ones - (1U << format.fraction_bits);
  return format.specials == Specials::one_nan ? all_ones - 1 : all_ones;
}

// `round` makes a whole number of the magnitude, which it gets in units of the result's last place.
template <class Round>
uint32_t encode_with(const NarrowFloat& format, double value, bool saturates, Round round) {
  const uint32_t sign = std::signbit(value) ? sign_bit_of(format) : 0;
  const uint32_t largest = largest_code(format);
  uint64_t code = largest + 1;
  if (std::isfinite(value)) {
    const int exponent =
        value == 0 ? format.lowest_exponent() : std::max(std::ilogb(value), format.lowest_exponent());
    const double units = round(std::ldexp(std::fabs(value), format.fraction_bits - exponent));
    // The leading bit, and a carry out of the fraction, add to the exponent.
    code = (static_cast<uint64_t>(exponent - format.lowest_exponent()) << format.fraction_bits) +
           static_cast<uint64_t>(units);
  }
  if (code == 0 && format.specials == Specials::unsigned_zero) return 0;
  if (code <= largest) return sign | static_cast<uint32_t>(code);
  if (format.specials == Specials::none || (saturates && !std::isnan(value))) return sign | largest;
  if (format.specials == Specials::unsigned_zero) return sign_bit_of(format);
  const bool is_quiet_nan = format.specials == Specials::ieee && std::isnan(value);
  return sign | (largest + 1) | (is_quiet_nan ? 1U << (format.fraction_bits - 1) : 0);
}

}  // namespace

double NarrowFloat::decode(uint32_t bits) const {
  constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
  const bool is_negative = (bits & sign_bit_of(*this)) != 0;
  const uint32_t code = bits & (sign_bit_of(*this) - 1);
  if (specials == Specials::unsigned_zero && is_negative && code == 0) return -kNan;
  const int field = static_cast<int>(code >> fraction_bits);
  const uint32_t fraction = code & ((1U << fraction_bits) - 1);
  double magnitude = std::ldexp(fraction | (field != 0 ? 1U << fraction_bits : 0),
                                std::max(field, 1) - bias - fraction_bits);
  if (code > largest_code(*this)) magnitude = fraction == 0 ? std::numeric_limits<double>::infinity() : kNan;
  return is_negative ? -magnitude : magnitude;
}

uint32_t NarrowFloat::encode(double value, bool saturates) const {
  return encode_with(*this, value, saturates,
                     [](double units) { return units - std::remainder(units, 1.0); });
}

uint32_t NarrowFloat::encode_stochastically(double value, uint32_t random, bool saturates) const {
  return encode_with(*this, value, saturates,
                     [random](double units) { return std::floor(units + random * 0x1p-32); });
}

}  // namespace gcn
