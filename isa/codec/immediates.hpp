// The fields inside the 16-bit immediates of s_waitcnt, s_getreg_b32 and s_setreg_b32.
#pragma once

#include <cstdint>

#include "isa/codec/target.hpp"

namespace gcn::isa {

struct WaitCounts {
  unsigned vm;
  unsigned exp;
  unsigned lgkm;

  // The largest values, which mean "do not wait".
  static constexpr WaitCounts limits(const Target& target) { return unpack(target, 0xffff); }

  static constexpr WaitCounts unpack(const Target& target, uint16_t immediate) {
    const unsigned vm_high = target.generation >= Generation::gfx9 ? immediate >> 14 : 0;
    return {(immediate & 15u) | vm_high << 4, immediate >> 4 & 7u, immediate >> 8 & 15u};
  }
  constexpr uint16_t pack() const { return (vm & 15) | exp << 4 | lgkm << 8 | (vm >> 4) << 14; }
};

enum class HardwareRegister : uint8_t {
  mode = 1,
  status = 2,
  trapsts = 3,
  hw_id = 4,
  gpr_alloc = 5,
  lds_alloc = 6,
  ib_sts = 7,
  sh_mem_bases = 15,
  xcc_id = 20,
};

struct HardwareField {
  HardwareRegister id;
  unsigned offset = 0;
  unsigned width = 32;

  static constexpr HardwareField unpack(uint16_t immediate) {
    return {static_cast<HardwareRegister>(immediate & 63), immediate >> 6 & 31u, (immediate >> 11) + 1u};
  }
  constexpr uint16_t pack() const { return static_cast<unsigned>(id) | offset << 6 | (width - 1) << 11; }
};

}  // namespace gcn::isa
