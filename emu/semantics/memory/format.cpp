#include "emu/semantics/memory/format.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include <fmt/core.h>

namespace gcn::emu {
namespace {

std::array<uint8_t, 4> component_widths(DataFormat format) {
  switch (format) {
    case DataFormat::bits_8: return {8};
    case DataFormat::bits_16: return {16};
    case DataFormat::bits_8_8: return {8, 8};
    case DataFormat::bits_32: return {32};
    case DataFormat::bits_16_16: return {16, 16};
    case DataFormat::bits_10_11_11: return {11, 11, 10};
    case DataFormat::bits_11_11_10: return {10, 11, 11};
    case DataFormat::bits_10_10_10_2: return {2, 10, 10, 10};
    case DataFormat::bits_2_10_10_10: return {10, 10, 10, 2};
    case DataFormat::bits_8_8_8_8: return {8, 8, 8, 8};
    case DataFormat::bits_32_32: return {32, 32};
    case DataFormat::bits_16_16_16_16: return {16, 16, 16, 16};
    case DataFormat::bits_32_32_32: return {32, 32, 32};
    case DataFormat::bits_32_32_32_32: return {32, 32, 32, 32};
    case DataFormat::bits_5_6_5: return {5, 6, 5};
    case DataFormat::bits_1_5_5_5: return {5, 5, 5, 1};
    case DataFormat::bits_5_5_5_1: return {1, 5, 5, 5};
    case DataFormat::bits_4_4_4_4: return {4, 4, 4, 4};
    default: return {};
  }
}

constexpr unsigned kAlpha = 3;
constexpr unsigned kSmallExponentBits = 5;
constexpr int kSmallBias = 15;

uint32_t ones(unsigned width) { return static_cast<uint32_t>((uint64_t{1} << width) - 1); }
int32_t sign_extended(uint32_t bits, unsigned width) {
  return static_cast<int32_t>(bits << (32 - width)) >> (32 - width);
}
uint32_t bits_of_float(double value) { return std::bit_cast<uint32_t>(static_cast<float>(value)); }
unsigned small_mantissa_bits(unsigned width) { return width == 16 ? 10 : width - kSmallExponentBits; }

/// Rounds to nearest even. NaN gives 0.
uint32_t saturated(double value, double lowest, double highest) {
  if (std::isnan(value)) return 0;
  return static_cast<uint32_t>(static_cast<int64_t>(std::nearbyint(std::clamp(value, lowest, highest))));
}

double srgb_to_linear(double value) {
  return value <= 0.04045 ? value / 12.92 : std::pow((value + 0.055) / 1.055, 2.4);
}
double linear_to_srgb(double value) {
  return value <= 0.0031308 ? value * 12.92 : 1.055 * std::pow(value, 1 / 2.4) - 0.055;
}

}  // namespace

float widen_small_float(uint32_t bits, unsigned width) {
  const unsigned mantissa_bits = small_mantissa_bits(width);
  const uint32_t mantissa = bits & ones(mantissa_bits);
  const uint32_t exponent = bits >> mantissa_bits & ones(kSmallExponentBits);
  const uint32_t sign = width == 16 ? (bits & 0x8000) << 16 : 0;
  if (exponent == ones(kSmallExponentBits)) {
    return std::bit_cast<float>(sign | 0x7f80'0000 | mantissa << (23 - mantissa_bits));
  }
  const uint32_t significand = exponent == 0 ? mantissa : mantissa | 1U << mantissa_bits;
  const int scale = static_cast<int>(std::max(exponent, 1U)) - kSmallBias - static_cast<int>(mantissa_bits);
  return std::bit_cast<float>(sign | bits_of_float(std::ldexp(significand, scale)));
}

uint32_t narrow_to_small_float(float value, unsigned width) {
  const unsigned mantissa_bits = small_mantissa_bits(width);
  const uint32_t infinity = ones(kSmallExponentBits) << mantissa_bits;
  const uint32_t sign = width == 16 && std::signbit(value) ? 0x8000 : 0;
  if (std::isnan(value)) return sign | infinity | 1U << (mantissa_bits - 1);
  if (value == 0 || (width != 16 && value < 0)) return sign;
  if (std::isinf(value)) return sign | infinity;
  const int exponent = std::max(std::ilogb(value), 1 - kSmallBias);
  const auto significand = static_cast<uint32_t>(
      std::nearbyint(std::ldexp(std::fabs(value), static_cast<int>(mantissa_bits) - exponent)));
  // The significand's leading one adds the last unit of the biased exponent.
  return sign | std::min((static_cast<uint32_t>(exponent + kSmallBias - 1) << mantissa_bits) + significand,
                         infinity);
}

ElementCodec::ElementCodec(const Format& format) : format_(format), widths_(component_widths(format.data)) {}

Format ElementCodec::unselected(DataFormat data, NumberFormat number) {
  Format format{data, number};
  const std::array<uint8_t, 4> widths = component_widths(data);
  for (unsigned i = 0; i < 4; ++i) {
    if (widths[i] == 0) format.selectors[i] = Selector::zero;
  }
  return format;
}

bool ElementCodec::is_supported() const {
  if (widths_[0] == 0) return false;
  if (format_.number == NumberFormat::srgb) return widths_[0] == 8;
  if (format_.number != NumberFormat::floating) return format_.number < NumberFormat::floating;
  return std::all_of(widths_.begin(), widths_.end(), [](uint8_t width) { return width == 0 || width >= 10; });
}

std::string ElementCodec::why_unsupported() const {
  return fmt::format("data format {} with number format {} is reserved, compressed or only for graphics",
                     static_cast<unsigned>(format_.data), static_cast<unsigned>(format_.number));
}

ElementCodec ElementCodec::as_srgb() const {
  const bool has_unorm_bytes = format_.number == NumberFormat::unorm && widths_[0] == 8;
  return has_unorm_bytes ? ElementCodec({format_.data, NumberFormat::srgb, format_.selectors}) : *this;
}

uint8_t ElementCodec::bytes() const { return (widths_[0] + widths_[1] + widths_[2] + widths_[3]) / 8; }

uint32_t ElementCodec::one() const { return is_integer() ? 1 : bits_of_float(1); }

Color ElementCodec::with_constants(Color color) const {
  for (unsigned i = 0; i < 4; ++i) {
    if (format_.selectors[i] < Selector::x) color[i] = format_.selectors[i] == Selector::one ? one() : 0;
  }
  return color;
}

Color ElementCodec::border(BorderColor color) const {
  const uint32_t rgb = color == BorderColor::opaque_white ? one() : 0;
  return with_constants({rgb, rgb, rgb, color == BorderColor::transparent_black ? 0 : one()});
}

uint32_t ElementCodec::decode_component(uint32_t bits, unsigned component) const {
  const unsigned width = widths_[component];
  if (width == 32) return bits;
  const double largest = ones(width);
  const int32_t value = sign_extended(bits, width);
  switch (format_.number) {
    case NumberFormat::uint: return bits;
    case NumberFormat::sint: return value;
    case NumberFormat::uscaled: return bits_of_float(bits);
    case NumberFormat::sscaled: return bits_of_float(value);
    case NumberFormat::snorm:
      return bits_of_float(std::max(value / std::max<double>(ones(width - 1), 1), -1.0));
    case NumberFormat::snorm_ogl: return bits_of_float((2.0 * value + 1) / largest);
    case NumberFormat::floating: return std::bit_cast<uint32_t>(widen_small_float(bits, width));
    default: {
      const bool curved = format_.number == NumberFormat::srgb && component != kAlpha;
      return bits_of_float(curved ? srgb_to_linear(bits / largest) : bits / largest);
    }
  }
}

uint32_t ElementCodec::encode_component(uint32_t value, unsigned component) const {
  const unsigned width = widths_[component];
  if (width == 32) return value;
  const double largest = ones(width);
  const double positive = ones(width - 1);
  const auto real = std::bit_cast<float>(value);
  switch (format_.number) {
    case NumberFormat::uint: return std::min(value, ones(width));
    case NumberFormat::sint: return saturated(static_cast<int32_t>(value), -positive - 1, positive);
    case NumberFormat::uscaled: return saturated(real, 0, largest);
    case NumberFormat::sscaled: return saturated(real, -positive - 1, positive);
    case NumberFormat::snorm: return saturated(real * positive, -positive, positive);
    case NumberFormat::snorm_ogl: return saturated((real * largest - 1) / 2, -positive - 1, positive);
    case NumberFormat::floating: return narrow_to_small_float(real, width);
    default: {
      const bool curved = format_.number == NumberFormat::srgb && component != kAlpha;
      return saturated((curved ? linear_to_srgb(real) : real) * largest, 0, largest);
    }
  }
}

Color ElementCodec::decode(const ElementBits& element) const {
  Color components{0, 0, 0, one()};
  for (unsigned i = 0, bit = 0; i < 4 && widths_[i] != 0; bit += widths_[i++]) {
    components[i] = decode_component(element[bit / 32] >> bit % 32 & ones(widths_[i]), i);
  }
  Color color{};
  for (unsigned i = 0; i < 4; ++i) color[i] = components[static_cast<unsigned>(format_.selectors[i]) % 4];
  return with_constants(color);
}

ElementBits ElementCodec::encode(const Color& color) const {
  const auto& selectors = format_.selectors;
  ElementBits element{};
  for (unsigned i = 0, bit = 0; i < 4 && widths_[i] != 0; bit += widths_[i++]) {
    const auto wanted = static_cast<Selector>(static_cast<unsigned>(Selector::x) + i);
    const auto* const selector = std::find(selectors.begin(), selectors.end(), wanted);
    if (selector == selectors.end()) continue;
    element[bit / 32] |= (encode_component(color[selector - selectors.begin()], i) & ones(widths_[i]))
                         << bit % 32;
  }
  return element;
}

}  // namespace gcn::emu
