#include "emu/check/undefined/comparison.hpp"

namespace gcn::check {
namespace {

/// A number of which some bits are not known.
struct PartlyKnown {
  uint64_t value = 0;
  uint64_t unknown = 0;

  uint64_t least() const { return value & ~unknown; }
  uint64_t most() const { return value | unknown; }
};

PartlyKnown whole_operand(const isa::Operand& operand, const emu::Wave& wave,
                          const ShadowRegisters& registers, unsigned lane) {
  if (operand.is_constant()) return {constant_value(operand)};
  const isa::RegisterRange range = range_of(operand);
  PartlyKnown number;
  for (unsigned i = 0; i < range.count; ++i) {
    const unsigned index = range.first + i;
    number.value |= uint64_t{operand.is_vgpr() ? wave.vgpr[index][lane] : wave.sgpr[index]} << (32 * i);
    number.unknown |= uint64_t{registers.peek(register_in(range.file, index), lane).bits} << (32 * i);
  }
  return number;
}

uint64_t selected(uint64_t bits, isa::Select select, bool extend_sign) {
  if (select == isa::Select::dword) return bits;
  const auto code = static_cast<unsigned>(select);
  if (select >= isa::Select::word0) {
    const auto word = static_cast<uint16_t>(bits >> (16 * (code % 2)));
    return extend_sign ? static_cast<uint64_t>(static_cast<int16_t>(word)) : word;
  }
  const auto byte = static_cast<uint8_t>(bits >> (8 * code));
  return extend_sign ? static_cast<uint64_t>(static_cast<int8_t>(byte)) : byte;
}

/// Signed numbers get their top bit flipped, after which they sort as unsigned ones.
PartlyKnown compared_source(const ProgramPoint& point, const ShadowRegisters& registers, unsigned source,
                            unsigned lane) {
  const isa::Instruction& instruction = point.facts.instruction;
  const isa::Operand& operand = instruction.src[source];
  PartlyKnown number = whole_operand(operand, point.wave(), registers, lane);
  if (instruction.encoding == isa::Encoding::sdwa) {
    const isa::Select select = instruction.sdwa.src_sel[source];
    number = {selected(number.value, select, operand.sext), selected(number.unknown, select, operand.sext)};
  }
  const isa::Type type = operand.type;
  const unsigned width = is_16_bit(type) ? 16 : 32 * dwords_of(type);
  if (type == isa::Type::i16 || type == isa::Type::i32 || type == isa::Type::i64)
    number.value ^= uint64_t{1} << (width - 1);
  return {number.value & emu::first_lanes(width), number.unknown & emu::first_lanes(width)};
}

bool is_decided(const isa::Compare& compare, const PartlyKnown& a, const PartlyKnown& b) {
  using isa::Condition;
  if ((a.unknown | b.unknown) == 0 || compare.condition == Condition::f ||
      compare.condition == Condition::tru)
    return true;
  if (is_float(compare.type)) return false;
  switch (compare.condition) {
    case Condition::lt:
    case Condition::ge: return a.most() < b.least() || a.least() >= b.most();
    case Condition::gt:
    case Condition::le: return a.least() > b.most() || a.most() <= b.least();
    default: return ((a.value ^ b.value) & ~(a.unknown | b.unknown)) != 0;
  }
}

}  // namespace

emu::LaneMask undecided_lanes(const ProgramPoint& point, const ShadowRegisters& registers,
                              emu::LaneMask lanes) {
  emu::LaneMask undecided = 0;
  emu::for_each_lane(lanes, [&](unsigned lane) {
    const PartlyKnown a = compared_source(point, registers, 0, lane);
    const PartlyKnown b = compared_source(point, registers, 1, lane);
    if (!is_decided(point.facts.operation.compare, a, b)) undecided |= emu::lane_bit(lane);
  });
  return undecided;
}

}  // namespace gcn::check
