// What the front end does besides for a region that sweeps: see Sweep.
#include <algorithm>

#include "emu/jit/frontend/translation.hpp"

namespace gcn::emu::jit {
namespace {

/// Whether it needs more SGPRs than a sweep sets up, or any memory of its workgroup. For the VGPRs, see
/// `can_sweep`.
bool needs_real_wave(const Node& node, const Sweep& sweep) {
  if (node.op == Op::load || node.op == Op::store) return node.pointee<MemoryAccess>().space != Space::global;
  if (node.op != Op::read_sgpr) return false;
  const uint64_t last = node.detail + (node.type == Type::qword ? 1 : 0);
  return last >= sweep.common_sgprs && (node.detail < isa::kExec || last > isa::kExec + 1);
}

}  // namespace

std::optional<Value> pass_to_next_wave(Builder& ir) {
  const Region& region = ir.region();
  const Sweep& sweep = *region.context.sweep;
  const NodeFlags is_needed = needed_nodes(region);
  for (Value value = 0; value < region.size(); ++value) {
    if (is_needed[value] && needs_real_wave(region[value], sweep)) return std::nullopt;
  }

  const auto sgpr = [&](unsigned index) { return ir.make(Op::read_sgpr, Type::dword, {}, index); };
  Value index = ir.dword(0), group_step = ir.dword(1);
  if (sweep.waves_in_group > 1) {
    const Value following = ir.add_constant(sgpr(Sweep::kIndexSgpr), 1);
    const Value wraps = ir.equal(following, ir.dword(sweep.waves_in_group));
    index = ir.select(wraps, index, following);
    group_step = ir.as_type(wraps, Type::dword);
    ir.make(Op::write_sgpr, Type::none, {index}, Sweep::kIndexSgpr);
    const auto of_next = [&](const Pattern* table) { return ir.extract(ir.table(*table), index); };
    for (const StridedVgpr& id : region.context.strided) {
      if (sweep.id_bases[id.index]->span() != 0)
        ir.make(Op::write_base, Type::none, {of_next(sweep.id_bases[id.index])}, id.index);
    }
    if (!region.context.has_full_exec()) {
      const Value low = of_next(sweep.exec[0]);
      ir.make(Op::write_sgpr, Type::none, {ir.join(low, of_next(sweep.exec[1]))}, isa::kExec);
    }
  }
  const Value group_x = ir.add(sgpr(sweep.group_x_sgpr), group_step);
  ir.make(Op::write_sgpr, Type::none, {group_x}, sweep.group_x_sgpr);
  return ir.bit_not(ir.equal(group_x, sgpr(Sweep::kEndSgpr)));
}

}  // namespace gcn::emu::jit
