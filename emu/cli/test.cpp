#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "emu/cli/buffer_changes.hpp"
#include "emu/cli/golden.hpp"
#include "emu/cli/launch_runner.hpp"
#include "emu/cli/verbs.hpp"
#include "emu/host/monitor.hpp"
#include "emu/host/toolset.hpp"
#include "isa/support/diagnosed_error.hpp"
#include "isa/support/file.hpp"
#include "isa/support/overwrite.hpp"
#include "isa/support/text.hpp"

namespace gcn::cli {
namespace {

namespace fs = std::filesystem;

struct TestChoices {
  std::vector<std::string> paths;
  bool update = false;
  emu::ReportFiles report_files;
};

std::vector<fs::path> launch_files_in(const std::string& path) {
  if (!fs::is_directory(path)) return {path};
  std::vector<fs::path> files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(path)) {
    if (entry.is_regular_file() && to_lower(entry.path().extension().string()) == ".toml")
      files.push_back(entry);
  }
  if (files.empty()) throw InputError(fmt::format("{} holds no launch file (*.toml)", path));
  std::sort(files.begin(), files.end());
  return files;
}

class TestRun {
 public:
  explicit TestRun(const TestChoices& choices) : choices_(choices) {}

  int run() {
    std::vector<fs::path> files;
    for (const std::string& path : choices_.paths) {
      for (const fs::path& file : launch_files_in(path)) files.push_back(file);
    }
    for (const std::string& report : {choices_.report_files.json, choices_.report_files.sarif})
      refuse_to_replace(report, files);
    for (const fs::path& file : files) {
      test(file);
      if (monitor_.was_interrupted()) return host::kInterruptedStatus;
    }
    fmt::print("{} passed, {} failed\n", files.size() - failed_, failed_);
    report_.status = failed_ == 0 ? emu::Status::ok : emu::Status::findings;
    report_.sections["tests"] = fmt::format("[{}]", fmt::join(entries_, ", "));
    if (!report_is_input_) write_report(choices_.report_files, report_);
    return had_bad_input_ ? 2 : report_.exit_status();
  }

 private:
  void test(const fs::path& path) {
    problems_.clear();
    bool updated = false;
    try {
      updated = choices_.update && update(path);
      const emu::LaunchFile file = emu::read_launch_file(path);
      for (size_t target = 0; target < std::max<size_t>(file.targets.size(), 1); ++target)
        compare(file, target);
    } catch (const DiagnosedError& error) {
      add_bad_input(error.diagnostic());
    } catch (const InputError& error) {
      add_bad_input({.text = error.what()});
    }
    if (monitor_.was_interrupted()) return;
    failed_ += problems_.empty() ? 0 : 1;
    fmt::print("{:<7} {}\n", !problems_.empty() ? "FAILED" : updated ? "updated" : "ok", path.string());
    std::fflush(stdout);
    fmt::print(stderr, "{}", problems_);
    entries_.push_back(fmt::format(R"({{"file": {}, "passed": {}, "message": {}}})",
                                   emu::json_string(path.string()), problems_.empty(),
                                   emu::json_string(problems_)));
  }

  void add_bad_input(const Diagnostic& diagnostic) {
    had_bad_input_ = true;
    problems_ += render(diagnostic);
  }

  /// Runs all launches on one of the file's targets, and shows each to `visit`. False if nothing could run.
  template <class Visit>
  bool for_each_launch(emu::LaunchFile file, size_t target, Visit visit) {
    if (monitor_.was_interrupted()) return false;
    if (!file.targets.empty()) file.targets = {file.targets[target]};
    const emu::BuiltPrograms built = build_programs(file);
    try {
      refuse_to_replace_inputs({choices_.report_files.json, choices_.report_files.sarif}, file, built);
    } catch (const InputError&) {
      report_is_input_ = true;
      throw;
    }
    if (!built.succeeded()) {
      problems_ += built.messages;
      return false;
    }
    emu::LaunchSet launch_set(file, built);
    host::Toolset toolset(host::check_options_of(file));
    toolset.add(monitor_);
    for (size_t index = 0; index < file.launches.size(); ++index) {
      emu::Launch& launch = launch_set.prepare(index);
      const BufferChanges changes(launch_set);
      const emu::LaunchResult result = launch.run(toolset.tools());
      if (result.abandoned) return false;
      visit(FinishedLaunch{launch_set, index, result, changes.changed_arguments()});
    }
    for (const emu::Finding& fault : launch_set.unload().findings) problems_ += render(fault);
    return true;
  }

  void compare(const emu::LaunchFile& file, size_t target) {
    const auto expects = [](const emu::LaunchSpec& launch) { return launch.expect.has_value(); };
    if (std::none_of(file.launches.begin(), file.launches.end(), expects)) {
      problems_ = "  it expects nothing; record its output with --update\n";
      return;
    }
    for_each_launch(file, target, [&](const FinishedLaunch& launch) {
      report_.add(launch.result);
      const std::vector<std::string> found = differences(launch);
      std::string where = file.launches.size() > 1 ? fmt::format("launch {}: ", launch.index + 1) : "";
      if (file.targets.size() > 1) where = file.targets[target] + ": " + where;
      for (const std::string& difference : found) problems_ += fmt::format("  {}{}\n", where, difference);
      if (found.empty()) return;
      for (const emu::Finding& finding : launch.result.findings) problems_ += render(finding);
    });
  }

  /// Records what the first target gives, for the launches that differ. True if there were any.
  bool update(const fs::path& path) {
    const emu::LaunchFile file = emu::read_launch_file(path);
    std::string text = read_text(path);
    bool differs = false;
    const bool ran = for_each_launch(file, 0, [&](const FinishedLaunch& launch) {
      if (file.launches[launch.index].expect && differences(launch).empty()) return;
      text = replace_expectation(text, launch.index, record_expectation(launch));
      differs = true;
    });
    problems_.clear();
    if (ran && differs) write_file(path, text);
    return ran && differs;
  }

  const TestChoices& choices_;
  host::Monitor monitor_{true};
  emu::Report report_;
  /// Of the current file.
  std::string problems_;
  std::vector<std::string> entries_;
  size_t failed_ = 0;
  bool report_is_input_ = false;
  bool had_bad_input_ = false;
};

}  // namespace

Command test_verb() {
  const auto choices = std::make_shared<TestChoices>();
  return {.name = "test",
          .summary = "Run launch files, and compare their output with what they expect",
          .examples = {"gcnemu test samples", "gcnemu test reduce.toml --update"},
          .options = {{.names = "FILE",
                       .help = "Launch files (.toml), or directories to look for them in",
                       .take = add_text(choices->paths),
                       .repeats = true,
                       .required = true},
                      {"--update", "", "Write what the launches give into their files",
                       set_flag(choices->update)},
                      report_option(choices->report_files.json),
                      sarif_option(choices->report_files.sarif)},
          .run = [choices] { return TestRun(*choices).run(); }};
}

}  // namespace gcn::cli
