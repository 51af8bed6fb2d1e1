#pragma once

#include <functional>
#include <string>
#include <vector>

#include "emu/cli/launch_options.hpp"
#include "emu/launchfile/launch_set.hpp"
#include "emu/runtime/tool.hpp"
#include "isa/support/file.hpp"

namespace gcn::cli {

/// What a verb adds to the launches.
struct RunPlan {
  /// They come after the checker, and before the tool that shows progress and answers Ctrl-C.
  std::vector<emu::Tool*> tools;
  /// For OpenCL C, unless the user gave another.
  unsigned optimisation = 2;
  /// Makes a debugger from the checker, which may be null, and the number of launches.
  std::function<emu::Tool&(emu::Tool*, size_t)> make_debugger;
  /// False if a tool has shown these as they happened.
  bool print_findings = true;
  bool print_printf = true;
  /// Show a short view of each buffer that a launch changed, unless it has `print`.
  bool show_changes = false;
  bool show_progress = true;
  /// Of a file that `conclude` may give.
  std::string output_path;
  /// Called after the last launch. It may print, and gives files to write along with the others.
  std::function<std::vector<OutputFile>()> conclude;
};

/// Builds and runs the launches, up to the first that faults or is refused. It prints the build's
/// messages, printf's output, findings and `print` values, and writes the report. Gives the exit status.
int run_launches(const LaunchOptions& options, const RunPlan& plan);

/// Throws InputError if an output is a source, a file that one includes, or data of the launches.
void refuse_to_replace_inputs(const std::vector<std::filesystem::path>& outputs, const emu::LaunchFile& file,
                              const emu::BuiltPrograms& built);

void write_report(const emu::ReportFiles& files, const emu::Report& report);

}  // namespace gcn::cli
