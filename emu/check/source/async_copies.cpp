#include "emu/check/source/async_copies.hpp"

#include <fmt/core.h>

#include "emu/check/state.hpp"

namespace gcn::check {
namespace {

/// A loop that never waits would otherwise make each access slower than the last.
constexpr size_t kMostPendingCopies = 256;

PendingCopy copy_begun_at(const Context& at) {
  const emu::Mark& mark = *at.plan.mark;
  const auto operand = [&](emu::CopyOperand which) -> uint64_t {
    return operand_of(mark, which, at.wave(), first_lane(at.wave().exec()));
  };
  const PendingCopy::Side local{emu::Space::lds, operand(emu::kCopyLocal), mark.size};
  const PendingCopy::Side global{emu::Space::global,
                                 operand(emu::kCopyGlobalHigh) << 32 | operand(emu::kCopyGlobalLow),
                                 mark.size * operand(emu::kCopyStride)};
  return {.place = at.place(at.wave().exec()),
          .event = static_cast<uint32_t>(operand(emu::kCopyEvent)),
          .element_size = mark.size,
          .count = operand(emu::kCopyCount),
          .source = mark.is_store ? local : global,
          .destination = mark.is_store ? global : local};
}

}  // namespace

bool PendingCopy::overlaps(const Side& side, const emu::Access& access, unsigned lane) const {
  const uint64_t first = access.address[lane], last = first + access.bytes - 1;
  if (access.space != side.space || count == 0 || last < side.begin) return false;
  // The last element that begins at or before the access's last byte.
  const uint64_t element = side.stride == 0 ? 0 : std::min((last - side.begin) / side.stride, count - 1);
  return first < side.begin + element * side.stride + element_size;
}

bool AsyncCopyCheck::vouches_for_site(const SitePlan& plan) {
  using enum emu::MarkKind;
  return plan.mark == nullptr ||
         (plan.mark->kind != copy && plan.mark->kind != wait && plan.mark->kind != awaited_event);
}
bool AsyncCopyCheck::vouches_for_block(const BlockEntry& entry) { return entry.state.copies.empty(); }

bool AsyncCopyCheck::is_at_rest(WaveState& state) { return state.copies.empty(); }

void AsyncCopyCheck::group_begins(const emu::Workgroup& group, GroupState& state) {
  for (const emu::Wave& wave : group.waves) state.waves[wave.index].copies.clear();
}

void AsyncCopyCheck::before(const Context& at) {
  const emu::Mark* mark = at.plan.mark;
  if (mark == nullptr || at.wave().exec() == 0) return;
  std::vector<PendingCopy>& copies = at.state.copies;
  if (mark->kind == emu::MarkKind::copy && copies.size() < kMostPendingCopies)
    copies.push_back(copy_begun_at(at));
  if (mark->kind == emu::MarkKind::wait)
    std::erase_if(copies, [](const PendingCopy& copy) { return copy.is_awaited; });
  if (mark->kind == emu::MarkKind::awaited_event) await_event(at);
}

void AsyncCopyCheck::await_event(const Context& at) {
  const emu::Mark& mark = *at.plan.mark;
  const emu::LaneMask lanes = at.wave().exec();
  const uint32_t event = operand_of(mark, 0, at.wave(), first_lane(lanes));
  emu::LaneMask others = 0;
  emu::for_each_lane(lanes, [&](unsigned lane) {
    others |= operand_of(mark, 0, at.wave(), lane) != event ? emu::lane_bit(lane) : 0;
  });
  if (others != 0) {
    reporter_.report({emu::FindingKind::barrier_divergence, at.place(others)}, [] {
      return "work-items of one workgroup wait for different events; it is one call for all of them";
    });
  } else if (!mark.operands.empty() && (event & emu::kEventBit) == 0) {
    reporter_.report({emu::FindingKind::unwaited_copy, at.place(lanes)},
                     [] { return "this waits for an event that no asynchronous copy has given"; });
  }
  for (PendingCopy& copy : at.state.copies)
    copy.is_awaited |= mark.operands.empty() || others != 0 || copy.event == event;
}

void AsyncCopyCheck::on_access(const Context& at, const AccessEvent& event) {
  const emu::Access& access = event.access;
  // The copy that is being made is the last. It may use an earlier one's memory as any other access may.
  const bool is_copying = at.marks().is_copy;
  for (const PendingCopy& copy : at.state.copies) {
    if (is_copying && &copy == &at.state.copies.back()) break;
    emu::LaneMask lanes = 0;
    emu::for_each_lane(access.performed(), [&](unsigned lane) {
      if (copy.overlaps(copy.destination, access, lane) ||
          (access.writes() && copy.overlaps(copy.source, access, lane)))
        lanes |= emu::lane_bit(lane);
    });
    if (lanes == 0) continue;
    reporter_.report(
        {emu::FindingKind::unwaited_copy, copy.place, at.place(lanes), "the access that comes too early"},
        [&] {
          return fmt::format(
              "memory of this asynchronous copy is {} before wait_group_events has waited for its event",
              access.writes() ? "changed" : "read");
        });
  }
}

void AsyncCopyCheck::wave_ends(const emu::Running& now, GroupState& state) {
  for (const PendingCopy& copy : state.waves[now.wave.index].copies) {
    reporter_.report({emu::FindingKind::unwaited_copy, copy.place},
                     [] { return "the kernel ends without wait_group_events for this asynchronous copy"; });
  }
}

}  // namespace gcn::check
