// Where the lanes of a buffer instruction go, and which of them the descriptor's range lets through.
#pragma once

#include <cstdint>

#include "emu/semantics/memory/descriptors.hpp"
#include "emu/semantics/memory/operands.hpp"

namespace gcn::emu {

/// The parts of a buffer address that the instruction fixes.
struct BufferOperands {
  BufferOperands(const isa::Instruction& instruction, const StepSettings& settings);

  isa::Target target;
  bool has_format;
  /// The format is the instruction's, so that the descriptor needs none.
  bool typed;
  bool idxen;
  /// It is there with `idxen`.
  uint16_t index_vgpr;
  LaneAddressing addressing;
};

/// The addresses of one execution.
class BufferAddressing {
 public:
  BufferAddressing(const BufferOperands& operands, const Wave& wave);

  const BufferDescriptor& descriptor() const { return buffer_; }

  /// Makes the records for `whole`: one, unless swizzling or the range check splits the lanes' bytes.
  void access(MemoryPort& port, const Access& whole) const;
  /// The lanes whose `size` bytes from `byte` on the descriptor does not let through.
  LaneMask out_of_range(LaneMask lanes, uint32_t byte, uint32_t size) const;

 private:
  uint64_t position(unsigned lane, uint32_t byte) const;
  unsigned largest_piece(const Access& whole) const;
  unsigned alignment_of(const Access& whole) const;

  const BufferOperands& operands_;
  BufferDescriptor buffer_;
  uint32_t soffset_;
  uint64_t start_;
  /// With the extra bits that add_tid takes from the data format.
  uint32_t full_stride_;
  bool unbound_;
  /// With addr64 the lanes have addresses of their own, and else an index and an offset.
  bool has_pointers_;
  WaveAddresses sums_;
  Lanes index_;
  Lanes offset_;
};

}  // namespace gcn::emu
