#pragma once

#include <vector>

#include "emu/exec/execution.hpp"
#include "emu/exec/observer.hpp"
#include "emu/report/finding.hpp"
#include "emu/report/report.hpp"

namespace gcn::emu {

class Launch;

/// Something attached to any number of launches: the checker, the profiler, the debugger, the trace.
/// For each launch that is not refused, the calls come in the order below.
class Tool {
 public:
  /// For a program that has a marked twin: see rehearsal.cpp.
  enum class Needs : uint8_t {
    /// It watches whichever runs first.
    any_code,
    /// It watches the real code, after the twin has run for another tool.
    real_code,
    twin,
    /// It may change what the launch does, so the twin's results are the launch's, and all tools watch that.
    twin_alone,
  };

  virtual ~Tool() = default;

  virtual Needs needs() const { return Needs::any_code; }

  /// Gives the observer of this launch, or null. The observer must live until `end`.
  virtual Observer* begin(Launch& /*launch*/) { return nullptr; }

  /// The first tool to answer true has run the execution, as far as it wanted. If none does, it just runs.
  virtual bool drive(Launch& /*launch*/, Execution& /*execution*/) { return false; }

  /// A tool has called Launch::announce from its observer.
  virtual void on_finding(const Finding& /*finding*/) {}

  /// Also after a fault. Gives the tool's findings in this launch.
  virtual std::vector<Finding> end(Launch& /*launch*/, Execution& /*execution*/) { return {}; }

  /// Once, after the last launch.
  virtual void add_to(Report& /*report*/) {}
};

}  // namespace gcn::emu
