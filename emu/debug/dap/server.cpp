#include "emu/debug/dap/server.hpp"

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "emu/debug/dap/controller.hpp"
#include "emu/debug/dap/diverted_stream.hpp"
#include "isa/support/text.hpp"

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

std::vector<std::string> command_line_of(const Json& configuration, const LaunchHandler& launcher) {
  for (const std::string& option : launcher.option_names) {
    if (option.starts_with("--") && configuration.contains(option.substr(2)))
      throw Error("'{}' is no attribute of a launch configuration; put {} into 'args'", option.substr(2),
                  option);
  }
  std::vector<std::string> words;
  for (const Json& word : list_member(configuration, "args")) {
    if (!word.is_string() && !word.is_number()) throw Error("'args' must be a list of strings");
    words.push_back(word.is_string() ? word.get<std::string>() : word.dump());
  }
  const std::string program = text_member(configuration, "program");
  words.insert(words.begin(), program.starts_with('-') ? "./" + program : program);
  return words;
}

class Server {
 public:
  explicit Server(const LaunchHandler& launcher) : launcher_(launcher) {}

  void serve() {
    while (serve_one(true)) {
    }
    if (!connection_.problem().empty()) throw Error("{}", connection_.problem());
  }

 private:
  bool serve_one(bool waits) {
    const std::optional<ClientRequest> request = connection_.receive(waits);
    if (!request) return false;
    try {
      handle(*request);
    } catch (const InputError& error) {
      connection_.refuse(*request, error.what());
    }
    return true;
  }

  void handle(const ClientRequest& request) {
    if (request.command == "launch") return launch(request);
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

  /// The requests that need no launch.
  std::optional<Json> answer_about_debugging(const ClientRequest& request) {
    const auto& [number, command, arguments] = request;
    if (command == "initialize") {
      if (text_member(arguments, "pathFormat", "path") != "path") throw Error("'pathFormat' must be 'path'");
      first_line_ = flag_member(arguments, "linesStartAt1", true) ? 1 : 0;
      first_column_ = flag_member(arguments, "columnsStartAt1", true) ? 1 : 0;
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

  /// It lasts until the last launch of the program has ended, and serves all requests until then.
  void launch(const ClientRequest& request) {
    if (has_launched_) throw Error("this adapter has had its launch; start another");
    const std::vector<std::string> words = command_line_of(request.arguments, launcher_);
    settings_.stops_at_entry = flag_member(request.arguments, "stopOnEntry");
    settings_.never_stops = flag_member(request.arguments, "noDebug");
    const std::string directory = text_member(request.arguments, "cwd", ".");
    std::error_code problem;
    std::filesystem::current_path(directory, problem);
    if (problem) throw Error("cannot work in '{}': {}", directory, problem.message());

    const int status = launcher_.run(words, [&](Session& session) {
      if (!inspector_) attach(request, session);
      serve_launch(session);
    });
    controller_.reset();
    inspector_.reset();
    const std::string messages = forward_printing();
    if (!has_launched_) throw Error("{}", messages.empty() ? "nothing was launched" : trim(messages));
    connection_.announce("exited", {{"exitCode", status}});
    connection_.announce("terminated");
  }

  void attach(const ClientRequest& request, Session& session) {
    has_launched_ = true;
    inspector_.emplace(session, first_line_, first_column_);
    controller_.emplace(connection_, *inspector_, settings_, [this] {
      // Requests that follow a pause are for the stop.
      while (!controller_->is_pausing() && serve_one(false)) {
      }
    });
    connection_.respond(request, {});
    // Only now can a breakpoint be checked against the code.
    connection_.announce("initialized");
  }

  void serve_launch(const Session& session) {
    forward_printing();
    if (has_started_) controller_->enter_next_launch();
    while (session.release() == Session::Release::none) {
      if (is_configured_ && !std::exchange(has_started_, true)) {
        controller_->start();
      } else if (!serve_one(true)) {
        return;
      }
    }
  }

  /// Gives what went to standard error.
  std::string forward_printing() {
    connection_.print("stdout", output_.take());
    std::string messages = errors_.take();
    connection_.print("stderr", messages);
    return messages;
  }

  const LaunchHandler& launcher_;
  const DivertedStream input_{STDIN_FILENO};
  const DivertedStream output_{STDOUT_FILENO};
  const DivertedStream errors_{STDERR_FILENO};
  Connection connection_{input_.original(), output_.original()};

  unsigned first_line_ = 1;
  unsigned first_column_ = 1;
  RunSettings settings_;
  bool has_launched_ = false;
  bool is_configured_ = false;
  bool has_started_ = false;
  /// The inspector and the controller exist only while a program runs.
  std::optional<Inspector> inspector_;
  std::optional<Controller> controller_;
};

}  // namespace

void serve(const LaunchHandler& launcher) { Server(launcher).serve(); }

}  // namespace gcn::debug::dap
