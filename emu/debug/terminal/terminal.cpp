#include "emu/debug/terminal/terminal.hpp"

#include <algorithm>
#include <csignal>
#include <cstdio>

#include "emu/debug/session/debugger.hpp"
#include "emu/debug/terminal/line_editor.hpp"
#include "isa/support/diagnostic.hpp"
#include "isa/support/error.hpp"

namespace gcn::debug {
namespace {

/// While it lives, Ctrl-C is noted and does not end the process.
class InterruptCatcher {
 public:
  InterruptCatcher() {
    struct sigaction action{};
    action.sa_handler = [](int) { was_pressed = 1; };
    sigaction(SIGINT, &action, &previous_);
  }
  InterruptCatcher(const InterruptCatcher&) = delete;
  InterruptCatcher& operator=(const InterruptCatcher&) = delete;
  ~InterruptCatcher() { sigaction(SIGINT, &previous_, nullptr); }

  static inline volatile std::sig_atomic_t was_pressed = 0;

 private:
  struct sigaction previous_{};
};

}  // namespace

class Terminal::Loop {
 public:
  Loop(TerminalOptions options, emu::Tool* checker, std::optional<uint64_t> launches)
      : debugger([this](Session& session) { serve(session); }, checker, launches),
        options_(std::move(options)),
        names_each_launch_(launches != 1) {}

  Debugger debugger;
  bool has_script_failed = false;

 private:
  void serve(Session& session) {
    const InterruptCatcher catcher;
    if (!context_) set_up(session);
    context_->first_listed = {};
    context_->examination.next.reset();
    attempt([&] { greet(); });
    while (session.release() == Session::Release::none) {
      const std::optional<std::string> line = next_line();
      if (!line)
        return session.let_go(options_.is_in_host ? Session::Release::detach : Session::Release::quit);
      // A lone carriage return ends a line too.
      const size_t end = line->find('\r');
      if (end != std::string::npos) context_->pending.push_back(line->substr(end + 1));
      attempt([&] { execute(*context_, std::string_view(*line).substr(0, end)); });
    }
  }

  void set_up(Session& session) {
    context_.emplace(Context{.session = session,
                             .colour = wants_colour(stdout),
                             .is_in_host = options_.is_in_host,
                             .pending = {options_.commands.rbegin(), options_.commands.rend()}});
    session.set_interruption([] { return InterruptCatcher::was_pressed != 0; });
    if (!options_.is_batch)
      editor_.emplace([this](std::string_view line) { return complete(*context_, line); });
    if (editor_ && editor_->is_interactive()) context_->say("The commands are gdb's; 'help' lists them.");
  }

  /// An application stops at each launch, unless there are breakpoints to run to.
  void greet() {
    Session& session = context_->session;
    const bool runs_on =
        session.is_still_running() &&
        (!options_.is_in_host || std::ranges::any_of(session.breakpoints(), &Breakpoint::is_enabled));
    if (names_each_launch_ || !options_.is_batch) show_launch(*context_);
    if (runs_on) return move(*context_, {}, {});
    session.go_to_start();
    if (!options_.is_batch) show_entry(*context_);
  }

  std::optional<std::string> next_line() {
    std::vector<std::string>& pending = context_->pending;
    if (!pending.empty()) {
      std::string line = std::move(pending.back());
      pending.pop_back();
      return line;
    }
    context_->scripts_read = 0;
    std::optional<std::string> line = editor_ ? editor_->read_line() : std::nullopt;
    if (!line || !editor_->is_interactive()) return line;
    if (line->empty()) return repetition_;
    repetition_ = repetition_of(*line);
    return line;
  }

  template <class Action>
  void attempt(Action action) {
    InterruptCatcher::was_pressed = 0;
    std::string problem;
    try {
      action();
    } catch (const InputError& error) {
      problem = error.what();
    }
    std::fwrite(context_->output.data(), 1, context_->output.size(), stdout);
    std::fflush(stdout);
    context_->output.clear();
    if (problem.empty()) return;
    fmt::print(stderr, "error: {}\n", problem);
    has_script_failed |= !editor_ || !editor_->is_interactive();
    repetition_.clear();
  }

  TerminalOptions options_;
  bool names_each_launch_;
  std::optional<Context> context_;
  std::optional<LineEditor> editor_;
  /// What an empty line does.
  std::string repetition_;
};

Terminal::Terminal(TerminalOptions options, emu::Tool* checker, std::optional<uint64_t> launches)
    : loop_(std::make_unique<Loop>(std::move(options), checker, launches)) {}
Terminal::~Terminal() = default;

emu::Tool& Terminal::tool() { return loop_->debugger; }
bool Terminal::has_quit() const { return loop_->debugger.has_quit(); }
bool Terminal::has_script_failed() const { return loop_->has_script_failed; }

}  // namespace gcn::debug
