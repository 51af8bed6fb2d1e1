// Typed numbers, between their text and their bytes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace gcn::emu {

// clang-format off
enum class ElementType : uint8_t {
  i8, u8, i16, u16, i32, u32, i64, u64, f16, f32, f64,
  bf16, e4m3, e5m2, e4m3fnuz, e5m2fnuz, fp6, bf6, fp4,
};
// clang-format on

std::string_view name_of(ElementType type);
std::optional<ElementType> find_element_type(std::string_view name);
/// Throws InputError, naming the types.
ElementType element_type_named(std::string_view name);
unsigned bits_of(ElementType type);
/// The bytes that `count` elements take. Those of 4 and 6 bits are packed, from the lowest bit upward.
inline size_t size_of(ElementType type, size_t count = 1) { return (count * bits_of(type) + 7) / 8; }
inline size_t count_in(ElementType type, size_t bytes) { return 8 * bytes / bits_of(type); }
/// The bits of a float's significand.
unsigned precision_of(ElementType float_type);
/// NumPy lacks the narrow floats, so its files hold their bits as unsigned integers.
constexpr ElementType numpy_type_of(ElementType type) {
  return type < ElementType::bf16 ? type : type == ElementType::bf16 ? ElementType::u16 : ElementType::u8;
}
constexpr bool is_float(ElementType type) { return type >= ElementType::f16; }
constexpr bool is_signed_integer(ElementType type) {
  return !is_float(type) && static_cast<int>(type) % 2 == 0;
}

/// One number of any type, held as its bits.
struct Element {
  ElementType type = ElementType::u32;
  uint64_t bits = 0;

  /// Throws InputError if the text is no number, or the number does not fit the type.
  static Element parse(ElementType type, std::string_view text);
  /// Integers wrap around, and floats round to nearest.
  static Element from_integer(ElementType type, int64_t value);
  static Element from_real(ElementType float_type, double value);

  /// These take `bytes` for an array of the type.
  static Element load(ElementType type, std::span<const std::byte> bytes, size_t index);
  void store(std::span<std::byte> bytes, size_t index) const;

  int64_t as_signed() const;
  double as_real() const;
  /// In decimal; a float gets the fewest digits that give it back.
  std::string text() const;
};

struct Values {
  /// The most that a file or an argument spec may give.
  static constexpr uint64_t kMaxBytes = uint64_t{1} << 32;

  ElementType type = ElementType::u32;
  std::vector<std::byte> bytes;

  static Values of(ElementType type, std::span<const Element> elements);

  size_t size() const { return count_in(type, bytes.size()); }
  Element operator[](size_t index) const { return Element::load(type, bytes, index); }
};

/// What one `--print` gives.
struct NamedValues {
  std::string name;
  Values values;
  /// One number, such as an SGPR, and not a list that happens to have one.
  bool is_single = false;
};

}  // namespace gcn::emu
