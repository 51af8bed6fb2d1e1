#include "emu/check/launch_checker.hpp"

#include <utility>

#include "emu/check/undefined/undefined_use.hpp"

namespace gcn::check {
namespace {

constexpr uint32_t kIndexingModes = emu::Mode::kGprIndexing | emu::Mode::kSkipVector;
/// The bits of M0 that MODE.GPR_IDX_EN uses.
constexpr uint32_t kM0IndexField = 0xf0ff;

}  // namespace

std::unique_ptr<SitePlan> LaunchChecker::make_plan(const emu::Site& site,
                                                   const isa::Instruction& instruction) {
  const emu::Module& module = common_.launch.module();
  const isa::Target& target = common_.settings.target;
  auto plan =
      std::make_unique<SitePlan>(SiteFacts(target, site, instruction, module.line_at(site.pc)), target);
  plan->facts.authorship = module.authorship_at(site.pc);
  const bool is_memory = plan->facts.is_memory();
  if (is_memory || emu::is_call(instruction.op))
    plan->facts.marks = common_.source.access_at(module.to_object(site.pc));
  if (is_memory || plan->facts.alu_reads_lds()) {
    const std::lock_guard lock(common_.facts.mutex);
    plan->paths = &common_.facts.paths->of_access(module.to_object(site.pc), site.instruction);
  }
  if (instruction.op == isa::Op::s_barrier) {
    const std::lock_guard lock(common_.facts.mutex);
    plan->lds_uses_behind =
        common_.facts.paths->lds_uses_behind(module.to_object(site.pc), module.program().facts());
  }
  plan->may_be_discarded = plan->paths != nullptr && plan->paths->may_be_discarded();
  plan->mark = module.program().facts().mark_at(module.to_object(site.pc));
  plan->fence = fence_of(plan->mark);
  plan->plain = PlainAccess::of(plan->facts, common_.settings);
  checks_.each([&](auto& one) { one.plan_site(*plan); });
  return plan;
}

void LaunchChecker::forget_plans() {
  spare_group_.reset();
  calls_.clear();
  indexed_plans_.clear();
  plans_.clear();
}

emu::Interest LaunchChecker::subscribe(const emu::Site& site) {
  if (site.number >= plans_.size()) plans_.resize(site.number + 1);
  const SitePlan& plan = *(plans_[site.number] = make_plan(site, site.instruction));
  common_.reporter.note_site(site);
  if (emu::is_call(site.instruction.op)) calls_[site.pc] = &plan.facts;
  return {.before = true,
          .accesses = plan.facts.is_memory() || plan.facts.alu_reads_lds(),
          .after = plan.facts.is_memory() || plan.waits.queue != Queue::none ||
                   emu::may_call_or_return(site.instruction.op),
          .role = role_in_block(plan)};
}

inline void LaunchChecker::check_instruction(const Context& at) {
  at.state.latest = &at.plan;
  at.state.skipped = false;
  checks_.each([&](auto& one) { one.before(at); });
  if (at.facts.instruction.op == isa::Op::s_barrier)
    checks_.each([&](auto& one) { one.reaches_barrier(at); });
}

void LaunchChecker::before(const emu::Running& now, const emu::Site& site) {
  SitePlan& plan = *plans_[site.number];
  if (plan.has_doubtful_registers || now.wave.mode.has(kIndexingModes)) [[unlikely]] {
    return check_doubtful_instruction(now, plan);
  }
  check_instruction(context_at(now, plan));
}

SitePlan& LaunchChecker::plan_with_indexing(const emu::Running& now, const SitePlan& plan) {
  const emu::Site& site = plan.facts.site;
  const isa::Instruction resolved = resolve_indexing(site.instruction, now.wave);
  std::unique_ptr<SitePlan>& indexed = indexed_plans_[{site.number, resolved.dst.index, resolved.src[0].index,
                                                       resolved.src[1].index, resolved.src[2].index}];
  if (!indexed) indexed = make_plan(site, resolved);
  return *indexed;
}

void LaunchChecker::check_doubtful_instruction(const emu::Running& now, SitePlan& named) {
  const bool relative = moves_relative(named.facts.instruction.op);
  const bool indexed = relative || (now.wave.mode.has(emu::Mode::kGprIndexing) &&
                                    named.facts.operation.unit == isa::Unit::vector_alu);
  const Context at = context_at(now, indexed ? plan_with_indexing(now, named) : named);
  const bool runs = !now.wave.mode.has(emu::Mode::kSkipVector) || !at.facts.is_vector();
  const bool is_sound = runs &&
                        (!indexed || check_m0(common_.reporter, at, at.state.registers,
                                              relative ? ~0U : kM0IndexField, false)) &&
                        checks_.get<RegisterRangeCheck>().has_its_registers(at);
  if (is_sound) return check_instruction(at);

  // Any other finding about it would only follow from that one. It still takes its time.
  at.state.latest = &at.plan;
  at.state.skipped = true;
  checks_.get<HazardCheck>().before(at);
  if (!runs) return;
  (at.facts.writes | named.facts.writes).for_each([&](Register id) {
    at.state.registers.define(id, now.wave.exec());
  });
}

void LaunchChecker::on_access(const emu::Running& now, const emu::Site& site, const emu::Access& access) {
  const Context at = context_at(now, *plans_[site.number]);
  if (at.state.skipped) return;
  AccessEvent event{access};
  if (access.performed() != 0 && access.dropped.no_buffer == 0)
    event.footprint = &common_.footprints.of(access, at.plan.patterns);
  checks_.each([&](auto& one) { one.on_request(at, event); });
  if (event.footprint != nullptr) checks_.each([&](auto& one) { one.on_access(at, event); });
}

[[gnu::noinline]] void LaunchChecker::follow_call(const Context& at) {
  at.state.calls.follow(at.facts, at.wave(),
                        [this](uint64_t pc) -> const SiteFacts& { return *calls_.at(pc); });
}

void LaunchChecker::after(const emu::Running& now, const emu::Site& site) {
  const Context at = context_at(now, *plans_[site.number]);
  if (emu::may_call_or_return(site.instruction.op)) return follow_call(at);
  if (at.state.skipped && now.wave.mode.has(emu::Mode::kSkipVector)) return;
  checks_.each([&](auto& one) { one.after(at); });
}

[[gnu::noinline]] void LaunchChecker::switch_to(const emu::Workgroup& group) {
  if (current_group_) waiting_groups_[current_number_] = std::move(current_group_);
  current_number_ = group.residency.number;
  if (auto waiting = waiting_groups_.extract(current_number_)) {
    current_group_ = std::move(waiting.mapped());
  } else {
    current_group_ = spare_group_ ? std::move(spare_group_) : std::make_unique<GroupState>();
  }
}

[[gnu::flatten]] void LaunchChecker::group_begins(const emu::Workgroup& group) {
  GroupState* const state = &state_of(group);
  if (state->waves.size() < group.waves.size()) state->waves.resize(group.waves.size());
  for (WaveState& wave : state->waves) {
    wave.calls.reset();
    wave.latest = nullptr;
  }
  checks_.each([&](auto& one) { one.group_begins(group, *state); });
}

[[gnu::flatten]] void LaunchChecker::barrier_releases(const emu::Workgroup& group) {
  GroupState& state = state_of(group);
  checks_.each([&](auto& one) { one.barrier_releases(group, state); });
}

[[gnu::flatten]] void LaunchChecker::wave_ends(const emu::Running& now) {
  GroupState& state = state_of(now.group);
  checks_.each([&](auto& one) { one.wave_ends(now, state); });
}

void LaunchChecker::group_ends(const emu::Workgroup& group) {
  GroupState& state = state_of(group);
  checks_.each([&](auto& one) { one.group_ends(state); });
  spare_group_ = std::move(current_group_);
  current_number_ = kNoGroup;
}

}  // namespace gcn::check
