#include "isa/object/relocation.hpp"

#include <cstring>

namespace gcn::isa {

unsigned relocation_width(RelocationType type) {
  using enum RelocationType;
  if (type == rel16) return 2;
  if (type == abs64 || type == rel64 || type == relative64) return 8;
  return type >= abs32_lo && type <= rel32_hi ? 4 : 0;
}

bool uses_got(RelocationType type) {
  return type >= RelocationType::gotpcrel && type <= RelocationType::gotpcrel32_hi;
}

bool is_pc_relative(RelocationType type) {
  using enum RelocationType;
  return uses_got(type) || type == rel16 || type == rel32 || type == rel64 || type == rel32_lo ||
         type == rel32_hi;
}

void apply_relocation(RelocationType type, uint64_t target, uint64_t place, uint8_t* bytes) {
  using enum RelocationType;
  uint64_t value = is_pc_relative(type) ? target - place : target;
  if (type == abs32_hi || type == rel32_hi || type == gotpcrel32_hi) value >>= 32;
  if (type == rel16) value = (value - 4) / 4;
  std::memcpy(bytes, &value, relocation_width(type));
}

}  // namespace gcn::isa
