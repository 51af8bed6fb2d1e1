#pragma once

#include <set>
#include <string>
#include <vector>

#include "asm/source/limits.hpp"
#include "asm/source/source_error.hpp"
#include "asm/source/source_stack.hpp"

namespace gcn::as {

// Collects the messages of one pass.
class Reporter {
 public:
  explicit Reporter(SourceStack& sources) : sources_(sources) {}

  // A note is added to the message before it.
  void report(Severity severity, const Location& location, std::string text);
  void report(Severity severity, std::string_view where, std::string text) {
    if (severity == Severity::warning && warning_count_ >= kMaxMessages) {
      dropped_last_ = true;  // Before locate() keeps a copy of the line.
    } else {
      report(severity, sources_.locate(where, true), std::move(text));
    }
  }
  template <typename Place>
  void error(const Place& place, std::string text) {
    report(Severity::error, place, std::move(text));
  }
  template <typename Place>
  void warning(const Place& place, std::string text) {
    report(Severity::warning, place, std::move(text));
  }

  // One that another program has placed.
  void add(Diagnostic diagnostic) {
    if (diagnostic.severity == Severity::error) ++error_count_;
    diagnostics_.push_back(std::move(diagnostic));
  }

  // Reports a SourceError, unless it is fatal, and carries on. Returns whether the work was done.
  template <typename Work>
  bool attempt(const Work& work) {
    try {
      work();
      return true;
    } catch (const SourceError& failure) {
      if (failure.is_fatal) throw;
      error(failure.where, failure.text);
      return false;
    }
  }
  // For work that is done after its line has gone.
  template <typename Work>
  void attempt(const Location& location, const Work& work) {
    try {
      work();
    } catch (const SourceError& failure) {
      error(location, failure.text);
      gave_up_ |= failure.is_fatal;
    }
  }

  bool has_errors() const { return error_count_ > 0; }
  bool is_full() const {
    return gave_up_ || error_count_ > kMaxMessages || repeat_count_ > kMaxRepeatedErrors;
  }
  std::vector<Diagnostic> take() { return std::move(diagnostics_); }

 private:
  SourceStack& sources_;
  std::vector<Diagnostic> diagnostics_;
  std::set<std::string> seen_;
  size_t error_count_ = 0;
  size_t repeat_count_ = 0;
  size_t warning_count_ = 0;
  bool gave_up_ = false;
  bool dropped_last_ = false;
};

}  // namespace gcn::as
