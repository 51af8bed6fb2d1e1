// Every register that an instruction reads or writes, named or not.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>

#include "isa/codec/instruction.hpp"
#include "isa/codec/target.hpp"

namespace gcn::isa {

enum class RegisterFile : uint8_t { scalar, vector, scc };

struct RegisterRange {
  RegisterFile file = RegisterFile::scalar;
  uint16_t first = 0;  // Numbered as in registers.hpp.
  uint8_t count = 1;
  bool implicit = false;  // It is in no operand slot.

  constexpr bool overlaps(const RegisterRange& other) const {
    return file == other.file && first < other.first + other.count && other.first < first + count;
  }
};

// Empty if the operand is no register.
constexpr RegisterRange range_of(const Operand& operand) {
  if (operand.is_vgpr()) return {RegisterFile::vector, operand.index, operand.dwords};
  if (operand.is_scalar()) return {RegisterFile::scalar, operand.index, operand.dwords};
  return {.count = 0};
}

class RegisterList {
 public:
  void add(RegisterRange range) { ranges_[size_++] = range; }
  const RegisterRange* begin() const { return ranges_.data(); }
  const RegisterRange* end() const { return ranges_.data() + size_; }
  size_t size() const { return size_; }

 private:
  std::array<RegisterRange, 12> ranges_;
  uint8_t size_ = 0;
};

// A destination of which only a part changes (d16 loads, SDWA, DPP) is not listed as read; an
// accumulator is. Registers that M0 selects (movrel, gpr_idx) are listed as if M0 were 0.
struct RegisterUse {
  RegisterList reads;
  RegisterList writes;
};

RegisterUse register_use(const Target& target, const Instruction& instruction);

// As the assembler spells it: "v3", "s[4:7]", "vcc_lo", "scc".
std::string to_string(const RegisterRange& range);
// "v3" or "a3".
inline std::string vector_register_name(size_t number) {
  return to_string(RegisterRange{RegisterFile::vector, static_cast<uint16_t>(number)});
}

}  // namespace gcn::isa
