#include "emu/cli/launch_runner.hpp"

#include <fmt/core.h>

#include <cstdio>
#include <optional>
#include <utility>

#include "emu/cli/buffer_changes.hpp"
#include "emu/cli/value_view.hpp"
#include "emu/host/monitor.hpp"
#include "emu/host/toolset.hpp"
#include "emu/launchfile/inputs.hpp"
#include "emu/launchfile/npy.hpp"
#include "isa/support/error.hpp"
#include "isa/support/file.hpp"
#include "isa/support/overwrite.hpp"

namespace gcn::cli {
namespace {

/// "arg0=out.npy" as its two halves.
std::pair<std::string, std::string> cut_save(const std::string& save) {
  const size_t equals = save.find('=');
  return {save.substr(0, equals), save.substr(equals + 1)};
}

std::vector<std::filesystem::path> outputs_of(const emu::LaunchFile& file,
                                              std::vector<std::filesystem::path> outputs) {
  for (const emu::LaunchSpec& launch : file.launches) {
    for (const std::string& save : launch.save) outputs.push_back(file.resolve(cut_save(save).second));
  }
  std::erase(outputs, "");
  return outputs;
}

struct PendingSave {
  std::filesystem::path path;
  emu::Values values;
  std::optional<emu::NpyShape> shape;

  OutputFile file() const {
    if (emu::is_npy_name(path.string())) return emu::npy_file(path, values, shape);
    return {path, "", values.bytes};
  }
};

class LaunchRunner {
 public:
  LaunchRunner(emu::LaunchSet& launch_set, const RunPlan& plan, const host::Toolset& toolset)
      : launch_set_(launch_set), plan_(plan), toolset_(toolset) {}

  /// False if no more launches should follow.
  bool run(size_t index) {
    const emu::LaunchSpec& spec = launch_set_.file().launches[index];
    emu::Launch& launch = launch_set_.prepare(index);
    std::vector<std::string> shown = spec.print;
    for (const std::string& save : spec.save) shown.push_back(cut_save(save).first);
    for (const std::string& what : shown) launch_set_.check_readable(what);
    const auto is_of_wave = [this](const std::string& what) { return launch_set_.is_read_from_wave(what); };
    if (std::ranges::none_of(shown, is_of_wave)) launch.forgo_first_wave();
    std::optional<BufferChanges> changes;
    if (plan_.show_changes && spec.print.empty()) changes.emplace(launch_set_);

    const emu::LaunchResult result = launch.run(toolset_.tools());
    if (plan_.print_printf) print_output_of(result);
    const size_t known_findings = report_.findings.size();
    report_.add(result);
    print_findings(known_findings, result.status);
    if (result.abandoned || result.status == emu::Status::refused) return false;
    print_values(spec, result);
    if (result.status == emu::Status::fault) return false;
    if (changes) print_changes(launch, *changes);
    for (const std::string& save : spec.save) keep_for_saving(save, result);
    return true;
  }

  /// After the last launch. No tool watches the fini kernels.
  void unload() {
    const emu::LaunchResult result = launch_set_.unload();
    print_output_of(result);
    for (const emu::Finding& finding : report_.add(result))
      fmt::print(stderr, "{}", render(finding, wants_colour(stderr)));
  }

  const std::vector<PendingSave>& saves() const { return saves_; }

  const emu::Report& finish() {
    toolset_.add_to(report_);
    if (plan_.print_findings) fmt::print(stderr, "{}", render_omitted(report_));
    return report_;
  }

 private:
  static void print_output_of(const emu::LaunchResult& result) {
    fmt::print("{}", result.printed);
    std::fflush(stdout);
    fmt::print(stderr, "{}", result.printed_errors);
  }

  void print_findings(size_t first, emu::Status status) const {
    // No tool sees a refusal.
    if (!plan_.print_findings && status != emu::Status::refused) return;
    std::fflush(stdout);
    fmt::print(stderr, "{}", render_findings(report_, first, wants_colour(stderr)));
  }

