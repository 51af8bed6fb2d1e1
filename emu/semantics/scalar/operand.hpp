// Scalar operands, resolved once for a launch. All units read and write scalar registers through these.
#pragma once

#include <array>
#include <cstdint>

#include "emu/semantics/step.hpp"

namespace gcn::emu {

/// Whether the wave has all of these registers. Only numbered SGPRs can be out of range.
constexpr bool has_scalar_registers(unsigned first, unsigned dwords, const StepSettings& settings) {
  return first >= isa::kSgprCount || first + dwords <= settings.sgprs;
}

/// The hardware's PC has no low two bits.
constexpr uint64_t as_pc(uint64_t address) { return address & ~uint64_t{3}; }

/// A source of one or two dwords that is the same for all lanes, without its neg and abs.
struct ScalarSource {
  enum class Kind : uint8_t { constant, dword, pair, scc, vccz, execz };

  Kind kind = Kind::constant;
  uint16_t index = 0;
  uint64_t constant = 0;

  /// An absent operand is 0, and a register out of range is s0. Not for VGPRs or lds_direct.
  static ScalarSource of(const isa::Operand& operand, const StepSettings& settings);

  uint64_t read(const Wave& wave) const {
    switch (kind) {
      case Kind::constant: return constant;
      case Kind::dword: return wave.sgpr[index];
      case Kind::pair: return wave.sgpr_pair(index);
      case Kind::scc: return wave.scc;
      case Kind::vccz: return wave.vcc() == 0;
      default: return wave.exec() == 0;
    }
  }
};

/// A destination of one or two dwords.
struct ScalarDestination {
  uint16_t index = 0;
  /// 0 if the operand is absent or out of range.
  uint8_t dwords = 0;

  static constexpr ScalarDestination of(const isa::Operand& operand, const StepSettings& settings) {
    if (!operand.is_scalar() || !has_scalar_registers(operand.index, operand.dwords, settings)) return {};
    return {operand.index, operand.dwords};
  }

  void write(Wave& wave, uint64_t value) const {
    if (dwords == 1) wave.sgpr[index] = static_cast<uint32_t>(value);
    if (dwords == 2) wave.set_sgpr_pair(index, value);
  }
};

/// The parameters of a scalar ALU operation, in the order that operations.hpp gives them.
std::array<ScalarSource, 3> scalar_parameters(const isa::Instruction& instruction,
                                              const StepSettings& settings);

}  // namespace gcn::emu
