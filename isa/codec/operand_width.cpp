// How many registers an operand has, where that depends on more than its type.
#include <algorithm>
#include <bit>

#include "isa/codec/variant.hpp"

namespace gcn::isa {
namespace {

unsigned image_data_dwords(const Target& target, const Instruction& instruction, Action action) {
  unsigned dwords = action == Action::gather ? 4 : std::max(1, std::popcount(instruction.dmask));
  if (instruction.d16 && !target.has(Feature::unpacked_d16)) dwords = (dwords + 1) / 2;
  return dwords + instruction.tfe;
}

unsigned data_dwords(const Target& target, const Instruction& instruction, Slot slot) {
  const Operation& op = operation(instruction.op);
  const Memory& memory = op.memory;
  const bool result_of_atomic = slot == Slot::dst && memory.action == Action::atomic;
  if (instruction.lds || (result_of_atomic && !instruction.glc && !memory.returns)) return 0;
  if (op.family == Encoding::mimg) {
    const unsigned dwords = image_data_dwords(target, instruction, memory.action);
    const bool halved = result_of_atomic && op.type(Slot::data0) != op.type(Slot::dst);
    return halved ? (dwords + 1 + instruction.tfe) / 2 : dwords;
  }
  const bool unpacked = memory.components != 0 && target.has(Feature::unpacked_d16);
  return (unpacked ? memory.components : dwords_of(op.type(slot))) + instruction.tfe;
}

unsigned address_dwords(const Target& target, const Instruction& instruction) {
  switch (instruction.encoding) {
    case Encoding::mubuf:
    case Encoding::mtbuf: return instruction.addr64 ? 2 : instruction.idxen + instruction.offen;
    case Encoding::global: return instruction.base ? 1 : 2;
    case Encoding::scratch: return instruction.base && target.generation < Generation::gfx942 ? 0 : 1;
    default: return dwords_of(operation(instruction.op).type(Slot::address));
  }
}

unsigned matrix_dwords(const Instruction& instruction, Slot slot) {
  const Operation& op = operation(instruction.op);
  const Matrix& matrix = op.matrix;
  if (slot == Slot::src0 || slot == Slot::src1) {
    const unsigned elements = slot == Slot::src0 ? matrix.a_per_lane() : matrix.b_per_lane();
    return elements * bits_of(element_of(instruction, slot)) / 32;
  }
  const bool is_c_or_d = slot == Slot::dst || (slot == Slot::src2 && !matrix.sparse);
  return dwords_of(op.type(slot)) * (is_c_or_d ? matrix.d_per_lane() : 1);
}

}  // namespace

unsigned operand_dwords(const Target& target, const Instruction& instruction, Slot slot) {
  const Operation& op = operation(instruction.op);
  if (op.matrix) return matrix_dwords(instruction, slot);
  if (op.memory.action != Action::none && op.has(slot)) {
    if (slot == Slot::dst || slot == Slot::data0) return data_dwords(target, instruction, slot);
    if (slot == Slot::address) return address_dwords(target, instruction);
  }
  return dwords_of(op.type(slot));
}

}  // namespace gcn::isa
