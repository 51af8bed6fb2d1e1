// An operand of many registers, in which each lane holds a string of packed elements.
#pragma once

#include <cstdint>

#include "emu/semantics/scalar/operand.hpp"
#include "emu/semantics/step.hpp"

namespace gcn::emu {

class WideSource {
 public:
  WideSource(const isa::Operand& operand, const StepSettings& settings) : is_vector_(operand.is_vgpr()) {
    if (!is_vector_) {
      if (operand) scalar_ = ScalarSource::of(operand, settings);
    } else if (settings.has_vector_registers(operand.index, operand.dwords)) {
      first_ = operand.index;
      step_ = 1;
    }
  }

  /// `width` bits, up to 64, from bit `position` of a lane. Registers that are out of range read as v0.
  uint64_t bits(const Wave& wave, unsigned lane, unsigned position, unsigned width) const {
    const auto word = [&](unsigned number) -> uint64_t { return wave.vgpr[first_ + number * step_][lane]; };
    uint64_t value = is_vector_ ? word(position / 32) : scalar_.read(wave) >> (position & 32);
    if (is_vector_ && position % 32 + width > 32) value |= word(position / 32 + 1) << 32;
    return value >> position % 32 & (UINT64_MAX >> (64 - width));
  }

  /// One dword of all lanes. That of a constant is made in `spare`.
  const Lanes& dword(const Wave& wave, unsigned number, Lanes& spare) const {
    if (is_vector_) return wave.vgpr[first_ + number * step_];
    spare.fill(static_cast<uint32_t>(bits(wave, 0, 32 * number, 32)));
    return spare;
  }

  bool is_vector() const { return is_vector_; }

 private:
  bool is_vector_;
  uint16_t first_ = 0;
  uint16_t step_ = 0;
  ScalarSource scalar_;
};

}  // namespace gcn::emu
