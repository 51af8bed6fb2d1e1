#include "emu/debug/dap/server.hpp"

#include <unistd.h>

#include <filesystem>

#include "emu/debug/dap/application.hpp"
#include "emu/debug/dap/conversation.hpp"
#include "emu/debug/dap/diverted_stream.hpp"
#include "isa/support/text.hpp"

namespace gcn::debug::dap {
namespace {

void add_words(const Json& configuration, const char* name, std::vector<std::string>& words) {
  for (const Json& word : list_member(configuration, name)) {
    if (!word.is_string() && !word.is_number()) throw Error("'{}' must be a list of strings", name);
    words.push_back(word.is_string() ? word.get<std::string>() : word.dump());
  }
}

void refuse_options_as_attributes(const Json& configuration, const LaunchHandler& launcher,
                                  const char* their_list) {
  for (const std::string& option : launcher.option_names) {
    if (option.starts_with("--") && configuration.contains(option.substr(2)))
      throw Error("'{}' is no attribute of a launch configuration; put {} into '{}'", option.substr(2),
                  option, their_list);
  }
}

class Server {
 public:
  explicit Server(const LaunchHandler& launcher) : launcher_(launcher) {}

  void serve() {
    while (conversation_.serve_one(true)) {
    }
    if (!connection_.problem().empty()) throw Error("{}", connection_.problem());
  }

 private:
  /// It lasts until the program has ended, and serves all requests until then.
  void launch(const ClientRequest& request) {
    if (has_run_application_) throw Error("this adapter has had its launch; start another");
    const std::string program = text_member(request.arguments, "program");
    const std::string directory = text_member(request.arguments, "cwd", ".");
    std::error_code problem;
    std::filesystem::current_path(directory, problem);
    if (problem) throw Error("cannot work in '{}': {}", directory, problem.message());

    const int status =
        is_application(program) ? run_application(program, request) : run_file(program, request.arguments);
    connection_.announce("exited", {{"exitCode", status}});
    connection_.announce("terminated");
  }

  int run_application(const std::string& program, const ClientRequest& request) {
    refuse_options_as_attributes(request.arguments, launcher_, "options");
    std::vector<std::string> words = launcher_.exec_command;
    if (!flag_member(request.arguments, "noDebug")) words.emplace_back("--debug");
    add_words(request.arguments, "options", words);
    words.insert(
        words.end(),
        {"--", std::filesystem::exists(program) ? std::filesystem::absolute(program).string() : program});
    add_words(request.arguments, "args", words);
    const int status = relay_application(connection_, words, conversation_.initialize_arguments(), request);
    has_run_application_ = true;
    return status;
  }

  int run_file(const std::string& program, const Json& configuration) {
    refuse_options_as_attributes(configuration, launcher_, "args");
    if (configuration.contains("env")) throw Error("'env' is for an application, and '{}' is none", program);
    std::vector<std::string> words{program.starts_with('-') ? "./" + program : program};
    add_words(configuration, "options", words);
    add_words(configuration, "args", words);
    const int status = launcher_.run(words, [&](Session& session) {
      forward_printing();
      conversation_.serve_launch(session);
    });
    conversation_.leave_session();
    const std::string messages = forward_printing();
    if (!conversation_.has_launched())
      throw Error("{}", messages.empty() ? "nothing was launched" : trim(messages));
    return status;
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
  Conversation conversation_{connection_, [this](const ClientRequest& request) { launch(request); }};
  bool has_run_application_ = false;
};

}  // namespace

void serve(const LaunchHandler& launcher) { Server(launcher).serve(); }

}  // namespace gcn::debug::dap
