#include "emu/debug/expr/format.hpp"

#include <cmath>
#include <string_view>

#include <fmt/core.h>

#include "emu/debug/expr/reals.hpp"

namespace gcn::debug {
namespace {

std::string real_text(const Value& value) {
  const Type& type = *value.type;
  const bool holds_float_bits =
      type.is(Type::Kind::real) || (type.is(Type::Kind::bits) && is_size_of_a_real(type.size));
  if (!holds_float_bits) return fmt::format("{}", value.as_real());
  return emu::Element{real_of(type), value.raw_bits()}.text();
}

std::string signed_text(const Value& value) {
  if (value.type->is(Type::Kind::real)) return fmt::format("{:.0f}", std::trunc(value.as_real()));
  const unsigned unused = 64 - 8 * value.type->size;
  return std::to_string(static_cast<int64_t>(value.raw_bits() << unused) >> unused);
}

std::string character_text(const Value& value) {
  const auto code = static_cast<uint8_t>(value.raw_bits());
  if (code >= ' ' && code <= '~') return fmt::format("{} '{:c}'", code, code);
  return fmt::format("{} '\\{:o}'", code, code);
}

std::string natural_text(const Value& value) {
  const Type& type = *value.type;
  for (const Type::Enumerator& enumerator : type.enumerators) {
    if (enumerator.value == value.as_integer()) return enumerator.name;
  }
  if (type.is(Type::Kind::real)) return real_text(value);
  if (type.is(Type::Kind::signed_integer)) return signed_text(value);
  if (type.is(Type::Kind::boolean) && value.raw_bits() <= 1) return value.raw_bits() == 1 ? "true" : "false";
  if (type.is(Type::Kind::pointer) || type.reads_best_in_hex) return fmt::format("{:#x}", value.raw_bits());
  return std::to_string(value.raw_bits());
}

std::string scalar_text(const Value& value, Format format) {
  if (value.is_partly_missing()) return "<optimized out>";
  switch (format) {
    case Format::decimal: return signed_text(value);
    case Format::unsigned_decimal: return std::to_string(value.raw_bits());
    case Format::hex: return fmt::format("{:#x}", value.raw_bits());
    case Format::padded_hex: return fmt::format("0x{:0{}x}", value.raw_bits(), 2 * value.type->size);
    case Format::binary: return fmt::format("{:b}", value.raw_bits());
    case Format::real: return real_text(value);
    case Format::character: return character_text(value);
    default: return natural_text(value);
  }
}

class ValueWriter {
 public:
  ValueWriter(Format format, size_t most_numbers) : format_(format), numbers_left_(most_numbers) {}

  std::string text_of(const Value& value) {
    const Type& type = *value.type;
    if (type.has_elements()) return list(type.count, [&](size_t i) { return text_of(value.element(i)); });
    if (!type.members.empty()) {
      return list(type.members.size(), [&](size_t i) { return member_text(value, type.members[i]); });
    }
    --numbers_left_;
    return type.is_scalar() ? scalar_text(value, format_) : fmt::format("<{}>", name_of(type));
  }

 private:
  std::string member_text(const Value& whole, const Type::Member& member) {
    return (member.name.empty() ? "" : member.name + " = ") +
           text_of(whole.part(*member.type, member.offset));
  }

  template <class Item>
  std::string list(size_t count, Item item) {
    if (count == 0) --numbers_left_;
    std::string text = "{";
    for (size_t i = 0; i < count; ++i) {
      if (numbers_left_ == 0) return text + "...}";
      text += (i == 0 ? "" : ", ") + item(i);
    }
    return text + "}";
  }

  Format format_;
  size_t numbers_left_;
};

}  // namespace

std::optional<Format> format_for_letter(char letter) {
  if (std::string_view("duxztfc").find(letter) == std::string_view::npos) return std::nullopt;
  return static_cast<Format>(letter);
}

std::string format_value(const Value& value, Format format, size_t most_numbers) {
  std::string text = ValueWriter(format, most_numbers).text_of(value);
  if (value.type->is(Type::Kind::pointer) && format == Format::natural) {
    return fmt::format("({}) {}", name_of(*value.type), text);
  }
  return text;
}

}  // namespace gcn::debug
