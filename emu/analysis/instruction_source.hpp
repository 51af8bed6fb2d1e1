#pragma once

#include <cstdint>

#include "isa/codec/instruction.hpp"

namespace gcn::emu {

/// Guest code, decoded on demand.
class InstructionSource {
 public:
  /// Null where the bytes are illegal, or the code ends. An instruction stays where it is.
  virtual const isa::Instruction* instruction_at(uint64_t pc) = 0;

 protected:
  ~InstructionSource() = default;
};

}  // namespace gcn::emu
