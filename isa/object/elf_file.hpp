#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "isa/object/relocation.hpp"

namespace gcn::isa {

inline constexpr uint8_t kOsAbiAmdHsa = 64;
inline constexpr uint32_t kMetadataNoteType = 32;
inline constexpr uint16_t kLdsSectionIndex = 0xff00;
inline constexpr uint64_t kMaxImageSize = uint64_t{1} << 30;

// Types, flags, bindings and special indices have the values of <elf.h>.
struct ElfSection {
  std::string name;
  uint32_t type = 0;
  uint64_t flags = 0;
  uint64_t address = 0;
  uint64_t file_offset = 0;
  uint64_t size = 0;
  uint64_t alignment = 1;
  uint64_t entry_size = 0;

  bool is_loaded() const;
  bool is_executable() const;
  bool is_writable() const;
  bool contains(uint64_t place) const { return place - address < size; }
};

struct ElfSymbol {
  std::string name;
  uint64_t address = 0;
  uint64_t size = 0;
  uint16_t section = 0;
  uint8_t type = 0;
  uint8_t binding = 0;
  uint8_t visibility = 0;
  bool is_duplicate = false;  // From .dynsym, in a file that has a .symtab too.
};

struct ElfRelocation {
  RelocationType type;
  uint16_t section;  // The one to patch.
  uint64_t offset;   // In that section.
  uint32_t symbol;   // Index into ElfFile::symbols.
  int64_t addend;
};

struct ElfNote {
  std::string owner;
  uint32_t type;
  std::vector<uint8_t> content;

  std::string_view text() const { return {reinterpret_cast<const char*>(content.data()), content.size()}; }
};

// An AMDGPU ELF file, checked and taken apart. The sections of a relocatable file are given addresses,
// code first and from 0, so that both kinds read alike.
struct ElfFile {
  std::vector<uint8_t> bytes;
  bool is_linked = false;
  uint8_t os_abi = 0;
  uint8_t abi_version = 0;
  uint32_t flags = 0;
  std::vector<ElfSection> sections;
  std::vector<ElfSymbol> symbols;
  std::vector<ElfRelocation> relocations;  // Those still to be applied.
  std::vector<ElfNote> notes;

  // Empty for a section that takes no room in the file.
  std::span<const uint8_t> content(const ElfSection& section) const;
  bool is_in_section(const ElfSymbol& symbol) const {
    return symbol.section != 0 && symbol.section < sections.size();
  }
};

bool looks_like_elf(std::span<const uint8_t> bytes);
// Throws InputError if the file is damaged or is for another machine.
ElfFile read_elf(std::vector<uint8_t> bytes);

}  // namespace gcn::isa
