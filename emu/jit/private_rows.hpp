// Spills and stack variables have one private address in all lanes. A loop treats them as further VGPRs.
#pragma once

#include <tuple>

#include "emu/jit/frame.hpp"
#include "emu/jit/transfer.hpp"

namespace gcn::emu::jit {

/// The operands that locate a PrivateFrame. Accesses with the same ones have the same frame.
using FrameOperands = std::tuple<uint8_t, uint16_t, ScalarSource::Kind, uint16_t, uint64_t>;

inline FrameOperands frame_operands_of(const LaneAddressing& addressing) {
  const ScalarSource& offset = addressing.scalar_offset;
  return {addressing.base_bits, addressing.base, offset.kind, offset.index, offset.constant};
}

inline bool is_private_row(const Transfer& transfer) {
  return transfer.space == Space::scratch && transfer.addressing.vgpr_count == 0 && transfer.alignment == 3 &&
         transfer.offset >= 0 && transfer.offset % 4 == 0;
}

/// Sets Frame::to_scratch, or goes to `declined` unless the access's private frame has that many dwords.
void emit_opening_of_scratch(x86::Assembler& assembler, const LaneAddressing& addressing, uint32_t dwords,
                             const asmjit::Label& declined);

}  // namespace gcn::emu::jit
