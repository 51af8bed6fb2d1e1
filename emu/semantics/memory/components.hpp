// How the registers of a format or image instruction hold the components of a colour.
#pragma once

#include <cstdint>

#include "emu/semantics/memory/format.hpp"
#include "emu/semantics/memory/operands.hpp"

namespace gcn::emu {

inline ElementBits lane_of(const Lanes* registers, unsigned lane) {
  return {registers[0][lane], registers[1][lane], registers[2][lane], registers[3][lane]};
}

inline void set_lane(DataRegisters& registers, unsigned lane, const ElementBits& element) {
  for (unsigned dword = 0; dword < registers.size(); ++dword) registers[dword][lane] = element[dword];
}

/// The chosen components follow each other: a register each, or with packed d16 a half each.
class ComponentLayout {
 public:
  ComponentLayout(const isa::Instruction& instruction, const isa::Target& target);

  /// Components that are not chosen give 0.
  Color read(const Lanes* registers, unsigned lane, NumberFormat format) const;
  void write(const Color& color, NumberFormat format, DataRegisters& registers, unsigned lane) const;

 private:
  /// One bit for each component.
  uint8_t chosen_;
  bool d16_;
  /// How many halves of a register each component takes, and the first one's number.
  uint8_t halves_each_;
  uint8_t first_half_;
};

}  // namespace gcn::emu
