#pragma once

#include <elfutils/libdw.h>

#include <memory>
#include <vector>

#include "isa/object/code_object.hpp"

namespace gcn::isa {

// A code object, opened for libdw.
class DwarfFile {
 public:
  explicit DwarfFile(const CodeObject& object)
      : bytes_(object.debug_file()),
        elf_(elf_memory(reinterpret_cast<char*>(bytes_.data()), bytes_.size()), elf_end),
        dwarf_(dwarf_begin_elf(elf_.get(), DWARF_C_READ, nullptr), dwarf_end) {}

  // Null if the object has no DWARF.
  Dwarf* get() const { return dwarf_.get(); }

  std::vector<Dwarf_Die> units() const {
    std::vector<Dwarf_Die> all;
    Dwarf_Die unit;
    for (Dwarf_CU* handle = nullptr;
         dwarf_get_units(get(), handle, &handle, nullptr, nullptr, &unit, nullptr) == 0;) {
      if (unit.addr != nullptr) all.push_back(unit);
    }
    return all;
  }

 private:
  std::vector<uint8_t> bytes_;
  std::unique_ptr<Elf, int (*)(Elf*)> elf_;
  std::unique_ptr<Dwarf, int (*)(Dwarf*)> dwarf_;
};

}  // namespace gcn::isa
