// One lane's address as x86 code: the machine for `lane_address` that computes in rax.
#pragma once

#include <vector>

#include "emu/jit/x86/workspace.hpp"
#include "emu/semantics/memory/addressing.hpp"

namespace gcn::emu::jit {

/// The emitted code may overwrite it.
inline constexpr x86::Gpq kSumScratch = x86::r13;

/// What is still to be added to rax.
struct PendingSum {
  std::vector<x86::Mem> registers;
  int64_t constant = 0;
  bool wraps_as_dword = false;
};

/// rax must hold the lane's low dword. Its high dword is left to a RecentBuffer.
/// Wider wraps are left out: the test for a linear descriptor and the buffer's bounds exclude them.
struct SumMachine {
  static PendingSum constant(int64_t number) { return {.constant = number}; }
  static PendingSum scalar(const ScalarSource& source) {
    if (source.kind == ScalarSource::Kind::constant) return constant(static_cast<uint32_t>(source.constant));
    return sgprs(source.index, 32);
  }
  static PendingSum sgprs(unsigned first, unsigned bits) {
    return {{scalar_register(first, bits > 32 ? 2 : 1)}};
  }
  static PendingSum vgprs(unsigned /*first*/, unsigned /*count*/) { return {}; }
  static PendingSum add(PendingSum a, const PendingSum& b) {
    a.registers.insert(a.registers.end(), b.registers.begin(), b.registers.end());
    a.constant += b.constant;
    return a;
  }
  static PendingSum low_bits(PendingSum value, unsigned count) {
    value.wraps_as_dword = count == 32;
    return value;
  }
};

/// Adds the sum to rax, and after any wrap `further` bytes.
void emit_sum(x86::Assembler& assembler, const PendingSum& sum, int64_t further = 0);

inline void emit_lane_address(x86::Assembler& assembler, const LaneAddressing& addressing, int64_t offset,
                              int64_t further) {
  const SumMachine machine;
  emit_sum(assembler, lane_address(machine, addressing, offset), further);
}

/// Goes to `otherwise` unless `is_linear`.
void emit_test_of_descriptor(x86::Assembler& assembler, const LaneAddressing& addressing,
                             const asmjit::Label& otherwise);

}  // namespace gcn::emu::jit
