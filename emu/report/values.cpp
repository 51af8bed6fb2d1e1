#include "emu/report/values.hpp"

#include <fmt/format.h>

#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>
#include <span>

#include "isa/support/error.hpp"
#include "isa/support/half.hpp"
#include "isa/support/names.hpp"
#include "isa/support/number.hpp"

namespace gcn::emu {
namespace {

constexpr std::array<std::string_view, 11> kElementTypeNames = {"i8",  "u8",  "i16", "u16", "i32", "u32",
                                                                "i64", "u64", "f16", "f32", "f64"};
constexpr std::array<uint8_t, 11> kElementSizes = {1, 1, 2, 2, 4, 4, 8, 8, 2, 4, 8};

uint64_t all_bits_of(ElementType type) { return UINT64_MAX >> (64 - 8 * size_of(type)); }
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
  if (std::isinf(element.as_real()) && !std::isinf(magnitude)) throw InputError("too large");
  return element;
}

std::string what_fits(ElementType type) {
  if (is_float(type)) return "a number in its range, such as 1.5, -2e3, 0x1.8p1, inf or nan";
  const uint64_t all = all_bits_of(type);
  return is_signed_integer(type) ? fmt::format("a whole number from -{} to {}", all / 2 + 1, all / 2)
                                 : fmt::format("a whole number from 0 to {}", all);
}

}  // namespace

std::string_view name_of(ElementType type) { return kElementTypeNames[static_cast<size_t>(type)]; }
size_t size_of(ElementType type) { return kElementSizes[static_cast<size_t>(type)]; }

std::optional<ElementType> find_element_type(std::string_view name) {
  return find_enumerator<ElementType>(kElementTypeNames, name);
}

ElementType element_type_named(std::string_view name) {
  if (const std::optional<ElementType> type = find_element_type(name)) return *type;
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
  if (float_type == ElementType::f16) return {float_type, to_half(value)};
  if (float_type == ElementType::f32) return {float_type, std::bit_cast<uint32_t>(static_cast<float>(value))};
  return {float_type, std::bit_cast<uint64_t>(value)};
}

int64_t Element::as_signed() const {
  const size_t unused_bits = 64 - 8 * size_of(type);
  return static_cast<int64_t>(bits << unused_bits) >> unused_bits;
}

double Element::as_real() const {
  if (type == ElementType::f16) return from_half(static_cast<uint16_t>(bits));
  if (type == ElementType::f32) return std::bit_cast<float>(static_cast<uint32_t>(bits));
  if (type == ElementType::f64) return std::bit_cast<double>(bits);
  return is_signed_integer(type) ? static_cast<double>(as_signed()) : static_cast<double>(bits);
}

std::string Element::text() const {
  if (type == ElementType::f64) return fmt::format("{}", as_real());
  if (type == ElementType::f32) return fmt::format("{}", static_cast<float>(as_real()));
  if (type == ElementType::f16) return fmt::format("{:.5g}", as_real());
  return is_signed_integer(type) ? std::to_string(as_signed()) : std::to_string(bits);
}

Element Values::operator[](size_t index) const {
  Element element{type};
  std::memcpy(&element.bits, &bytes[index * size_of(type)], size_of(type));
  return element;
}

void Values::push_back(Element element) {
  const auto first = std::as_bytes(std::span(&element.bits, 1)).first(size_of(element.type));
  bytes.insert(bytes.end(), first.begin(), first.end());
}

}  // namespace gcn::emu
