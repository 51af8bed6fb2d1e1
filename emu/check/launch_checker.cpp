#include "emu/check/launch_checker.hpp"

#include <utility>

#include "emu/check/fast/stretch_check.hpp"
#include "emu/check/undefined/undefined_use.hpp"
#include "emu/exec/predecoder.hpp"

namespace gcn::check {
namespace {

constexpr uint32_t kIndexingModes = emu::Mode::kGprIndexing | emu::Mode::kSkipVector;
/// The bits of M0 that MODE.GPR_IDX_EN uses.
constexpr uint32_t kM0IndexField = 0xf0ff;

}  // namespace

LaunchChecker::SitePlan::SitePlan(const emu::Site& site, const isa::Instruction& instruction,
                                  const emu::StepSettings& settings, const isa::LineRow* line)
    : facts(settings.target, site, instruction, line),
      hazards(facts, settings),
      waits(facts, settings.target),
      flow(facts, settings.target),
      number(site.number),
      irregular(moves_relative(instruction.op)) {
  switch (instruction.op) {
    case isa::Op::s_waitcnt: duty = Duty::wait; break;
    case isa::Op::s_barrier: duty = Duty::barrier; break;
    default: duty = facts.operation.traits.gds_only ? Duty::wave_sync : Duty::none;
  }
  if (emu::may_call_or_return(instruction.op)) duty = Duty::call;
}

LaunchChecker::LaunchChecker(const emu::Launch& launch, const CheckOptions& options)
    : launch_(launch),
      settings_(emu::step_settings_of(launch.dispatch())),
      scans_(LaneScans::for_host(settings_.simd)),
      lds_bytes_(launch.dispatch().lds_bytes),
      reporter_(launch, options),
      source_(launch.program()),
      buffers_(launch),
      footprints_(scans_),
      register_range_(settings_, reporter_),
      memory_range_(reporter_, buffers_),
      value_flow_(settings_, reporter_),
      memory_flow_(reporter_, buffers_),
      races_(reporter_, footprints_),
      checks_races_(options.is_on(emu::FindingKind::lds_race) ||
                    options.is_on(emu::FindingKind::global_race)) {}

std::unique_ptr<LaunchChecker::SitePlan> LaunchChecker::make_plan(const emu::Site& site,
                                                                  const isa::Instruction& instruction) {
  auto plan = std::make_unique<SitePlan>(site, instruction, settings_, launch_.module().line_at(site.pc));
  const SiteFacts& facts = plan->facts;
  if (!moves_relative(instruction.op) || &instruction != &site.instruction)
    plan->irregular = register_range_.concerns(facts);
  if (facts.is_memory() || plan->duty == Duty::call) plan->atomic_in_source = source_.is_atomic(facts.line);
  const isa::Action action = facts.operation.memory.action;
  if (action == isa::Action::load || action == isa::Action::store) {
    plan->promise = source_.promise_at(facts.line, action == isa::Action::store);
    if (plan->promise != nullptr) plan->stored = Stored::numbers;
    if (source_.copies_structure(facts.line)) plan->stored = Stored::structure;
  }
  // A load or a store that is an atomic in the source synchronises, which only the full check knows.
  if (!plan->atomic_in_source || action == isa::Action::atomic)
    plan->plain = PlainAccess::of(facts, settings_);
  return plan;
}

emu::Interest LaunchChecker::subscribe(const emu::Site& site) {
  if (site.number >= plans_.size()) plans_.resize(site.number + 1);
  plans_[site.number] = make_plan(site, site.instruction);
  reporter_.note_site(site);
  has_loads_into_lds_ |= site.instruction.lds;
  const SitePlan& plan = *plans_[site.number];
  if (plan.duty == Duty::call) calls_[site.pc] = &plan.facts;
  emu::StretchRole role = plan.plain ? emu::StretchRole::access : StretchPlan::role_of(plan.facts, plan.flow);
  if (plan.irregular || plan.duty == Duty::call || plan.duty == Duty::wave_sync)
    role = emu::StretchRole::none;
  return {.before = true,
          .accesses = plan.facts.is_memory() || plan.facts.alu_reads_lds(),
          .after = plan.facts.is_memory() || plan.waits.queue != Queue::none || plan.duty == Duty::call,
          .role = role};
}

inline void LaunchChecker::check_instruction(const emu::Running& now, const SitePlan& plan, WaveState& wave) {
  const Moment moment{now, plan.facts, wave.calls.blame(plan.facts)};
  wave.latest = &plan;
  wave.skipped = false;
  wave.hazards.step(moment, plan.hazards, reporter_);
  wave.scoreboard.check_registers(moment, plan.waits, reporter_);
  if (plan.flow.rule != FlowPlan::Rule::memory &&
      !plan.flow.is_clean(wave.registers, plan.facts.lanes_used(now.wave))) {
    value_flow_.follow(moment, plan.flow, wave.registers);
  }
  if (plan.duty != Duty::none) do_duty(moment, plan.duty, wave);
}

void LaunchChecker::before(const emu::Running& now, const emu::Site& site) {
  WaveState& wave = state_of(now.group).waves[now.wave.index];
  const SitePlan& plan = *plans_[site.number];
  if (plan.irregular || now.wave.mode.has(kIndexingModes)) [[unlikely]] {
    return before_irregular(now, plan, wave);
  }
  check_instruction(now, plan, wave);
}

const LaunchChecker::SitePlan& LaunchChecker::plan_with_indexing(const emu::Running& now,
                                                                 const SitePlan& plan) {
  const emu::Site& site = plan.facts.site;
  const isa::Instruction resolved = resolve_indexing(site.instruction, now.wave);
  std::unique_ptr<SitePlan>& indexed = indexed_plans_[{site.number, resolved.dst.index, resolved.src[0].index,
                                                       resolved.src[1].index, resolved.src[2].index}];
  if (!indexed) indexed = make_plan(site, resolved);
  return *indexed;
}

void LaunchChecker::before_irregular(const emu::Running& now, const SitePlan& named, WaveState& wave) {
  const bool relative = moves_relative(named.facts.instruction.op);
  const bool indexed = relative || (now.wave.mode.has(emu::Mode::kGprIndexing) &&
                                    named.facts.operation.unit == isa::Unit::vector_alu);
  const SitePlan& plan = indexed ? plan_with_indexing(now, named) : named;
  const Moment moment{now, plan.facts, wave.calls.blame(plan.facts)};
  const bool runs = !now.wave.mode.has(emu::Mode::kSkipVector) || !plan.facts.is_vector();
  const bool sound =
      runs &&
      (!indexed || check_m0(reporter_, moment, wave.registers, relative ? ~0U : kM0IndexField, false)) &&
      (!plan.irregular || register_range_.check(moment));
  if (sound) return check_instruction(now, plan, wave);

  // All that could be said of it beyond that would only follow from it.
  wave.latest = &plan;
  wave.skipped = true;
  wave.hazards.step(moment, plan.hazards, reporter_);
  if (runs)
    (plan.facts.writes | named.facts.writes).for_each([&](Register id) {
      wave.registers.define(id, now.wave.exec());
    });
}

void LaunchChecker::do_duty(const Moment& moment, Duty duty, WaveState& wave) {
  switch (duty) {
    case Duty::wait: return wave.scoreboard.wait(wave.latest->waits.counts);
    case Duty::barrier: return current_group_->barriers.arrive(moment, wave.calls, reporter_);
    case Duty::call: return;
    default: return races_.synchronise_device(moment, current_group_->races);
  }
}

void LaunchChecker::on_access(const emu::Running& now, const emu::Site& site, const emu::Access& access) {
  GroupState& group = state_of(now.group);
  WaveState& wave = group.waves[now.wave.index];
  if (wave.skipped) return;
  SitePlan& plan = *plans_[site.number];
  const Moment moment{now, plan.facts, wave.calls.blame(plan.facts)};
  const bool suspect = site.instruction.encoding == isa::Encoding::mimg ||
                       site.instruction.encoding == isa::Encoding::flat ||
                       !plan.flow.is_clean(wave.registers, access.lanes);
  check_request(moment, access, wave, suspect);
  if (access.performed() == 0 || access.dropped.no_buffer != 0) return;

  const Footprint& footprint = footprints_.of(access, plan.shapes);
  const emu::LaneMask strays = memory_range_.check_performed(moment, access, footprint);
  const bool in_scratch = access.space == emu::Space::scratch;
  if (plan.promise != nullptr && !in_scratch &&
      PromiseCheck::may_break(access.bytes, footprint.address_bits, *plan.promise)) {
    wave.promises.check(moment, access, footprint, *plan.promise, reporter_);
  }
  if (checks_races_ && !in_scratch && !(access.scalar && !buffers_.at(access.address[0]).writable)) {
    const SyncRole role{plans_[moment.blamed.site.number]->atomic_in_source,
                        static_cast<bool>(site.instruction.dst)};
    races_.check(moment, group.races, access, footprint, role);
  }

  // What is read out of range has its finding already.
  if (strays != 0 && !access.writes()) return;
  ShadowMemory* memory = in_scratch ? &wave.scratch : access.space == emu::Space::lds ? &group.lds : nullptr;
  memory_flow_.follow({moment, access, footprint, wave.registers, memory, suspect, plan.stored});
  if (plan.facts.is_memory()) return;
  if (const MemoryFlow::InTransit loaded = memory_flow_.take_in_transit(); loaded.lanes != 0) {
    value_flow_.spoil(moment, wave.latest->flow, wave.registers, loaded.lanes, loaded.origin);
  }
}

void LaunchChecker::check_request(const Moment& moment, const emu::Access& access, WaveState& wave,
                                  bool suspect) {
  bool m0_is_set = true;
  if (suspect) {
    memory_flow_.check_address(moment, access, wave.registers);
    m0_is_set = access.m0 == emu::M0Use::none ||
                check_m0(reporter_, moment, wave.registers, kM0LdsField, access.m0 == emu::M0Use::limit);
  }
  if (access.dropped.all() != 0) memory_range_.check_dropped(moment, access, m0_is_set);
  if (access.rounded_down != 0 && m0_is_set) report_rounding(moment, access, wave.latest->promise, reporter_);
  if (access.space != emu::Space::lds) return;
  if (moment.facts.operation.unit == isa::Unit::vector_memory)
    wave.scoreboard.note_lds_access(moment.facts, access);
  if (!has_loads_into_lds_) return;
  for (const emu::Wave& owner : moment.now.group.waves) {
    current_group_->waves[owner.index].scoreboard.check_lds(moment, access, owner, reporter_);
  }
}

void LaunchChecker::after(const emu::Running& now, const emu::Site& site) {
  WaveState& wave = state_of(now.group).waves[now.wave.index];
  const SitePlan& plan = *plans_[site.number];
  if (wave.skipped && now.wave.mode.has(emu::Mode::kSkipVector)) return;
  const Moment moment{now, plan.facts, plan.facts};
  if (plan.flow.rule == FlowPlan::Rule::memory) memory_flow_.deliver(moment, wave.registers);
  if (plan.waits.queue != Queue::none) wave.scoreboard.issue(plan.waits, now.wave.exec());
  if (plan.duty == Duty::call)
    wave.calls.follow(plan.facts, now.wave,
                      [this](uint64_t pc) -> const SiteFacts& { return *calls_.at(pc); });
  if (plan.duty == Duty::wave_sync) do_duty(moment, plan.duty, wave);
}

void LaunchChecker::group_begins(const emu::Workgroup& group) {
  std::unique_ptr<GroupState>& state = groups_[group.residency.number];
  if (!state) state = spare_group_ ? std::move(spare_group_) : std::make_unique<GroupState>();
  if (state->waves.size() < group.waves.size()) state->waves.resize(group.waves.size());
  for (const emu::Wave& real : group.waves) {
    WaveState& wave = state->waves[real.index];
    wave.hazards.reset();
    wave.calls.reset();
    wave.latest = nullptr;
    wave.scoreboard.reset();
    wave.scratch.reset();
    wave.registers.reset(launch_.dispatch(), real);
  }
  state->lds.reset();
  races_.group_begins(state->races, group);
  const std::optional<isa::KernelMetadata>& metadata = launch_.kernel().metadata;
  state->barriers.reset(group, metadata && metadata->language == "OpenCL C");
}

void LaunchChecker::barrier_releases(const emu::Workgroup& group) {
  GroupState& state = state_of(group);
  state.barriers.release(group, reporter_);
  races_.barrier_releases(state.races);
}

void LaunchChecker::wave_ends(const emu::Running& now) {
  GroupState& group = state_of(now.group);
  WaveState& wave = group.waves[now.wave.index];
  wave.promises.finish(now.wave, reporter_);
  // s_endpgm waits for all that is in flight.
  wave.scoreboard.reset();
  if (wave.latest != nullptr) group.barriers.end(now.wave, wave.latest->facts);
}

void LaunchChecker::group_ends(const emu::Workgroup& group) {
  races_.group_ends(state_of(group).races);
  spare_group_ = std::move(groups_.extract(group.residency.number).mapped());
  current_number_ = UINT64_MAX;
}

}  // namespace gcn::check
