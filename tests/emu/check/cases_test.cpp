#include <algorithm>
#include <catch2/catch.hpp>

#include "emu/check/checker.hpp"
#include "emu/launchfile/launch_set.hpp"
#include "isa/codec/target_names.hpp"
#include "tests/emu/check/case_file.hpp"
#include "tests/emu/check/finding_summary.hpp"

namespace gcn::test {
namespace {

using SharedProgram = std::shared_ptr<const emu::Program>;

SharedProgram build_case(const std::string& source, const std::string& name,
                         const emu::BuildOptions& options) {
  const emu::BuildResult built = emu::build_source(source, name, options);
  INFO(built.messages);
  REQUIRE(built.program != nullptr);
  return built.program;
}

struct CaseOutcome {
  emu::LaunchResult result;
  std::vector<std::vector<std::byte>> buffers;
};

CaseOutcome run_case(const SharedProgram& program, const emu::LaunchSpec& launch,
                     std::vector<emu::Tool*> tools) {
  const emu::LaunchFile file{.device = {.threads = 1, .max_steps = 10'000'000}, .launches = {launch}};
  emu::LaunchSet launch_set(file, {.target = &program->object().target(), .programs = {program}});
  CaseOutcome outcome{launch_set.prepare(0).run(tools)};
  for (const emu::TypedArgument& typed : launch_set.arguments()) {
    if (const auto& buffer = typed.argument.buffer)
      outcome.buffers.emplace_back(buffer->bytes().begin(), buffer->bytes().end());
  }
  return outcome;
}

std::string messages_of(const emu::LaunchResult& result) {
  std::string text;
  for (const emu::Finding& finding : result.findings) text += render(finding);
  return text;
}

emu::LaunchResult run_checked(const SharedProgram& program, const emu::LaunchSpec& launch) {
  check::Checker checker;
  const CaseOutcome checked = run_case(program, launch, {&checker});
  const bool results_agree = checked.buffers == run_case(program, launch, {}).buffers;
  CHECK(results_agree);
  check::CheckOptions slowly;
  slowly.uses_fast_path = false;
  check::Checker watcher(slowly);
  CHECK(summarise_findings(run_case(program, launch, {&watcher}).result) ==
        summarise_findings(checked.result));
  return checked.result;
}

void expect_nothing(const emu::LaunchResult& result) {
  INFO(messages_of(result));
  CHECK(result.findings.empty());
}

void expect_findings(const emu::LaunchResult& result, const CheckCase& entry, unsigned lines_before) {
  std::set<std::string> kinds;
  std::set<unsigned> lines;
  for (const emu::Finding& finding : result.findings) {
    kinds.insert(std::string(name_of(finding.kind)) + (finding.severity == Severity::note ? ":note" : ""));
    for (const emu::SourcePlace& place : finding.places) lines.insert(place.line - lines_before);
  }
  INFO(messages_of(result));
  CHECK(kinds == std::set{entry.kind});
  if (kinds.empty()) return;
  if (!entry.marked_lines.empty()) CHECK(lines == entry.marked_lines);
  CHECK(messages_of(result).find(entry.message) != std::string::npos);
  CHECK((result.status == emu::Status::ok) == entry.kind.ends_with(":note"));
}

unsigned count_lines(const std::string& text) {
  return static_cast<unsigned>(std::count(text.begin(), text.end(), '\n'));
}

std::string with_kernel_name(std::string source, const std::string& name) {
  return source.replace(source.find("void test("), 9, "void " + name);
}

}  // namespace

TEST_CASE("assembly: each faulty kernel draws its finding, and its twin none") {
  const CaseFile file = read_case_file(GENERATE(as<std::string>(), "alignment.s", "barriers.s", "hazards.s",
                                                "races.s", "ranges.s", "uninitialized.s", "waits.s"));
  REQUIRE(!file.cases.empty());
  for (const CheckCase& entry : file.cases) {
    const auto run = [&](const std::string& source, const std::string& target) {
      return run_checked(build_case(file.prelude + source, "case.s", {.target = &isa::target_named(target)}),
                         entry.launch);
    };
    for (const std::string& target : entry.targets) {
      INFO(entry.title << " on " << target);
      expect_nothing(run(entry.twin, target));
      if (!entry.kind.empty()) expect_findings(run(entry.faulty, target), entry, count_lines(file.prelude));
    }
    for (const std::string& target : entry.fine_targets) {
      INFO(entry.title << " on " << target);
      expect_nothing(run(entry.faulty, target));
    }
  }
}

// All kernels of a file are compiled at once, which is many times faster.
TEST_CASE("OpenCL C: each faulty kernel draws its finding, and its twin none") {
  const std::string target = GENERATE("gfx600", "gfx701", "gfx803", "gfx900");
  const unsigned level = GENERATE(0, 2);
  const CaseFile file =
      read_case_file(GENERATE(as<std::string>(), "kernels.cl", "algorithms.cl", "marks.cl", "fences.cl"));
  std::string source = file.prelude;
  std::vector<unsigned> lines_before;
  for (const CheckCase& entry : file.cases) {
    source += with_kernel_name(entry.twin, "twin" + std::to_string(lines_before.size()));
    const std::string faulty = with_kernel_name(entry.faulty, "faulty" + std::to_string(lines_before.size()));
    lines_before.push_back(count_lines(source));
    if (!entry.kind.empty()) source += faulty;
  }
  // Before gfx7 there are no generic addresses, which OpenCL 2.0 needs.
  const std::string standard = target == "gfx600" ? "" : "-cl-std=CL2.0";
  const SharedProgram program =
      build_case(source, "case.cl",
                 {.target = &isa::target_named(target), .optimisation = level, .cl_options = standard});

  for (size_t number = 0; number < file.cases.size(); ++number) {
    CheckCase entry = file.cases[number];
    if (std::find(entry.targets.begin(), entry.targets.end(), target) == entry.targets.end()) continue;
    INFO(entry.title << " on " << target << " at -O" << level);
    entry.launch.kernel = "twin" + std::to_string(number);
    expect_nothing(run_checked(program, entry.launch));
    entry.launch.kernel = "faulty" + std::to_string(number);
    if (!entry.kind.empty()) expect_findings(run_checked(program, entry.launch), entry, lines_before[number]);
  }
}

}  // namespace gcn::test
