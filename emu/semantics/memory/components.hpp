// How the registers of a format or image instruction hold the components of a colour.
#pragma once

#include <cstdint>

#include "emu/semantics/memory/format.hpp"
#include "emu/semantics/memory/operands.hpp"

namespace gcn::emu {

/// The chosen components follow each other: a register each, or with packed d16 a half each.
class ComponentLayout {
 public:
  ComponentLayout(const isa::Instruction& instruction, const StepSettings& settings);

  /// Components that are not chosen give 0.
  void read(const Lanes* registers, NumberFormat format, Colors& colors) const;
  /// Turns colours into what the registers should hold, in place.
  void pack(Colors& colors, NumberFormat format) const;

 private:
  HostSimd simd_;
  /// One bit for each component.
  uint8_t chosen_;
  bool d16_;
  /// How many halves of a register each component takes, and the first one's number.
  uint8_t halves_each_;
  uint8_t first_half_;
};

}  // namespace gcn::emu
