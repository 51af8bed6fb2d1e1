// The ranges of flat addresses that reach LDS and private memory. The bases are those that Linux sets.
#pragma once

#include <cstdint>

#include "isa/codec/target.hpp"

namespace gcn::emu {

struct Apertures {
  /// Each aperture is this large, and aligned to it.
  static constexpr uint64_t kBytes = uint64_t{1} << 32;

  uint64_t shared_base = 0;
  uint64_t private_base = 0;

  constexpr uint64_t shared_limit() const { return shared_base + kBytes - 1; }
  constexpr uint64_t private_limit() const { return private_base + kBytes - 1; }
  constexpr bool is_shared(uint64_t address) const { return address - shared_base < kBytes; }
  constexpr bool is_private(uint64_t address) const { return address - private_base < kBytes; }
};

constexpr Apertures apertures_of(const isa::Target& target) {
  if (target.has_aperture_registers) return {uint64_t{1} << 48, uint64_t{2} << 48};
  return {0x2000'0000'0000'0000, 0x2000'0001'0000'0000};
}

}  // namespace gcn::emu
