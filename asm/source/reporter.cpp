#include "asm/source/reporter.hpp"

#include "asm/source/limits.hpp"

namespace gcn::as {

bool Reporter::is_full() const { return error_count_ > kMaxMessages; }

void Reporter::report(Severity severity, const Location& location, std::string text) {
  if (severity == Severity::note) {
    if (dropped_last_) return;
    Diagnostic note = sources_.describe(location, severity, std::move(text));
    note.notes.clear();
    std::vector<Diagnostic>& notes = diagnostics_.back().notes;
    notes.push_back(std::move(note));
    return;
  }
  dropped_last_ = true;
  if (severity == Severity::warning ? diagnostics_.size() >= kMaxMessages : is_full()) return;
  if (severity == Severity::error) ++error_count_;
  if (is_full()) text = fmt::format("stopping after {} errors", kMaxMessages);

  // A repetition would say the same thing in every round.
  Diagnostic diagnostic = sources_.describe(location, severity, std::move(text));
  std::string identity =
      fmt::format("{}:{}:{}:{}", diagnostic.file, location.line, location.column, diagnostic.text);
  for (const Diagnostic& call : diagnostic.notes) identity += fmt::format(":{}", call.line);
  dropped_last_ = !seen_.insert(std::move(identity)).second;
  if (!dropped_last_) diagnostics_.push_back(std::move(diagnostic));
}

}  // namespace gcn::as
