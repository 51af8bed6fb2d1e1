#include "emu/check/source/collectives.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "emu/check/state.hpp"

namespace gcn::check {
namespace {

constexpr emu::FindingKind kDivergence = emu::FindingKind::barrier_divergence;

bool is_collective(const emu::Mark* mark) {
  using enum emu::MarkKind;
  return mark != nullptr && (mark->kind == barrier || mark->kind == copy || mark->kind == wait);
}

const char* noun_for(const emu::Mark& mark) {
  return mark.kind == emu::MarkKind::barrier ? "barrier" : mark.kind == emu::MarkKind::copy ? "copy" : "wait";
}

Severity severity_of_absence(const emu::Mark& mark) {
  return mark.may_be_left_early ? Severity::note : Severity::error;
}

const char* advice_on_absence(const emu::Mark& mark) {
  return mark.may_be_left_early ? "GCN lets the others go on, but OpenCL leaves it undefined"
                                : "all of a workgroup must reach it, or none";
}

/// An event is left out: each wave numbers its own.
auto arguments_in(const Context& at, unsigned lane) {
  decltype(GroupCollectives::Call::arguments) arguments{};
  for (size_t index = 0; index < std::min(arguments.size(), at.plan.mark->operands.size()); ++index)
    arguments[index] = operand_of(*at.plan.mark, index, at.wave(), lane);
  return arguments;
}

[[gnu::noinline]] GroupCollectives::Call call_at(const Context& at) {
  return {at.plan.mark, at.place(at.wave().exec()), arguments_in(at, first_lane(at.wave().exec()))};
}

}  // namespace

void CollectiveCheck::plan_site(SitePlan& plan) {
  plan.is_collective = is_collective(plan.mark);
  plan.is_constant_collective =
      plan.is_collective && std::ranges::all_of(plan.mark->operands, &emu::MarkOperand::is_constant);
}

bool CollectiveCheck::vouches_for_site(const SitePlan& plan) {
  return !plan.is_collective || (plan.mark->kind == emu::MarkKind::barrier && plan.is_constant_collective);
}

void CollectiveCheck::group_begins(const emu::Workgroup& group, GroupState& state) const {
  if (!is_on_) return;
  GroupCollectives& collectives = state.collectives;
  collectives.waves.resize(group.waves.size());
  for (const emu::Wave& wave : group.waves) {
    GroupCollectives::Progress& progress = collectives.waves[wave.index];
    progress.items = wave.exec();
    progress.calls = progress.missed.lanes = 0;
    progress.has_ended = false;
  }
  collectives.calls.clear();
  collectives.first_call = collectives.calls_due = 0;
  collectives.waves_alive = static_cast<uint32_t>(group.waves.size());
  collectives.are_out_of_step = false;
}

void CollectiveCheck::before(const Context& at) {
  const emu::Mark* mark = at.plan.mark;
  if (!at.plan.is_collective || at.wave().exec() == 0) return;
  GroupCollectives& group = at.group.collectives;
  GroupCollectives::Progress& wave = group.waves[at.wave().index];
  const bool is_plain =
      at.wave().exec() == wave.items && wave.missed.lanes == 0 && at.plan.is_constant_collective;
  if (!is_plain && !group.are_out_of_step) check_lanes(at, group);
  if (group.are_out_of_step) return;

  const uint64_t index = wave.calls++ - group.first_call;
  if (index == group.calls.size()) {
    add_call(at, group);
  } else if (!is_plain || group.calls[index].mark != mark) {
    compare(group.calls[index], call_at(at), group);
  }
  if (--group.calls_due != 0) return;
  group.first_call += group.calls.size();
  group.calls.clear();
}

[[gnu::noinline]] void CollectiveCheck::add_call(const Context& at, GroupCollectives& group) {
  group.calls.push_back(call_at(at));
  group.calls_due += group.waves_alive;
  if (group.waves_alive == group.waves.size()) return;
  for (const GroupCollectives::Progress& wave : group.waves) {
    if (wave.has_ended) report_absent_wave(group.calls.back(), wave, group);
  }
}

// Lanes that miss a call may merely have returned. Once they turn up at a later one, they had not.
[[gnu::noinline]] void CollectiveCheck::check_lanes(const Context& at, GroupCollectives& group) {
  const emu::Mark& mark = *at.plan.mark;
  const emu::LaneMask present = at.wave().exec();
  GroupCollectives::Progress& wave = group.waves[at.wave().index];
  if (const emu::LaneMask back = wave.missed.lanes & present; back != 0) {
    wave.missed.lanes = back;
    group.are_out_of_step = true;
    return reporter_.report({kDivergence, wave.missed, at.place(back), "what they reach"}, [&] {
      return fmt::format(
          "some work-items skip this and reach a later {}; all of a workgroup must reach the same barriers",
          noun_for(mark));
    });
  }
  wave.missed = at.place(wave.items & ~present);
  if (wave.missed.lanes != 0) {
    reporter_.report({.kind = kDivergence, .place = wave.missed, .severity = severity_of_absence(mark)}, [&] {
      return fmt::format("some work-items of the workgroup do not reach this {}; {}", noun_for(mark),
                         advice_on_absence(mark));
    });
  }
  if (at.plan.is_constant_collective) return;
  const auto usual = arguments_in(at, first_lane(present));
  emu::LaneMask others = 0;
  emu::for_each_lane(
      present, [&](unsigned lane) { others |= arguments_in(at, lane) != usual ? emu::lane_bit(lane) : 0; });
  if (others != 0)
    compare({&mark, at.place(present & ~others), usual},
            {&mark, at.place(others), arguments_in(at, first_lane(others))}, group);
}

[[gnu::noinline]] void CollectiveCheck::compare(const Call& first, const Call& own, GroupCollectives& group) {
  if (first.mark->number != own.mark->number) {
    group.are_out_of_step = true;
    reporter_.report({kDivergence, first.place, own.place, "where the other wave is"}, [&] {
      return fmt::format(
          "waves {} and {} of one workgroup reach different barriers or copies; all of it must reach the "
          "same ones",
          first.place.wave, own.place.wave);
    });
  } else if (first.arguments != own.arguments) {
    reporter_.report({kDivergence, own.place}, [&] {
      return fmt::format(
          "work-items of one workgroup pass different arguments to this {}; it is one call for all of them",
          noun_for(*own.mark));
    });
  }
}

[[gnu::noinline]] void CollectiveCheck::report_absent_wave(const Call& call,
                                                           const GroupCollectives::Progress& absent,
                                                           GroupCollectives& group) {
  if (group.are_out_of_step) return;
  group.are_out_of_step = !call.mark->may_be_left_early;
  reporter_.report(
      {kDivergence, call.place, absent.end, "where the other wave ended", severity_of_absence(*call.mark)},
      [&] {
        return fmt::format("wave {} ended without reaching this {}; {}", absent.end.wave,
                           noun_for(*call.mark), advice_on_absence(*call.mark));
      });
}

void CollectiveCheck::wave_ends(const emu::Running& now, GroupState& state) {
  if (!is_on_) return;
  GroupCollectives& group = state.collectives;
  GroupCollectives::Progress& wave = group.waves[now.wave.index];
  const SitePlan* last = state.waves[now.wave.index].latest;
  wave.has_ended = true;
  wave.end = now.wave.place(last != nullptr ? last->facts.site.pc : now.wave.pc, wave.items);
  const uint64_t next = wave.calls - group.first_call;
  --group.waves_alive;
  group.calls_due -= group.calls.size() - next;
  if (next < group.calls.size()) report_absent_wave(group.calls[next], wave, group);
}

}  // namespace gcn::check
