#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "asm/emit/sections.hpp"
#include "asm/source/reporter.hpp"
#include "asm/syntax/symbols.hpp"
#include "isa/object/relocation.hpp"

namespace gcn::as {

// A field whose value was not known when it was written.
struct Fixup {
  enum class Kind : uint8_t { data, literal, branch, stated };

  const Expression* expression;
  Position place;
  Location location;
  Kind kind;
  uint8_t size;
  isa::RelocationType stated_type;  // From `.reloc`.
};

// A field that depends on where the sections end up.
struct Relocation {
  Position place;
  isa::RelocationType type;
  Symbol* symbol;
  int64_t addend;
  const Location* location;

  // Given the final addresses of the symbol and of the field.
  void apply(uint64_t symbol_address, uint64_t address, uint8_t* field) const;
};

class Fixups {
 public:
  Fixups(Sections& sections, SymbolTable& symbols, Reporter& reporter)
      : sections_(sections), symbols_(symbols), reporter_(reporter) {}

  void add(const Fixup& fixup);
  // Appends a field to the current section.
  void append(const Term& term, unsigned size, const Location& location = {});
  void append_address(Position position, unsigned size);
  void move(const SectionMoves& moves);

  // Fills in what is known now that all symbols are. In a relocatable object, references to global
  // symbols are left to the linker.
  std::vector<Relocation> resolve(bool relocatable);

 private:
  std::optional<Relocation> resolve(const Fixup& fixup, bool relocatable);
  Relocation stated_relocation(const Fixup& fixup, const Value& value);
  void store_constant(const Fixup& fixup, int64_t value);
  uint8_t* field(const Fixup& fixup) { return &sections_[fixup.place.section].bytes[fixup.place.offset]; }

  Sections& sections_;
  SymbolTable& symbols_;
  Reporter& reporter_;
  std::deque<Fixup> fixups_;
};

// As a signed or as an unsigned number.
constexpr bool fits_bytes(int64_t value, unsigned size) {
  return size >= 8 || value >> 8 * size == 0 || value >> (8 * size - 1) == -1;
}
void require_fit(int64_t value, unsigned size, std::string_view where);
[[noreturn]] void fail_undefined(SymbolTable& symbols, const Symbol& symbol);

}  // namespace gcn::as
