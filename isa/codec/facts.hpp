// How chips differ in what they do, as named facts. target.cpp sets each once; the emulator asks for a
// fact, and never for a generation. A default is the answer of the first chips, gfx6.
#pragma once

#include <cstdint>

namespace gcn::isa {

// The 8-bit floats of a chip. The same opcodes serve both kinds.
enum class Fp8Kind : uint8_t { none, fnuz, ocp };

// Small, because the function of each lane takes it by value.
struct AluFacts {
  bool has_f16_arithmetic : 1 = false;  // Without it, f16 conversions keep denormals whatever MODE says.
  bool min_max_flush_denormals : 1 = false;
  bool has_wide_trig_range : 1 = false;    // Else v_sin and v_cos take an angle beyond 256 turns for 0.
  bool has_fract_bug : 1 = true;           // v_fract of a tiny negative number is 1.
  bool has_frexp_bug : 1 = true;           // v_frexp of an infinity is NaN, with the exponent -1.
  bool writes_half_registers : 1 = false;  // Some 16-bit results and loads keep the other half of a VGPR.
  Fp8Kind fp8 : 2 = Fp8Kind::none;
};

// Named after what the check of a strided buffer compares with num_records.
enum class BufferRangeRule : uint8_t {
  index,                  // The index; with idxen or add_tid, also the offset with the stride.
  bytes_unless_swizzled,  // The byte position; if swizzled, the index, and the offset with the stride.
  index_or_offset,        // With idxen the index, else the offset.
};

// How a wave finds its private memory.
enum class ScratchAbi : uint8_t {
  offset_and_size,  // The kernel puts them into FLAT_SCRATCH.
  pointer,          // The kernel adds its wave's offset to an address, and puts that into FLAT_SCRATCH.
  architected,      // The hardware sets FLAT_SCRATCH.
};

enum class AgprFile : uint8_t {
  none,
  separate,  // A file of their own, of which a wave gets as many as it gets VGPRs.
  unified,   // They follow the VGPRs in one allocation, from the descriptor's accum_offset on.
};

// In which order and precision a matrix instruction adds its products; see docs/semantics.md.
enum class MatrixSum : uint8_t { none, exact_groups, pairwise, aligned_groups };

// Which pairs of instructions need wait states between them.
struct HazardFacts {
  uint8_t longest_nop = 8;  // In wait states.
  uint8_t after_setreg = 1;
  bool wide_store_then_valu = false;
  bool trapsts_then_rfe = false;
  bool vcc_under_two_names = false;
  bool interpolation_then_readlane = true;
  bool sgpr_then_vector_memory = false;
  bool sgpr_then_scalar_memory = true;
  bool m0_then_gds_or_message = false;
  bool m0_then_lds_or_movrel = false;
  bool dot_then_use = false;
  // The VALU forwards less: after it writes an SGPR, part of a VGPR, or a transcendental result.
  bool valu_forwarding = false;
  bool valu_then_lane_swap = false;
  // The edition of the matrix unit's wait states: 1 to 4 for gfx908, gfx90a, gfx942 and gfx950.
  uint8_t matrix_rules = 0;
};

struct Facts {
  // Registers.
  uint32_t numbered_sgprs = 104;  // How many of s0, s1, ... an instruction can name.
  uint8_t sgpr_granule = 8;
  uint8_t most_sgprs = 128;  // Of one wave, with VCC and the other extras.
  uint16_t sgprs_per_simd = 512;
  // How far below the top of a wave's SGPRs each of these lives; 0 if it does not live there.
  uint8_t xnack_mask_from_top = 0;
  uint8_t flat_scratch_from_top = 0;
  uint8_t vgpr_granule = 4;
  uint16_t vgprs_per_simd = 256;  // Per lane, with the AGPRs if they are unified.
  AgprFile agprs = AgprFile::none;
  bool aligns_vgpr_tuples = false;  // A range of vector registers starts at an even number.
  uint32_t writable_mode_bits = 0xf007'ffff;
  bool has_dies = false;  // XCC_ID exists, and HW_ID and GPR_ALLOC have other fields.

  // Launch.
  bool packs_work_item_ids = false;  // All three are in v0, ten bits each.
  bool preloads_kernargs = false;
  ScratchAbi scratch_abi = ScratchAbi::offset_and_size;

  // LDS. Sizes are in bytes.
  uint32_t lds_per_unit = 64 * 1024;
  uint32_t most_group_lds = 32 * 1024;    // What the hardware lets one workgroup have.
  uint32_t driver_group_lds = 32 * 1024;  // What the chip's OpenCL driver allows.
  uint32_t lds_granule = 256;
  bool lds_limited_by_m0 = true;
  bool lds_address_wraps = false;    // The sum of address and offset is cut to 32 bits.
  bool lds_aligns_addresses = true;  // It drops the low bits of any misaligned address, not only an atomic's.
  bool lds_violation_sets_trapsts = false;
  bool lds_transfer_adds_offset = false;   // A load into LDS adds its immediate to the LDS address too.
  uint8_t lds_transfer_m0_bits = 16;       // How much of M0 is its LDS address.
  bool swizzle_rotates = false;            // ds_swizzle_b32 has the rotate and FFT modes.
  bool lds_groups_lanes_by_width = false;  // Which lanes can conflict depends on the size of the access.

  // Other memory.
  bool has_flat = false;
  bool has_aperture_registers = false;  // Else a kernel reads the apertures from its queue.
  BufferRangeRule buffer_range_rule = BufferRangeRule::index;
  bool buffer_aligns_addresses = true;  // It drops the low two bits of a misaligned one.
  bool add_tid_widens_stride = false;   // With add_tid, the data format holds more bits of the stride.
  bool buffer_has_element_size = true;  // Else a swizzled buffer's elements are dwords.
  bool image_has_last_layer = true;     // Else the descriptor's depth counts an array's layers.
  uint8_t image_pitch_bits = 14;
  bool has_images = true;
  bool stores_read_data_late = true;  // A store's registers are busy until expcnt says otherwise.
  bool has_cache_scopes = false;      // sc0, sc1 and nt take the place of glc, scc and slc.
  bool has_ecc_registers = false;     // Unless its code turns ECC off, a d16 load clears the other half.
  bool global_atomics_ignore_mode = false;   // They flush f32 denormals, and keep all others.
  bool signalling_nan_wins_atomics = false;  // Of a minimum or a maximum. Else any NaN loses.
  uint8_t cache_line_bytes = 64;

  // Arithmetic.
  AluFacts alu;
  bool has_fast_f32_denormals = false;  // So that compilers keep them.
  bool has_packed_f16 = false;
  MatrixSum matrix_sum = MatrixSum::none;

  HazardFacts hazards;
};

}  // namespace gcn::isa
