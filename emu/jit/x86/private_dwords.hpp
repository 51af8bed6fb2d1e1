// Spills and stack variables have one private address in all lanes. A loop treats them as further VGPRs.
#pragma once

#include <tuple>

#include "emu/jit/helpers/access_plan.hpp"
#include "emu/jit/x86/workspace.hpp"

namespace gcn::emu::jit {

/// The operands that locate a PrivateFrame. Accesses with the same ones have the same frame.
using FrameOperands = std::tuple<uint8_t, uint16_t, ScalarSource::Kind, uint16_t, uint64_t>;

inline FrameOperands frame_operands_of(const LaneAddressing& addressing) {
  const ScalarSource& offset = addressing.scalar_offset;
  return {addressing.base_bits, addressing.base, offset.kind, offset.index, offset.constant};
}

inline bool is_private_dword(const AccessPlan& plan) {
  return plan.space == Space::scratch && plan.addressing.vgpr_count == 0 && plan.alignment == 3 &&
         plan.offset >= 0 && plan.offset % 4 == 0;
}

/// Sets Workspace::to_scratch, or goes to `bail_out` unless the access's private frame has that many dwords.
void emit_open_private_frame(x86::Assembler& assembler, const LaneAddressing& addressing, uint32_t dwords,
                             const asmjit::Label& bail_out);

}  // namespace gcn::emu::jit
