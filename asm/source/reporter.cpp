#include "asm/source/reporter.hpp"

#include "asm/source/limits.hpp"

namespace gcn::as {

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
  if (severity == Severity::warning ? ++warning_count_ > kMaxMessages : is_full()) return;
  if (severity == Severity::error) ++error_count_;

  // A repetition would say the same thing in every round.
  Diagnostic diagnostic = sources_.describe(location, severity, std::move(text));
  std::string identity =
      fmt::format("{}:{}:{}:{}", diagnostic.file, location.line, location.column, diagnostic.text);
  for (const Diagnostic& call : diagnostic.notes) identity += fmt::format(":{}", call.line);
  dropped_last_ = !seen_.insert(std::move(identity)).second;
  if (!dropped_last_) diagnostics_.push_back(std::move(diagnostic));
  if (dropped_last_ && severity == Severity::error) ++repeat_count_;
  if (is_full() && severity == Severity::error) {
    diagnostics_.push_back(
        sources_.describe(location, severity, fmt::format("stopping after {} errors", error_count_)));
    dropped_last_ = true;
  }
}

}  // namespace gcn::as
