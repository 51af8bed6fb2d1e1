#include "isa/codec/register_use.hpp"

namespace gcn::isa {
namespace {

constexpr RegisterRange kImplicitExec = {RegisterFile::scalar, kExec, 2, true};
constexpr RegisterRange kImplicitVcc = {RegisterFile::scalar, kVcc, 2, true};
constexpr RegisterRange kImplicitM0 = {RegisterFile::scalar, kM0, 1, true};
constexpr RegisterRange kImplicitFlatScratch = {RegisterFile::scalar, kFlatScratch, 2, true};
constexpr RegisterRange kImplicitScc = {RegisterFile::scc, 0, 1, true};

void add_named(RegisterList& list, const Operand& operand) {
  if (operand.is_register()) list.add(range_of(operand));
}

void add_implicit(RegisterList& list, Implicit implicit) {
  if (implicit.exec) list.add(kImplicitExec);
  if (implicit.vcc) list.add(kImplicitVcc);
  if (implicit.scc) list.add(kImplicitScc);
  if (implicit.m0) list.add(kImplicitM0);
}

bool is_limited_by_m0(const Target& target, const Operation& op) {
  return op.unit == Unit::lds && op.memory.action != Action::special && target.lds_limited_by_m0;
}

}  // namespace

RegisterUse register_use(const Target& target, const Instruction& instruction) {
  const Operation& op = operation(instruction.op);
  RegisterUse use;
  Implicit reads = op.reads;
  reads.m0 |= instruction.gds || instruction.lds || is_limited_by_m0(target, op);
  for (auto i = static_cast<size_t>(Slot::src0); i < kSlotCount; ++i) {
    const Operand& operand = instruction[static_cast<Slot>(i)];
    add_named(use.reads, operand);
    reads.exec |= operand.is(Special::execz);
    reads.vcc |= operand.is(Special::vccz);
    reads.scc |= operand.is(Special::scc);
    reads.m0 |= operand.is(Special::lds_direct);
  }
  if (reads.dst) add_named(use.reads, instruction.dst);
  add_implicit(use.reads, reads);
  if (op.family == Encoding::scratch || op.memory.scratch) use.reads.add(kImplicitFlatScratch);

  add_named(use.writes, instruction.dst);
  add_named(use.writes, instruction.sdst);
  if (op.traits.swaps) add_named(use.writes, instruction.src[0]);
  add_implicit(use.writes, op.writes);
  return use;
}

}  // namespace gcn::isa
