// The chips that the toolchain knows, and how they differ.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "isa/codec/facts.hpp"

namespace gcn::isa {

// Chips of one generation encode instructions alike. For what they do, see Facts.
enum class Generation : uint8_t { gfx6, gfx7, gfx8, gfx9, gfx908, gfx90a, gfx942, gfx950 };
inline constexpr size_t kGenerationCount = 8;

// What chips of one generation do not have in common. The values are bits of Target::features.
enum class Feature : uint32_t {
  none = 0,
  xnack = 1 << 0,          // Can replay a memory access after a page fault; has XNACK_MASK.
  sram_ecc = 1 << 1,       // Can protect its registers with error correction.
  unpacked_d16 = 1 << 2,   // A d16 format or image component takes a whole VGPR.
  sgpr_init_bug = 1 << 3,  // Every kernel must allocate 96 SGPRs.
  fast_fma = 1 << 4,       // v_fma_f32 runs at full rate.
  mad_mix = 1 << 5,        // v_mad_mix*
  fma_mix = 1 << 6,        // v_fma_mix*
  deep_learning = 1 << 7,  // v_dot*, v_fmac_f32 and v_xnor_b32
  fp8 = 1 << 8,            // Conversions and matrix instructions for 8-bit floats.
  xf32 = 1 << 9,           // Matrix instructions for f32 with a shortened fraction.
};

struct Target : Facts {
  std::string_view name;  // "gfx701"
  std::string_view chip;  // "hawaii"
  Generation generation;
  uint8_t elf_mach;  // The low byte of e_flags.
  uint32_t features;
  uint8_t lds_banks;
  uint8_t waves_per_simd;
  uint16_t compute_units;

  constexpr bool has(Feature feature) const {
    return (features & static_cast<uint32_t>(feature)) == static_cast<uint32_t>(feature);
  }
};

// One row per gfx name, oldest first. All rows live as long as the program.
std::span<const Target> all_targets();
// One row per chip name. Chips that share a gfx name differ in compute units and waves per SIMD.
std::span<const Target> all_chips();
const Target& default_target();

// Takes a gfx name or a chip name, in either case. Null if there is no such target.
const Target* find_target(std::string_view name);
const Target* find_target_by_elf_flags(uint32_t flags);

std::string_view name_of(Generation generation);

}  // namespace gcn::isa
