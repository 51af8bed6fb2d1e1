#include "emu/host/publisher.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <memory>

#include "emu/compile/toolchain.hpp"
#include "emu/host/outputs.hpp"
#include "emu/host/toolset.hpp"
#include "isa/support/file.hpp"
#include "isa/support/log.hpp"

namespace gcn::host {

Publisher::Publisher(const Settings& settings)
    : settings_(settings),
      checks_(check_options_of(settings.common)),
      collector_address_(emu::environment_variable(kCollectorVariable)) {
  if (is_under_exec()) {
    link_.emplace(collector_address_);
  } else if (!std::ranges::all_of(output_paths(settings), is_stream)) {
    shared_outputs_.emplace(settings);
  }
}

void Publisher::add_launch(const emu::LaunchResult& result, Results more) {
  if (!result.printed.empty()) {
    const size_t written = std::fwrite(result.printed.data(), 1, result.printed.size(), stdout);
    if (std::fflush(stdout) != 0 || written != result.printed.size())
      add_lost_output(fmt::format("cannot write what a kernel printed: {}", std::strerror(errno)));
  }
  std::fwrite(result.printed_errors.data(), 1, result.printed_errors.size(), stderr);
  more.report.add(result);
  more.has_faulted = result.status == emu::Status::fault;
  publish(more);
}

void Publisher::add_findings(std::vector<emu::Finding> findings) {
  Results more;
  for (emu::Finding& finding : findings) {
    if (finding.program.empty()) finding.program = "gcnemu";
    if (!checks_ || !checks_->is_on(finding.kind) || checks_->suppresses(finding)) continue;
    const emu::Status status = finding.severity == Severity::error ? emu::Status::findings : emu::Status::ok;
    more.report.add({.status = status, .findings = {std::move(finding)}});
  }
  if (!more.report.findings.empty()) publish(more);
}

void Publisher::add_refused_call(const RefusedCall& refused) {
  constexpr size_t kMostShown = 50;
  const std::string message = fmt::format("{} gives {}: {}", refused.call, refused.status, refused.reason);
  log_debug("{}", message);
  if (checks_) {
    return add_findings(
        {{.kind = refused.is_use_after_free ? emu::FindingKind::use_after_free : emu::FindingKind::api_error,
          .severity = refused.is_use_after_free ? Severity::error : Severity::note,
          .message = message}});
  }
  const std::lock_guard lock(mutex_);
  if (!refused.is_always_shown || refusals_shown_.size() == kMostShown ||
      !refusals_shown_.insert(message).second)
    return;
  print_error(message);
  if (refusals_shown_.size() == kMostShown)
    print_note("no more refused calls are shown; --verbose logs them all");
}

void Publisher::add_inputs(const std::vector<std::string>& paths) {
  Results more;
  for (const std::string& path : paths) more.inputs.insert(std::filesystem::absolute(path));
  if (!paths.empty() && !output_paths(settings_).empty()) publish(more);
}

void Publisher::add_lost_output(std::string_view reason) {
  if (!reason.empty()) print_error(reason);
  publish({.has_lost_output = true});
}

void Publisher::attempt(const std::function<void()>& output) try {
  output();
} catch (const std::runtime_error& error) {
  add_lost_output(error.what());
}

void Publisher::publish(const Results& more) {
  const std::lock_guard lock(mutex_);
  const size_t known = own_.report.findings.size();
  is_under_exec() ? own_.report.merge(more.report) : own_.add(more);
  if (own_.report.findings.size() > known)
    std::fputs(render_findings(own_.report, known, wants_colour(stderr)).c_str(), stderr);
  try {
    hand_on(more);
  } catch (const std::runtime_error& error) {
    if (!std::exchange(own_.has_lost_output, true)) print_error(error.what());
  }
}

void Publisher::hand_on(const Results& more) {
  const bool is_news = more.has_faulted || more.has_lost_output || !more.report.findings.empty();
  if (is_under_exec()) {
    if (!link_) link_.emplace(collector_address_);
    if (is_news || checks_ || settings_.wants_profile() || !output_paths(settings_).empty())
      link_->send(more);
    return;
  }
  if (!shared_outputs_) return;
  unwritten_.add(more);
  // A profile takes long to write. Past the first seconds, that gets a quarter of the run's time.
  const auto allowed = std::chrono::seconds(5) + (std::chrono::steady_clock::now() - started_) / 4;
  if (is_news || !settings_.wants_profile() || time_spent_writing_ < allowed) write_unwritten();
}

void Publisher::write_unwritten() {
  const auto begin = std::chrono::steady_clock::now();
  shared_outputs_->add(std::exchange(unwritten_, {}));
  time_spent_writing_ += std::chrono::steady_clock::now() - begin;
}

void Publisher::finish() {
  if (is_under_exec()) return;
  const std::lock_guard lock(mutex_);
  attempt([this] { shared_outputs_ ? write_unwritten() : write_outputs(settings_, own_); });
  std::fputs((profile_text(settings_, own_) + closing_text(settings_, own_)).c_str(), stderr);
}

void Publisher::restart_after_fork() {
  std::construct_at(&mutex_);
  link_.reset();
  own_ = {};
  unwritten_ = {};
}

}  // namespace gcn::host
