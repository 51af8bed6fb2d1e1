#include "isa/support/process.hpp"

#include <fmt/core.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <string_view>

#include "isa/support/error.hpp"

namespace gcn {
namespace {

// Stands in for a pipe. It never fills, so neither side has to poll.
class MemoryFile {
 public:
  explicit MemoryFile(std::string_view content = {}) : descriptor_(memfd_create("gcn", MFD_CLOEXEC)) {
    if (pwrite(descriptor_, content.data(), content.size(), 0) != static_cast<ssize_t>(content.size())) {
      throw InputError(fmt::format("cannot pass data to a program: {}", std::strerror(errno)));
    }
  }
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;
  ~MemoryFile() { close(descriptor_); }

  int descriptor() const { return descriptor_; }

  std::string content() const {
    std::string text(static_cast<size_t>(lseek(descriptor_, 0, SEEK_END)), '\0');
    text.resize(static_cast<size_t>(std::max<ssize_t>(pread(descriptor_, text.data(), text.size(), 0), 0)));
    return text;
  }

 private:
  int descriptor_;
};

std::vector<char*> null_terminated(const std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  for (const std::string& text : strings) pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

std::vector<std::string> environment_with(const std::vector<std::string>& settings) {
  std::vector<std::string> merged = settings;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view inherited = *entry;
    const std::string_view name = inherited.substr(0, inherited.find('=') + 1);
    const auto overrides = [&](const std::string& setting) { return setting.starts_with(name); };
    if (std::none_of(settings.begin(), settings.end(), overrides)) merged.emplace_back(inherited);
  }
  return merged;
}

pid_t spawn(const std::vector<std::string>& arguments, const ProcessOptions& options,
            std::array<int, 3> streams, short flags = 0) {
  const std::vector<std::string> environment = environment_with(options.environment);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int number = 0; const int stream : streams)
    posix_spawn_file_actions_adddup2(&actions, stream, number++);
  if (!options.directory.empty()) posix_spawn_file_actions_addchdir_np(&actions, options.directory.c_str());
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, flags);
  pid_t child = 0;
  const int error = posix_spawnp(&child, arguments.at(0).c_str(), &actions, &attributes,
                                 null_terminated(arguments).data(), null_terminated(environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw InputError(fmt::format("cannot run '{}': {}", arguments[0], std::strerror(error)));
  return child;
}

// Nothing only with WNOHANG, while it runs.
std::optional<int> status_of(pid_t child, int flags) {
  int status = 0;
  const pid_t ended = TEMP_FAILURE_RETRY(waitpid(child, &status, flags));
  if (ended == 0) return std::nullopt;
  if (ended < 0) return ProcessResult::kUnknownStatus;
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

}  // namespace

ProcessResult run_process(const std::vector<std::string>& arguments, const ProcessOptions& options) {
  const MemoryFile in(options.input), out, err;
  const pid_t child = spawn(arguments, options, {in.descriptor(), out.descriptor(), err.descriptor()});
  return {*status_of(child, 0), out.content(), err.content()};
}

BackgroundProcess::BackgroundProcess(const std::vector<std::string>& arguments,
                                     const std::vector<std::string>& environment, int out, int err)
    : id_(spawn(arguments, {.environment = environment}, {MemoryFile().descriptor(), out, err},
                POSIX_SPAWN_SETPGROUP)) {}

BackgroundProcess::~BackgroundProcess() {
  signal(SIGKILL);
  if (!status_) status_of(id_, 0);
}

std::optional<int> BackgroundProcess::status() {
  if (!status_) status_ = status_of(id_, WNOHANG);
  return status_;
}

void BackgroundProcess::signal(int number) const {
  if (!status_) kill(-id_, number);
}

}  // namespace gcn
