// The register side of a memory instruction: where its addresses and data are, and where results go.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>

#include "emu/semantics/memory/access.hpp"
#include "emu/semantics/memory/port.hpp"
#include "emu/semantics/scalar/operand.hpp"
#include "emu/semantics/step.hpp"

namespace gcn::emu {

/// The most that a vector memory instruction moves for each lane, laid out like registers.
using DataRegisters = std::array<Lanes, 4>;

/// The first of `count` VGPRs that an instruction reads from `first` on: v0 if any is out of range.
inline uint16_t vgprs_read_at(unsigned first, unsigned count, const StepSettings& settings) {
  return static_cast<uint16_t>(settings.has_vector_registers(first, count) ? first : 0);
}

inline uint16_t vgprs_read_by(const isa::Operand& operand, const StepSettings& settings) {
  return vgprs_read_at(operand.index, operand.dwords, settings);
}

/// Writes the lanes of `lanes`, and in them only the bits of `field`.
void write_lanes(Lanes& destination, const Lanes& value, LaneMask lanes, uint32_t field = UINT32_MAX);

/// The first of the scalar registers that an operand reads: s0 if any is out of range.
uint16_t sgprs_read_by(const isa::Operand& operand, const StepSettings& settings);

/// The registers that hold a descriptor of `Dwords` dwords.
template <size_t Dwords>
std::span<const uint32_t, Dwords> descriptor_words(const Wave& wave, unsigned first) {
  return std::span<const uint32_t, Dwords>(&wave.sgpr[first], Dwords);
}

/// Of the last destination register. Only a d16 load may leave some as they were.
uint32_t bits_written_by_load(const isa::Memory& memory, const StepSettings& settings);

/// The record of an instruction that moves all its data in one piece.
AccessShape shape_of(const isa::Instruction& instruction, const StepSettings& settings);

/// The record for `bytes` bytes of `whole`, from `offset` on.
AccessShape piece_of(const AccessShape& whole, unsigned offset, unsigned bytes);

/// Points the record's values at its source VGPRs.
inline void attach_sources(Access& access, const Wave& wave) {
  if (access.source) access.values = &wave.vgpr[access.source.first];
  if (access.second_source) access.second_values = &wave.vgpr[access.second_source.first];
}

/// Takes what a vector instruction loaded to its destination.
class Delivery {
 public:
  Delivery(const isa::Instruction& instruction, const StepSettings& settings);

  /// The registers that the instruction's records fill.
  std::span<Lanes> registers_in(DataRegisters& results) const {
    return std::span(results).first(result_dwords_);
  }

  /// Extends narrow values and writes the active lanes, unless the instruction has faulted.
  void deliver(const MemoryPort& port, LaneMask lanes) const;
  /// The same for values that are already as the registers should hold them.
  void deliver(Wave& wave, const Lanes* values, LaneMask lanes) const;
  /// Extends a byte or a short to its dword, or to its half.
  void extend(Lanes& value) const;

 private:
  isa::Memory memory_;
  uint16_t first_;
  uint8_t dwords_;
  bool places_one_half_;
  uint32_t written_bits_;
  bool has_status_;
  uint8_t result_dwords_;
};

/// Completes a load into LDS, or starts a store from it: each lane has a place of its own after M0.
class LdsTransfer {
 public:
  LdsTransfer(const isa::Instruction& instruction, const StepSettings& settings);

  void store(MemoryPort& port, const Lanes* values, LaneMask lanes) const;
  void load(MemoryPort& port, LaneMask lanes) const;

 private:
  Access record(AccessKind kind, const Wave& wave, LaneMask lanes) const;

  uint32_t offset_;
  uint32_t m0_mask_;
  /// Narrower values are extended to a dword.
  uint8_t bytes_;
};

}  // namespace gcn::emu
