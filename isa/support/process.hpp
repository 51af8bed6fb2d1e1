#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace gcn {

struct ProcessOptions {
  std::string input;                     // Its whole standard input.
  std::vector<std::string> environment;  // NAME=VALUE, on top of ours.
  std::filesystem::path directory;       // Empty: ours.
};

struct ProcessResult {
  // The system keeps none for a caller that ignores SIGCHLD, as the host of the OpenCL driver may.
  static constexpr int kUnknownStatus = -1;

  int status = 0;  // The exit status, or 128 plus the signal that ended it.
  std::string out;
  std::string err;
};

// Runs a program found on PATH, with no shell, and waits for it. Throws InputError if it cannot start.
ProcessResult run_process(const std::vector<std::string>& arguments, const ProcessOptions& options = {});

// The same without waiting: in a process group of its own, with no input, and writing to these descriptors.
// The destructor kills the group if the program still runs.
class BackgroundProcess {
 public:
  BackgroundProcess(const std::vector<std::string>& arguments, const std::vector<std::string>& environment,
                    int out, int err);
  BackgroundProcess(const BackgroundProcess&) = delete;
  BackgroundProcess& operator=(const BackgroundProcess&) = delete;
  ~BackgroundProcess();

  // As in ProcessResult. Nothing while it runs.
  std::optional<int> status();
  // To its whole group.
  void signal(int number) const;

 private:
  pid_t id_;
  std::optional<int> status_;
};

}  // namespace gcn
