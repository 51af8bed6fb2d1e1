#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "emu/debug/session/reading.hpp"
#include "emu/debug/session/travel.hpp"

namespace gcn::debug {

/// The wave, lane and frame that expressions and steps apply to.
struct Focus {
  WaveId wave;
  /// Without one, all lanes.
  std::optional<unsigned> lane;
  unsigned frame = 0;

  bool operator==(const Focus&) const = default;
};

/// All that the debugger does, for the terminal and for the Debug Adapter Protocol alike. It lasts from
/// launch to launch. Whatever cannot be done throws InputError, and changes nothing.
class Session {
 public:
  /// How the front end has let go of the launch.
  enum class Release : uint8_t { none, next_launch, detach, quit };

  /// Stops before the first instruction of a launch. Everything below needs one.
  void attach(emu::Launch& launch, Timeline& timeline, bool more_launches_may_follow);
  void end_launch();
  const Debuggee& debuggee() const { return *debuggee_; }

  Release release() const { return release_; }
  void let_go(Release how) { release_ = how; }
  /// Whether the user's `continue` ran off the end of the launch before, and is to go on in this one.
  bool is_still_running() const { return is_still_running_; }

  void set_interruption(Interruption interruption) { interruption_ = std::move(interruption); }
  bool is_interrupted() const { return interruption_ && interruption_(); }
  /// When a run passes the end of a launch that is not the last, or goes on from a fault, the launch is
  /// released.
  Stop move(const Motion& motion);
  /// Goes back to the start of history, and runs. A breakpoint on the first instruction counts.
  Stop run_from_start();
  void go_to_start();
  /// Runs with one more breakpoint, which gets no number and is gone afterwards.
  Stop run_to(Breakpoint place);
  bool more_launches_may_follow() const { return more_launches_may_follow_; }
  /// Goes up whenever the launch moves or is changed.
  uint64_t generation() const { return generation_; }

  const Focus& focus() const { return focus_; }
  /// Selects the innermost frame that has source.
  Focus focus_on(WaveId wave, std::optional<unsigned> lane) const;
  void set_focus(const Focus& focus);
  WaveView view() const { return debuggee_->view(focus_.wave); }
  std::vector<Frame> frames() const { return frames_of(*debuggee_, view()); }
  Frame frame() const { return frames()[focus_.frame]; }
  /// The selected frame's source line, or the nearest one if its code has none.
  SourceLine current_line() const;

  WaveEnvironment environment(const Focus& focus);
  Reading read(std::string_view expression, const Focus& focus);
  Reading read(std::string_view expression) { return read(expression, focus_); }
  Reading read(const Value& located, const Focus& focus);
  /// For lists of variables: an error becomes the reason why there is no value.
  Reading read_or_explain(std::string_view expression, const Focus& focus);
  /// Not loaded, so it may be of any size. Without a chosen lane it must be the same in all active ones.
  Value locate(std::string_view expression, const Focus& focus);
  /// In the chosen lane, or else in every lane.
  void assign(std::string_view target, std::string_view value, const Focus& focus);
  void write(const Location& location, std::vector<std::byte> bytes, const Focus& focus);
  /// Keeps the reading as `$N`, and gives N.
  size_t remember(Reading reading);
  TypeTable& types() { return types_; }

  /// LINE, FILE:LINE, +N, -N, a function, a label or *ADDRESS. Empty text is the present place.
  std::vector<uint64_t> addresses_of(std::string_view location);
  const Breakpoint& add(Breakpoint breakpoint);
  void remove(unsigned id);
  Breakpoint& breakpoint(unsigned id);
  const std::vector<Breakpoint>& breakpoints() const { return breakpoints_; }

 private:
  Reading read(const Expression& expression, const Focus& focus);
  Stop step(const Motion& motion);
  Stop arrive(Stop stop);
  Travel travel() { return {*debuggee_, breakpoints_, types_, interruption_}; }
  std::string portable_location(std::string_view location);
  Watched watched_by(const Breakpoint& watchpoint);

  std::optional<Debuggee> debuggee_;
  bool more_launches_may_follow_ = false;
  Release release_ = Release::none;
  bool is_still_running_ = false;
  uint64_t generation_ = 0;
  Interruption interruption_;
  Focus focus_;
  SeenStops seen_;
  /// The generation in which the launch stopped at a fault.
  std::optional<uint64_t> faulted_in_;

  /// Values and watchpoints outlive a launch, and with them the types of its program.
  std::map<const emu::Program*, std::unique_ptr<Symbols>> symbols_;
  TypeTable types_;
  ValueHistory remembered_;

  std::vector<Breakpoint> breakpoints_;
  unsigned breakpoints_made_ = 0;
};

}  // namespace gcn::debug
