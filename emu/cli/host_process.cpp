#include "emu/cli/host_process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <optional>

#include "emu/host/outputs.hpp"
#include "isa/support/error.hpp"

namespace gcn::cli {
namespace {

constexpr int kSignalStatusBase = 128;

/// The signals that a user or a test runner sends to a program, as data. They stay blocked afterwards, so
/// that a second Ctrl-C cannot cut off the writing of outputs.
class SignalQueue {
 public:
  SignalQueue() {
    sigset_t taken;
    sigemptyset(&taken);
    for (const int signal : {SIGCHLD, SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2, SIGALRM})
      sigaddset(&taken, signal);
    sigprocmask(SIG_BLOCK, &taken, &inherited_mask_);
    inherited_child_handler_ = std::signal(SIGCHLD, SIG_DFL);
    descriptor_ = signalfd(-1, &taken, SFD_NONBLOCK | SFD_CLOEXEC);
    if (descriptor_ < 0) throw InputError(fmt::format("cannot wait for signals: {}", std::strerror(errno)));
  }

  int descriptor() const { return descriptor_; }

  std::optional<signalfd_siginfo> next() const {
    signalfd_siginfo signal{};
    return read(descriptor_, &signal, sizeof signal) == sizeof signal ? std::optional(signal) : std::nullopt;
  }

  void restore_in_child() const {
    std::signal(SIGCHLD, inherited_child_handler_);
    sigprocmask(SIG_SETMASK, &inherited_mask_, nullptr);
  }

 private:
  sigset_t inherited_mask_{};
  sighandler_t inherited_child_handler_;
  int descriptor_;
};

pid_t start_program(std::vector<std::string>& command, const SignalQueue& signals) {
  std::vector<char*> words;
  for (std::string& word : command) words.push_back(word.data());
  words.push_back(nullptr);
  const pid_t parent = getpid();
  // It carries an errno back, or closes as the program starts.
  std::array<int, 2> failure{};
  const pid_t child = pipe2(failure.data(), O_CLOEXEC) == 0 ? fork() : -1;
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    signals.restore_in_child();
    if (getppid() == parent) execvp(words[0], words.data());
    const int error = errno;
    _exit(write(failure[1], &error, sizeof error) > 0 ? 1 : 2);
  }
  int error = errno;
  if (child > 0) {
    close(failure[1]);
    if (read(failure[0], &error, sizeof error) == 0) return child;
  }
  throw InputError(fmt::format("cannot run '{}': {}", command[0], std::strerror(error)));
}

}  // namespace

int run_host_process(std::vector<std::string> command, host::Collector& collector) {
  constexpr int kPatienceMilliseconds = 2000;
  const SignalQueue signals;
  const pid_t program = start_program(command, signals);
  std::optional<int> status;
  bool is_told_to_end = false;
  while (!status) {
    collector.collect(-1, signals.descriptor());
    while (const std::optional<signalfd_siginfo> signal = signals.next()) {
      const auto number = static_cast<int>(signal->ssi_signo);
      if (number == SIGCHLD) continue;
      is_told_to_end |= number != SIGUSR1 && number != SIGUSR2;
      // The terminal's keys reach the program by themselves.
      if (signal->ssi_code != SI_KERNEL || (number != SIGINT && number != SIGQUIT)) kill(program, number);
    }
    if (int ended = 0; waitpid(program, &ended, WNOHANG) == program) {
      is_told_to_end |= WIFSIGNALED(ended);
      status = WIFEXITED(ended) ? WEXITSTATUS(ended) : kSignalStatusBase + WTERMSIG(ended);
    }
  }

  // What has been sent may still be unread, but a process that lives on must not keep this one.
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(kPatienceMilliseconds);
  const auto time_is_up = [&] { return std::chrono::steady_clock::now() > deadline; };
  while (collector.collect(0) && !time_is_up()) {
  }
  for (bool has_explained = false; !is_told_to_end && !collector.connected_processes().empty();) {
    if (time_is_up() && !std::exchange(has_explained, true)) {
      host::print_note(
          fmt::format("the program has ended; waiting for its process {}, which uses the emulator",
                      fmt::join(collector.connected_processes(), ", ")));
    }
    collector.collect(kPatienceMilliseconds, signals.descriptor());
    if (const auto signal = signals.next(); signal && signal->ssi_signo != SIGCHLD)
      return kSignalStatusBase + static_cast<int>(signal->ssi_signo);
  }
  return *status;
}

}  // namespace gcn::cli
