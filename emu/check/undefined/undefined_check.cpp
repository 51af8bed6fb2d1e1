#include "emu/check/undefined/undefined_check.hpp"

#include <algorithm>

#include "emu/check/fast/load_batch.hpp"
#include "emu/check/fast/planned_access.hpp"
#include "emu/check/state.hpp"
#include "emu/check/undefined/undefined_use.hpp"

namespace gcn::check {
namespace {

/// A flat access that goes to a buffer does not use FLAT_SCRATCH.
bool is_unused_source(const SiteFacts& facts, Register id) {
  return facts.instruction.encoding == isa::Encoding::flat && id / 2 == isa::kFlatScratch / 2;
}

[[gnu::noinline]] bool can_follow_without_values(const BlockPlan& block, const ShadowRegisters& registers,
                                                 emu::LaneMask exec) {
  RegisterSet suspects = registers.undefined_among(block.values.inputs, exec);
  for (const SitePlan* site : block.sites) {
    const SiteFacts& facts = site->facts;
    const bool is_suspect =
        facts.touches.intersects(suspects) && std::ranges::any_of(site->flow.sources, [&](Register id) {
          return suspects.has(id) && !is_unused_source(facts, id);
        });
    if (is_suspect && !site->flow.needs_no_values()) return false;
    is_suspect ? suspects |= facts.writes : suspects -= facts.writes;
  }
  return true;
}

/// Calls visit(line, lanes), unless all are known to be defined. One private dword of all lanes is one line
/// of the wave's scratch.
template <class Visit>
void for_each_private_line(const PlannedAccess& access, Visit visit) {
  const LocatedAccess& located = access.located;
  if (access.entry.state.scratch.is_defined(located.begin * emu::kWaveSize, located.end * emu::kWaveSize))
    return;
  const LaneAddresses& addresses = located.addresses;
  const auto visit_lanes = [&](uint64_t address, emu::LaneMask lanes) {
    for (uint64_t line = address / 4; line < (address + addresses.width) / 4; ++line) visit(line, lanes);
  };
  if (located.arrangement().span.lowest == located.arrangement().span.highest) {
    visit_lanes(addresses.first, addresses.lanes);
  } else {
    emu::for_each_lane(addresses.lanes,
                       [&](unsigned lane) { visit_lanes(addresses.of_lane(lane), emu::lane_bit(lane)); });
  }
}

RegisterSet scalars_set_by(const emu::InitialRegisters& initial) {
  const size_t sgprs = initial.user_sgprs.size() + std::ranges::count(initial.group_id, true) +
                       initial.group_info + initial.scratch_offset;
  // XNACK_MASK and the trap addresses are the hardware's to set.
  RegisterSet set = RegisterSet::between(0, static_cast<Register>(sgprs)) |
                    RegisterSet::between(isa::kExec, isa::kScalarFileSize);
  if (initial.flat_scratch) set |= RegisterSet::between(isa::kFlatScratch, isa::kFlatScratch + 2);
  return set;
}

}  // namespace

UndefinedCheck::UndefinedCheck(Common& common)
    : common_(common), values_(common.settings, common.reporter), memory_(common.reporter, common.buffers) {
  const Foresight& foresight = common.facts.foresight;
  RegisterSet undefined = RegisterSet::between(0, vgpr(common.settings.vector_file_size()));
  undefined -= scalars_set_by(common.launch.dispatch().registers) | foresight.written_first;
  undefined.for_each([this](Register id) { undefined_at_start_.add(id); });
  RegisterSet in_use = RegisterSet::between(0, kFirstVgpr);
  in_use -= foresight.untouched;
  in_use.for_each([this](Register id) { scalars_in_use_.add(id); });
}

void UndefinedCheck::plan_site(SitePlan& plan) const {
  const isa::Action action = plan.facts.operation.memory.action;
  if (action != isa::Action::load && action != isa::Action::store) return;
  if (common_.source.promise_at(plan.facts.line, action == isa::Action::store) != nullptr)
    plan.stored = Stored::numbers;
  if (common_.source.copies_structure(plan.facts.line)) plan.stored = Stored::structure;
}

void UndefinedCheck::group_begins(const emu::Workgroup& group, GroupState& state) const {
  state.lds.reset();
  for (const emu::Wave& wave : group.waves) {
    state.waves[wave.index].scratch.reset();
    ShadowRegisters& registers = state.waves[wave.index].registers;
    registers.reset(undefined_at_start_);
    if (undefined_at_start_.vgpr_words == 0) continue;
    for (unsigned d = 0; d < common_.launch.dispatch().registers.item_id_dimensions; ++d)
      registers.define(vgpr(d), wave.exec());
  }
}

void UndefinedCheck::before(const Context& at) {
  const FlowPlan& flow = at.plan.flow;
  if (flow.rule != FlowPlan::Rule::memory &&
      !flow.is_clean(at.state.registers, at.facts.lanes_used(at.wave()))) {
    values_.follow(at, flow, at.state.registers);
  }
}

void UndefinedCheck::on_request(const Context& at, AccessEvent& event) {
  const emu::Access& access = event.access;
  // These use registers that their instruction does not list.
  const isa::Encoding encoding = at.facts.instruction.encoding;
  event.may_be_undefined = encoding == isa::Encoding::mimg || encoding == isa::Encoding::flat ||
                           !at.plan.flow.is_clean(at.state.registers, access.lanes);
  if (!event.may_be_undefined) return;
  memory_.check_address(at, access, at.state.registers);
  event.m0_is_set = access.m0 == emu::M0Use::none || check_m0(common_.reporter, at, at.state.registers,
                                                              kM0LdsField, access.m0 == emu::M0Use::limit);
}

void UndefinedCheck::on_access(const Context& at, const AccessEvent& event) {
  const emu::Access& access = event.access;
  // What is read out of range has its finding already.
  if (event.strays != 0 && !access.writes()) return;
  ShadowMemory* memory = access.space == emu::Space::scratch ? &at.state.scratch
                         : access.space == emu::Space::lds   ? &at.group.lds
                                                             : nullptr;
  memory_.follow(
      {at, access, *event.footprint, at.state.registers, memory, event.may_be_undefined, at.plan.stored});
  if (at.facts.is_memory()) return;
  if (const MemoryFlow::InTransit loaded = memory_.take_in_transit(); loaded.lanes != 0) {
    values_.poison(at, at.state.latest->flow, at.state.registers, loaded.lanes, loaded.origin);
  }
}

void UndefinedCheck::after(const Context& at) {
  if (at.plan.flow.rule == FlowPlan::Rule::memory) memory_.deliver(at, at.state.registers);
}

void UndefinedCheck::plan_block(BlockPlan& block) {
  RegisterSet written;
  for (const SitePlan* site : block.sites) {
    for (const Register id : site->flow.sources) {
      if (!written.has(id) && !is_unused_source(site->facts, id)) block.values.inputs.add(id);
    }
    for (const Register id : site->flow.results) block.values.results.add(id);
    written |= site->facts.writes;
    block.values.needs_a_lane |= site->facts.instruction.op == isa::Op::v_readfirstlane_b32;
  }
}

bool UndefinedCheck::vouches_for_block(const BlockEntry& entry) {
  const emu::LaneMask exec = entry.now.wave.exec();
  if (entry.block.values.needs_a_lane && exec == 0) return false;
  reads_only_defined_ = entry.state.registers.are_defined(entry.block.values.inputs, exec);
  return reads_only_defined_ || can_follow_without_values(entry.block, entry.state.registers, exec);
}

// With no undefined register to begin with, only a load could bring one, and it vouches for no such load.
bool UndefinedCheck::is_at_rest(WaveState& state) const {
  return state.registers.are_all_defined(scalars_in_use_);
}

// Its results must be defined already, since it is not known which of them the wave will come to.
bool UndefinedCheck::vouches_for_loop(const LoopEntry& entry) {
  const bool keeps_to_exec = !entry.loop.changes_exec && !entry.loop.needs_a_lane;
  return entry.state.registers.are_defined(entry.loop.registers,
                                           keeps_to_exec ? entry.now.wave.exec() : emu::kAllLanes);
}

bool UndefinedCheck::vouches_for_access(const PlannedAccess& access) {
  const LocatedAccess& located = access.located;
  const bool is_store = access.kind == emu::AccessKind::store;
  if (access.space == emu::Space::global) {
    return is_store || located.buffer->is_defined() ||
           !memory_.may_be_undefined(located.footprint(common_.footprints), nullptr);
  }
  if (access.space == emu::Space::lds) {
    ShadowMemory& lds = access.entry.group.lds;
    lds.reach(located.end);
    return is_store || lds.is_known_to_be_defined(located.end) || is_defined_in(lds, located);
  }
  ShadowMemory& scratch = access.entry.state.scratch;
  scratch.reach(located.end * emu::kWaveSize);
  emu::LaneMask undefined = 0;
  if (!is_store)
    for_each_private_line(
        access, [&](uint64_t line, emu::LaneMask lanes) { undefined |= scratch.undefined_in(line) & lanes; });
  return undefined == 0;
}

[[gnu::noinline]] bool UndefinedCheck::is_defined_in(ShadowMemory& lds, const LocatedAccess& access) {
  return lds.is_defined(access.begin, access.end) ||
         access.all_pieces(common_.footprints, [&lds](const Piece& piece) {
           return (lds.undefined_in(piece.line) & piece.dwords) == 0;
         });
}

[[gnu::noinline]] void UndefinedCheck::define_in(ShadowMemory& lds, const LocatedAccess& access) {
  if (access.is_irregular() && lds.is_defined(access.begin, access.end)) return;
  access.all_pieces(common_.footprints, [&lds](const Piece& piece) {
    lds.define(piece);
    return true;
  });
}

bool UndefinedCheck::vouches_for_batch(const BlockEntry& entry, const LoadBatch& batch) {
  return std::ranges::all_of(batch.bases(), [&](const LoadBatch::Base& base) {
    entry.group.lds.reach(base.end());
    return entry.group.lds.is_defined(base.begin(), base.end());
  });
}

bool UndefinedCheck::ignores_input(const PlannedAccess& access) {
  return access.located.buffer->is_defined();
}

void UndefinedCheck::pass_access(const PlannedAccess& access) {
  if (access.kind != emu::AccessKind::store) return;
  const LocatedAccess& located = access.located;
  if (access.space == emu::Space::scratch) {
    for_each_private_line(
        access, [&](uint64_t line, emu::LaneMask lanes) { access.entry.state.scratch.define(line, lanes); });
  } else if (access.space == emu::Space::lds) {
    if (!access.entry.group.lds.is_known_to_be_defined(located.end))
      define_in(access.entry.group.lds, located);
  } else if (!located.buffer->is_defined()) {
    memory_.define(located.footprint(common_.footprints), nullptr);
  }
}

void UndefinedCheck::pass_block(const BlockEntry& entry) {
  if (!reads_only_defined_) return follow_without_values(entry);
  entry.state.registers.define(entry.block.values.results, entry.now.wave.exec());
}

[[gnu::noinline]] void UndefinedCheck::follow_without_values(const BlockEntry& entry) {
  const emu::LaneMask exec = entry.now.wave.exec();
  ShadowRegisters& registers = entry.state.registers;
  for (SitePlan* site : entry.block.sites) {
    if (!site->flow.needs_no_values()) {
      for (const Register id : site->flow.results) registers.define(id, exec);
    } else if (!site->flow.is_clean(registers, site->facts.lanes_used(entry.now.wave))) {
      values_.follow(context_of(entry.now, *site, entry.state, entry.group), site->flow, registers);
    }
  }
}

}  // namespace gcn::check
