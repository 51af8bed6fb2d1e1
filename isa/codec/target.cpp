#include "isa/codec/target.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <initializer_list>

namespace gcn::isa {
namespace {

using enum Generation;
using enum Feature;

constexpr uint16_t with(std::initializer_list<Feature> features) {
  uint16_t bits = 0;
  for (Feature feature : features) bits |= static_cast<uint16_t>(feature);
  return bits;
}

// clang-format off
// The first kTargetCount rows give each gfx name its usual chip; the other chips follow.
constexpr size_t kTargetCount = 20;
constexpr auto kChips = std::to_array<Target>({
    // name    chip         generation, ELF, features                         banks waves CUs
    {"gfx600", "tahiti",    gfx6, 0x20, with({fast_fma}),                        32, 10, 32},
    {"gfx601", "pitcairn",  gfx6, 0x21, with({}),                                32, 10, 20},
    {"gfx602", "oland",     gfx6, 0x3a, with({}),                                32, 10,  6},
    {"gfx700", "kaveri",    gfx7, 0x22, with({}),                                32, 10,  8},
    {"gfx701", "hawaii",    gfx7, 0x23, with({fast_fma}),                        32, 10, 44},
    {"gfx702", "gfx702",    gfx7, 0x24, with({fast_fma}),                        16, 10, 44},
    {"gfx703", "kabini",    gfx7, 0x25, with({}),                                16, 10,  2},
    {"gfx704", "bonaire",   gfx7, 0x26, with({}),                                32, 10, 14},
    {"gfx705", "gfx705",    gfx7, 0x3b, with({}),                                16, 10,  2},
    {"gfx801", "carrizo",   gfx8, 0x28, with({unpacked_d16, xnack, fast_fma}),   32, 10,  8},
    {"gfx802", "tonga",     gfx8, 0x29, with({unpacked_d16, sgpr_init_bug}),     32, 10, 32},
    {"gfx803", "fiji",      gfx8, 0x2a, with({unpacked_d16}),                    32, 10, 64},
    {"gfx805", "tongapro",  gfx8, 0x3c, with({unpacked_d16, sgpr_init_bug}),     32, 10, 32},
    {"gfx810", "stoney",    gfx8, 0x2b, with({xnack}),                           16, 10,  3},
    {"gfx900", "vega10",    gfx9, 0x2c, with({xnack, fast_fma, mad_mix}),        32, 10, 64},
    {"gfx902", "raven",     gfx9, 0x2d, with({xnack, fast_fma, mad_mix}),        32, 10, 11},
    {"gfx904", "vega12",    gfx9, 0x2e, with({xnack, fast_fma, fma_mix}),        32, 10, 20},
    {"gfx906", "vega20",    gfx9, 0x2f, with({xnack, fast_fma, fma_mix, sram_ecc, deep_learning}),
                                                                                 32, 10, 60},
    {"gfx909", "raven2",    gfx9, 0x31, with({xnack, fast_fma, mad_mix}),        32, 10,  3},
    {"gfx90c", "renoir",    gfx9, 0x32, with({xnack, fast_fma, mad_mix}),        32, 10,  8},

    {"gfx601", "verde",     gfx6, 0x21, with({}),                                32, 10, 10},
    {"gfx602", "hainan",    gfx6, 0x3a, with({}),                                32, 10,  5},
    {"gfx703", "mullins",   gfx7, 0x25, with({}),                                16, 10,  2},
    {"gfx802", "iceland",   gfx8, 0x29, with({unpacked_d16, sgpr_init_bug}),     32, 10,  6},
    {"gfx803", "polaris10", gfx8, 0x2a, with({unpacked_d16}),                    32,  8, 36},
    {"gfx803", "polaris11", gfx8, 0x2a, with({unpacked_d16}),                    32,  8, 16},
    {"gfx803", "polaris12", gfx8, 0x2a, with({unpacked_d16}),                    32,  8, 10},
    {"gfx803", "vegam",     gfx8, 0x2a, with({unpacked_d16}),                    32,  8, 24},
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
  constexpr std::array<std::string_view, kGenerationCount> kNames = {"gfx6", "gfx7", "gfx8", "gfx9"};
  return kNames[static_cast<size_t>(generation)];
}

}  // namespace gcn::isa
