#include "emu/jit/compiler.hpp"

#include <algorithm>

#include "emu/jit/opt/passes.hpp"
#include "isa/support/log.hpp"

namespace gcn::emu::jit {
namespace {

/// Further contexts at an address share the code for a plain one.
constexpr size_t kMostContexts = 8;
/// The interpreter does the rest, as for a kernel that tries every value of MODE.
constexpr size_t kMostRegionsAtAddress = 64;

/// In instructions. A longer loop spends little of its time between iterations.
constexpr uint32_t kLongestUnrolled = 24;
constexpr uint32_t kIterationsAtOnce = 4;
constexpr uint32_t kMostTriesToUnroll = 4;
/// An iteration saves so many times more if its accesses are merged, and so that pays sooner.
constexpr int64_t kGainOfMerging = 8;

/// Such a version does much work in vain, and is better left out: once it fails in a third of its runs. One
/// for another pattern must fail in nearly all, since waves with that pattern may come again.
bool mostly_fails(const Link& version, const Link& fallback) {
  const Guess guess = fallback.failed.guess;
  const double most_runs = (guess == Guess::input_pattern ? 1.2 : 3) * fallback.hits;
  return is_costly_to_test(guess) && version.runs != 0 && static_cast<double>(version.runs) < most_runs;
}

/// One without an end holds a wave for a look with Ctrl-C, and must not use up its turns sooner.
bool is_short_loop(const Region& region, const Wiring& wiring) {
  const auto is_own = [&](const Link* link) {
    return link != nullptr && link->pc == region.pc && link->context == region.context;
  };
  return region.exit.kind == Exit::Kind::branch && wiring.next[0] != nullptr &&
         region.exit.instructions <= kLongestUnrolled && std::ranges::any_of(wiring.target, is_own);
}

/// Then it costs little to fail one.
bool has_only_scalar_guards(const Region& region, const Schedule& order) {
  return std::ranges::none_of(std::span(order.stages).subspan(1), [&](const Stage& stage) {
    return std::ranges::any_of(stage.scalars, [&](Value value) { return region[value].is_guard(); });
  });
}

/// Whether it has lanes at fixed distances that are moved one by one.
bool may_merge_accesses(const Region& region) {
  return std::ranges::any_of(region.nodes, [&](const Node& node) {
    return (node.op == Op::gather || (node.op == Op::call && writes_memory(node))) &&
           region[node.operands[1]].op == Op::table;
  });
}

bool always_fails(const Region& region) {
  return std::ranges::any_of(region.nodes, [&](const Node& node) {
    return node.op == Op::guard && region.constant(node.operands[0]) == 0U;
  });
}

/// A sweep sets up no VGPRs but the ids. Only the passes show whether their garbage matters: see narrow.cpp.
bool can_sweep(const Region& region) {
  const NodeFlags is_needed = needed_nodes(region);
  for (Value value = 0; value < region.size(); ++value) {
    if (is_needed[value] && region[value].op == Op::read_vgpr) return false;
  }
  return !always_fails(region);
}

}  // namespace

Way Compiler::way_to(uint64_t pc, Context context, bool is_full, bool may_be_full) {
  const LiveRegisters& live = liveness_.before(pc);
  context.all_ones &= live.scalars & ~scalar_pair(isa::kExec);
  std::erase_if(context.strided, [&](const StridedVgpr& vgpr) { return !live.vgprs[vgpr.index]; });
  // Else nested branches would be compiled once for each depth at which lanes may first be switched off.
  Link* const partial = is_full ? nullptr : &links_.to_same_or_weaker(pc, context);
  context.all_ones |= scalar_pair(isa::kExec);
  Link* const full = may_be_full ? &links_.to(pc, context) : partial;
  return {is_full ? full : partial, full};
}

Way Compiler::way_from(const WaveStart& start) {
  has_irregular_ids_ = start.id_distances.empty();
  Context context{start.mode};
  for (const Lanes& distances : start.id_distances) {
    const Pattern& pattern = details_.patterns.of(distances);
    context.strided.push_back(
        {static_cast<uint16_t>(context.strided.size()), false, pattern.span() != 0 ? &pattern : nullptr});
  }
  return way_to(start.entry, context, false, true);
}

Link& Compiler::sweep_from(const WaveStart& start, const Workgroup& group) {
  const auto by_wave = [&](auto value_in) {
    return &details_.patterns.make(
        [&](unsigned index) { return value_in(group.waves[index % group.waves.size()]); });
  };
  Sweep sweep{start.common_sgprs, *start.group_x_sgpr, static_cast<uint32_t>(group.waves.size())};
  for (size_t d = 0; d < start.id_distances.size(); ++d)
    sweep.id_bases[d] = by_wave([d](const Wave& wave) { return wave.vgpr[d][0]; });
  for (size_t half = 0; half < sweep.exec.size(); ++half)
    sweep.exec[half] = by_wave([half](const Wave& wave) { return wave.sgpr[isa::kExec + half]; });
  const auto known = std::ranges::find(details_.sweeps, sweep);
  Context context = way_from(start)[group.waves.back().exec() == kAllLanes]->context;
  context.sweep = known != details_.sweeps.end() ? &*known : &details_.sweeps.emplace_back(sweep);
  return links_.to(start.entry, context);
}

/// False if the region would do nothing.
bool Compiler::wire(Region& region, Wiring& wiring) {
  Exit& exit = region.exit;
  const Node& last = region.nodes.back();
  const std::optional<uint64_t> exec = region.constant(last.operands[0]),
                                jumps = region.constant(last.operands[1]);
  bool is_full = exec == kAllLanes, may_be_full = is_full || !exec;
  if (exit.kind == Exit::Kind::step) {
    const Liveness::Facts& facts = liveness_.at(exit.last_pc);
    std::unique_ptr<Step> step = code_.own_step_at(exit.last_pc, exit.context);
    if (!step) step = prepare_any(*facts.instruction, settings_);
    if (step) {
      Context after = exit.context;
      after.all_ones &= facts.effects.are_known ? ~facts.effects.scalar_writes : ScalarSet();
      wiring.step =
          &steps_.emplace_back(StepCall{std::move(step), &links_.to(exit.last_pc, exit.context), exit.next,
                                        way_to(exit.next, after, after.has_full_exec(), true)});
      return true;
    }
    if (exit.instructions == 0) return false;
    exit.kind = Exit::Kind::branch;
    exit.next = exit.last_pc;
  }
  if (exit.kind == Exit::Kind::sweep) wiring.target.fill(&links_.to(region.pc, region.context));
  if (exit.kind == Exit::Kind::end || exit.kind == Exit::Kind::sweep) {
    wiring.next = links_.way_out(exit.next);
    return true;
  }
  if (jumps != 1U)
    wiring.next =
        way_to(exit.next, exit.context, is_full, may_be_full && (is_full || !exit.next_has_no_lanes));
  if (jumps != 0U)
    wiring.target =
        way_to(exit.target, exit.context, is_full, may_be_full && (is_full || !exit.target_has_no_lanes));
  return true;
}

/// Else the interpreter, when it next comes by, would find each of these instructions hot, and begin a region
/// there.
void Compiler::cool_down(const Region& region) {
  uint64_t pc = region.pc;
  for (uint32_t count = 0; count < region.exit.instructions && liveness_.at(pc).instruction != nullptr;
       ++count) {
    code_.entry_point(pc).heat = 0;
    pc += liveness_.at(pc).instruction->size;
  }
}

Job Compiler::job_for(const Link& link, const Wave& wave) {
  const std::optional<uint64_t> entry = code_.kernel_entry();
  return {.pc = link.pc,
          .context = link.context,
          .distrust = link.distrust,
          .sample = {wave, *back_end_.runtime().surroundings},
          .settings = settings_,
          .liveness = liveness_,
          .details = details_,
          .has_irregular_ids = has_irregular_ids_,
          .is_whole_program = code_.is_whole_program(),
          .may_reorder_stores = entry && !liveness_.may_watch_buffers(*entry),
          .can_mask_stores = back_end_.can_mask_stores(),
          .verifies_each_pass = is_always_compiling_};
}

const void* Compiler::emit(const Region& region, const Schedule& order, const Wiring& wiring,
                           std::string_view remark) {
  const HostCode code = back_end_.emit(region, order, wiring, details_.patterns);
  if (code.start == nullptr) return nullptr;
  log_debug("compiled {} instructions at {:#x}{}{} to {} stages and {} bytes of host code",
            region.exit.instructions, region.pc, region.context.sweep != nullptr ? ", as a sweep," : "",
            remark, order.stages.size(), code.bytes);
  return code.start;
}

void Compiler::compile(Link& link, const Wave& wave) {
  const Arena arena;
  link.is_refused = true;
  const size_t others = link.failed_version == nullptr ? Links::compiled_at(*link.point) : 0;
  if (others >= kMostRegionsAtAddress) return;
  if (link.failed_version != nullptr) link.distrust.add(link.failed);
  Job job = job_for(link, wave);
  job.only_drops_context = others >= kMostContexts && !link.context.is_plain();
  std::optional<Region> translated = translate(job);
  if (!translated) return;
  // All waves of a sweep must count the same instructions.
  link.path = translated->exit.path;
  link.instructions = translated->exit.instructions;
  if (link.context.sweep != nullptr && link.failed_version != nullptr &&
      link.path != link.failed_version->path)
    return;
  Region region = optimise(std::move(*translated), job);
  Wiring wiring{&link};
  if ((link.context.sweep != nullptr && !can_sweep(region)) || !wire(region, wiring)) return;
  if (std::ranges::any_of(region.nodes, &Node::is_guard)) wiring.fallback = &links_.fallback_of(link);
  const Schedule order = schedule(region);
  if (is_short_loop(region, wiring) && has_only_scalar_guards(region, order)) {
    wiring.when_hot = &links_.beside(link);
    wiring.when_hot->loop = &link;
    wiring.when_hot->iterations_left =
        hot_iterations_ / (may_merge_accesses(region) ? kGainOfMerging : 1) + 1;
  }
  const void* const code =
      emit(region, order, wiring, link.failed_version != nullptr ? " again, with a guess less," : "");
  if (code == nullptr) return;

  link.code = code;
  link.is_refused = false;
  link.is_compiled = true;
  if (link.failed_version != nullptr && mostly_fails(*link.failed_version, link))
    link.failed_version->code = code;
  cool_down(region);
}

bool Compiler::unroll(Link& when_hot, const Wave& wave) {
  const Arena arena;
  Link& loop = *when_hot.loop;
  Job job = job_for(loop, wave);
  job.unrolling = {kIterationsAtOnce, loop.instructions};
  std::optional<Region> translated = translate(job);
  if (!translated) {
    // The wave may just have been near the loop's end.
    if (++when_hot.hits < kMostTriesToUnroll) when_hot.iterations_left = hot_iterations_ / 16 + when_hot.hits;
    return false;
  }
  Region region = optimise(std::move(*translated), job);
  const Schedule order = schedule(region);
  // A wave that fails a guard takes one iteration in the old code.
  Wiring wiring{&loop, &links_.beside(loop)};
  const void* const rolled = wiring.fallback->code = loop.code;
  // With a loop over the lanes for each iteration, no value would stay in a register.
  const auto loops =
      std::ranges::count_if(order.stages, [](const Stage& stage) { return !stage.lanes.empty(); });
  if (loops >= kIterationsAtOnce || always_fails(region) || !has_only_scalar_guards(region, order) ||
      !wire(region, wiring))
    return false;
  const void* const code = emit(region, order, wiring, ", unrolled,");
  if (code == nullptr) return false;
  for (Link* link = &loop; link != nullptr && link->code == rolled; link = link->failed_version)
    link->code = code;
  return true;
}

void Compiler::forget_buffers() {
  for (RecentBuffer& buffer : details_.buffers) buffer.count = 0;
}

}  // namespace gcn::emu::jit
