#pragma once

#include <filesystem>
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

}  // namespace gcn
