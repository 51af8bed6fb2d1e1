// One numbering of the scalar registers, and one of the vector registers, for all generations. The codec
// maps them to operand codes.
#pragma once

#include <cstdint>

namespace gcn::isa {

inline constexpr unsigned kSgprCount = 104;  // s0..s103 are 0..103.
inline constexpr unsigned kFlatScratch = 104;
inline constexpr unsigned kVcc = 106;
inline constexpr unsigned kTtmp = 108;  // ttmp0..ttmp15
inline constexpr unsigned kM0 = 124;
inline constexpr unsigned kExec = 126;
inline constexpr unsigned kXnackMask = 128;
inline constexpr unsigned kTba = 130;
inline constexpr unsigned kTma = 132;
inline constexpr unsigned kScalarFileSize = 136;

// AGPRs are vector registers that few instructions can name. Wherever a chip keeps them, they have the
// numbers after the VGPRs'.
inline constexpr unsigned kVgprCount = 256;  // v0..v255 are 0..255.
inline constexpr unsigned kFirstAgpr = kVgprCount;
inline constexpr unsigned kAgprCount = 256;
inline constexpr unsigned kVectorFileSize = kFirstAgpr + kAgprCount;

// Sources that are neither registers nor constants. The values are their operand codes.
enum class Special : uint8_t {
  shared_base = 235,
  shared_limit = 236,
  private_base = 237,
  private_limit = 238,
  pops_exiting_wave_id = 239,
  vccz = 251,
  execz = 252,
  scc = 253,
  lds_direct = 254,
};

}  // namespace gcn::isa
