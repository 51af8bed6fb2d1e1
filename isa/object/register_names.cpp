#include "isa/object/register_names.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <optional>
#include <ranges>

#include "isa/support/bytes.hpp"
#include "isa/support/error.hpp"
#include "isa/support/text.hpp"

namespace gcn::isa {
namespace {

bool is_name_letter(char c) {
  const char lower = to_lower(c);
  return (lower >= 'a' && lower <= 'z') || (c >= '0' && c <= '9') || c == '_' || c == '.' || c == '$' ||
         c == '?' || static_cast<unsigned char>(c) >= 0x80;
}

std::string range_text(unsigned first, unsigned count) {
  return count == 1 ? std::to_string(first) : fmt::format("{}:{}", first, first + count - 1);
}

struct Mention {
  char file;
  unsigned first;
  unsigned last;
  size_t length;
};

// "v5" or "s[4:7]" at the start of `text`.
std::optional<Mention> mention_at(std::string_view text) {
  if (text.size() < 2 || (text[0] != 'v' && text[0] != 's' && text[0] != 'a')) return std::nullopt;
  const char* end = text.data() + text.size();
  const bool is_range = text[1] == '[';
  Mention found{text[0]};
  auto read = std::from_chars(text.data() + 1 + is_range, end, found.first);
  found.last = found.first;
  if (is_range) {
    if (read.ec != std::errc() || read.ptr == end || *read.ptr != ':') return std::nullopt;
    read = std::from_chars(read.ptr + 1, end, found.last);
    if (read.ptr == end || *read.ptr++ != ']') return std::nullopt;
  }
  // A full stop may end a sentence.
  const char* next = read.ptr + (read.ptr != end && *read.ptr == '.' ? 1 : 0);
  if (read.ec != std::errc() || (next != end && is_name_letter(*next))) return std::nullopt;
  found.length = read.ptr - text.data();
  return found;
}

// Empty if no name covers it.
std::string name_for(const Mention& mention, const NamesInForce& names) {
  const unsigned count = mention.last - mention.first + 1;
  std::string part;
  for (const RegisterName* each : std::views::reverse(names)) {
    if (each->file != mention.file || mention.first < each->first ||
        mention.last >= unsigned{each->first} + each->count)
      continue;
    if (count == each->count) return each->name;
    if (part.empty())
      part = fmt::format("{}[{}]", each->name, range_text(mention.first - each->first, count));
  }
  return part;
}

std::vector<uint8_t> relocated_content(const ElfFile& elf, const ElfSection& section) {
  const std::span<const uint8_t> content = elf.content(section);
  std::vector<uint8_t> bytes(content.begin(), content.end());
  for (const ElfRelocation& relocation : elf.relocations) {
    if (&elf.sections[relocation.section] != &section) continue;
    apply_relocation(relocation.type, elf.symbols[relocation.symbol].address + relocation.addend,
                     relocation.offset, &bytes[relocation.offset]);
  }
  return bytes;
}

}  // namespace

std::string RegisterName::registers() const {
  return count == 1 ? fmt::format("{}{}", file, first)
                    : fmt::format("{}[{}]", file, range_text(first, count));
}

const RegisterName* NamesInForce::find(std::string_view name) const {
  const auto found = std::ranges::find(*this, name, &RegisterName::name);
  return found == end() ? nullptr : *found;
}

std::string NamesInForce::apply_to(std::string_view text) const {
  std::string result;
  bool in_quotes = false;
  for (size_t at = 0; at < text.size();) {
    const bool starts_word = !in_quotes && (at == 0 || !is_name_letter(text[at - 1]));
    const std::optional<Mention> mention = starts_word ? mention_at(text.substr(at)) : std::nullopt;
    if (const std::string name = mention ? name_for(*mention, *this) : ""; !name.empty()) {
      result += name;
      at += mention->length;
      continue;
    }
    in_quotes ^= text[at] == '"';
    result += text[at++];
  }
  return result;
}

RegisterNames::RegisterNames(const ElfFile& elf) {
  const auto section = std::ranges::find(elf.sections, kRegisterNamesSection, &ElfSection::name);
  if (section == elf.sections.end()) return;
  const std::vector<uint8_t> bytes = relocated_content(elf, *section);
  for (auto record = bytes.begin(); record != bytes.end();) {
    constexpr ptrdiff_t kHead = sizeof(uint64_t) + sizeof(RegisterNameRecord);
    const auto name = record + std::min(kHead, bytes.end() - record),
               name_end = std::find(name, bytes.end(), 0);
    if (name_end == bytes.end()) throw InputError("its register names are cut short");
    const RegisterName& read =
        names_.emplace_back(RegisterName{load_bytes<RegisterNameRecord>(&record[sizeof(uint64_t)]),
                                         load_bytes<uint64_t>(&*record), std::string(name, name_end)});
    if (read.name.empty() || !std::ranges::all_of(read.name, is_name_letter) ||
        !mention_at(read.registers()) || read.count == 0)
      throw InputError("its register names are damaged");
    record = name_end + 1;
  }
}

NamesInForce RegisterNames::at(uint64_t address) const {
  NamesInForce found;
  for (const RegisterName& name : names_) {
    if (address - name.address < name.code_bytes) found.push_back(&name);
  }
  return found;
}

uint64_t RegisterNames::next_change(uint64_t address) const {
  uint64_t next = UINT64_MAX;
  for (const RegisterName& name : names_) {
    for (const uint64_t edge : {name.address, name.address + name.code_bytes}) {
      if (edge > address) next = std::min(next, edge);
    }
  }
  return next;
}

}  // namespace gcn::isa
