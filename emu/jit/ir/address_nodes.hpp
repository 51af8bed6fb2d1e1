// Addresses as nodes of a LaneProgram: the machine for `lane_address` that computes in vector registers.
#pragma once

#include "emu/jit/ir/lane_program.hpp"
#include "emu/semantics/memory/addressing.hpp"

namespace gcn::emu::jit {

/// A 64-bit value of each lane.
struct DwordPair {
  Value low = 0;
  Value high = 0;

  bool operator==(const DwordPair&) const = default;
};

/// The operands of a LaneAddressing, as they were when its instruction was met. An absent one is 0.
struct AddressNodes {
  DwordPair lanes;
  DwordPair base;
  Value scalar_offset = 0;

  bool operator==(const AddressNodes&) const = default;
};

/// Wraps at more than 32 bits are left out: the guards for a linear descriptor and for the bounds exclude
/// them.
struct NodeMachine {
  LaneProgram& p;
  const AddressNodes& operands;

  DwordPair constant(int64_t number) const {
    return {p.dwords(static_cast<uint32_t>(number)), p.dwords(static_cast<uint32_t>(number >> 32))};
  }
  DwordPair scalar(const ScalarSource& /*source*/) const { return {operands.scalar_offset, p.dwords(0)}; }
  DwordPair sgprs(unsigned /*first*/, unsigned bits) const { return low_bits(operands.base, bits); }
  DwordPair vgprs(unsigned /*first*/, unsigned /*count*/) const { return operands.lanes; }
  DwordPair add(DwordPair a, DwordPair b) const {
    if (a == constant(0)) return b;
    const Value low = p.add(a.low, b.low);
    const Value all_ones_if_carry = p.less(low, b.low, false);
    return {low, p.subtract(p.add(a.high, b.high), all_ones_if_carry)};
  }
  DwordPair low_bits(DwordPair value, unsigned count) const {
    return {value.low, count == 32 ? p.dwords(0) : value.high};
  }
};

}  // namespace gcn::emu::jit
