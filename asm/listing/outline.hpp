// What is known about the input before any of it is printed: its sections, labels and references.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "isa/object/elf_file.hpp"

namespace gcn::listing {

struct Symbol {
  isa::ElfSymbol elf;
  std::string name;  // Unique, and in quotes if the assembler needs them.
  uint64_t offset = 0;
  bool is_implied = false;  // An `.amdhsa_kernel` block defines it.
};

// Something that is written between two bytes. At one offset, marks come in the order of their kinds.
struct Mark {
  enum class Kind : uint8_t {
    symbol_end,
    alignment,
    symbol,
    label,
    origin,  // The label of an s_getpc_b64. It shares that line, so that nothing is inserted between them.
  };

  uint64_t offset;
  Kind kind;
  unsigned power = 0;              // Of an alignment.
  const Symbol* symbol = nullptr;  // For the two kinds that have one.

  auto operator<=>(const Mark&) const = default;
};

// Bytes that are written as something other than numbers.
struct Field {
  unsigned width = 0;
  std::string lines;    // How to write it as data. Empty for a branch.
  std::string operand;  // How to write it in an instruction. Empty if it cannot be.
};

// One section.
struct Part {
  isa::ElfSection section;
  std::span<const uint8_t> bytes;       // Empty if the section takes no room in the file.
  std::vector<uint32_t> words;          // Of code: the same bytes.
  std::vector<Symbol*> symbols;         // By offset.
  std::vector<Mark> marks;              // Sorted by Outline::settle.
  std::map<uint64_t, Field> fields;     // By offset. They do not overlap.
  std::map<uint64_t, uint64_t> tables;  // Data among the code: from where, and to where.

  bool is_code() const { return section.is_executable() && !bytes.empty(); }
  uint64_t size() const { return section.size; }

  // Those from `offset` on.
  std::span<Symbol* const> symbols_from(uint64_t offset) const;
  bool is_free(uint64_t offset, unsigned width) const;
  bool is_in_table(uint64_t offset) const;
  void add_table(uint64_t begin, uint64_t end);
  // Keeps an offset as well aligned as it is now, up to 2^`most`, when the bytes before it change.
  void keep_aligned(uint64_t offset, unsigned most);
};

// The offset may lie outside the part.
struct Place {
  Part* part;
  int64_t offset;
};

// A symbol or a label, and a distance from it.
struct Reference {
  std::string name;
  int64_t addend = 0;
};

class Outline {
 public:
  explicit Outline(std::span<const uint8_t> raw_code);
  explicit Outline(const isa::ElfFile& elf);
  Outline(const Outline&) = delete;
  Outline& operator=(const Outline&) = delete;

  std::span<Part> parts() { return parts_; }
  std::span<const Part> parts() const { return parts_; }
  // By the index in ElfFile::symbols. Those that the listing cannot name have an empty name.
  std::span<const Symbol> symbols() const { return symbols_; }
  // Null if the listing leaves that section out.
  Part* part_of_section(size_t index);

  // In the loaded part that holds the address, or else in one close by.
  std::optional<Place> place_of(uint64_t address);
  // These add a label if they need one.
  Reference refer_to(const Place& place);
  std::string add_origin(Part& part, uint64_t offset);
  // A symbol of the input to which a branch needs no relocation, or null.
  const Symbol* branch_symbol(const Part& part, uint64_t offset) const;
  std::string label_name(const Part& part, uint64_t offset, Mark::Kind kind = Mark::Kind::label) const;

  // Call when all marks are made.
  void settle();

 private:
  void add_part(const isa::ElfSection& section, std::span<const uint8_t> bytes);
  void add_symbols(const isa::ElfFile& elf);

  bool is_linked_ = true;
  uint64_t slack_ = 0;  // How far outside a part an address may be, and still belong to it.
  std::string label_prefix_ = ".L";
  std::vector<Part> parts_;
  std::vector<Part*> by_section_;
  std::map<uint64_t, Part*> by_address_;
  std::vector<Symbol> symbols_;
};

}  // namespace gcn::listing
