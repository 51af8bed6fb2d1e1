// What the user gets of a host program's results: files, a profile, and a last line.
#pragma once

#include <exception>
#include <string>
#include <string_view>
#include <vector>

#include "emu/host/results.hpp"
#include "emu/host/settings.hpp"

namespace gcn::host {

/// The reports and the page that the settings ask for.
std::vector<std::string> output_paths(const Settings& settings);

/// Removes the reports and the page of an earlier run, so that they cannot pass for this one's if it is
/// killed. A file that looks like none of ours stays: it may turn out to be an input.
void remove_stale_outputs(const Settings& settings);

/// Writes as many as it can. Each failure is printed, and counts in `results` as lost output.
void write_outputs(const Settings& settings, Results& results);

/// Empty unless a profile is wanted.
std::string profile_text(const Settings& settings, const Results& results);
/// Under --check: how much was checked, and what was found.
std::string closing_text(const Settings& settings, const Results& results);

/// For a program whose own is 0.
int exit_status_of(const Settings& settings, const Results& results);

void print_error(std::string_view message);
void print_note(std::string_view message);

}  // namespace gcn::host
