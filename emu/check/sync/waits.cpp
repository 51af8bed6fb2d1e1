#include "emu/check/sync/waits.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "emu/check/names.hpp"

namespace gcn::check {
namespace {

/// More than the counters can hold together. A wave stalls at full counters, so the oldest is then complete.
constexpr size_t kMaxInFlight = 96;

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

void Scoreboard::reset() {
  in_flight_.clear();
  busy_ = {};
  flat_lds_lanes_ = 0;
  filling_ = {};
}

void Scoreboard::note_lds_access(const SiteFacts& facts, const emu::Access& access) {
  if (!facts.instruction.lds) {
    flat_lds_lanes_ |= access.lanes;
  } else if (access.writes()) {
    emu::for_each_lane(access.performed(), [&](unsigned lane) {
      filling_.begin = std::min(filling_.begin, static_cast<uint32_t>(access.address[lane]));
      filling_.end = std::max(filling_.end, static_cast<uint32_t>(access.address[lane] + access.bytes));
    });
  }
}

void Scoreboard::issue(const WaitPlan& plan, emu::LaneMask exec) {
  if (plan.holds_data) ++exports_;
  const emu::LaneMask lanes = plan.is_vector ? exec : emu::kAllLanes;
  if (flat_lds_lanes_ != 0) add(plan, Queue::unordered, flat_lds_lanes_);
  if (flat_lds_lanes_ == 0 || flat_lds_lanes_ != lanes) add(plan, plan.queue, lanes & ~flat_lds_lanes_);
  flat_lds_lanes_ = 0;
  filling_ = {};
}

inline void Scoreboard::add(const WaitPlan& plan, Queue queue, emu::LaneMask lanes) {
  const uint32_t number = ++issued_[static_cast<size_t>(queue)];
  if (!plan.fills_registers && !plan.holds_data && filling_.end == 0) return;
  if (in_flight_.size() == kMaxInFlight) in_flight_.erase(in_flight_.begin());
  in_flight_.push_back({&plan, lanes, queue, number, exports_, plan.holds_data, filling_});
  busy_ |= plan.busy;
}

// An operation is complete once its counter is down to the number of those that cannot overtake it.
uint32_t Scoreboard::issued_after(const InFlight& operation) const {
  if (operation.queue == Queue::unordered) return 0;
  return issued_[static_cast<size_t>(operation.queue)] - operation.number;
}

void Scoreboard::retire(const isa::WaitCounts& counts) {
  auto kept = in_flight_.begin();
  for (InFlight& operation : in_flight_) {
    if (operation.holds_data && counts.exp <= exports_after(operation)) operation.holds_data = false;
    const unsigned count = operation.queue == Queue::vector_memory ? counts.vm : counts.lgkm;
    if (operation.queue == Queue::exports ? operation.holds_data : count > issued_after(operation))
      *kept++ = operation;
  }
  in_flight_.erase(kept, in_flight_.end());
  update_busy();
}

void Scoreboard::update_busy() {
  RegisterSet busy;
  for (const InFlight& operation : in_flight_) {
    const WaitPlan& plan = *operation.plan;
    busy |= operation.holds_data == plan.holds_data ? plan.busy : plan.facts.writes;
  }
  busy_ = busy;
}

std::string Scoreboard::wait_for(const InFlight& operation, const isa::Target& target) const {
  const isa::WaitCounts limits = isa::WaitCounts::limits(target);
  const bool vm = operation.queue == Queue::vector_memory;
  return fmt::format("s_waitcnt {}({})", vm ? "vmcnt" : "lgkmcnt",
                     std::min(issued_after(operation), (vm ? limits.vm : limits.lgkm) - 1));
}

// What was reported counts as complete, so that one missing wait is one finding.
void Scoreboard::examine(const Moment& moment, const WaitPlan& plan, Reporter& reporter) {
  const auto conflicts = [&](const InFlight& operation) {
    return report_conflict(moment, plan, operation, reporter);
  };
  if (std::erase_if(in_flight_, conflicts) != 0) update_busy();
}

bool Scoreboard::report_conflict(const Moment& moment, const WaitPlan& plan, const InFlight& operation,
                                 Reporter& reporter) const {
  const SiteFacts& facts = plan.facts;
  const SiteFacts& pending = operation.plan->facts;
  const bool lands_later = plan.queue == operation.queue && plan.queue != Queue::unordered;
  const bool reads = facts.reads.intersects(pending.writes);
  const bool overwrites = !lands_later && facts.writes.intersects(pending.writes);
  const bool spoils_data =
      !lands_later && operation.holds_data && facts.writes.intersects(operation.plan->data);
  if (!reads && !overwrites && !spoils_data) return false;
  const emu::LaneMask shared_lanes = facts.lanes_used(moment.wave()) & operation.lanes;
  if (shared_lanes == 0) return false;

  const emu::LaneMask lanes = shared_lanes & moment.wave().exec();
  const isa::Target& target = reporter.launch().dispatch().target;
  const Sighting sighting{emu::FindingKind::missing_waitcnt, moment.place(lanes),
                          moment.place_of(pending, lanes), "the pending instruction"};
  reporter.report(sighting, [&] {
    const std::string_view mnemonic = pending.operation.form(target).mnemonic;
    if (!reads && !overwrites) {
      return fmt::format(
          "{} is overwritten while {} may not have read it yet; put `s_waitcnt expcnt({})` before "
          "this instruction",
          register_name((facts.writes & operation.plan->data).first()), mnemonic,
          std::min(exports_after(operation), isa::WaitCounts::limits(target).exp - 1));
    }
    return fmt::format("{} is {} while {} may not have filled it yet; put `{}` before this instruction",
                       register_name(((reads ? facts.reads : facts.writes) & pending.writes).first()),
                       reads ? "read" : "overwritten", mnemonic, wait_for(operation, target));
  });
  return true;
}

void Scoreboard::check_lds(const Moment& moment, const emu::Access& access, const emu::Wave& owner,
                           Reporter& reporter) const {
  const bool own = owner.index == moment.wave().index;
  if (own && moment.facts.instruction.lds && access.writes()) return;
  for (const InFlight& operation : in_flight_) {
    if (operation.fills.end == 0) continue;
    emu::LaneMask lanes = 0;
    emu::for_each_lane(access.performed(), [&](unsigned lane) {
      const uint64_t address = access.address[lane];
      if (address < operation.fills.end && address + access.bytes > operation.fills.begin)
        lanes |= emu::lane_bit(lane);
    });
    if (lanes == 0) continue;
    const SiteFacts& pending = operation.plan->facts;
    const Sighting sighting{emu::FindingKind::missing_waitcnt, moment.place(lanes),
                            owner.place(pending.site.pc, operation.lanes), "the pending instruction"};
    reporter.report(sighting, [&] {
      const isa::Target& target = reporter.launch().dispatch().target;
      return fmt::format("{} at {}, which {} may not have filled yet; put `{}` before {}", describe(access),
                         describe_address(reporter.launch(), access.space, access.address[first_lane(lanes)]),
                         pending.operation.form(target).mnemonic, wait_for(operation, target),
                         own ? "this instruction" : "the barrier");
    });
  }
}

}  // namespace gcn::check
