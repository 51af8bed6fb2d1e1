#include "emu/check/paths/lint.hpp"

#include <fmt/core.h>

#include <map>
#include <set>
#include <tuple>

#include "emu/check/paths/kernel_code.hpp"
#include "emu/check/paths/path_hazards.hpp"
#include "emu/exec/predecoder.hpp"
#include "emu/runtime/hsa_abi.hpp"
#include "emu/runtime/launch.hpp"
#include "isa/object/symbol_name.hpp"

namespace gcn::check {
namespace {

/// By the addresses of their two places.
using Findings = std::map<std::tuple<uint64_t, uint64_t, emu::FindingKind>, emu::Finding>;

class Linter {
 public:
  Linter(const emu::Module& module, const isa::Kernel& kernel, uint64_t start, Findings& findings)
      : module_(module), kernel_(kernel), start_(start), code_(module, start), findings_(findings) {}

  void run() {
    for (const auto& [pc, node] : code_.graph().nodes()) check_waits_after(node);
    check_hazards();
  }

 private:
  void report(emu::FindingKind kind, Severity severity, uint64_t pc, uint64_t other, std::string_view role,
              std::string message) {
    const auto locate = [this](uint64_t address, std::string_view its_role) {
      emu::SourcePlace place = emu::locate_instruction(module_, module_.to_guest(address));
      place.role = its_role;
      return place;
    };
    message = module_.program().object().register_names().at(pc).apply_to(message);
    findings_.try_emplace({pc, other, kind}, emu::Finding{.kind = kind,
                                                          .severity = severity,
                                                          .message = std::move(message),
                                                          .places = {locate(pc, {}), locate(other, role)},
                                                          .program = module_.program().name(),
                                                          .kernel = isa::demangled(kernel_.name)});
  }

  /// Which lanes and addresses are used is not known here. A flat access is taken to go to global memory.
  void check_waits_after(const emu::FlowNode& issuer) {
    const WaitPlan& plan = code_.at(issuer).waits;
    const isa::Action action = plan.facts.operation.memory.action;
    // Compilers that do not wait before a barrier leave stores in flight on purpose.
    const bool must_land =
        (action == isa::Action::store || action == isa::Action::atomic || issuer.instruction.lds) &&
        compilers_wait_before_barrier(code_.target());
    if (plan.queue == Queue::none || (plan.busy.empty() && !must_land)) return;

    // By instruction: the path on which the access has got least far, since its wait does for all.
    std::map<const emu::FlowNode*, PendingAccess> faults;
    code_.follow_while_pending(
        issuer, plan.queue, [&](const emu::FlowNode& node, const PendingAccess& progress) {
          const bool conflicts =
              progress.conflict_with(code_.at(node).waits) != PendingAccess::Conflict::none;
          const bool crosses_barrier = must_land && node.instruction.op == isa::Op::s_barrier;
          if (!conflicts && !crosses_barrier) return true;
          PendingAccess& slowest = faults.try_emplace(&node, progress).first->second;
          if (progress.is_behind(slowest)) slowest = progress;
          return !conflicts && !plan.busy.empty();
        });
    for (const auto& [node, progress] : faults) {
      const WaitPlan& later = code_.at(*node).waits;
      const bool is_barrier = node->instruction.op == isa::Op::s_barrier;
      const std::string message =
          is_barrier ? fmt::format(
                           "{} may still be in flight at this barrier; if another wave uses what it writes, "
                           "put `{}` before it",
                           plan.facts.operation.form(code_.target()).mnemonic,
                           progress.sufficient_wait(code_.target()))
                     : progress.describe(progress.conflict_with(later), later, code_.target());
      report(emu::FindingKind::missing_waitcnt, is_barrier ? Severity::note : Severity::error, node->pc,
             issuer.pc, kRoleOfPendingAccess, message);
    }
  }

  void check_hazards() {
    emu::Dispatch dispatch = module_.device().blank_dispatch();
    dispatch.sgprs = kernel_.descriptor.sgpr_count();
    for_each_hazard(code_, start_, emu::step_settings_of(dispatch),
                    [this](uint64_t pc, const Hazard& hazard) {
                      report(emu::FindingKind::hazard, Severity::error, pc, hazard.first->site.pc,
                             kRoleOfFirstInHazard, describe(hazard, code_.target()));
                    });
  }

  const emu::Module& module_;
  const isa::Kernel& kernel_;
  uint64_t start_;
  KernelCode code_;
  Findings& findings_;
};

}  // namespace

std::vector<emu::Finding> lint(const emu::Module& module, const isa::Kernel& kernel,
                               const CheckOptions& options) {
  Findings all;
  // A card's firmware decides at which of the two a kernel with preloaded arguments starts.
  for (const uint64_t start :
       std::set{kernel.entry, emu::first_instruction_of(kernel, module.device().target())})
    Linter(module, kernel, start, all).run();
  std::vector<emu::Finding> findings;
  for (auto& [key, finding] : all) {
    if (options.is_on(finding.kind) && !options.suppresses(finding)) findings.push_back(std::move(finding));
  }
  return findings;
}

}  // namespace gcn::check
