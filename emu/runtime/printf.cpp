#include "emu/runtime/printf.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstdio>
#include <map>
#include <numeric>
#include <optional>
#include <string_view>
#include <vector>

#include "emu/report/values.hpp"
#include "isa/support/bytes.hpp"

namespace gcn::emu {
namespace {

// The device library takes room for each record by raising `used`. A record is the number of its format,
// and then the arguments.
struct PrintfHeader {
  uint32_t used;
  uint32_t capacity;
};

struct PrintfFormat {
  std::vector<uint32_t> argument_sizes;
  std::string text;

  uint64_t record_size() const {
    return std::accumulate(argument_sizes.begin(), argument_sizes.end(), uint64_t{sizeof(uint32_t)});
  }
};

// %[flags][width][.precision][vN][length]letter
struct Conversion {
  /// From the percent sign to the precision, as C takes it.
  std::string layout;
  uint32_t components = 1;
  std::string_view length;
  char letter = 0;
};

// Removes and gives the longest start of `text`, up to `most` characters, that is made of `allowed`.
std::string_view take_run(std::string_view& text, std::string_view allowed, size_t most) {
  const std::string_view run = text.substr(0, std::min(text.find_first_not_of(allowed), most));
  text.remove_prefix(run.size());
  return run;
}

std::string_view take_digits(std::string_view& text, size_t most) {
  return take_run(text, "0123456789", most);
}

uint32_t take_decimal(std::string_view& text) {
  const std::string_view digits = take_digits(text, 9);
  uint32_t number = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), number);
  return number;
}

// LLVM spells out a few control characters and the colon.
std::string unescape_format(std::string_view text) {
  constexpr std::pair<std::string_view, char> kEscapes[]{{"\\a", '\a'}, {"\\b", '\b'}, {"\\f", '\f'},
                                                         {"\\n", '\n'}, {"\\r", '\r'}, {"\\v", '\v'},
                                                         {"\\72", ':'}};
  std::string plain;
  while (!text.empty()) {
    const auto* escape = std::find_if(std::begin(kEscapes), std::end(kEscapes),
                                      [&](const auto& entry) { return text.starts_with(entry.first); });
    const bool escaped = escape != std::end(kEscapes);
    plain += escaped ? escape->second : text.front();
    text.remove_prefix(escaped ? escape->first.size() : 1);
  }
  return plain;
}

// Each is "number:argument count:size:...:text".
std::map<uint32_t, PrintfFormat> parse_formats(std::span<const std::string> entries) {
  std::map<uint32_t, PrintfFormat> formats;
  for (std::string_view entry : entries) {
    const auto take_field = [&] {
      const uint32_t number = take_decimal(entry);
      take_run(entry, ":", 1);
      return number;
    };
    PrintfFormat& format = formats[take_field()];
    format.argument_sizes.resize(std::min<size_t>(take_field(), entry.size()));
    for (uint32_t& size : format.argument_sizes) size = take_field();
    format.text = unescape_format(entry);
  }
  return formats;
}

// `text` follows a percent sign. It is left alone unless it starts with a valid conversion.
std::optional<Conversion> take_conversion(std::string_view& text) {
  constexpr size_t kMostDigits = 4;
  std::string_view rest = text;
  take_run(rest, "-+ #0", rest.size());
  take_digits(rest, kMostDigits);
  if (!take_run(rest, ".", 1).empty()) take_digits(rest, kMostDigits);
  Conversion conversion{"%" + std::string(text.substr(0, text.size() - rest.size()))};
  if (!take_run(rest, "v", 1).empty()) conversion.components = take_decimal(rest);
  conversion.length = take_run(rest, "hlz", 2);
  const std::string_view letter = take_run(rest, "diouxXfFeEgGaAcsp", 1);
  if (letter.empty() || conversion.components == 0) return std::nullopt;
  conversion.letter = letter.front();
  text = rest;
  return conversion;
}

template <typename Value>
std::string c_format(const std::string& specification, Value value) {
  std::string text(std::max(std::snprintf(nullptr, 0, specification.c_str(), value), 0), '\0');
  std::snprintf(text.data(), text.size() + 1, specification.c_str(), value);
  return text;
}

