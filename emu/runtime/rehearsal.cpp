// A checked launch of source that we have built runs twice. The marked twin goes first, under the checker.
// Its stores are then undone, and the real code gives the results, the counts and the profile. Where the two
// have the same code, the twin's run is enough.
#include <algorithm>
#include <utility>

#include "emu/runtime/launch.hpp"
#include "emu/runtime/twin_code.hpp"
#include "isa/support/log.hpp"

namespace gcn::emu {

void Launch::begin_rehearsal() {
  const auto wants = [&](Tool::Needs needs) {
    return std::ranges::any_of(tools_, [needs](const Tool* tool) { return tool->needs() == needs; });
  };
  bool is_final = wants(Tool::Needs::twin_alone);
  const Module* twin = is_final || wants(Tool::Needs::twin) ? module_->twin() : nullptr;
  if (twin == nullptr) return;

  const Module& real = *module_;
  const isa::Kernel& real_kernel = *kernel_;
  use_code(*twin, twin->program().kernel(real_kernel.name));
  if (refusal_) {
    log_info("the marked twin of '{}' does not fit: {}", real_kernel.name, *refusal_);
    return use_code(real, real_kernel);
  }
  twin->copy_variables_from(real);
  is_final = is_final || (!wants(Tool::Needs::real_code) && has_same_code(real, *twin, real_kernel.name));
  rehearsal_ = std::make_unique<Rehearsal>(Rehearsal{
      real, real_kernel, is_final, is_final ? nullptr : std::make_unique<StoreLog>(device().memory()),
      device().gds().contents, dispatch_.registers_are_shown});
  if (is_final) return;
  const auto later = std::ranges::stable_partition(
      tools_, [](const Tool* tool) { return tool->needs() != Tool::Needs::real_code; });
  rehearsal_->later_tools.assign(later.begin(), later.end());
  tools_.erase(later.begin(), later.end());
}

LaunchResult Launch::end_rehearsal(LaunchResult rehearsed) {
  const std::unique_ptr<Rehearsal> rehearsal = std::move(rehearsal_);
  const Module& twin = *module_;
  use_code(rehearsal->module, rehearsal->kernel);
  if (rehearsal->is_final || rehearsed.abandoned) {
    module_->copy_variables_from(twin);
    return rehearsed;
  }
  rehearsal->stores->undo();
  device().gds().contents = rehearsal->gds;
  dispatch_.registers_are_shown = rehearsal->registers_are_shown;
  tools_ = rehearsal->later_tools;
  // Nothing can interrupt this run, and a bug may make it endless where the twin was not.
  constexpr uint64_t kMostTimesLonger = 64, kLeastSteps = 1 << 24;
  if (rehearsed.status != Status::fault) {
    dispatch_.max_steps = std::min(dispatch_.max_steps,
                                   kLeastSteps + kMostTimesLonger * rehearsed.statistics.wave_instructions);
  }
  const std::unique_ptr<Execution> execution = begin_execution();
  execution->run();
  LaunchResult result = conclude(*execution);

  // The real run's fault says what the twin's would. Without one, the twin's is a bug that the real code
  // survives.
  if (result.status == Status::fault)
    std::erase_if(rehearsed.findings, [](const Finding& finding) { return finding.is_fatal; });
  for (Finding& finding : rehearsed.findings) {
    finding.is_fatal = false;
    if (finding.severity == Severity::error) result.status = std::max(result.status, Status::findings);
  }
  result.findings.insert(result.findings.begin(), rehearsed.findings.begin(), rehearsed.findings.end());
  return result;
}

}  // namespace gcn::emu
