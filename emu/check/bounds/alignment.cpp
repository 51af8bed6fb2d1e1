#include "emu/check/bounds/alignment.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "emu/check/fast/load_batch.hpp"
#include "emu/check/fast/planned_access.hpp"
#include "emu/check/names.hpp"
#include "emu/check/state.hpp"

namespace gcn::check {
namespace {

constexpr uint32_t kWidestVectorAccess = 16;

std::string advice_for(const emu::AlignmentPromise& promise) {
  const size_t digits = promise.type.find_first_of("0123456789");
  if (digits == std::string::npos) return "align the address, or move the bytes one by one";
  return fmt::format("use v{}{}, which needs only the alignment of one element",
                     promise.is_store ? "store" : "load", promise.type.substr(digits));
}

void report_broken_promise(const emu::Place& place, emu::Space space, uint64_t address,
                           const emu::AlignmentPromise& promise, Reporter& reporter) {
  reporter.report({emu::FindingKind::misaligned, place}, [&] {
    return fmt::format("{} through a pointer to {} at {}, which is not aligned to {} bytes; {}",
                       promise.is_store ? "store" : "load", promise.type,
                       describe_address(reporter.launch(), space, address), promise.alignment,
                       advice_for(promise));
  });
}

/// The lanes whose bytes lie on both sides of a multiple of `alignment`.
emu::LaneMask lanes_crossing(const emu::Access& access, uint64_t alignment) {
  emu::LaneMask lanes = 0;
  emu::for_each_lane(access.performed(), [&](unsigned lane) {
    if (access.address[lane] % alignment + access.bytes > alignment) lanes |= emu::lane_bit(lane);
  });
  return lanes;
}

/// The lanes that lie as far from a multiple of `alignment` as `model` does.
emu::LaneMask lanes_like(const emu::Access& access, unsigned model, uint64_t alignment) {
  emu::LaneMask lanes = 0;
  emu::for_each_lane(access.lanes, [&](unsigned lane) {
    lanes |= emu::LaneMask{((access.address[lane] ^ access.address[model]) & (alignment - 1)) == 0} << lane;
  });
  return lanes;
}

bool may_break_promise(const SitePlan& plan, emu::Space space, unsigned bytes, uint64_t address_bits) {
  return plan.promise != nullptr && space != emu::Space::scratch &&
         PromiseCheck::may_break(bytes, address_bits, *plan.promise);
}

void report_rounding(const ProgramPoint& point, const emu::Access& access,
                     const emu::AlignmentPromise* promise, Reporter& reporter) {
  reporter.report({emu::FindingKind::misaligned, point.place(access.rounded_down)}, [&] {
    const unsigned lane = first_lane(access.rounded_down);
    const unsigned lost = access.misalignment[lane];
    return fmt::format("{} at {} is misaligned; {} rounds the address down by {} byte{}{}", describe(access),
                       describe_address(reporter.launch(), access.space, access.address[lane] + lost),
                       reporter.launch().dispatch().target.name, lost, lost == 1 ? "" : "s",
                       promise != nullptr ? "; " + advice_for(*promise) : "");
  });
}

}  // namespace

[[gnu::noinline]] void PromiseCheck::check(const ProgramPoint& point, const emu::Access& access,
                                           const Footprint& footprint, const emu::AlignmentPromise& promise,
                                           Reporter& reporter) {
  if (access.bytes < promise.size) gather(point, access, promise, reporter);
  if (access.bytes < std::min(promise.size, kWidestVectorAccess)) return;
  if ((footprint.address_bits & (std::bit_ceil(access.bytes) - 1U)) == 0) return;
  const emu::LaneMask lanes = lanes_crossing(access, promise.alignment);
  if (lanes == 0) return;
  // The fragment that crosses is mostly the last of its vector.
  const uint64_t address = access.address[first_lane(lanes)];
  const uint64_t begin = address - (promise.size - access.bytes);
  const bool whole = access.bytes == promise.size;
  report_broken_promise(point.place(lanes), access.space,
                        whole ? address : std::max(begin, address - address % promise.alignment), promise,
                        reporter);
  std::erase_if(open_, [&](const Fragments& fragments) { return fragments.promise == &promise; });
}

void PromiseCheck::gather(const ProgramPoint& point, const emu::Access& access,
                          const emu::AlignmentPromise& promise, Reporter& reporter) {
  auto fragments = std::find_if(open_.begin(), open_.end(),
                                [&](const Fragments& open) { return open.promise == &promise; });
  if (fragments == open_.end()) fragments = open_.insert(open_.end(), Fragments{});
  const bool runs_again = fragments->first == &point.facts && fragments->executed != point.wave().executed;
  if (runs_again || fragments->lanes != access.lanes) {
    if (fragments->promise != nullptr) judge(point.wave(), *fragments, reporter);
    *fragments = {&promise, &point.facts, point.wave().executed, access.space, access.lanes};
    const emu::LaneMask alike = lanes_like(access, first_lane(access.lanes), promise.alignment);
    const emu::LaneMask others = access.lanes & ~alike;
    fragments->spans = {
        Span{alike}, Span{others != 0 ? lanes_like(access, first_lane(others), promise.alignment) : alike}};
  }
  for (Span& span : fragments->spans) {
    const uint64_t address = access.address[first_lane(span.lanes)];
    span = {span.lanes, std::min(span.begin, address), std::max(span.end, address + access.bytes),
            span.bytes + access.bytes};
  }
}

// Fragments that span whole vectors begin where a vector does.
[[gnu::noinline]] void PromiseCheck::judge(const emu::Wave& wave, const Fragments& fragments,
                                           Reporter& reporter) {
  const emu::AlignmentPromise& promise = *fragments.promise;
  for (const Span& span : fragments.spans) {
    const uint64_t length = span.end - span.begin;
    const bool whole_vectors = length == promise.size || (length == span.bytes && length % promise.size == 0);
    if (!whole_vectors || span.begin % promise.alignment == 0) continue;
    return report_broken_promise(wave.place(fragments.first->site.pc, span.lanes), fragments.space,
                                 span.begin, promise, reporter);
  }
}

void PromiseCheck::finish(const emu::Wave& wave, Reporter& reporter) {
  for (const Fragments& fragments : open_) judge(wave, fragments, reporter);
  open_.clear();
}

void AlignmentCheck::plan_site(SitePlan& plan) const {
  const isa::Action action = plan.facts.operation.memory.action;
  if (action == isa::Action::load || action == isa::Action::store)
    plan.promise = common_.source.promise_at(plan.facts.line, action == isa::Action::store);
  if (!plan.plain) return;
  plan.may_break_promise = may_break_promise(plan, plan.plain->space, plan.plain->shape.bytes, 0);
  if (may_break_promise(plan, plan.plain->space, plan.plain->shape.bytes, UINT64_MAX))
    plan.promised_bits = plan.promise->alignment - 1;
}

// A permute makes no access, but has an address all the same.
void AlignmentCheck::before(const Context& at) {
  if (!permutes_lanes(at.facts.instruction.op)) return;
  const isa::Instruction& instruction = at.facts.instruction;
  const auto address_of = [&](unsigned lane) {
    return at.wave().vgpr[instruction.address.index][lane] + static_cast<uint32_t>(instruction.offset);
  };
  emu::LaneMask lanes = 0;
  emu::for_each_lane(at.wave().exec() & ~at.state.registers.undefined(register_of(instruction.address)),
                     [&](unsigned lane) {
                       if (address_of(lane) % 4 != 0) lanes |= emu::lane_bit(lane);
                     });
  if (lanes == 0) return;
  common_.reporter.report({emu::FindingKind::misaligned, at.place(lanes)}, [&] {
    const uint32_t address = address_of(first_lane(lanes));
    return fmt::format(
        "the address {} is rounded down to that of lane {}; it counts bytes, so multiply a lane number by 4",
        address, address / 4 % emu::kWaveSize);
  });
}

void AlignmentCheck::on_request(const Context& at, AccessEvent& event) {
  if (event.access.rounded_down != 0 && event.m0_is_set)
    report_rounding(at, event.access, at.plan.promise, common_.reporter);
}

void AlignmentCheck::on_access(const Context& at, const AccessEvent& event) {
  if (!may_break_promise(at.plan, event.access.space, event.access.bytes, event.footprint->address_bits))
    return;
  at.state.promises.check(at, event.access, *event.footprint, *at.plan.promise, common_.reporter);
}

void AlignmentCheck::wave_ends(const emu::Running& now, GroupState& state) {
  state.waves[now.wave.index].promises.finish(now.wave, common_.reporter);
}

void AlignmentCheck::plan_block(BlockPlan& block) {
  for (const SitePlan* site : block.sites) {
    if (!permutes_lanes(site->facts.instruction.op)) continue;
    block.permutes.push_back(&site->facts.instruction);
    block.inspected.add(site->facts.instruction.address);
  }
}

bool AlignmentCheck::vouches_for_operands(const BlockEntry& entry) const {
  const emu::Wave& wave = entry.now.wave;
  for (const isa::Instruction* permute : entry.block.permutes) {
    const uint32_t offset = -static_cast<uint32_t>(permute->offset);
    if (common_.scans.span(wave.vgpr[permute->address.index], offset, wave.exec()).bits % 4 != 0)
      return false;
  }
  return true;
}

bool AlignmentCheck::vouches_for_batch(const BlockEntry& /*entry*/, const LoadBatch& batch) {
  return std::ranges::none_of(batch.bases(), [](const LoadBatch::Base& base) {
    return ((base.addresses.first | base.span.bits) & base.promised_bits) != 0;
  });
}

bool AlignmentCheck::ignores_input(const PlannedAccess& access) {
  return !access.located.plan.may_break_promise;
}

[[gnu::noinline]] void AlignmentCheck::check_promise(PlannedAccess access) {
  const Context at = access.at();
  at.state.promises.check(at, access.record(common_.scans), access.located.footprint(common_.footprints),
                          *at.plan.promise, common_.reporter);
}

void AlignmentCheck::pass_access(const PlannedAccess& access) {
  const LocatedAccess& located = access.located;
  if (located.plan.may_break_promise ||
      ((located.addresses.first | located.arrangement().span.bits) & located.plan.promised_bits) != 0)
    check_promise(access);
}

}  // namespace gcn::check
