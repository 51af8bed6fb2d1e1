#include "emu/semantics/memory/lds_direct.hpp"

#include <array>

#include "emu/semantics/memory/port.hpp"

namespace gcn::emu {
namespace {

struct DirectType {
  uint8_t bytes;
  bool is_signed;
};

/// By M0[18:16]. The unused and reserved codes read a dword.
constexpr std::array<DirectType, 8> kDirectTypes{
    {{1, false}, {2, false}, {4, false}, {4, false}, {1, true}, {2, true}, {4, false}, {4, false}}};

}  // namespace

uint32_t read_lds_direct(Wave& wave, Surroundings& surroundings, const isa::Target& target) {
  const DirectType type = kDirectTypes[wave.m0() >> 16 & 7];
  // v_readlane_b32 and v_readfirstlane_b32 read their source even with no lane active.
  const LaneMask lanes = wave.exec() != 0 ? wave.exec() : lane_bit(0);
  Access access({.bytes = type.bytes, .m0 = M0Use::address}, lanes);
  access.address.fill(wave.m0() & 0xffff);
  round_down(access, type.bytes);
  Lanes result;
  MemoryPort(wave, surroundings, {&result, 1}).to_lds(access);
  note_lds_violation(wave, access, target);
  const uint32_t value = result[std::countr_zero(lanes)];
  if (!type.is_signed) return value;
  return type.bytes == 1 ? static_cast<int8_t>(value) : static_cast<int16_t>(value);
}

Lanes read_lds_dwords(Wave& wave, Surroundings& surroundings, const Lanes& addresses) {
  Access access({.bytes = 4, .m0 = M0Use::address}, wave.exec());
  for (unsigned lane = 0; lane < kWaveSize; ++lane) access.address[lane] = addresses[lane];
  round_down(access, 4);
  Lanes result;
  MemoryPort(wave, surroundings, {&result, 1}).to_lds(access);
  return result;
}

}  // namespace gcn::emu
