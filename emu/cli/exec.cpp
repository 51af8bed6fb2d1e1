// gcnemu exec: runs a host program with the emulator as its only OpenCL platform.
#include <fmt/format.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <map>
#include <memory>

#include "emu/check/checker.hpp"
#include "emu/cli/launch_runner.hpp"
#include "emu/cli/verbs.hpp"
#include "emu/host/monitor.hpp"
#include "emu/opencl/marks.hpp"
#include "emu/opencl/settings.hpp"
#include "isa/support/error.hpp"
#include "isa/support/file.hpp"

namespace gcn::cli {
namespace {

struct ExecRequest {
  opencl::Settings settings;
  std::map<std::string, std::string> variables;
  std::vector<std::string> command;
};

// The options check their values here, and hand the text on to the driver.
std::vector<Option> exec_options(ExecRequest& request) {
  std::vector<Option> options = request.settings.options();
  for (Option& option : options) {
    option.take = [&request, original = option](const std::string& text) {
      original.take(text);
      const bool is_path =
          original.value == "FILE" || original.value == "DIR";  // The host may change directory.
      std::string& value = request.variables[opencl::variable_of(original)];
      value = original.repeats && !value.empty() ? value + "\n" : "";
      value += original.value.empty() ? "1" : is_path ? std::filesystem::absolute(text).string() : text;
    };
  }
  options.push_back({.names = "PROGRAM",
                     .help = "After --, the host program and its arguments",
                     .take = add_text(request.command),
                     .repeats = true,
                     .required = true});
  return options;
}

std::filesystem::path find_driver() {
  const std::filesystem::path programs = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  for (const char* folder : {GCN_INSTALLED_LIBRARIES, "../lib"}) {
    const auto driver = (programs / folder / GCN_DRIVER_NAME).lexically_normal();
    if (std::filesystem::exists(driver)) return driver;
  }
  throw InputError(fmt::format("the OpenCL driver {} is not in {}", GCN_DRIVER_NAME,
                               (programs / GCN_INSTALLED_LIBRARIES).lexically_normal().string()));
}

// Finds now what would go wrong inside the host.
void prepare_outputs(const opencl::Settings& settings) {
  const emu::Device trial(settings.target(), settings.common.device);
  check::checker_for(settings.common);
  for (const std::string& path : {settings.report_path, settings.page_path}) {
    if (!path.empty()) require_writable(path);
  }
  std::error_code error;
  if (!settings.save_directory.empty()) std::filesystem::create_directories(settings.save_directory, error);
  if (error) throw InputError(fmt::format("cannot make '{}': {}", settings.save_directory, error.message()));
}

[[noreturn]] void become(std::vector<std::string> command) {
  std::vector<char*> words;
  for (std::string& word : command) words.push_back(word.data());
  words.push_back(nullptr);
  execvp(words[0], words.data());
  throw InputError(fmt::format("cannot run '{}': {}", command[0], std::strerror(errno)));
}

volatile std::sig_atomic_t host_process = 0;

// The terminal's signals reach the host by themselves; those sent to this process are passed on.
int wait_for_host(pid_t host) {
  host_process = host;
  for (const int signal : {SIGINT, SIGQUIT}) std::signal(signal, SIG_IGN);
  for (const int signal : {SIGTERM, SIGHUP})
    std::signal(signal, [](int number) { kill(host_process, number); });
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(host, &status, 0));
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

int run_watched(const std::vector<std::string>& command, const std::string& report_path) {
  const TemporaryDirectory marks;
  // The driver rewrites this as it goes. The user's file is replaced only at the end.
  const std::filesystem::path draft = marks / "report.json";
  if (!report_path.empty()) setenv(opencl::variable_of({.names = "--report"}).c_str(), draft.c_str(), 1);
  setenv(opencl::kMarkFolderVariable, marks.path().c_str(), 1);
  const pid_t host = fork();
  if (host < 0) throw InputError(fmt::format("cannot start a process: {}", std::strerror(errno)));
  if (host == 0) become(command);
  const int status = wait_for_host(host);
  if (std::filesystem::exists(draft)) {
    if (status != emu::kInterruptedStatus) write_file(report_path, read_file(draft));
  } else if (status == 0) {
    write_report({.json = report_path}, {});
  }
  if (status != 0) return status;
  for (const opencl::Mark mark : {opencl::Mark::output_failed, opencl::Mark::findings}) {
    if (std::filesystem::exists(path_of(mark, marks.path()))) return static_cast<int>(mark);
  }
  return 0;
}

int run_host(ExecRequest& request) {
  // Each loader has its own variable: ocl-icd the first, and Khronos's the second.
  request.variables["OCL_ICD_VENDORS"] = request.variables["OCL_ICD_FILENAMES"] = find_driver();
  request.variables[opencl::kExecVariable] = "1";
  for (const auto& [name, value] : request.variables) setenv(name.c_str(), value.c_str(), 1);
  const opencl::Settings settings = opencl::Settings::from_environment();
  prepare_outputs(settings);
  const bool has_outputs = !settings.report_path.empty() || !settings.save_directory.empty();
  if (settings.common.check || settings.debug || has_outputs)
    return run_watched(request.command, settings.report_path);
  become(request.command);
}

}  // namespace

Command exec_verb() {
  const auto request = std::make_shared<ExecRequest>();
  return {
      .name = "exec",
      .summary = "Run an OpenCL program on the emulated GPU",
      .details =
          "The program sees this platform alone. Its exit status is passed on; where that is 0 and --check\n"
          "has found something, the status is 1. Each option is also an environment variable of the\n"
          "driver: --max-group-lds is GCNEMU_MAX_GROUP_LDS.",
      .examples = {"gcnemu exec --mcpu hawaii -- clinfo", "gcnemu exec --check -- python3 host.py",
                   "gcnemu exec --save-launch saved --kernel reduce -- ./application"},
      .options = exec_options(*request),
      .run = [request] { return run_host(*request); }};
}

}  // namespace gcn::cli
