#include "isa/codec/target.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <initializer_list>

namespace gcn::isa {
namespace {

using enum Generation;
using enum Feature;

constexpr void add_gfx7_facts(Facts& facts) {
  facts.flat_scratch_from_top = 4;
  facts.writable_mode_bits |= 0x0018'0000;  // Two more exception enables.
  facts.most_group_lds = 64 * 1024;
  facts.lds_granule = 512;
  facts.lds_address_wraps = true;
  facts.lds_violation_sets_trapsts = true;
  facts.has_flat = true;
  facts.buffer_aligns_addresses = false;
  facts.stores_read_data_late = false;
  facts.alu.has_fract_bug = false;
  facts.alu.has_frexp_bug = false;
  facts.hazards.wide_store_then_valu = true;
  facts.hazards.interpolation_then_readlane = false;
  facts.hazards.sgpr_then_scalar_memory = false;
}

constexpr void add_gfx8_facts(Facts& facts) {
  facts.numbered_sgprs = 102;
  facts.sgpr_granule = 16;
  facts.most_sgprs = 112;
  facts.sgprs_per_simd = 800;
  facts.xnack_mask_from_top = 4;
  facts.flat_scratch_from_top = 6;
  facts.writable_mode_bits |= 0x0800'0000;  // GPR_IDX_EN
  facts.driver_group_lds = 64 * 1024;
  facts.lds_transfer_adds_offset = true;
  facts.buffer_range_rule = BufferRangeRule::bytes_unless_swizzled;
  facts.add_tid_widens_stride = true;
  facts.alu.has_f16_arithmetic = true;
  facts.hazards.after_setreg = 2;
  facts.hazards.trapsts_then_rfe = true;
  facts.hazards.vcc_under_two_names = true;
  facts.hazards.sgpr_then_vector_memory = true;
  facts.hazards.m0_then_gds_or_message = true;
}

constexpr void add_gfx9_facts(Facts& facts) {
  facts.writable_mode_bits |= 0x0780'0000;  // FP16_OVFL, the two POPS bits and DISABLE_PERF.
  facts.scratch_abi = ScratchAbi::pointer;
  facts.lds_limited_by_m0 = false;
  facts.lds_aligns_addresses = false;
  facts.lds_violation_sets_trapsts = false;
  facts.swizzle_rotates = true;
  facts.has_aperture_registers = true;
  facts.buffer_range_rule = BufferRangeRule::index_or_offset;
  facts.buffer_has_element_size = false;
  facts.image_has_last_layer = false;
  facts.image_pitch_bits = 16;
  facts.alu.min_max_flush_denormals = true;
  facts.alu.has_wide_trig_range = true;
  facts.alu.writes_half_registers = true;
  facts.has_fast_f32_denormals = true;
  facts.has_packed_f16 = true;
  facts.hazards.longest_nop = 16;
  facts.hazards.m0_then_lds_or_movrel = true;
}

constexpr void add_gfx908_facts(Facts& facts) {
  facts.agprs = AgprFile::separate;
  facts.lds_groups_lanes_by_width = true;
  facts.has_ecc_registers = true;
  facts.global_atomics_ignore_mode = true;
  facts.matrix_sum = MatrixSum::exact_groups;
  facts.hazards.matrix_rules = 1;
}

constexpr void add_gfx90a_facts(Facts& facts) {
  facts.vgpr_granule = 8;
  facts.vgprs_per_simd = 512;
  facts.agprs = AgprFile::unified;
  facts.aligns_vgpr_tuples = true;
  facts.packs_work_item_ids = true;
  facts.preloads_kernargs = true;
  facts.signalling_nan_wins_atomics = true;
  facts.matrix_sum = MatrixSum::pairwise;
  facts.hazards.dot_then_use = true;
  facts.hazards.matrix_rules = 2;
}

constexpr void add_gfx942_facts(Facts& facts) {
  facts.has_dies = true;
  facts.scratch_abi = ScratchAbi::architected;
  facts.has_images = false;
  facts.has_cache_scopes = true;
  facts.cache_line_bytes = 128;
  facts.alu.fp8 = Fp8Kind::fnuz;
  facts.matrix_sum = MatrixSum::aligned_groups;
  facts.hazards.valu_forwarding = true;
  facts.hazards.matrix_rules = 3;
}

constexpr void add_gfx950_facts(Facts& facts) {
  facts.lds_per_unit = facts.most_group_lds = facts.driver_group_lds = 160 * 1024;
  facts.lds_granule = 1280;
  facts.lds_transfer_m0_bits = 18;
  facts.alu.fp8 = Fp8Kind::ocp;
  facts.hazards.valu_then_lane_swap = true;
  facts.hazards.matrix_rules = 4;
}

// Each generation starts from the one before it.
constexpr Facts facts_of(Generation generation) {
  Facts facts;
  if (generation >= gfx7) add_gfx7_facts(facts);
  if (generation >= gfx8) add_gfx8_facts(facts);
  if (generation >= gfx9) add_gfx9_facts(facts);
  if (generation >= gfx908) add_gfx908_facts(facts);
  if (generation >= gfx90a) add_gfx90a_facts(facts);
  if (generation >= gfx942) add_gfx942_facts(facts);
  if (generation >= gfx950) add_gfx950_facts(facts);
  return facts;
}

constexpr Target chip(std::string_view name, std::string_view chip_name, Generation generation,
                      uint8_t elf_mach, std::initializer_list<Feature> features, uint8_t banks, uint8_t waves,
                      uint16_t units) {
  uint32_t bits = 0;
  for (Feature feature : features) bits |= static_cast<uint32_t>(feature);
  if (generation >= gfx908) {  // All of CDNA has what gfx906 has.
    for (Feature feature : {xnack, fast_fma, fma_mix, sram_ecc, deep_learning})
      bits |= static_cast<uint32_t>(feature);
  }
  return {facts_of(generation), name, chip_name, generation, elf_mach, bits, banks, waves, units};
}

// clang-format off
// The first kTargetCount rows give each gfx name its usual chip; the other chips follow.
constexpr size_t kTargetCount = 24;
constexpr auto kChips = std::to_array<Target>({
    //   name      chip         generation, ELF, features                  banks waves CUs
    chip("gfx600", "tahiti",    gfx6, 0x20, {fast_fma},                        32, 10, 32),
    chip("gfx601", "pitcairn",  gfx6, 0x21, {},                                32, 10, 20),
    chip("gfx602", "oland",     gfx6, 0x3a, {},                                32, 10,  6),
    chip("gfx700", "kaveri",    gfx7, 0x22, {},                                32, 10,  8),
    chip("gfx701", "hawaii",    gfx7, 0x23, {fast_fma},                        32, 10, 44),
    chip("gfx702", "gfx702",    gfx7, 0x24, {fast_fma},                        16, 10, 44),
    chip("gfx703", "kabini",    gfx7, 0x25, {},                                16, 10,  2),
    chip("gfx704", "bonaire",   gfx7, 0x26, {},                                32, 10, 14),
    chip("gfx705", "gfx705",    gfx7, 0x3b, {},                                16, 10,  2),
    chip("gfx801", "carrizo",   gfx8, 0x28, {unpacked_d16, xnack, fast_fma},   32, 10,  8),
    chip("gfx802", "tonga",     gfx8, 0x29, {unpacked_d16, sgpr_init_bug},     32, 10, 32),
    chip("gfx803", "fiji",      gfx8, 0x2a, {unpacked_d16},                    32, 10, 64),
    chip("gfx805", "tongapro",  gfx8, 0x3c, {unpacked_d16, sgpr_init_bug},     32, 10, 32),
    chip("gfx810", "stoney",    gfx8, 0x2b, {xnack},                           16, 10,  3),
    chip("gfx900", "vega10",    gfx9, 0x2c, {xnack, fast_fma, mad_mix},        32, 10, 64),
    chip("gfx902", "raven",     gfx9, 0x2d, {xnack, fast_fma, mad_mix},        32, 10, 11),
    chip("gfx904", "vega12",    gfx9, 0x2e, {xnack, fast_fma, fma_mix},        32, 10, 20),
    chip("gfx906", "vega20",    gfx9, 0x2f, {xnack, fast_fma, fma_mix, sram_ecc, deep_learning},
                                                                                 32, 10, 60),
    chip("gfx909", "raven2",    gfx9, 0x31, {xnack, fast_fma, mad_mix},        32, 10,  3),
    chip("gfx90c", "renoir",    gfx9, 0x32, {xnack, fast_fma, mad_mix},        32, 10,  8),
    chip("gfx908", "mi100",     gfx908, 0x30, {},                              32, 10, 120),
    chip("gfx90a", "mi250x",    gfx90a, 0x3f, {},                              32,  8, 110),
    chip("gfx942", "mi300x",    gfx942, 0x4c, {fp8, xf32},                     32,  8, 304),
    chip("gfx950", "mi355x",    gfx950, 0x4f, {fp8},                           64,  8, 256),

    chip("gfx601", "verde",     gfx6, 0x21, {},                                32, 10, 10),
    chip("gfx602", "hainan",    gfx6, 0x3a, {},                                32, 10,  5),
    chip("gfx703", "mullins",   gfx7, 0x25, {},                                16, 10,  2),
    chip("gfx802", "iceland",   gfx8, 0x29, {unpacked_d16, sgpr_init_bug},     32, 10,  6),
    chip("gfx803", "polaris10", gfx8, 0x2a, {unpacked_d16},                    32,  8, 36),
    chip("gfx803", "polaris11", gfx8, 0x2a, {unpacked_d16},                    32,  8, 16),
    chip("gfx803", "polaris12", gfx8, 0x2a, {unpacked_d16},                    32,  8, 10),
    chip("gfx803", "vegam",     gfx8, 0x2a, {unpacked_d16},                    32,  8, 24),
    chip("gfx90a", "mi210",     gfx90a, 0x3f, {},                              32,  8, 104),
    chip("gfx90a", "mi250",     gfx90a, 0x3f, {},                              32,  8, 104),
    chip("gfx942", "mi300a",    gfx942, 0x4c, {fp8, xf32},                     32,  8, 228),
    chip("gfx942", "mi325x",    gfx942, 0x4c, {fp8, xf32},                     32,  8, 304),
    chip("gfx950", "mi350x",    gfx950, 0x4f, {fp8},                           64,  8, 256),
});
// clang-format on

bool names_match(std::string_view typed, std::string_view lower_case) {
  return std::equal(typed.begin(), typed.end(), lower_case.begin(), lower_case.end(),
                    [](unsigned char a, char b) { return std::tolower(a) == b; });
}

}  // namespace

std::span<const Target> all_targets() { return all_chips().first(kTargetCount); }

std::span<const Target> all_chips() { return kChips; }

const Target& default_target() { return *find_target("gfx701"); }

const Target* find_target(std::string_view name) {
  for (const Target& target : kChips) {
    if (names_match(name, target.name) || names_match(name, target.chip)) return &target;
  }
  return nullptr;
}

const Target* find_target_by_elf_flags(uint32_t flags) {
  for (const Target& target : all_targets()) {
    if (target.elf_mach == (flags & 0xff)) return &target;
  }
  return nullptr;
}

std::string_view name_of(Generation generation) {
  constexpr std::array<std::string_view, kGenerationCount> kNames = {"gfx6",   "gfx7",   "gfx8",   "gfx9",
                                                                     "gfx908", "gfx90a", "gfx942", "gfx950"};
  return kNames[static_cast<size_t>(generation)];
}

}  // namespace gcn::isa
