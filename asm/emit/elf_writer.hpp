#pragma once

#include <elf.h>

#include <cstdint>
#include <deque>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "asm/emit/fixups.hpp"
#include "isa/codec/target_id.hpp"

namespace gcn::as {

// What the passes leave for the writers of the three output formats.
struct Module {
  Sections& sections;
  SymbolTable& symbols;
  Reporter& reporter;
  std::vector<Relocation> relocations;
  isa::TargetId target;
  unsigned version;
  std::string source_name;  // From `.file`.
};

struct OutputSection {
  std::string name;
  Elf64_Shdr header{};  // The writer sets the name, the size, and the offset unless it is set.
  std::vector<uint8_t> bytes;

  // Takes the bytes.
  static OutputSection from(Section& section);
  uint64_t end_address() const { return header.sh_addr + bytes.size(); }
};

// A symbol table with its strings. Local symbols must come first.
class ElfSymbols {
 public:
  // Returns the index.
  uint32_t add(std::string_view name, Elf64_Sym entry);
  uint32_t add_section(uint16_t index, uint64_t address);
  // `place` gives a label's section index and value.
  using Place = std::function<std::pair<uint16_t, uint64_t>(const Symbol&)>;
  void add(Symbol& symbol, const Place& place);
  // All that an object file lists, the local ones first.
  void add_all(Module& module, const Place& place);

  uint32_t count() const { return entries_.size() / sizeof(Elf64_Sym); }
  void move_to(OutputSection& table, OutputSection& strings, uint32_t strings_index);

 private:
  std::vector<uint8_t> entries_ = std::vector<uint8_t>(sizeof(Elf64_Sym));
  std::vector<uint8_t> strings_{0};
  uint32_t local_count_ = 1;
};

bool is_listed(const Symbol& symbol);

class ElfWriter {
 public:
  uint16_t count() const { return static_cast<uint16_t>(sections_.size()); }
  OutputSection& operator[](size_t index) { return sections_[index]; }
  // Returns the index.
  uint16_t add(OutputSection section);
  uint16_t add(std::string name, uint32_t type, uint64_t flags, uint64_t alignment, uint64_t entry_size = 0);
  // Adds .symtab and .strtab, and returns the index of the first.
  uint16_t add_symbol_table(ElfSymbols symbols);

  std::vector<uint8_t> write(const Module& module, uint16_t file_type,
                             std::span<const Elf64_Phdr> segments = {});

 private:
  void name_sections();
  uint64_t place_sections(uint64_t first_offset);

  std::deque<OutputSection> sections_{1};
};

}  // namespace gcn::as
