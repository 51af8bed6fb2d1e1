#include "emu/host/outputs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>

#include "emu/profile/text_table.hpp"
#include "isa/support/diagnostic.hpp"
#include "isa/support/error.hpp"
#include "isa/support/file.hpp"
#include "isa/support/overwrite.hpp"

namespace gcn::host {
namespace {

std::vector<OutputFile> output_contents(const Settings& settings, const Results& results) {
  emu::Report report = results.report;
  report.sections["launches"] = std::to_string(results.launches);
  profile::Profiler nothing;
  profile::Profiler& profiler = results.profiler ? *results.profiler : nothing;
  if (settings.wants_profile()) profiler.add_to(report);
  std::vector<OutputFile> files = settings.report_files.contents(report);
  if (!settings.page_path.empty()) files.push_back({settings.page_path, profiler.page()});
  return files;
}

bool begins_like(const OutputFile& blank) {
  // Up to where the results begin. Of a report, that is its version and the word "status".
  constexpr size_t kReportHead = 28;
  constexpr size_t kPageHead = 300;
  std::string head(blank.head.starts_with('<') ? kPageHead : kReportHead, '\0');
  head.resize(InputFile(blank.path, SIZE_MAX).read(head.data(), head.size()));
  return !head.empty() && blank.head.starts_with(head);
}

void print_diagnostic(Severity severity, std::string_view message) {
  const Diagnostic diagnostic{.severity = severity, .file = "gcnemu", .text = std::string(message)};
  std::fputs(render(diagnostic, wants_colour(stderr)).c_str(), stderr);
}

}  // namespace

std::vector<std::string> output_paths(const Settings& settings) {
  const emu::ReportFiles& reports = settings.report_files;
  std::vector<std::string> paths{reports.json, reports.sarif, reports.suppressions, settings.page_path};
  std::erase(paths, "");
  return paths;
}

void remove_stale_outputs(const Settings& settings) {
  for (const OutputFile& blank : output_contents(settings, {})) {
    // Users keep suppressions, and edit them.
    if (blank.path == settings.report_files.suppressions || is_stream(blank.path)) continue;
    std::error_code absent;
    const std::filesystem::path file = std::filesystem::canonical(blank.path, absent);
    if (absent || !begins_like(blank)) continue;
    // Behind a link it is emptied, since the new file is to take its place there.
    std::filesystem::is_symlink(blank.path) ? write_file(file, "") : void(std::filesystem::remove(file));
  }
}

void write_outputs(const Settings& settings, Results& results) {
  for (const OutputFile& file : output_contents(settings, results)) {
    try {
      refuse_to_replace(file.path, results.inputs);
      write_files({&file, 1});
    } catch (const InputError& error) {
      print_error(error.what());
      results.has_lost_output = true;
    }
  }
}

std::string profile_text(const Settings& settings, const Results& results) {
  if (!settings.wants_profile()) return {};
  if (!results.profiler) return "gcnemu: no kernel ran, so there is no profile\n";
  return results.profiler->ranking() + "\n" + results.profiler->summary();
}

std::string closing_text(const Settings& settings, const Results& results) {
  if (!settings.common.check) return {};
  using profile::counted;
  const std::vector<emu::Finding>& findings = results.report.findings;
  const auto errors =
      static_cast<size_t>(std::ranges::count(findings, Severity::error, &emu::Finding::severity));
  return render_omitted(results.report) +
         fmt::format("gcnemu: checked {} of {}: {}, {}\n", counted(results.launches, "launch"),
                     counted(results.kernels.size(), "kernel"), counted(errors, "error"),
                     counted(findings.size() - errors, "note"));
}

int exit_status_of(const Settings& settings, const Results& results) {
  if (results.has_lost_output) return 2;
  // Without --check, a refusal is the program's business: it gets an error code, and tuners try sizes so.
  return results.has_faulted || (settings.common.check && results.report.status != emu::Status::ok) ? 1 : 0;
}

void print_error(std::string_view message) { print_diagnostic(Severity::error, message); }
void print_note(std::string_view message) { print_diagnostic(Severity::note, message); }

}  // namespace gcn::host
