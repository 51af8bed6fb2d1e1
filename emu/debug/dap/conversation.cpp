#include "emu/debug/dap/conversation.hpp"

#include <algorithm>
#include <utility>

namespace gcn::debug::dap {
namespace {

constexpr const char* kEndFilter = "end";

Json capabilities() {
  Json all = Json::object();
  for (const char* feature : {"ClipboardContext",
                              "CompletionsRequest",
                              "ConditionalBreakpoints",
                              "ConfigurationDoneRequest",
                              "DataBreakpoints",
                              "DelayedStackTraceLoading",
                              "DisassembleRequest",
                              "EvaluateForHovers",
                              "ExceptionInfoRequest",
                              "FunctionBreakpoints",
                              "HitConditionalBreakpoints",
                              "InstructionBreakpoints",
                              "LogPoints",
                              "ReadMemoryRequest",
                              "SetExpression",
                              "SetVariable",
                              "StepBack",
                              "SteppingGranularity",
                              "TerminateRequest",
                              "ValueFormattingOptions",
                              "WriteMemoryRequest"}) {
    all[fmt::format("supports{}", feature)] = true;
  }
  all["exceptionBreakpointFilters"].push_back(
      {{"filter", kEndFilter},
       {"label", "End of a launch"},
       {"description", "Stop when a launch has ended, to look at its results or to run backwards"}});
  return all;
}

}  // namespace

bool Conversation::serve_one(bool waits) {
  const std::optional<ClientRequest> request = connection_.receive(waits);
  if (!request) return false;
  try {
    handle(*request);
  } catch (const InputError& error) {
    connection_.refuse(*request, error.what());
  }
  return true;
}

void Conversation::handle(const ClientRequest& request) {
  if (request.command == "launch") {
    if (has_launched_) throw Error("this adapter has had its launch; start another");
    settings_.stops_at_entry = flag_member(request.arguments, "stopOnEntry");
    settings_.never_stops = flag_member(request.arguments, "noDebug");
    launch_request_ = request;
    return on_launch_(request);
  }
  if (const std::optional<Json> body = answer_about_debugging(request)) {
    connection_.respond(request, *body);
    if (request.command == "disconnect") connection_.close();
    return;
  }
  if (!inspector_) throw Error("'{}' needs a launch, and there is none", request.command);
  if (const std::optional<Json> body = inspector_->answer_at_any_time(request))
    return connection_.respond(request, *body);
  if (controller_->is_running()) throw Error("notStopped");
  if (controller_->carry_out(request)) {
    has_started_ = true;
    return;
  }
  const std::optional<Json> body = request.command == "exceptionInfo"
                                       ? controller_->exception_info()
                                       : inspector_->answer_while_stopped(request);
  if (!body) throw Error("gcnemu has no request '{}'", request.command);
  connection_.respond(request, *body);
}

std::optional<Json> Conversation::answer_about_debugging(const ClientRequest& request) {
  const auto& [number, command, arguments] = request;
  if (command == "initialize") {
    if (text_member(arguments, "pathFormat", "path") != "path") throw Error("'pathFormat' must be 'path'");
    first_line_ = flag_member(arguments, "linesStartAt1", true) ? 1 : 0;
    first_column_ = flag_member(arguments, "columnsStartAt1", true) ? 1 : 0;
    initialize_arguments_ = arguments;
    return capabilities();
  }
  if (command == "attach") throw Error("there is nothing to attach to; use a 'launch' request");
  if (command == "threads" && !inspector_) return Json{{"threads", Json::array()}};
  if (command == "setExceptionBreakpoints") {
    const Json& filters = list_member(arguments, "filters");
    settings_.stops_at_end = std::find(filters.begin(), filters.end(), kEndFilter) != filters.end();
  } else if (command == "configurationDone") {
    is_configured_ = true;
  } else if (command == "pause") {
    if (controller_) controller_->pause();
  } else if (command == "terminate" || command == "disconnect") {
    if (inspector_) inspector_->session.let_go(Session::Release::quit);
  } else {
    return std::nullopt;
  }
  return Json::object();
}

void Conversation::attach(Session& session) {
  has_launched_ = true;
  inspector_.emplace(session, first_line_, first_column_);
  controller_.emplace(connection_, *inspector_, settings_, [this] {
    // Requests that follow a pause are for the stop.
    while (!controller_->is_pausing() && serve_one(false)) {
    }
  });
  connection_.respond(launch_request_, {});
  // Only now can a breakpoint be checked against the code.
  connection_.announce("initialized");
}

void Conversation::serve_launch(Session& session) {
  if (!inspector_) attach(session);
  if (has_started_) controller_->enter_next_launch();
  while (session.release() == Session::Release::none) {
    if (is_configured_ && !std::exchange(has_started_, true)) {
      controller_->start();
    } else if (!serve_one(true)) {
      return;
    }
  }
}

void Conversation::leave_session() {
  controller_.reset();
  inspector_.reset();
}

}  // namespace gcn::debug::dap
