// The banks of scalar registers (s, ttmp, vcc, ...): their names, and their operand codes on each chip.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

#include "isa/codec/registers.hpp"
#include "isa/codec/target.hpp"

namespace gcn::isa {

struct ScalarBank {
  std::string_view name;
  uint8_t first;  // As numbered in registers.hpp.
  // For gfx6 to gfx9: the code of the first register, and how many there are. CDNA is as gfx9.
  std::array<uint8_t, 4> codes;
  std::array<uint8_t, 4> sizes;
  Feature feature = Feature::none;

  static constexpr size_t column(const Target& target) {
    return static_cast<size_t>(std::min(target.generation, Generation::gfx9));
  }
  constexpr unsigned code(const Target& target) const { return codes[column(target)]; }
  constexpr unsigned size(const Target& target) const {
    return target.has(feature) ? sizes[column(target)] : 0;
  }
  constexpr bool is_numbered() const { return first == 0 || first == kTtmp; }
};

// clang-format off
inline constexpr std::array<ScalarBank, 9> kScalarBanks = {{
    {"s",            0,            {  0,   0,   0,   0}, {104, 104, 102, 102}},
    {"flat_scratch", kFlatScratch, {  0, 104, 102, 102}, {  0,   2,   2,   2}},
    {"vcc",          kVcc,         {106, 106, 106, 106}, {  2,   2,   2,   2}},
    {"ttmp",         kTtmp,        {112, 112, 112, 108}, { 12,  12,  12,  16}},
    {"m0",           kM0,          {124, 124, 124, 124}, {  1,   1,   1,   1}},
    {"exec",         kExec,        {126, 126, 126, 126}, {  2,   2,   2,   2}},
    {"xnack_mask",   kXnackMask,   {  0,   0, 104, 104}, {  0,   0,   2,   2}, Feature::xnack},
    {"tba",          kTba,         {108, 108, 108,   0}, {  2,   2,   2,   0}},
    {"tma",          kTma,         {110, 110, 110,   0}, {  2,   2,   2,   0}},
}};
// clang-format on

constexpr const ScalarBank& bank_of(unsigned index) {
  size_t bank = 0;
  while (bank + 1 < kScalarBanks.size() && kScalarBanks[bank + 1].first <= index) ++bank;
  return kScalarBanks[bank];
}

// Null if the code is no scalar register on this chip.
constexpr const ScalarBank* bank_of_code(const Target& target, unsigned code) {
  for (const ScalarBank& bank : kScalarBanks) {
    if (code - bank.code(target) < bank.size(target)) return &bank;
  }
  return nullptr;
}

constexpr unsigned scalar_code(const Target& target, unsigned index) {
  const ScalarBank& bank = bank_of(index);
  return bank.code(target) + index - bank.first;
}

// Pairs start at an even register, and anything longer at a multiple of four.
constexpr unsigned scalar_alignment(unsigned dwords) { return dwords > 2 ? 4 : dwords; }

constexpr bool has_special(const Target& target, unsigned code) {
  const auto is_between = [code](Special first, Special last) {
    return code >= static_cast<unsigned>(first) && code <= static_cast<unsigned>(last);
  };
  const bool has_lds_direct = target.generation < Generation::gfx90a;
  return is_between(Special::vccz, has_lds_direct ? Special::lds_direct : Special::scc) ||
         (target.generation >= Generation::gfx9 &&
          is_between(Special::shared_base, Special::pops_exiting_wave_id));
}

}  // namespace gcn::isa
