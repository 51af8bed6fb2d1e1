// The primitives of the IR in AVX2 or AVX-512.
#pragma once

#include "emu/jit/ir/node.hpp"
#include "emu/jit/x86/vector_program.hpp"

namespace gcn::emu::jit {

/// `from` is the type of the first operand. Unless the host flushes denormals, further instructions do.
VectorPair lower_primitive(VectorProgram& program, const Node& node, Type from,
                           const std::array<VectorPair, 3>& operands, bool host_flushes);

}  // namespace gcn::emu::jit
