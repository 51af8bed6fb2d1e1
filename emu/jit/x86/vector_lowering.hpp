// The primitives of the IR in AVX2 or AVX-512.
#pragma once

#include "emu/jit/ir/region.hpp"
#include "emu/jit/x86/vector_program.hpp"

namespace gcn::emu::jit {

/// The denormals that further instructions must flush, since the host does not.
struct Flushing {
  std::array<bool, 3> inputs{};
  bool output = false;

  static Flushing of(const Region& region, const Node& node);
};

/// `from` is the type of the first operand.
VectorPair lower_primitive(VectorProgram& program, const Node& node, Type from,
                           const std::array<VectorPair, 3>& operands, Flushing flushing);

}  // namespace gcn::emu::jit
