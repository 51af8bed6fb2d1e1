// gcnemu exec: runs a host program with the emulator as its only GPU.
#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <set>

#include "emu/cli/host_process.hpp"
#include "emu/cli/verbs.hpp"
#include "emu/compile/toolchain.hpp"
#include "emu/host/outputs.hpp"
#include "emu/host/toolset.hpp"
#include "emu/runtime/device.hpp"
#include "isa/support/error.hpp"
#include "isa/support/file.hpp"
#include "isa/support/overwrite.hpp"

namespace gcn::cli {
namespace {

struct ExecRequest {
  host::Settings settings;
  std::map<std::string, std::string> variables;
  std::vector<std::string> command;
};

// The options check their values here, and hand the text on to the driver.
std::vector<Option> exec_options(ExecRequest& request) {
  std::vector<Option> options = request.settings.options();
  for (Option& option : options) {
    option.take = [&request, original = option](const std::string& text) {
      original.take(text);
      std::string& value = request.variables[host::variable_of(original)];
      value = original.repeats && !value.empty() ? value + "\n" : "";
      value += host::value_for_variable(original, text);
    };
  }
  options.push_back({.names = "PROGRAM",
                     .help = "After --, the host program and its arguments",
                     .take = add_text(request.command),
                     .repeats = true,
                     .required = true});
  return options;
}

std::filesystem::path find_library(const char* name) {
  const std::filesystem::path programs = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  for (const char* folder : {GCN_INSTALLED_LIBRARIES, "../lib"}) {
    const auto library = (programs / folder / name).lexically_normal();
    if (std::filesystem::exists(library)) return library;
  }
  throw InputError(fmt::format("the library {} is not in {}", name,
                               (programs / GCN_INSTALLED_LIBRARIES).lexically_normal().string()));
}

// Finds now what would go wrong inside the host.
void prepare_outputs(const host::Settings& settings, std::vector<std::string> inputs) {
  const emu::Device trial(settings.target(), settings.common.device);
  host::check_options_of(settings.common);
  inputs.insert(inputs.end(), settings.common.suppressions.begin(), settings.common.suppressions.end());
  const std::vector<std::string> outputs = host::output_paths(settings);
  for (const std::string& path : outputs) {
    require_writable(path);
    refuse_to_replace(path, inputs);
    if (!is_stream(path) && std::ranges::count(outputs, path) > 1)
      throw InputError(fmt::format("'{}' is given for two outputs", path));
  }
  std::error_code error;
  if (!settings.save_directory.empty()) std::filesystem::create_directories(settings.save_directory, error);
  if (error) throw InputError(fmt::format("cannot make '{}': {}", settings.save_directory, error.message()));
  host::remove_stale_outputs(settings);
}

int run_host(ExecRequest& request) {
  std::optional<host::Collector> collector(std::in_place);
  // Each loader has its own variable: ocl-icd the first, and Khronos's the second.
  request.variables["OCL_ICD_VENDORS"] = request.variables["OCL_ICD_FILENAMES"] =
      find_library(GCN_DRIVER_NAME);
  const std::string others = emu::environment_variable("LD_AUDIT");
  request.variables["LD_AUDIT"] =
      find_library(GCN_HIP_AUDIT_NAME).string() + (others.empty() ? "" : ":") + others;
  request.variables[host::kCollectorVariable] = collector->address();
  for (const auto& [name, value] : request.variables) setenv(name.c_str(), value.c_str(), 1);
  const host::Settings settings = host::Settings::from_environment();
  prepare_outputs(settings, request.command);

  const int status = run_host_process(request.command, *collector);
  host::Results results = std::move(collector->results());
  const std::set<pid_t> processes = collector->processes();
  collector.reset();
  if (!settings.save_directory.empty()) remove_drafts_of(processes, settings.save_directory);

  results.report.sections["program_status"] = std::to_string(status);
  std::fputs(host::profile_text(settings, results).c_str(), stderr);
  host::write_outputs(settings, results);
  std::fputs(host::closing_text(settings, results).c_str(), stderr);
  return status != 0 ? status : host::exit_status_of(settings, results);
}

}  // namespace

Command exec_verb() {
  const auto request = std::make_shared<ExecRequest>();
  return {
      .name = "exec",
      .summary = "Run an OpenCL or HIP program on the emulated GPU",
      .details =
          "The program sees this GPU alone. Its exit status is passed on. Where that is 0, a fault or "
          "an\n"
          "error that --check has found gives 1, and output that could not be written gives 2. The outputs\n"
          "cover every process that the program starts. Each option is also an environment variable of the\n"
          "driver: --max-group-lds is GCNEMU_MAX_GROUP_LDS.",
      .examples = {"gcnemu exec --mcpu hawaii -- clinfo", "gcnemu exec --check -- ./hip_program",
                   "gcnemu exec --save-launch saved --kernel reduce -- ./application"},
      .options = exec_options(*request),
      .run = [request] { return run_host(*request); }};
}

}  // namespace gcn::cli
