#include <fmt/core.h>

#include <memory>

#include "emu/cli/launch_runner.hpp"
#include "emu/cli/verbs.hpp"
#include "emu/profile/profiler.hpp"
#include "isa/support/file.hpp"

namespace gcn::cli {

Command profile_verb() {
  struct Choices {
    LaunchOptions launch;
    std::string page_path;
    size_t rows = profile::Profiler::kDefaultRows;
  };
  const auto choices = std::make_shared<Choices>();

  Command verb{
      .name = "profile",
      .summary = "Count executions, bank conflicts and memory traffic, and say what to change",
      .details = "These are exact counts, not timings.\n\n" + std::string(kLaunchHelp),
      .examples =
          {"gcnemu profile tile.cl --global 256,256 --local 16,16 --arg buf:f32:65536 --html tile.html",
           "gcnemu profile launch.toml --check --top 20 --report profile.json"},
      .options = choices->launch.options()};
  verb.options.push_back(
      {"--html", "FILE.html", "Write the profile as one page with pictures", set_text(choices->page_path)});
  verb.options.push_back({"--top", "N",
                          fmt::format("List the N worst lines and instructions; default {}", choices->rows),
                          set_number(choices->rows, 1)});
  verb.run = [choices] {
    profile::Profiler profiler;
    const auto conclude = [&]() -> std::vector<OutputFile> {
      if (profiler.kernels().size() > 1) fmt::print("{}\n", profiler.ranking());
      fmt::print("{}", profiler.summary(choices->rows));
      if (choices->page_path.empty() || !profiler.has_results()) return {};
      return {{choices->page_path, profiler.page()}};
    };
    return run_launches(choices->launch,
                        {.tools = {&profiler}, .output_path = choices->page_path, .conclude = conclude});
  };
  return verb;
}

}  // namespace gcn::cli
