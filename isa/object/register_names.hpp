// The names that a source gave to registers with `.reg`, and for which code each holds.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "isa/object/elf_file.hpp"

namespace gcn::isa {

// Of records: an address, a RegisterNameRecord, and the name with a final zero. No loader reads it.
inline constexpr std::string_view kRegisterNamesSection = ".debug_gcn_registers";

struct RegisterNameRecord {
  uint32_t code_bytes;
  uint16_t first;
  uint8_t count;
  char file;  // v, s or a
};

struct RegisterName : RegisterNameRecord {
  uint64_t address;
  std::string name;

  // "v5" or "s[4:7]"
  std::string registers() const;
};

// The names that hold at one instruction, in the order of their declaration.
class NamesInForce : public std::vector<const RegisterName*> {
 public:
  // Null if there is none.
  const RegisterName* find(std::string_view name) const;
  // With `total` for v5, and `rows[1]` for part of a range. Of several names the latest wins, a whole one
  // first.
  std::string apply_to(std::string_view text) const;
};

class RegisterNames {
 public:
  RegisterNames() = default;
  // Throws InputError if the section is damaged.
  explicit RegisterNames(const ElfFile& elf);

  bool empty() const { return names_.empty(); }
  NamesInForce at(uint64_t address) const;
  // The least address after this one at which a name starts or ends.
  uint64_t next_change(uint64_t address) const;

 private:
  std::vector<RegisterName> names_;
};

}  // namespace gcn::isa
