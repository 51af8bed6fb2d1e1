#include "emu/runtime/printf_llvm.hpp"

#include <algorithm>
#include <charconv>
#include <map>
#include <numeric>
#include <string_view>
#include <vector>

#include "emu/runtime/services/c_printf.hpp"
#include "isa/support/bytes.hpp"

namespace gcn::emu {
namespace {

// The device library takes room for each record by raising `used`. A record is the number of its format,
// and then the arguments.
struct LlvmPrintfHeader {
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
      uint32_t number = 0;
      entry.remove_prefix(std::from_chars(entry.data(), entry.data() + entry.size(), number).ptr -
                          entry.data());
      if (entry.starts_with(':')) entry.remove_prefix(1);
      return number;
    };
    PrintfFormat& format = formats[take_field()];
    const size_t count = take_field();
    format.argument_sizes.resize(std::min(count, entry.size()));
    for (uint32_t& size : format.argument_sizes) size = take_field();
    format.text = unescape_format(entry);
  }
  return formats;
}

// LLVM 19 drops the terminator of a string whose length is a multiple of 4, and stores the later arguments
// 4 bytes early. Only by the program's literals can such a string be told from a longer one.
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
  append_formatted(output, format.text, [&](char letter) -> std::optional<std::span<const std::byte>> {
    if (size == format.argument_sizes.end()) return std::nullopt;
    std::span<const std::byte> bytes = arguments.first(*size++);
    if (letter == 's') bytes = stored_string(bytes, literals);
    arguments = arguments.subspan(bytes.size());
    return bytes;
  });
}

}  // namespace

void reset_llvm_printf_buffer(std::span<std::byte> buffer) {
  store_bytes(buffer.data(), LlvmPrintfHeader{.used = 0, .capacity = static_cast<uint32_t>(buffer.size())});
}

Printed read_llvm_printf_buffer(std::span<const std::byte> buffer, const Program& program) {
  std::span<const std::byte> records = buffer.subspan(sizeof(LlvmPrintfHeader));
  const size_t room =
      records.size() - std::min<size_t>(load_bytes<LlvmPrintfHeader>(buffer.data()).used, records.size());
  records = records.first(records.size() - room);

  const std::vector<std::string>& entries = program.object().printf_formats();
  if (are_hashed_formats(entries)) {
    // Their sizes are not known beforehand. Only one with a very long string is larger than this.
    constexpr size_t kLargeRecordBytes = 64 * 1024;
    Printed hashed = read_hashed_printf_records(records, entries);
    hashed.overflowed = room < kLargeRecordBytes;
    return hashed;
  }

  const std::map<uint32_t, PrintfFormat> by_number = parse_formats(entries);
  Printed printed;
  printed.overflowed = std::any_of(by_number.begin(), by_number.end(),
                                   [&](const auto& entry) { return entry.second.record_size() > room; });
  while (records.size() >= sizeof(uint32_t)) {
    const auto format = by_number.find(load_bytes<uint32_t>(records.data()));
    if (format == by_number.end() || format->second.record_size() > records.size()) {
      printed.text += "[the rest of printf's output is damaged]\n";
      break;
    }
    print_record(format->second, records.subspan(sizeof(uint32_t)), program.facts().literals, printed.text);
    records = records.subspan(format->second.record_size());
  }
  return printed;
}

}  // namespace gcn::emu
