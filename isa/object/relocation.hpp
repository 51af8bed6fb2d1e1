#pragma once

#include <cstdint>

namespace gcn::isa {

enum class RelocationType : uint8_t {
  none = 0,
  abs32_lo = 1,
  abs32_hi = 2,
  abs64 = 3,
  rel32 = 4,
  rel64 = 5,
  abs32 = 6,
  gotpcrel = 7,
  gotpcrel32_lo = 8,
  gotpcrel32_hi = 9,
  rel32_lo = 10,
  rel32_hi = 11,
  relative64 = 13,
  rel16 = 14,
};

// Bytes that a relocation fills: 0 for an unknown type.
unsigned relocation_width(RelocationType type);
bool uses_got(RelocationType type);
bool is_pc_relative(RelocationType type);
// Fills the field at `bytes`, whose address is `place`. `target` includes the addend, and for the
// types that use the GOT it is the address of the slot.
void apply_relocation(RelocationType type, uint64_t target, uint64_t place, uint8_t* bytes);

}  // namespace gcn::isa
