#include "emu/debug/dap/application.hpp"

#include <elf.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <map>

#include "emu/debug/dap/editor.hpp"
#include "isa/support/file.hpp"
#include "isa/support/process.hpp"
#include "isa/support/text.hpp"

namespace gcn::debug::dap {
namespace {

/// Of the requests that the adapter repeats for the application, having answered them itself.
constexpr int64_t kRepeatedRequest = -1;

/// Open at both ends, so that it waits for no other process, and never ends.
class NamedPipe {
 public:
  explicit NamedPipe(const std::filesystem::path& path)
      : descriptor_(mkfifo(path.c_str(), S_IRUSR | S_IWUSR) == 0 ? open(path.c_str(), O_RDWR | O_CLOEXEC, 0)
                                                                 : -1) {
    if (descriptor_ < 0) throw Error("cannot make a pipe: {}", std::strerror(errno));
  }
  NamedPipe(const NamedPipe&) = delete;
  NamedPipe& operator=(const NamedPipe&) = delete;
  ~NamedPipe() { close(descriptor_); }

  int descriptor() const { return descriptor_; }

  /// What is there now.
  std::string take() const {
    pollfd wanted{descriptor_, POLLIN};
    std::string text(poll(&wanted, 1, 0) > 0 ? 65536 : 0, '\0');
    if (!text.empty()) text.resize(std::max<ssize_t>(read(descriptor_, text.data(), text.size()), 0));
    return text;
  }

 private:
  int descriptor_;
};

std::vector<std::string> environment_in(const Json& configuration) {
  const Json& given = member(configuration, "env");
  if (!given.is_null() && !given.is_object()) throw Error("'env' must map names to strings");
  std::vector<std::string> settings;
  for (const auto& [name, value] : given.items()) {
    if (!value.is_string()) throw Error("'env' must map names to strings");
    settings.push_back(name + "=" + value.get<std::string>());
  }
  return settings;
}

class Relay {
 public:
  explicit Relay(Connection& client) : client_(client) {}

  int run(const std::vector<std::string>& command, const Json& initialize_arguments,
          const ClientRequest& launch) {
    std::vector<std::string> environment = environment_in(launch.arguments);
    environment.push_back(fmt::format("{}={}", kEditorVariable, directory_.path().string()));
    write_file(directory_ / kEditorClaim, "");
    BackgroundProcess process(command, environment, output_.descriptor(), errors_.descriptor());
    client_.respond(launch, {});
    pass_on({kRepeatedRequest, "initialize", initialize_arguments});
    pass_on({kRepeatedRequest, "launch", {{"stopOnEntry", flag_member(launch.arguments, "stopOnEntry")}}});
    for (;;) {
      const std::optional<int> status = process.status();
      forward_to_client();
      if (status) return finish(*status);
      while (const std::optional<ClientRequest> request = client_.receive(false)) handle(*request);
      if (is_ending_ || !client_.is_open()) end(process);
      wait_a_little();
    }
  }

 private:
  void wait_a_little() const {
    constexpr int kMilliseconds = 50;
    std::array<pollfd, 4> inputs{{{client_.is_open() ? client_.input() : -1, POLLIN},
                                  {answers_.descriptor(), POLLIN},
                                  {output_.descriptor(), POLLIN},
                                  {errors_.descriptor(), POLLIN}}};
    poll(inputs.data(), inputs.size(), kMilliseconds);
  }

  void forward_printing() {
    client_.print("stdout", output_.take());
    client_.print("stderr", errors_.take());
  }

  void forward_to_client() {
    forward_printing();
    while (std::optional<Json> message = application_.receive_message(false)) {
      has_attached_ = true;
      const bool is_response = member(*message, "type") == "response";
      if (is_response && unanswered_.erase(number_member(*message, "request_seq")) == 0) continue;
      forward_printing();
      client_.send(std::move(*message));
    }
  }

  void pass_on(const ClientRequest& request) {
    application_.send({{"type", "request"}, {"command", request.command}, {"arguments", request.arguments}},
                      request.number);
  }

  /// The application hears of requests only during a launch, so those that cannot wait are answered here.
  void handle(const ClientRequest& request) {
    if (request.command == "terminate" || request.command == "disconnect") {
      client_.respond(request, {});
      if (request.command == "disconnect") client_.close();
      is_ending_ = true;
    } else if (request.command == "threads" && !has_attached_) {
      client_.respond(request, {{"threads", Json::array()}});
    } else {
      unanswered_[request.number] = request;
      pass_on(request);
    }
  }

  void end(const BackgroundProcess& process) {
    const auto now = std::chrono::steady_clock::now();
    if (!deadline_) process.signal(SIGTERM);
    if (!deadline_) deadline_ = now + std::chrono::seconds(2);
    if (now > *deadline_) process.signal(SIGKILL);
  }

  int finish(int status) {
    for (const auto& [number, request] : unanswered_) client_.refuse(request, "the application has ended");
    return status;
  }

  Connection& client_;
  const TemporaryDirectory directory_;
  const NamedPipe requests_{directory_ / kRequestPipe};
  const NamedPipe answers_{directory_ / kAnswerPipe};
  const NamedPipe output_{directory_ / "stdout"};
  const NamedPipe errors_{directory_ / "stderr"};
  Connection application_{answers_.descriptor(), requests_.descriptor()};
  std::map<int64_t, ClientRequest> unanswered_;
  bool has_attached_ = false;
  bool is_ending_ = false;
  std::optional<std::chrono::steady_clock::time_point> deadline_;
};

bool is_host_program(const std::filesystem::path& path) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored) || access(path.c_str(), R_OK | X_OK) != 0)
    return false;
  Elf64_Ehdr header{};
  InputFile(path, SIZE_MAX).read(&header, sizeof header);
  return std::memcmp(&header, "#!", 2) == 0 ||
         (std::memcmp(&header, ELFMAG, SELFMAG) == 0 && header.e_machine != EM_AMDGPU);
}

}  // namespace

bool is_application(const std::string& program) {
  std::error_code ignored;
  if (program.find('/') != program.npos || std::filesystem::exists(program, ignored))
    return is_host_program(program);
  const char* const search_path = std::getenv("PATH");
  return std::ranges::any_of(
      split(search_path != nullptr ? search_path : "", ':'),
      [&](std::string_view folder) { return is_host_program(std::filesystem::path(folder) / program); });
}

int relay_application(Connection& client, const std::vector<std::string>& command,
                      const Json& initialize_arguments, const ClientRequest& launch) {
  return Relay(client).run(command, initialize_arguments, launch);
}

}  // namespace gcn::debug::dap
