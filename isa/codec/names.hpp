// The words that stand for numbers in LLVM's syntax, for the printer and the assembler alike.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "isa/codec/registers.hpp"
#include "isa/codec/target.hpp"

namespace gcn::isa {

struct Name {
  std::string_view text;
  uint16_t value;
  Generation first = Generation::gfx6;
  Generation last = Generation::gfx950;

  constexpr bool exists_on(const Target& target) const {
    return target.generation >= first && target.generation <= last;
  }
};
using Names = std::span<const Name>;

// Empty if the value has no name on this chip.
std::string_view name_of(Names names, const Target& target, unsigned value);
std::string_view name_of(Special special);

extern const Names kHardwareRegisterNames;
extern const Names kMessageNames;
extern const Names kDataFormatNames;
extern const Names kNumberFormatNames;
extern const Names kSelectNames;
extern const Names kUnusedNames;
extern const Names kIndexModeNames;  // The values are bits.
extern const Names kInterpolantNames;

// The immediate of s_sendmsg.
struct Message {
  static constexpr unsigned kGeometry = 2;
  static constexpr unsigned kGeometryDone = 3;
  static constexpr unsigned kSystem = 15;

  unsigned id = 0;
  unsigned operation = 0;
  unsigned stream = 0;

  static constexpr Message unpack(uint16_t bits) { return {bits & 15u, bits >> 4 & 7u, bits >> 8 & 3u}; }
  constexpr uint16_t pack() const { return id | operation << 4 | stream << 8; }
  constexpr bool has_stream() const { return (id == kGeometry || id == kGeometryDone) && operation != 0; }
  // Empty if the message takes no operation.
  Names operation_names() const;
};

// The offset of ds_swizzle_b32, where its top bit is clear: lane = (lane & keep | set) ^ flip.
struct SwizzleMasks {
  static constexpr unsigned kAll = 31;
  static constexpr unsigned kQuadMode = 0x8000;
  static constexpr unsigned kRotateMode = 0xc000;  // From gfx9 on, like the next.
  static constexpr unsigned kFftMode = 0xe000;

  unsigned keep = kAll;
  unsigned set = 0;
  unsigned flip = 0;

  static constexpr SwizzleMasks unpack(uint16_t bits) {
    return {bits & kAll, bits >> 5 & kAll, bits >> 10 & kAll};
  }
  constexpr uint16_t pack() const { return keep | set << 5 | flip << 10; }
};

// A run of consecutive values that share a word: mrt0 to mrt7, or row_shl:1 to row_shl:15.
struct NameRun {
  std::string_view text;
  uint16_t first_value;
  uint8_t first_number = 0;
  uint8_t count = 0;  // 0 for a word without a number.

  constexpr bool holds(unsigned value) const { return value - first_value < (count ? count : 1u); }
  constexpr unsigned number_of(unsigned value) const { return first_number + value - first_value; }
};

inline constexpr std::array<NameRun, 5> kExportTargets = {
    {{"mrt", 0, 0, 8}, {"mrtz", 8}, {"null", 9}, {"pos", 12, 0, 4}, {"param", 32, 0, 32}}};

// Smaller DPP controls are quad_perm.
inline constexpr unsigned kQuadPermutations = 0x100;
inline constexpr unsigned kRowNewBroadcast = 0x150;
inline constexpr std::array<NameRun, 12> kDppControls = {{
    {"row_shl", 0x101, 1, 15},
    {"row_shr", 0x111, 1, 15},
    {"row_ror", 0x121, 1, 15},
    {"wave_shl", 0x130, 1, 1},
    {"wave_rol", 0x134, 1, 1},
    {"wave_shr", 0x138, 1, 1},
    {"wave_ror", 0x13c, 1, 1},
    {"row_mirror", 0x140},
    {"row_half_mirror", 0x141},
    {"row_bcast", 0x142, 15, 1},
    {"row_bcast", 0x143, 31, 1},
    {"row_newbcast", kRowNewBroadcast, 0, 16},
}};

// Null if the value is reserved.
const NameRun* find_run(std::span<const NameRun> runs, unsigned value);

inline bool is_dpp_control(const Target& target, unsigned value) {
  if (value >= kRowNewBroadcast && target.generation < Generation::gfx90a) return false;
  return value < kQuadPermutations || find_run(kDppControls, value);
}

inline constexpr unsigned kLastAttribute = 32;
inline constexpr std::string_view kChannelLetters = "xyzw";

}  // namespace gcn::isa