  void print_values(const emu::LaunchSpec& spec, const emu::LaunchResult& result) {
    for (const std::string& what : spec.print) {
      std::optional<emu::NamedValues> named = launch_set_.read(what, result);
      fmt::print("{}", named ? full_view(*named) : what + " is not known: the first wave did not end\n");
      if (named) report_.set(std::move(*named));
    }
  }

  void print_changes(const emu::Launch& launch, const BufferChanges& changes) const {
    for (const size_t index : changes.changed_arguments()) {
      const emu::TypedArgument& typed = launch_set_.arguments()[index];
      const std::string& name = launch.arguments()[index].name;
      const std::string label = fmt::format("arg{}{}", index, name.empty() ? "" : " (" + name + ")");
      fmt::print("{}", short_view(label, typed.type, typed.argument.buffer->bytes()));
    }
  }

  void keep_for_saving(const std::string& save, const emu::LaunchResult& result) {
    const auto [what, name] = cut_save(save);
    const emu::TypedArgument* typed = launch_set_.find(what);
    saves_.push_back({launch_set_.file().resolve(name), launch_set_.read(what, result).value().values,
                      typed != nullptr ? typed->shape : std::nullopt});
  }

  emu::LaunchSet& launch_set_;
  const RunPlan& plan_;
  const host::Toolset& toolset_;
  emu::Report report_;
  std::vector<PendingSave> saves_;
};

}  // namespace

void refuse_to_replace_inputs(const std::vector<std::filesystem::path>& outputs, const emu::LaunchFile& file,
                              const emu::BuiltPrograms& built) {
  std::vector<std::filesystem::path> inputs = files_named_by(file);
  inputs.insert(inputs.end(), built.files_read.begin(), built.files_read.end());
  for (const std::filesystem::path& output : outputs) refuse_to_replace(output, inputs);
}

int run_launches(const LaunchOptions& options, const RunPlan& plan) {
  emu::LaunchFile file = options.launch_file();
  const emu::ReportFiles& reports = options.report_files;
  const std::vector<std::filesystem::path> output_paths =
      outputs_of(file, {reports.json, reports.sarif, reports.suppressions, plan.output_path});
  for (const std::filesystem::path& path : output_paths) require_writable(path);
  file.optimisation = file.optimisation.value_or(plan.optimisation);
  host::Toolset toolset(host::check_options_of(file));
  if (plan.make_debugger) toolset.debug_with(plan.make_debugger(toolset.checker(), file.launches.size()));
  const emu::BuiltPrograms built = build_programs(file, wants_colour(stderr));
  fmt::print(stderr, "{}", built.messages);
  if (!built.succeeded()) return 1;
  refuse_to_replace_inputs(output_paths, file, built);

  emu::LaunchSet launch_set(std::move(file), built);
  host::Monitor monitor(plan.show_progress);
  for (emu::Tool* tool : plan.tools) toolset.add(*tool);
  toolset.add(monitor);
  LaunchRunner runner(launch_set, plan, toolset);
  size_t finished = 0;
  while (finished < built.programs.size() && runner.run(finished)) ++finished;
  if (monitor.was_interrupted()) return host::kInterruptedStatus;
  if (finished == built.programs.size()) runner.unload();
  const emu::Report& report = runner.finish();

  // Together and last, so that a run which fails at any point replaces no file.
  std::vector<OutputFile> outputs = plan.conclude ? plan.conclude() : std::vector<OutputFile>();
  if (finished == built.programs.size()) {
    for (const PendingSave& save : runner.saves()) outputs.push_back(save.file());
  }
  for (OutputFile& output : reports.contents(report)) outputs.push_back(std::move(output));
  flush_standard_output();
  write_files(outputs);
  return report.exit_status();
}

void write_report(const emu::ReportFiles& files, const emu::Report& report) {
  flush_standard_output();
  write_files(files.contents(report));
}

}  // namespace gcn::cli
