#include "emu/check/paths/lint.hpp"

#include <fmt/core.h>

#include <catch2/catch.hpp>
#include <nlohmann/json.hpp>

#include "emu/launchfile/build.hpp"
#include "isa/codec/target_names.hpp"
#include "tests/emu/check/case_file.hpp"
#include "tests/support/programs.hpp"

namespace gcn::test {
namespace {

std::vector<emu::Finding> lint_all(const emu::BuildResult& built) {
  INFO(built.messages);
  REQUIRE(built.program != nullptr);
  emu::Device device(built.program->object().target());
  const emu::Module module(device, built.program);
  if (built.program->is_snippet()) return check::lint(module, built.program->kernel(), {});
  std::vector<emu::Finding> findings;
  for (const isa::Kernel& kernel : built.program->object().kernels()) {
    for (const emu::Finding& finding : check::lint(module, kernel, {})) findings.push_back(finding);
  }
  return findings;
}

std::string text_of(const std::vector<emu::Finding>& findings) {
  std::string text;
  for (const emu::Finding& finding : findings) text += render(finding);
  return text;
}

}  // namespace

TEST_CASE("lint finds each fault on the lines that the checker names, and nothing in its twin") {
  const CaseFile file = read_case_file(GENERATE(as<std::string>(), "hazards.s", "cdna_hazards.s", "lint.s"));
  const auto lines_before = static_cast<unsigned>(std::ranges::count(file.prelude, '\n'));
  for (const CheckCase& entry : file.cases) {
    for (const std::string& target : entry.targets) {
      INFO(entry.title << " on " << target);
      const auto lint = [&](const std::string& source) {
        return lint_all(
            emu::build_source(file.prelude + source, "case.s", {.target = &isa::target_named(target)}));
      };
      CHECK_THAT(text_of(lint(entry.twin)), Catch::Equals(""));
      if (entry.kind.empty()) continue;
      const std::vector<emu::Finding> findings = lint(entry.faulty);
      std::set<unsigned> lines;
      for (const emu::Finding& finding : findings) {
        CHECK(std::string(name_of(finding.kind)) + (finding.severity == Severity::note ? ":note" : "") ==
              entry.kind);
        for (const emu::SourcePlace& place : finding.places) lines.insert(place.line - lines_before);
      }
      CHECK(lines == entry.marked_lines);
      CHECK_THAT(text_of(findings), Catch::Contains(entry.message));
    }
  }
}

TEST_CASE("lint is silent on what clang makes") {
  // One chip for each set of rules.
  const std::string target = GENERATE("gfx600", "gfx701", "gfx803", "gfx906", "gfx90a");
  const unsigned level = GENERATE(0, 2);
  const CaseFile file = read_case_file("algorithms.cl");
  std::string source = file.prelude;
  for (const CheckCase& entry : file.cases) {
    source += fmt::format("#undef test\n#define test kernel{}\n{}", source.size(), entry.twin);
  }
  INFO(target << " at -O" << level);
  CHECK_THAT(text_of(lint_all(emu::build_source(
                 source, "case.cl", {.target = &isa::target_named(target), .optimisation = level}))),
             Catch::Equals(""));
}

TEST_CASE_METHOD(Workspace, "gcnemu lint reports as run does, with no wave") {
  write("k.s", "s_load_dword s5, s[0:1], 0\nv_mov_b32 v1, s5\n");
  const ProcessResult result =
      run({"gcnemu", "lint", "k.s", "--report", "r.json", "--write-suppressions", "known.txt"});
  CHECK(result.status == 1);
  CHECK_THAT(result.err, Catch::StartsWith("k.s:2:") && Catch::Contains("[missing-waitcnt]") &&
                             !Catch::Contains("workgroup"));
  const nlohmann::json report = nlohmann::json::parse(read("r.json"));
  CHECK(report.at("status") == "findings");
  CHECK(report.at("findings").at(0).at("places").at(1).at("line") == 1);

  const ProcessResult quiet = run({"gcnemu", "lint", "k.s", "--suppress", "known.txt"});
  CHECK(quiet.status == 0);
  CHECK((quiet.out + quiet.err).empty());
  CHECK(run({"gcnemu", "lint", "k.s", "--report", "k.s"}).status == 2);
  CHECK(run({"gcnemu", "lint", "k.s", "--kernel", "absent"}).status == 2);
}

}  // namespace gcn::test
