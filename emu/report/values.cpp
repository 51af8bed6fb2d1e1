#include "emu/report/values.hpp"

#include <fmt/format.h>

#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>

#include "isa/support/error.hpp"
#include "isa/support/half.hpp"
#include "isa/support/names.hpp"
#include "isa/support/narrow_float.hpp"
#include "isa/support/number.hpp"

namespace gcn::emu {
namespace {

constexpr std::array<std::string_view, 19> kElementTypeNames = {
    "i8",  "u8",   "i16",  "u16",  "i32",      "u32",      "i64", "u64", "f16", "f32",
    "f64", "bf16", "e4m3", "e5m2", "e4m3fnuz", "e5m2fnuz", "fp6", "bf6", "fp4"};
constexpr std::array<uint8_t, 19> kElementBits = {8,  8,  16, 16, 32, 32, 64, 64, 16, 32,
                                                  64, 16, 8,  8,  8,  8,  6,  6,  4};

/// Null for the types that NumPy has.
const NarrowFloat* narrow_format_of(ElementType type) {
  static constexpr std::array kFormats{kBf16, kFp8Ocp, kBf8Ocp, kFp8Fnuz, kBf8Fnuz, kFp6, kBf6, kFp4};
  if (type < ElementType::bf16) return nullptr;
  return &kFormats.at(static_cast<size_t>(type) - static_cast<size_t>(ElementType::bf16));
}

uint64_t all_bits_of(ElementType type) { return UINT64_MAX >> (64 - bits_of(type)); }
bool has_hex_prefix(std::string_view text) { return equals_ignoring_case(text.substr(0, 2), "0x"); }

uint64_t parse_integer_bits(ElementType type, bool negative, std::string_view digits) {
  const uint64_t all = all_bits_of(type);
  const uint64_t most_negative = is_signed_integer(type) ? all / 2 + 1 : 0;
  // Hexadecimal gives the bits, so it may set the sign.
  const uint64_t most = is_signed_integer(type) && !has_hex_prefix(digits) ? all / 2 : all;
  const uint64_t magnitude = parse_unsigned(digits, 0, negative ? most_negative : most);
  return (negative ? -magnitude : magnitude) & all;
}

template <class Real>
Real parse_magnitude(std::string_view text) {
  // Without an exponent, 0x3f800000 could be meant as a number or as bits.
  const bool is_hex = has_hex_prefix(text) && text.find_first_of("pP") != std::string_view::npos;
  if (is_hex) text.remove_prefix(2);
  Real value = 0;
  const char* const last = text.data() + text.size();
  const auto [end, error] =
      std::from_chars(text.data(), last, value, is_hex ? std::chars_format::hex : std::chars_format::general);
  if (error != std::errc{} || end != last || std::signbit(value)) throw InputError("not a number");
  return value;
}

Element parse_real(ElementType type, bool negative, std::string_view digits) {
  const double magnitude =
      type == ElementType::f32 ? parse_magnitude<float>(digits) : parse_magnitude<double>(digits);
  const Element element = Element::from_real(type, negative ? -magnitude : magnitude);
  const double held = std::abs(element.as_real());
  const bool saturated = bits_of(type) < 8 &&
                         magnitude > held * (1 + std::ldexp(1.0, -static_cast<int>(precision_of(type)))) &&
                         held == Element::from_real(type, INFINITY).as_real();
  if (saturated || std::isinf(held) != std::isinf(magnitude) || std::isnan(held) != std::isnan(magnitude))
    throw InputError("out of range");
  return element;
}

std::string what_fits(ElementType type) {
  if (const NarrowFloat* format = narrow_format_of(type); format != nullptr && bits_of(type) <= 8)
    return fmt::format("a number from -{0} to {0}", format->decode(format->encode(0x1p99, true)));
  if (is_float(type)) return "a number in its range, such as 1.5, -2e3, 0x1.8p1, inf or nan";
  const uint64_t all = all_bits_of(type);
  return is_signed_integer(type) ? fmt::format("a whole number from -{} to {}", all / 2 + 1, all / 2)
                                 : fmt::format("a whole number from 0 to {}", all);
}

}  // namespace

std::string_view name_of(ElementType type) { return kElementTypeNames[static_cast<size_t>(type)]; }
unsigned bits_of(ElementType type) { return kElementBits[static_cast<size_t>(type)]; }

unsigned precision_of(ElementType float_type) {
  if (const NarrowFloat* format = narrow_format_of(float_type)) return format->fraction_bits + 1;
  return float_type == ElementType::f16 ? 11 : float_type == ElementType::f32 ? 24 : 53;
}

std::optional<ElementType> find_element_type(std::string_view name) {
  return find_enumerator<ElementType>(kElementTypeNames, name);
}

ElementType element_type_named(std::string_view name) {
  if (const std::optional<ElementType> type = find_element_type(name)) return *type;
  if (name == "fp8" || name == "bf8") {
    throw InputError(
        fmt::format("{0} differs from chip to chip: write {1}fnuz for gfx942's, or {1} for gfx950's", name,
                    name == "fp8" ? "e4m3" : "e5m2"));
  }
  throw InputError(
      fmt::format("unknown type '{}'; the types are {}", name, fmt::join(kElementTypeNames, " ")));
}

Element Element::parse(ElementType type, std::string_view text) {
  std::string_view digits = trim(text);
  const bool negative = digits.starts_with('-');
  if (negative || digits.starts_with('+')) digits.remove_prefix(1);
  try {
    if (is_float(type)) return parse_real(type, negative, digits);
    return {type, parse_integer_bits(type, negative, digits)};
  } catch (const InputError&) {
    throw InputError(fmt::format("'{}' is no {}, which is {}", text, name_of(type), what_fits(type)));
  }
}

Element Element::from_integer(ElementType type, int64_t value) {
  if (is_float(type)) return from_real(type, static_cast<double>(value));
  return {type, static_cast<uint64_t>(value) & all_bits_of(type)};
}

Element Element::from_real(ElementType float_type, double value) {
  if (const NarrowFloat* format = narrow_format_of(float_type)) return {float_type, format->encode(value)};
  if (float_type == ElementType::f16) return {float_type, to_half(value)};
  if (float_type == ElementType::f32) return {float_type, std::bit_cast<uint32_t>(static_cast<float>(value))};
  return {float_type, std::bit_cast<uint64_t>(value)};
}

int64_t Element::as_signed() const {
  const size_t unused_bits = 64 - bits_of(type);
  return static_cast<int64_t>(bits << unused_bits) >> unused_bits;
}

double Element::as_real() const {
  if (const NarrowFloat* format = narrow_format_of(type)) return format->decode(bits);
  if (type == ElementType::f16) return from_half(static_cast<uint16_t>(bits));
  if (type == ElementType::f32) return std::bit_cast<float>(static_cast<uint32_t>(bits));
  if (type == ElementType::f64) return std::bit_cast<double>(bits);
  return is_signed_integer(type) ? static_cast<double>(as_signed()) : static_cast<double>(bits);
}

std::string Element::text() const {
  if (type == ElementType::f64) return fmt::format("{}", as_real());
  if (is_float(type) && bits_of(type) == 16) return fmt::format("{:.5g}", as_real());
  if (is_float(type)) return fmt::format("{}", static_cast<float>(as_real()));
  return is_signed_integer(type) ? std::to_string(as_signed()) : std::to_string(bits);
}

Element Element::load(ElementType type, std::span<const std::byte> bytes, size_t index) {
  const size_t bit = index * bits_of(type);
  uint64_t bits = 0;
  std::memcpy(&bits, &bytes[bit / 8], (bit % 8 + bits_of(type) + 7) / 8);
  return {type, bits >> bit % 8 & all_bits_of(type)};
}

void Element::store(std::span<std::byte> bytes, size_t index) const {
  const size_t bit = index * bits_of(type), size = (bit % 8 + bits_of(type) + 7) / 8;
  uint64_t around = 0;
  if (bits_of(type) < 8) std::memcpy(&around, &bytes[bit / 8], size);
  around = (around & ~(all_bits_of(type) << bit % 8)) | bits << bit % 8;
  std::memcpy(&bytes[bit / 8], &around, size);
}

Values Values::of(ElementType type, std::span<const Element> elements) {
  Values values{type, std::vector<std::byte>(size_of(type, elements.size()))};
  for (size_t index = 0; index < elements.size(); ++index) elements[index].store(values.bytes, index);
  return values;
}

}  // namespace gcn::emu
