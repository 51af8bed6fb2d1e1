// A mask is a vector with all bits set in some dwords. With AVX-512, most need not be: where every user can
// take it from a mask register, it is made there.
#pragma once

#include <span>

#include "emu/jit/x86/loop_body.hpp"

namespace gcn::emu::jit {

/// Sets VectorNode::mask_register. `actions` are those of one chunk, in their order.
void assign_mask_registers(VectorProgram& program, std::span<const BodyAction> actions);

}  // namespace gcn::emu::jit
