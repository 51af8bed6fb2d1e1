#include "emu/check/paths/lint.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <set>

#include "emu/cli/launch_runner.hpp"
#include "emu/cli/verbs.hpp"
#include "emu/host/toolset.hpp"
#include "isa/object/fat_binary.hpp"

namespace gcn::cli {
namespace {

std::vector<const isa::Kernel*> kernels_to_lint(const emu::Program& program, const std::string& name) {
  if ((!name.empty() && !name.starts_with('@')) || program.is_snippet()) return {&program.kernel(name)};
  std::vector<const isa::Kernel*> all;
  for (const isa::Kernel& kernel : program.object().kernels()) all.push_back(&kernel);
  return all;
}

/// A launch takes one unit of a fat binary, so to lint all kernels takes a launch for each.
void cover_all_units(emu::LaunchFile& file) {
  const bool wants_all = file.path.empty() && file.launches.front().kernel.empty();
  const std::optional<isa::FatBinary> binary = wants_all ? isa::FatBinary::open(file.file) : std::nullopt;
  if (!binary) return;
  const isa::TargetId target =
      file.targets.empty() ? binary->choose_target(nullptr, {}) : isa::TargetId::parse(file.targets.front());
  std::vector<emu::LaunchSpec> launches;
  for (size_t unit = 0; unit < binary->unit_count(); ++unit) {
    if (!binary->kernels(unit, target).empty()) launches.push_back({.kernel = fmt::format("@{}", unit + 1)});
  }
  if (!launches.empty()) file.launches = std::move(launches);
}

int run_lint(const LaunchOptions& choices) {
  emu::LaunchFile file = choices.launch_file();
  cover_all_units(file);
  file.check = true;
  const check::CheckOptions options = host::check_options_of(file).value();
  // It is the code that would run that matters here, not a build with marks.
  file.check = false;
  const emu::BuiltPrograms built = build_programs(file, wants_colour(stderr));
  fmt::print(stderr, "{}", built.messages);
  if (!built.succeeded()) return 1;
  const emu::ReportFiles& reports = choices.report_files;
  refuse_to_replace_inputs({reports.json, reports.sarif, reports.suppressions}, file, built);

  emu::Device device(*built.target);
  emu::Report report;
  std::set<const isa::Kernel*> done;
  for (size_t index = 0; index < built.programs.size(); ++index) {
    const emu::Module module(device, built.programs[index]);
    for (const isa::Kernel* kernel : kernels_to_lint(module.program(), file.launches[index].kernel)) {
      if (!done.insert(kernel).second) continue;
      emu::LaunchResult result{.findings = check::lint(module, *kernel, options)};
      if (std::ranges::count(result.findings, Severity::error, &emu::Finding::severity) != 0)
        result.status = emu::Status::findings;
      report.add(result);
    }
  }
  fmt::print(stderr, "{}{}", render_findings(report, 0, wants_colour(stderr)), render_omitted(report));
  write_report(reports, report);
  return report.exit_status();
}

}  // namespace

Command lint_verb() {
  const auto choices = std::make_shared<LaunchOptions>();
  Command verb{
      .name = "lint",
      .summary = "Find missing waits and wait states on every path, without running",
      .details =
          "It applies the rules of --check to all that each kernel can reach, and needs no arguments.\n"
          "It prints nothing, and the status is 0, if it finds nothing.",
      .examples = {"gcnemu lint gemm.s --mcpu gfx906",
                   "gcnemu lint kernels.hsaco --kernel conv --sarif lint.sarif"},
      .options = choices->options_named({"FILE", "--kernel", "--mcpu", "-D", "-I", "-O", "--cl-options",
                                         "--check-off", "--suppress", "--report", "--sarif",
                                         "--write-suppressions"}),
      .run = [choices] { return run_lint(*choices); }};
  for (Option& option : verb.options) {
    if (option.names == "FILE") option.help = "Assembly, a code object, OpenCL C or a launch file";
    if (option.names == "--kernel") option.help = "Only this one; default: all";
  }
  return verb;
}

}  // namespace gcn::cli
