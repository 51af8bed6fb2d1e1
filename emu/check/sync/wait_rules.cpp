#include "emu/check/sync/wait_rules.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace gcn::check {
namespace {

Queue queue_of(const SiteFacts& facts) {
  const isa::Counters counters = facts.operation.counters;
  switch (facts.operation.unit) {
    case isa::Unit::vector_memory: return counters.vm ? Queue::vector_memory : Queue::none;
    case isa::Unit::lds: return facts.instruction.gds ? Queue::gds : Queue::lds;
    case isa::Unit::exports: return Queue::exports;
    default: return counters.lgkm ? Queue::unordered : Queue::none;
  }
}

}  // namespace

WaitPlan::WaitPlan(const SiteFacts& site, const isa::Target& target)
    : queue(queue_of(site)),
      is_vector(site.is_vector()),
      fills_registers(site.instruction.dst),
      busy(site.writes),
      facts(site) {
  if (site.instruction.op == isa::Op::s_waitcnt) {
    const isa::WaitCounts limits = isa::WaitCounts::limits(target);
    waits = true;
    counts = isa::WaitCounts::unpack(target, site.instruction.immediate);
    for (const auto counter : {&isa::WaitCounts::vm, &isa::WaitCounts::exp, &isa::WaitCounts::lgkm}) {
      if (counts.*counter == limits.*counter) counts.*counter = UINT32_MAX;
    }
  }
  const bool late_reader = queue == Queue::gds || queue == Queue::exports ||
                           (queue == Queue::vector_memory && target.stores_read_data_late);
  if (!late_reader) return;
  for (const isa::Operand& operand : site.instruction.data) data.add(operand);
  holds_data = !data.empty();
  busy |= data;
}

PendingAccess::Conflict PendingAccess::conflict_with(const WaitPlan& later) const {
  const SiteFacts& facts = later.facts;
  if (facts.reads.intersects(plan->facts.writes)) return Conflict::reads_result;
  const bool lands_later = later.queue == queue && queue != Queue::unordered;
  if (lands_later) return Conflict::none;
  if (facts.writes.intersects(plan->facts.writes)) return Conflict::overwrites_result;
  const bool may_be_unread = holds_data && exports_after < kMostHoldingData;
  return may_be_unread && facts.writes.intersects(plan->data) ? Conflict::overwrites_data : Conflict::none;
}

std::string PendingAccess::sufficient_wait(const isa::Target& target) const {
  const isa::WaitCounts limits = isa::WaitCounts::limits(target);
  const bool vm = queue == Queue::vector_memory;
  return fmt::format("s_waitcnt {}({})", vm ? "vmcnt" : "lgkmcnt",
                     std::min(successors_in_order(), (vm ? limits.vm : limits.lgkm) - 1));
}

std::string PendingAccess::describe(Conflict conflict, const WaitPlan& later,
                                    const isa::Target& target) const {
  const std::string_view mnemonic = plan->facts.operation.form(target).mnemonic;
  if (conflict == Conflict::overwrites_data) {
    return fmt::format(
        "{} is overwritten while {} may not have read it yet; put `s_waitcnt expcnt({})` before this "
        "instruction",
        register_name((later.facts.writes & plan->data).first()), mnemonic, exports_after);
  }
  const bool reads = conflict == Conflict::reads_result;
  return fmt::format(
      "{} is {} while {} may not have filled it yet; put `{}` before this instruction",
      register_name(((reads ? later.facts.reads : later.facts.writes) & plan->facts.writes).first()),
      reads ? "read" : "overwritten", mnemonic, sufficient_wait(target));
}

}  // namespace gcn::check
