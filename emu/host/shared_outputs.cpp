#include "emu/host/shared_outputs.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <sstream>

#include "emu/host/outputs.hpp"
#include "isa/support/error.hpp"
#include "isa/support/file.hpp"

namespace gcn::host {
namespace {

struct ProcessFacts {
  pid_t parent = 0;
  pid_t group = 0;
  /// Its number and its time of starting, which no other process has.
  std::string identity;
};

ProcessFacts facts_of_process(pid_t process) {
  constexpr int kFieldsFromSessionToStart = 17;
  std::string line;
  std::getline(std::ifstream(fmt::format("/proc/{}/stat", process)), line);
  std::istringstream fields(line.substr(line.rfind(')') + 1));
  ProcessFacts facts;
  std::string word;
  fields >> word >> facts.parent >> facts.group;
  for (int field = 0; field < kFieldsFromSessionToStart; ++field) fields >> word;
  facts.identity = fmt::format("{}@{}", process, word);
  return facts;
}

bool was_started_with_outputs(pid_t process) {
  std::ifstream environment(fmt::format("/proc/{}/environ", process));
  for (std::string setting; std::getline(environment, setting, '\0');) {
    const std::string name = setting.substr(0, setting.find('='));
    const char* const own = std::getenv(name.c_str());
    if (own != nullptr && setting == name + "=" + own && is_output_variable(name)) return true;
  }
  return false;
}

}  // namespace

SharedOutputs::SharedOutputs(const Settings& settings) : settings_(settings) {
  const std::vector<std::string> paths = output_paths(settings);
  const std::filesystem::path first = *std::ranges::find_if_not(paths, is_stream);
  state_path_ = first.parent_path() / ("." + first.filename().string() + ".gcnemu");
  ProcessFacts root = facts_of_process(getpid());
  while (was_started_with_outputs(root.parent)) root = facts_of_process(root.parent);
  run_ = root.identity;
  const ProcessFacts starter = facts_of_process(root.parent);
  if (starter.group == root.group) starter_ = starter.identity;
}

// A script that exports the variable starts one run after another, and may look at the outputs only at its
// end.
void SharedOutputs::make_way_for_new_run(const std::string& old_starter, const Results& old) const {
  if (starter_.empty() || old_starter != starter_ || old.launches + old.report.findings.size() == 0) return;
  for (const std::filesystem::path path : output_paths(settings_)) {
    if (is_stream(path) || !std::filesystem::exists(path)) continue;
    std::filesystem::path aside = path;
    for (unsigned number = 1; std::filesystem::exists(aside); ++number)
      aside.replace_filename(fmt::format("{}.{}{}", path.stem().string(), number, path.extension().string()));
    std::filesystem::copy_file(path, aside);
    print_note(fmt::format("what the script's previous program wrote is now in {}", aside.string()));
  }
}

void SharedOutputs::add(const Results& more) const {
  const DirectoryLock lock(state_path_.parent_path());
  std::ifstream state(state_path_, std::ios::binary);
  std::string run;
  std::string starter;
  std::getline(std::getline(state, run), starter);
  ProgramPool programs;
  Results all;
  if (run == run_ || (!starter_.empty() && starter == starter_))
    all = ResultsDecoder(programs).decode({std::istreambuf_iterator<char>(state), {}});
  if (run != run_) make_way_for_new_run(starter, std::exchange(all, {}));
  // Through the pool, a kernel finds the profile that it has from other processes.
  all.add(ResultsDecoder(programs).decode(ResultsEncoder().encode(more)));
  write_file(state_path_, fmt::format("{}\n{}\n{}", run_, starter_, ResultsEncoder().encode(all)));
  write_outputs(settings_, all);
}

}  // namespace gcn::host
