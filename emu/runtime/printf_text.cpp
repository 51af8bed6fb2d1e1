#include "emu/runtime/printf_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <clocale>
#include <cmath>
#include <cstdio>

#include "emu/compile/printf_format.hpp"
#include "emu/report/values.hpp"

namespace gcn::emu {
namespace {

template <typename Value>
void append_as_c(std::string& output, const std::string& specification, Value value) {
  static const locale_t kPlainLocale = newlocale(LC_ALL_MASK, "C", nullptr);
  const locale_t hosts_locale = uselocale(kPlainLocale);
  const size_t length = std::max(std::snprintf(nullptr, 0, specification.c_str(), value), 0);
  output.resize(output.size() + length);
  std::snprintf(&output[output.size() - length], length + 1, specification.c_str(), value);
  uselocale(hosts_locale);
}

size_t integer_width(const PrintfConversion& conversion, size_t stored) {
  if (conversion.length.empty() && conversion.components == 1) return std::min(stored, sizeof(uint32_t));
  return std::min(stored, conversion.length == "hh" ? 1 : conversion.length == "h" ? 2 : stored);
}

void append_component(std::string& output, const PrintfConversion& conversion,
                      std::span<const std::byte> bytes) {
  const size_t size = std::min(bytes.size(), sizeof(uint64_t));
  uint64_t bits = 0;
  std::copy_n(bytes.begin(), size, reinterpret_cast<std::byte*>(&bits));
  const char letter = conversion.letter;
  if (letter == 'c') return append_as_c(output, conversion.layout + letter, static_cast<int>(bits & 0xff));
  if (letter == 'p') return append_as_c(output, conversion.layout + 's', fmt::format("{:#x}", bits).c_str());
  if (std::string_view("fFeEgGaA").find(letter) != std::string_view::npos) {
    const ElementType type = size == 2 ? ElementType::f16 : size == 4 ? ElementType::f32 : ElementType::f64;
    const double value = Element{type, bits}.as_real();
    // The sign of a NaN differs from device to device, and means nothing.
    return append_as_c(output, conversion.layout + letter, std::isnan(value) ? std::fabs(value) : value);
  }
  const size_t spare = 64 - 8 * integer_width(conversion, size);
  const std::string specification = conversion.layout + "ll" + letter;
  if (letter == 'd' || letter == 'i')
    return append_as_c(output, specification, static_cast<long long>(bits << spare) >> spare);
  append_as_c(output, specification, static_cast<unsigned long long>(bits << spare) >> spare);
}

void append_argument(std::string& output, const PrintfConversion& conversion,
                     std::span<const std::byte> bytes) {
  if (conversion.letter == 's') {
    const std::string text(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    return append_as_c(output, conversion.layout + 's', text.c_str());
  }
  // A vector of three takes the room of four.
  const size_t stride = bytes.size() / std::bit_ceil(conversion.components);
  for (uint32_t i = 0; i < conversion.components && stride != 0; ++i) {
    if (i != 0) output += ',';
    append_component(output, conversion, bytes.subspan(i * stride, stride));
  }
}

}  // namespace

void append_formatted(std::string& output, std::string_view format, const NextPrintfArgument& next_argument) {
  for (std::string_view before = format; const auto conversion = take_printf_conversion(format, output);
       before = format) {
    if (const auto bytes = next_argument(conversion->letter)) {
      append_argument(output, *conversion, *bytes);
    } else {
      before.remove_suffix(format.size());
      output += before.substr(before.rfind('%'));
    }
  }
}

}  // namespace gcn::emu
