#include "emu/debug/dap/controller.hpp"

#include <utility>

#include <fmt/format.h>

#include "emu/debug/terminal/views.hpp"

namespace gcn::debug::dap {
namespace {

std::optional<Motion> motion_for(const ClientRequest& request) {
  using enum Motion::Kind;
  const std::string& command = request.command;
  const bool by_instruction = member(request.arguments, "granularity") == "instruction";
  if (command == "continue") return Motion{run};
  if (command == "reverseContinue") return Motion{run, true};
  if (command == "next") return Motion{by_instruction ? instruction_over_calls : line_over_calls};
  if (command == "stepIn") return Motion{by_instruction ? instruction : line};
  if (command == "stepOut") return Motion{out_of_call};
  if (command == "stepBack") return Motion{by_instruction ? instruction : line_over_calls, true};
  return std::nullopt;
}

std::string watch_report(const Debuggee& debuggee, WaveId wave, const Hit& hit) {
  const std::string value =
      hit.is_read ? brief_text(*hit.old_value)
                  : fmt::format("{} -> {}", brief_text(*hit.old_value), brief_text(*hit.new_value));
  return fmt::format("{}: {}, {} by {}{} at {}", hit.subject, value, hit.is_read ? "read" : "written",
                     debuggee.describe(wave),
                     hit.lanes != 0 ? ", " + debuggee.describe_lanes(wave, hit.lanes) : "",
                     place_text(debuggee.symbols(), hit.pc));
}

/// The details of a stop for which the protocol's reason has no room.
std::vector<std::string> remarks_on(const Session& session, const Stop& stop) {
  const Debuggee& debuggee = session.debuggee();
  std::vector<std::string> remarks;
  for (const Hit& hit : stop.hits) {
    if (!hit.problem.empty()) remarks.push_back("The condition failed: " + hit.problem);
    if (hit.old_value) remarks.push_back(watch_report(debuggee, stop.wave, hit));
    if (!hit.old_value && session.focus().lane)
      remarks.push_back("Showing " +
                        debuggee.describe_lanes(stop.wave, emu::lane_bit(*session.focus().lane)));
  }
  if (stop.reason == Stop::Reason::wave_ended) remarks.push_back(debuggee.describe(stop.wave) + " has ended");
  if (stop.reason == Stop::Reason::launch_ended) remarks.emplace_back("The launch has ended");
  if (stop.reason == Stop::Reason::start_of_history) remarks.emplace_back("History reaches no further back");
  return remarks;
}

const char* reason_word(Stop::Reason reason) {
  switch (reason) {
    case Stop::Reason::entry:
    case Stop::Reason::start_of_history: return "entry";
    case Stop::Reason::finding:
    case Stop::Reason::fault: return "exception";
    case Stop::Reason::interrupt: return "pause";
    case Stop::Reason::launch_ended: return "end";
    default: return "step";
  }
}

}  // namespace

Controller::Controller(Connection& connection, Inspector& inspector, const RunSettings& settings,
                       std::function<void()> serve_waiting)
    : connection_(connection),
      inspector_(inspector),
      session_(inspector.session),
      settings_(settings),
      serve_waiting_(std::move(serve_waiting)) {
  session_.set_interruption([this] { return is_interrupted(); });
}

bool Controller::is_interrupted() {
  acknowledge();
  const Debuggee& debuggee = session_.debuggee();
  if (!debuggee.find(session_.focus().wave) || session_.focus().frame >= session_.frames().size())
    session_.set_focus({debuggee.next_wave().value_or(WaveId{}), session_.focus().lane});
  const bool was_running = std::exchange(is_running_, true);
  serve_waiting_();
  is_running_ = was_running;
  return is_pausing_ || !connection_.is_open() || session_.release() == Session::Release::quit;
}

void Controller::acknowledge() {
  if (!unanswered_) return;
  connection_.respond(*unanswered_,
                      unanswered_->command == "continue" ? Json{{"allThreadsContinued", true}} : Json());
  unanswered_.reset();
}

void Controller::start() {
  if (settings_.stops_at_entry && !settings_.never_stops)
    return announce_stop({.reason = Stop::Reason::entry});
  run({}, [&] { return session_.run_from_start(); });
}

void Controller::enter_next_launch() {
  inspector_.breakpoints.announce_changes(connection_);
  run({}, [&] { return session_.move({}); });
}

bool Controller::carry_out(const ClientRequest& request) {
  if (const std::optional<Motion> motion = motion_for(request)) {
    run_for(request, *motion);
    return true;
  }
  if (request.command != "evaluate" || member(request.arguments, "context") != "repl") return false;
  const std::string line = text_member(request.arguments, "expression");
  if (!inspector_.console.is_command(line, inspector_.places.focus_of(request.arguments))) return false;
  run_command(request, line);
  return true;
}

void Controller::run_for(const ClientRequest& request, const Motion& motion) {
  if (motion.kind == Motion::Kind::run) {
    session_.set_focus(session_.focus_on(session_.focus().wave, chosen_lane_));
  } else {
    const WaveId wave = inspector_.places.wave_of(count_member(request.arguments, "threadId"));
    session_.set_focus(
        session_.focus_on(wave, wave == session_.focus().wave ? session_.focus().lane : chosen_lane_));
  }
  const bool is_over = session_.debuggee().has_finished() || generation_at_fault_ == session_.generation();
  unanswered_ = request;
  if (is_over && !motion.backwards) {
    acknowledge();
    return leave_launch();
  }
  try {
    run(motion, [&] { return session_.move(motion); });
  } catch (const InputError&) {
    unanswered_.reset();
    throw;
  }
}

void Controller::run(const Motion& motion, const std::function<Stop()>& first_move) {
  is_pausing_ = false;
  Stop stop = first_move();
  acknowledge();
  while (passes(stop) && motion.kind == Motion::Kind::run) {
    if (is_interrupted()) {
      stop = {.reason = Stop::Reason::interrupt};
      break;
    }
    session_.set_focus(session_.focus_on(session_.focus().wave, chosen_lane_));
    stop = session_.move(motion);
  }
  if (!connection_.is_open() || session_.release() == Session::Release::quit) return;
  const bool has_ended = stop.reason == Stop::Reason::launch_ended;
  const bool stays =
      settings_.never_stops ? stop.reason == Stop::Reason::interrupt : !has_ended || settings_.stops_at_end;
  if (!stays) return leave_launch();
  session_.let_go(Session::Release::none);
  announce_stop(stop);
}

/// Prints the stop's findings and log messages. True if the run should go on, as after a log point.
bool Controller::passes(Stop& stop) {
  for (const std::string& notice : stop.notices)
    connection_.print("console", notice.ends_with('\n') ? notice : notice + '\n');
  for (const emu::Finding& finding : stop.findings) connection_.print("stderr", emu::render(finding));
  const size_t logged = std::erase_if(stop.hits, [&](const Hit& hit) {
    const std::optional<std::string> message = inspector_.breakpoints.message_for(hit);
    connection_.print("console", message.value_or(""));
    return message.has_value();
  });
  if (settings_.never_stops) return stop.reason == Stop::Reason::finding || logged + stop.hits.size() != 0;
  return logged != 0 && stop.hits.empty() && stop.findings.empty();
}

void Controller::leave_launch() {
  inspector_.variables.forget();
  session_.let_go(session_.more_launches_may_follow() ? Session::Release::next_launch
                                                      : Session::Release::quit);
}

void Controller::announce_stop(const Stop& stop) {
  inspector_.variables.forget();
  findings_ = stop.findings;
  if (stop.reason == Stop::Reason::fault) generation_at_fault_ = session_.generation();
  Json body{{"reason", reason_word(stop.reason)},
            {"threadId", inspector_.places.thread_of(session_.focus().wave)},
            {"allThreadsStopped", true}};
  for (const Hit& hit : stop.hits) body["hitBreakpointIds"].push_back(hit.id);
  const std::vector<std::string> remarks = remarks_on(session_, stop);
  for (const std::string& remark : remarks) connection_.print("console", remark + '\n');
  if (!remarks.empty()) body["description"] = remarks.front();
  if (!findings_.empty()) {
    body["description"] = emu::name_of(findings_.front().kind);
    body["text"] = findings_.front().message;
  } else if (!stop.hits.empty()) {
    body["reason"] = inspector_.breakpoints.reason_for(stop.hits.front());
  }
  connection_.announce("stopped", std::move(body));
}

void Controller::run_command(const ClientRequest& request, const std::string& line) {
  session_.set_focus(inspector_.places.focus_of(request.arguments));
  const Focus before = session_.focus();
  const uint64_t time = session_.debuggee().timeline().now();
  const uint64_t generation = session_.generation();
  is_pausing_ = false;
  try {
    connection_.respond(request, {{"result", inspector_.console.run(line)}, {"variablesReference", 0}});
  } catch (const InputError& error) {
    // A script may have moved the launch before it failed.
    connection_.refuse(request, error.what());
  }
  inspector_.breakpoints.announce_changes(connection_);
  if (session_.release() != Session::Release::none) return inspector_.variables.forget();
  const bool has_moved = time != session_.debuggee().timeline().now();
  if (!has_moved && before.lane != session_.focus().lane) chosen_lane_ = session_.focus().lane;
  // A stop makes every client read its views again.
  if (has_moved || generation != session_.generation() || before.wave != session_.focus().wave ||
      before.lane != session_.focus().lane) {
    announce_stop({.reason = is_pausing_                          ? Stop::Reason::interrupt
                             : session_.debuggee().has_finished() ? Stop::Reason::launch_ended
                                                                  : Stop::Reason::step});
  }
}

Json Controller::exception_info() const {
  if (findings_.empty()) throw Error("this stop is not at a fault or a finding");
  std::string whole;
  for (const emu::Finding& finding : findings_) whole += emu::render(finding);
  return {{"exceptionId", emu::name_of(findings_.front().kind)},
          {"description", findings_.front().message},
          {"breakMode", "always"},
          {"details", {{"stackTrace", whole}}}};
}

}  // namespace gcn::debug::dap
