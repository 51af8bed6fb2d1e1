#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "emu/exec/execution.hpp"
#include "emu/report/finding.hpp"
#include "emu/report/values.hpp"

namespace gcn::emu {

/// From best to worst.
enum class Status : uint8_t { ok, findings, fault, refused };

std::string_view name_of(Status status);
std::optional<Status> find_status(std::string_view name);

struct LaunchResult {
  Status status = Status::ok;
  /// A tool left the launch before its end: the user quit the debugger, or pressed Ctrl-C.
  bool abandoned = false;
  Statistics statistics;
  double seconds = 0;
  /// A fault or a refusal comes last.
  std::vector<Finding> findings;
  /// The output of the kernel's printf.
  std::string printed;
  /// What it wrote to stderr, as HIP's `assert` does.
  std::string printed_errors;
  std::optional<EndedWave> first_wave;
};

/// What `--report` writes, summed over any number of launches.
struct Report {
  Status status = Status::ok;
  std::vector<NamedValues> values;
  Statistics statistics;
  double seconds = 0;
  std::vector<Finding> findings;
  /// Further members, such as "profile" and "occupancy", each as JSON text.
  std::map<std::string, std::string> sections;

  /// A finding that repeats an earlier one only adds to its count. Gives those that are new.
  std::vector<Finding> add(const LaunchResult& result);
  /// The same for the status, the statistics and the findings of another report.
  void merge(const Report& other);
  /// Replaces values of the same name.
  void set(NamedValues named);
  int exit_status() const { return status == Status::ok ? 0 : 1; }
};

/// The text of the findings from index `first` on, but for those past the cap on errors and on notes.
std::string render_findings(const Report& report, size_t first = 0, bool colour = false);
/// A line that counts what the cap has left out; empty if that is nothing.
std::string render_omitted(const Report& report);

std::string to_json(const Report& report);
/// Quoted and escaped, for who writes a section by hand.
std::string json_string(std::string_view text);

}  // namespace gcn::emu
