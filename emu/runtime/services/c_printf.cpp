#include "emu/runtime/services/c_printf.hpp"

#include <algorithm>
#include <charconv>
#include <map>
#include <utility>

#include "emu/compile/printf_format.hpp"
#include "isa/support/bytes.hpp"

namespace gcn::emu {
namespace {

constexpr std::string_view kHashedEntryPrefix = "0:0:";

std::string_view take_while_among(std::string_view& text, std::string_view allowed) {
  const std::string_view run = text.substr(0, text.find_first_not_of(allowed));
  text.remove_prefix(run.size());
  return run;
}

/// The flags, width and precision, with each `*` replaced by its argument.
std::string fill_in_layout(std::string_view layout, PrintfWords& arguments) {
  std::string filled = "%";
  for (const char c : layout) {
    if (c != '*') {
      filled += c;
      continue;
    }
    const auto number = static_cast<int32_t>(arguments.take_number().value_or(0));
    if (number < 0 && filled.back() == '.') {
      filled.pop_back();  // A negative precision counts as none.
    } else {
      filled += std::to_string(number);
    }
  }
  return filled;
}

/// `rest` follows a percent sign. The conversion is respelt as OpenCL C has it. False if it is not valid.
bool append_c_conversion(std::string& output, std::string_view& rest, PrintfWords& arguments) {
  std::string conversion = fill_in_layout(take_while_among(rest, "-+ #0123456789.*"), arguments);
  const std::string_view length = take_while_among(rest, "hlLjzt");
  if (rest.empty() || std::string_view("diouxXfFeEgGaAcspn").find(rest.front()) == rest.npos) return false;
  char letter = rest.front();
  rest.remove_prefix(1);

  std::optional<std::string_view> text = letter == 's' ? arguments.take_string() : std::nullopt;
  const std::optional<uint64_t> number = letter == 's' ? std::nullopt : arguments.take_number();
  if (!text && !number) return false;
  if (letter == 'n') return true;
  if (letter == 'p' && number == 0) {
    letter = 's';
    text = "(nil)";
  }
  conversion += length.empty() || length.starts_with('h') ? length : "l";
  append_formatted(output, conversion + letter, [&](char) {
    return text ? std::as_bytes(std::span(*text)) : std::as_bytes(std::span(&*number, 1));
  });
  return true;
}

/// Each entry is "0:0:HASH,FORMAT", with the hash in hexadecimal.
std::map<uint64_t, std::string_view> formats_by_hash(std::span<const std::string> entries) {
  std::map<uint64_t, std::string_view> formats;
  for (const std::string_view entry : entries) {
    const size_t comma = entry.find(',');
    if (!entry.starts_with(kHashedEntryPrefix) || comma == entry.npos) continue;
    uint64_t hash = 0;
    std::from_chars(&entry[kHashedEntryPrefix.size()], &entry[comma], hash, 16);
    formats[hash] = entry.substr(comma + 1);
  }
  return formats;
}

}  // namespace

std::optional<uint64_t> PrintfWords::take_number() {
  if (rest_.size() < sizeof(uint64_t)) return std::nullopt;
  return load_bytes<uint64_t>(std::exchange(rest_, rest_.subspan(sizeof(uint64_t))).data());
}

std::optional<std::string_view> PrintfWords::take_string() {
  if (rest_.empty()) return std::nullopt;
  std::string_view text(reinterpret_cast<const char*>(rest_.data()), rest_.size());
  text = text.substr(0, text.find('\0'));
  rest_ = rest_.subspan(std::min(round_up(text.size() + 1, sizeof(uint64_t)), rest_.size()));
  return text;
}

std::string format_as_c(std::string_view format, PrintfWords arguments) {
  std::string output;
  for (size_t percent = 0; (percent = format.find('%')) != format.npos;) {
    output += format.substr(0, percent);
    const std::string_view conversion = format.substr(percent);
    format = conversion.substr(1);
    if (format.starts_with('%')) {
      output += '%';
      format.remove_prefix(1);
    } else if (!append_c_conversion(output, format, arguments)) {
      output += conversion.substr(0, conversion.size() - format.size());
    }
  }
  return output += format;
}

bool are_hashed_formats(std::span<const std::string> entries) {
  return entries.front().starts_with(kHashedEntryPrefix) && entries.front() != kPrintfRecordsEntry;
}

// A record begins with a word that has its stream, whether a hash stands for its format, and its size.
Printed read_hashed_printf_records(std::span<const std::byte> records, std::span<const std::string> entries) {
  constexpr uint32_t kIsForStderr = 1, kIsHashed = 2, kSizeShift = 2;
  const std::map<uint64_t, std::string_view> formats = formats_by_hash(entries);
  Printed printed;
  while (records.size() >= sizeof(uint32_t)) {
    const auto control = load_bytes<uint32_t>(records.data());
    const size_t size = control >> kSizeShift;
    // A fault or a pause may have left a record unwritten.
    if (size < sizeof control || size > records.size()) {
      records = records.subspan(sizeof control);
      continue;
    }
    PrintfWords words(std::exchange(records, records.subspan(size)).first(size).subspan(sizeof control));
    std::string_view format;
    if ((control & kIsHashed) == 0) {
      format = words.take_string().value_or("");
    } else if (const auto found = formats.find(words.take_number().value_or(0)); found != formats.end()) {
      format = found->second;
    }
    ((control & kIsForStderr) != 0 ? printed.errors : printed.text) += format_as_c(format, words);
  }
  return printed;
}

}  // namespace gcn::emu
