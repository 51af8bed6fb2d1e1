// Moving a launch forwards or backwards until there is a reason to stop.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "emu/debug/session/stepping.hpp"
#include "emu/debug/session/triggers.hpp"

namespace gcn::debug {

/// For each wave that the user has seen stopped, how many instructions it had executed. Nothing stops
/// it again before it has moved.
using SeenStops = std::map<WaveId, uint64_t>;

struct StepPlan {
  WaveId wave;
  StepRule rule;
};

struct Travel {
  const Debuggee& debuggee;
  std::vector<Breakpoint>& breakpoints;
  TypeTable& types;
  const Interruption& interruption;
};

/// During a step, the breakpoints of other waves do not stop it. Watchpoints, findings and faults do.
Stop travel_forwards(const Travel& travel, std::optional<StepPlan> step, const SeenStops& seen);

/// To just before the latest instruction that would have stopped a run forwards.
Stop travel_backwards(const Travel& travel);
Stop step_backwards(const Travel& travel, StepPlan step, uint64_t executed);

/// Adds the checker's errors about the instruction at `time`.
void add_findings_at(const Timeline& timeline, uint64_t time, Stop& stop);

}  // namespace gcn::debug
