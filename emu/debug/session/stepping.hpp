#pragma once

#include <cstdint>
#include <optional>

#include "emu/debug/session/frames.hpp"
#include "emu/debug/session/stop.hpp"

namespace gcn::debug {

/// A wave about to execute an instruction.
struct Visit {
  uint64_t time = 0;
  uint64_t pc = 0;
  emu::LaneMask exec = 0;
  /// The instructions that the wave executed before.
  uint64_t executed = 0;
  uint32_t calls = 0;
  /// It has executed the instruction already, and waits at a barrier or has ended.
  bool is_held = false;

  static Visit of(const Debuggee& debuggee, const WaveView& view);
};

/// Decides at which instruction a step ends. It is shown the wave's visits in order, or backwards for a
/// reverse step.
class StepRule {
 public:
  /// `lanes` are those whose work-items must take a source line for it to count. `frame` is the one
  /// to step in or out of.
  StepRule(const Symbols& symbols, const Motion& motion, const Visit& start, emu::LaneMask lanes,
           const Depth& frame);

  bool is_by_line() const { return kind_ == Motion::Kind::line || kind_ == Motion::Kind::line_over_calls; }

  /// Forwards: whether the step ends here.
  bool ends_at(const Visit& visit);

  /// Backwards, the start of a line is known only once the line before it shows: true when no earlier
  /// visit can matter, and `found` is then the answer.
  bool has_gone_back_enough(const Visit& visit);
  const std::optional<Visit>& found() const { return found_; }
  bool is_complete() const { return steps_left_ == 0; }

 private:
  struct Position {
    SourceLine line;
    Depth depth;

    bool operator==(const Position&) const = default;
  };

  Position position_of(const Visit& visit) const;
  bool is_within(const Visit& visit, const Depth& depth) const;
  bool may_end_at(const Visit& visit) const;
  /// True if it was the last step.
  bool count_step_to(const Visit& visit);

  const Symbols& symbols_;
  Motion::Kind kind_;
  uint64_t steps_left_;
  emu::LaneMask lanes_;
  Position from_;
  Depth frame_;
  bool starts_inside_a_line_;
  std::optional<Visit> found_;
};

}  // namespace gcn::debug
