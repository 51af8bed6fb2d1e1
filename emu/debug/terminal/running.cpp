// The commands that move the launch, and how a stop is shown.
#include <algorithm>

#include <fmt/format.h>

#include "emu/debug/error.hpp"
#include "emu/debug/terminal/changes.hpp"
#include "emu/debug/terminal/commands.hpp"
#include "emu/debug/terminal/views.hpp"
#include "isa/support/number.hpp"

namespace gcn::debug {
namespace {

/// What a stop is compared with, so that only what is new is said.
struct PreviousStop {
  Focus focus;
  Frame frame;

  static PreviousStop of(const Session& session) { return {session.focus(), session.frame()}; }
};

bool is_by_instruction(const Motion& motion) {
  return motion.kind == Motion::Kind::instruction || motion.kind == Motion::Kind::instruction_over_calls;
}

void show_watchpoint_hit(Context& context, const Stop& stop, const Hit& hit) {
  const Debuggee& debuggee = context.debuggee();
  context.say("{}: {}", hit.title, hit.subject);
  if (hit.is_read) {
    context.say("Value = {}", format_value(*hit.old_value));
  } else {
    context.say("Old value = {}\nNew value = {}", format_value(*hit.old_value), format_value(*hit.new_value));
  }
  context.say("{} by {}{}", hit.is_read ? "Read" : "Written", debuggee.describe(stop.wave),
              hit.lanes != 0 ? ", " + debuggee.describe_lanes(stop.wave, hit.lanes) : "");
  const SourceLine line = context.symbols().line_at(hit.pc);
  context.say("  {}{}", line ? line_text(line) + ": " : "",
              debuggee.disassemble({hit.pc, hit.pc + 1}).front().text);
}

void show_end_of_launch(Context& context) {
  if (!context.is_in_host) context.output += context.debuggee().printed();
  const std::string name = context.debuggee().launch().kernel_name();
  context.say("[{} finished after {} wave instructions]", name.empty() ? "The kernel" : name,
              context.debuggee().timeline().now());
}

/// Gives the words that head the frame, if it is to be shown.
std::optional<std::string> show_reason(Context& context, const Stop& stop) {
  std::optional<std::string> heading;
  if (stop.reason != Stop::Reason::step) heading.emplace();
  if (stop.reason == Stop::Reason::interrupt) context.say("Interrupted.");
  if (stop.reason == Stop::Reason::start_of_history) context.say("No more reverse-execution history.");
  if (stop.reason == Stop::Reason::fault && !context.is_in_host)
    context.output += context.debuggee().printed();
  for (const emu::Finding& finding : stop.findings) context.output += emu::render(finding, context.colour);
  for (const Hit& hit : stop.hits) {
    if (!hit.problem.empty()) context.say("{}: its condition failed: {}", hit.title, hit.problem);
    if (hit.old_value) {
      show_watchpoint_hit(context, stop, hit);
    } else if (heading && heading->empty()) {
      heading = hit.title + ", ";
    }
  }
  return heading;
}

void show_stop(Context& context, const Stop& stop, const PreviousStop& previous, bool with_instruction) {
  for (const std::string& notice : stop.notices)
    context.output += notice.ends_with('\n') ? notice : notice + '\n';
  std::optional<std::string> heading = show_reason(context, stop);
  if (context.debuggee().has_finished()) return show_end_of_launch(context);
  if (stop.reason == Stop::Reason::wave_ended)
    context.say("[{} has ended]", context.debuggee().describe(stop.wave));

  const Session& session = context.session;
  const Focus& focus = session.focus();
  if (focus.wave != previous.focus.wave || focus.lane != previous.focus.lane)
    context.say("[Switching to {}]", focus_text(context));
  const Frame frame = session.frame();
  if (frame.depth != previous.frame.depth ||
      (!frame.scopes.empty() && frame.function != previous.frame.function)) {
    heading = heading.value_or("");
  }
  if (heading) context.say("{}{}", *heading, frame_text(context, focus.frame));
  show_position(context, with_instruction);
  if (session.view().wave.status == emu::WaveStatus::at_barrier) context.say("[Waiting at the barrier]");
  const emu::LaneMask active = session.view().wave.exec() & context.debuggee().lanes_of(focus.wave);
  if (heading && focus.lane && active != 0 && !emu::has_lane(active, *focus.lane))
    context.say("[Lane {} is inactive here; EXEC has {}]", *focus.lane, emu::describe_lanes(active));
  show_displays(context);
}

/// Numbers, pointers and vectors come back in v0 and up.
void show_result(Context& context, const Frame& callee) {
  const Type* type = callee.scopes.empty() || callee.is_inlined() ? nullptr : callee.scopes.back()->result;
  if (type == nullptr || !(type->is_scalar() || (type->is(Type::Kind::vector) && type->element->size >= 4)))
    return;
  Reading reading = context.session.read(Value::at(*type, {Space::vgpr, 0}), context.session.focus());
  const std::string text = reading.text(Format::natural, context.colour);
  context.say("Value returned is ${} = {}", context.session.remember(std::move(reading)), text);
}

Stop run_past_hits(Session& session, const Motion& motion) {
  Stop stop = session.move(motion);
  for (uint64_t left = motion.count - 1; left > 0 && !stop.hits.empty() && stop.findings.empty(); --left) {
    if (session.is_interrupted()) break;
    stop = session.move(motion);
  }
  return stop;
}

}  // namespace

void move(Context& context, Motion motion, std::string_view count) {
  Session& session = context.session;
  if (!count.empty()) motion.count = parse_unsigned(count, 1);
  const PreviousStop previous = PreviousStop::of(session);
  if (motion.kind == Motion::Kind::run)
    return show_stop(context, run_past_hits(session, motion), previous, false);

  std::optional<Changes> changes;
  if (!context.debuggee().has_finished()) changes.emplace(context, !is_by_instruction(motion));
  const Stop stop = session.move(motion);
  if (changes) changes->show(stop);
  show_stop(context, stop, previous, is_by_instruction(motion));
  if (motion.kind == Motion::Kind::out_of_call && !motion.backwards && stop.reason == Stop::Reason::step) {
    show_result(context, previous.frame);
  }
}

void run_again(Context& context, const Request& /*request*/) {
  const PreviousStop previous = PreviousStop::of(context.session);
  show_stop(context, context.session.run_from_start(), previous, false);
}

void start_again(Context& context, const Request& /*request*/) {
  context.session.go_to_start();
  if (context.debuggee().timeline().now() > 0)
    context.say("History no longer reaches the start of the launch.");
  show_entry(context);
}

void advance(Context& context, const Request& request) {
  Session& session = context.session;
  const WaveId wave = session.focus().wave;
  const emu::Dim3 group = context.debuggee().dispatch().group_id(wave.group);
  const PreviousStop previous = PreviousStop::of(session);
  Stop stop =
      session.run_to({.subject = std::string(request.text),
                      .audience = {Id3{group[0], group[1], group[2]}, wave.wave, session.focus().lane}});
  show_stop(context, stop, previous, false);
}

void until(Context& context, const Request& request) {
  if (!request.text.empty()) return advance(context, request);
  Session& session = context.session;
  const PreviousStop previous = PreviousStop::of(session);
  const auto has_not_passed = [&](const Frame& frame) {
    return frame.depth == previous.frame.depth && (frame.line ? frame.line.line <= previous.frame.line.line
                                                              : frame.basis.pc <= previous.frame.basis.pc);
  };
  Stop stop;
  do {
    stop = session.move({Motion::Kind::line_over_calls});
  } while (stop.reason == Stop::Reason::step && has_not_passed(session.frame()) && !session.is_interrupted());
  show_stop(context, stop, previous, false);
}

void show_launch(Context& context) {
  const emu::Launch& launch = context.debuggee().launch();
  const emu::LaunchShape& shape = launch.shape();
  const auto size = [&](const emu::Dim3& sizes) {
    return fmt::format("{}", fmt::join(sizes.begin(), sizes.begin() + shape.dimensions, "x"));
  };
  context.say("[{} on {}: {} work-items in workgroups of {}]",
              launch.kernel().name.empty() ? launch.program().name() : launch.kernel_name(),
              launch.device().target().name, size(shape.global), size(shape.local));
}

void show_entry(Context& context) {
  const std::vector<const Scope*> scopes =
      context.symbols().debug_info().scopes_at(context.debuggee().launch().kernel().entry);
  if (!scopes.empty() && scopes.front()->is_optimised) {
    context.say("This code is optimised: lines jump about, and the compiler may misplace private variables.");
  }
  context.say("Stopped in {}: {}", focus_text(context), frame_text(context, context.session.focus().frame));
  show_position(context, false);
  show_displays(context);
}

}  // namespace gcn::debug
