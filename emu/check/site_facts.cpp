#include "emu/check/site_facts.hpp"

#include <algorithm>

#include "emu/semantics/vector/plan.hpp"

namespace gcn::check {
namespace {

using isa::Op;

bool crosses_lanes(const isa::Instruction& instruction) {
  const Op op = instruction.op;
  if (isa::operation(op).matrix || op == Op::v_permlane16_swap_b32 || op == Op::v_permlane32_swap_b32)
    return true;
  return instruction.encoding == isa::Encoding::dpp || moves_between_lanes(op) || op == Op::v_readlane_b32 ||
         op == Op::v_readfirstlane_b32 || op == Op::v_writelane_b32;
}

void add_index(isa::Operand& operand, uint32_t index) {
  constexpr uint64_t kFarOutOfRange = 0x7fff;
  operand.index = static_cast<uint16_t>(std::min(uint64_t{operand.index} + index, kFarOutOfRange));
}

void resolve_relative_move(isa::Instruction& instruction, uint32_t m0) {
  const Op op = instruction.op;
  const bool to = op == Op::s_movreld_b32 || op == Op::s_movreld_b64 || op == Op::v_movreld_b32;
  if (!to) add_index(instruction.src[0], m0);
  if (to || op == Op::v_movrelsd_b32) add_index(instruction.dst, m0);
}

}  // namespace

SiteFacts::SiteFacts(const isa::Target& target, const emu::Site& place, const isa::Instruction& resolved,
                     const isa::LineRow* source_line)
    : site(place), instruction(resolved), operation(isa::operation(resolved.op)), line(source_line) {
  const isa::RegisterUse use = register_use(target, instruction);
  for (const isa::RegisterRange& range : use.reads) reads.add(range);
  for (const isa::RegisterRange& range : use.writes) writes.add(range);
  touches = reads | writes;
  lanewise = is_vector() && !crosses_lanes(instruction);
}

bool moves_relative(Op op) {
  return op == Op::s_movrels_b32 || op == Op::s_movrels_b64 || op == Op::s_movreld_b32 ||
         op == Op::s_movreld_b64 || op == Op::v_movrels_b32 || op == Op::v_movreld_b32 ||
         op == Op::v_movrelsd_b32;
}

bool moves_between_lanes(Op op) { return op == Op::ds_swizzle_b32 || permutes_lanes(op); }

bool may_keep_part_of_result(const SiteFacts& facts, const isa::Target& target) {
  const isa::Instruction& instruction = facts.instruction;
  if (instruction.op == Op::v_writelane_b32 || facts.operation.writes.m0) return true;
  const isa::Dpp& dpp = instruction.dpp;
  if (instruction.encoding == isa::Encoding::dpp &&
      (!dpp.bound_ctrl || (dpp.row_mask & dpp.bank_mask) != 0xf))
    return true;
  const bool may_write_part = is_16_bit(instruction.dst.type) || facts.operation.traits.mix ||
                              instruction.encoding == isa::Encoding::sdwa;
  if (!may_write_part) return false;
  if (facts.operation.unit != isa::Unit::vector_alu) return target.alu.writes_half_registers;
  const emu::VectorDestination destination = emu::plan_vector(instruction, {.target = target}).destination;
  return destination.field != isa::Select::dword && destination.unused == isa::Unused::preserve;
}

isa::Instruction resolve_indexing(isa::Instruction instruction, const emu::Wave& wave) {
  if (moves_relative(instruction.op)) {
    resolve_relative_move(instruction, wave.m0());
    return instruction;
  }
  uint32_t enabled = wave.m0() >> 12;
  for (isa::Operand* operand :
       {&instruction.src[0], &instruction.src[1], &instruction.src[2], &instruction.dst}) {
    if ((enabled & 1) != 0 && operand->is_vgpr()) add_index(*operand, wave.m0() & 0xff);
    enabled >>= 1;
  }
  return instruction;
}

}  // namespace gcn::check
