// Spills and stack variables have one private address in all lanes. A loop treats them as further VGPRs.
#pragma once

#include <tuple>

#include "emu/jit/frame.hpp"
#include "emu/jit/transfer.hpp"

namespace gcn::emu::jit {

/// A descriptor and a scalar offset.
using PrivateFrame = std::tuple<uint16_t, ScalarSource::Kind, uint16_t, uint64_t>;

inline PrivateFrame private_frame_of(const Transfer& transfer) {
  const ScalarSource& offset = transfer.scalar_offset;
  return {transfer.base, offset.kind, offset.index, offset.constant};
}

inline bool is_private_row(const Transfer& transfer) {
  return transfer.space == Transfer::Space::scratch && !transfer.has_address && transfer.alignment == 3 &&
         transfer.offset % 4 == 0;
}

/// Sets Frame::to_scratch, or goes to `declined` unless the wave has that many rows in the transfer's frame.
void emit_opening_of_scratch(x86::Assembler& assembler, const Transfer& transfer, uint32_t rows,
                             const asmjit::Label& declined);

}  // namespace gcn::emu::jit
