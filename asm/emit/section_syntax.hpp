#pragma once

#include <elf.h>
#include <fmt/core.h>

#include <cstdint>
#include <string>
#include <string_view>

// How `.section` spells flags and types, for the assembler and the disassembler alike.
namespace gcn::as {

struct SectionFlag {
  char letter;
  uint64_t bit;
  std::string_view word;  // As in `#alloc`.
};

inline constexpr SectionFlag kSectionFlags[] = {
    {'a', SHF_ALLOC, "alloc"},       {'w', SHF_WRITE, "write"},     {'x', SHF_EXECINSTR, "execinstr"},
    {'M', SHF_MERGE, "merge"},       {'S', SHF_STRINGS, "strings"}, {'G', SHF_GROUP, "group"},
    {'R', SHF_GNU_RETAIN, "retain"}, {'e', SHF_EXCLUDE, "exclude"},
};

struct SectionType {
  std::string_view name;
  uint32_t value;
};

inline constexpr SectionType kSectionTypes[] = {
    {"progbits", SHT_PROGBITS},     {"nobits", SHT_NOBITS},         {"note", SHT_NOTE},
    {"init_array", SHT_INIT_ARRAY}, {"fini_array", SHT_FINI_ARRAY},
};

// The row whose `column` holds `wanted`, or null.
template <typename Row, size_t Count, typename Column, typename Wanted>
const Row* find_in(const Row (&rows)[Count], Column Row::* column, const Wanted& wanted) {
  for (const Row& row : rows) {
    if (row.*column == wanted) return &row;
  }
  return nullptr;
}

// `"aMS",@progbits,1`
inline std::string section_attributes(uint64_t flags, uint32_t type, uint64_t entry_size) {
  std::string letters;
  for (const SectionFlag& flag : kSectionFlags) {
    if ((flags & flag.bit) != 0) letters += flag.letter;
  }
  const SectionType* known = find_in(kSectionTypes, &SectionType::value, type);
  return fmt::format("\"{}\",@{}{}", letters, known ? std::string(known->name) : fmt::format("{:#x}", type),
                     (flags & SHF_MERGE) != 0 ? fmt::format(",{}", entry_size) : "");
}

}  // namespace gcn::as
