#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "emu/launchfile/launch_file.hpp"
#include "emu/report/report_files.hpp"
#include "isa/command/command.hpp"

namespace gcn::cli {

/// What the verbs that launch have in common. The options write into this object, so a verb keeps it in
/// a shared_ptr that its `run` holds.
struct LaunchOptions {
  std::string file;
  emu::ReportFiles report_files;
  bool check = false;
  /// The settings from the command line, by their key in a launch file.
  std::vector<std::pair<std::string_view, std::string>> given;

  /// FILE, the launch options, --check and the reports. A verb appends its own.
  std::vector<Option> options();
  /// Only these of them, for a verb that runs nothing.
  std::vector<Option> options_named(std::initializer_list<std::string_view> names);

  /// What to run. If FILE is a launch file, the command line overrides its settings.
  emu::LaunchFile launch_file() const;
};

/// What SPEC means, for the help of each such verb.
extern const std::string_view kLaunchHelp;

Option report_option(std::string& path);
Option sarif_option(std::string& path);
/// --report, --sarif and --write-suppressions.
std::vector<Option> report_options(emu::ReportFiles& files);

}  // namespace gcn::cli
