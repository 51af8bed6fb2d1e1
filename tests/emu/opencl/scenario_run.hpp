// Runs the scenarios of scenarios.cpp under `gcnemu exec`.
#pragma once

#include <catch2/catch.hpp>
#include <nlohmann/json.hpp>

#include "tests/support/programs.hpp"

namespace gcn::opencl {

struct ScenarioRun : test::Workspace {
  using Words = std::vector<std::string>;

  ProcessResult exec(Words options, const Words& command) const {
    options.insert(options.begin(), {"gcnemu", "exec"});
    options.emplace_back("--");
    options.insert(options.end(), command.begin(), command.end());
    return run(options);
  }

  ProcessResult play(const Words& options, const std::string& name, const std::string& word = "") const {
    return exec(options, {GCN_SCENARIOS, name, word});
  }

  /// The script has the scenarios' program as $0.
  ProcessResult play_script(const Words& options, const std::string& script) const {
    return exec(options, {"sh", "-c", script, GCN_SCENARIOS});
  }

  nlohmann::json report(const std::string& name = "r.json") const {
    return nlohmann::json::parse(read(name));
  }
  bool exists(const std::string& name) const { return std::filesystem::exists(*this / name); }
};

}  // namespace gcn::opencl