std::string format_component(const Conversion& conversion, std::span<const std::byte> bytes) {
  const size_t size = std::min(bytes.size(), sizeof(uint64_t));
  uint64_t bits = 0;
  std::copy_n(bytes.begin(), size, reinterpret_cast<std::byte*>(&bits));
  const char letter = conversion.letter;
  if (letter == 'c') return c_format(conversion.layout + letter, static_cast<int>(bits & 0xff));
  if (letter == 'p') return c_format(conversion.layout + 's', fmt::format("{:#x}", bits).c_str());
  if (std::string_view("fFeEgGaA").find(letter) != std::string_view::npos) {
    const ElementType type = size == 2 ? ElementType::f16 : size == 4 ? ElementType::f32 : ElementType::f64;
    return c_format(conversion.layout + letter, Element{type, bits}.as_real());
  }
  const size_t width = conversion.length == "hh" ? 1 : conversion.length == "h" ? 2 : size;
  const size_t spare = 64 - 8 * std::min(width, size);
  const std::string specification = conversion.layout + "ll" + letter;
  if (letter == 'd' || letter == 'i')
    return c_format(specification, static_cast<long long>(bits << spare) >> spare);
  return c_format(specification, static_cast<unsigned long long>(bits << spare) >> spare);
}

std::string format_argument(const Conversion& conversion, std::span<const std::byte> bytes) {
  if (conversion.letter == 's') {
    const std::string text(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    return c_format(conversion.layout + 's', text.c_str());
  }
  // A vector of three takes the room of four.
  const size_t stride = bytes.size() / std::bit_ceil(conversion.components);
  std::string text;
  for (uint32_t i = 0; i < conversion.components && stride != 0; ++i) {
    text += (i == 0 ? "" : ",") + format_component(conversion, bytes.subspan(i * stride, stride));
  }
  return text;
}

// The bytes that LLVM has stored for a string of which the format says `announced`.
std::span<const std::byte> stored_string(std::span<const std::byte> announced,
                                         std::span<const std::string> literals) {
  const auto is_literal = [&](std::string_view text) {
    return std::find(literals.begin(), literals.end(), text) != literals.end();
  };
  const std::string_view text(reinterpret_cast<const char*>(announced.data()), announced.size());
  if (text.size() <= sizeof(uint32_t)) return announced;
  const size_t shorter = text.size() - sizeof(uint32_t);
  const size_t length = text.find('\0');
  const bool is_whole = length > shorter && length < text.size() && is_literal(text.substr(0, length));
  return !is_whole && is_literal(text.substr(0, shorter)) ? announced.first(shorter) : announced;
}

void print_record(const PrintfFormat& format, std::span<const std::byte> arguments,
                  std::span<const std::string> literals, std::string& output) {
  auto size = format.argument_sizes.begin();
  for (std::string_view rest = format.text; !rest.empty();) {
    const char c = rest.front();
    rest.remove_prefix(1);
    const bool converts = c == '%' && take_run(rest, "%", 1).empty() && size != format.argument_sizes.end();
    if (const auto conversion = converts ? take_conversion(rest) : std::nullopt) {
      std::span<const std::byte> bytes = arguments.first(*size++);
      if (conversion->letter == 's') bytes = stored_string(bytes, literals);
      output += format_argument(*conversion, bytes);
      arguments = arguments.subspan(bytes.size());
    } else {
      output += c;
    }
  }
}

}  // namespace

void reset_printf_buffer(std::span<std::byte> buffer) {
  store_bytes(buffer.data(), PrintfHeader{.used = 0, .capacity = static_cast<uint32_t>(buffer.size())});
}

std::string format_printf_buffer(std::span<const std::byte> buffer, std::span<const std::string> formats,
                                 std::span<const std::string> literals) {
  const std::map<uint32_t, PrintfFormat> by_number = parse_formats(formats);
  std::span<const std::byte> records = buffer.subspan(sizeof(PrintfHeader));
  const size_t room =
      records.size() - std::min<size_t>(load_bytes<PrintfHeader>(buffer.data()).used, records.size());
  records = records.first(records.size() - room);

  std::string output;
  while (records.size() >= sizeof(uint32_t)) {
    const auto format = by_number.find(load_bytes<uint32_t>(records.data()));
    if (format == by_number.end() || format->second.record_size() > records.size()) {
      return output + "[the rest of printf's output is damaged]\n";
    }
    print_record(format->second, records.subspan(sizeof(uint32_t)), literals, output);
    records = records.subspan(format->second.record_size());
  }
  const bool is_full = std::any_of(by_number.begin(), by_number.end(),
                                   [&](const auto& entry) { return entry.second.record_size() > room; });
  if (is_full)
    output += fmt::format("[printf's buffer of {} bytes is full: later output is lost]\n", buffer.size());
  return output;
}

}  // namespace gcn::emu
