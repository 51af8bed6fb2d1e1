// --check on the command line: its output, its report, and leaving findings out.
#include <catch2/catch.hpp>
#include <nlohmann/json.hpp>

#include "tests/support/programs.hpp"

namespace gcn::test {
namespace {

using Catch::Contains;

/// Line 5 races with itself, and line 6 is out of range.
class FaultyKernel : public Workspace {
 public:
  FaultyKernel() {
    write("k.s",
          "s_mov_b32 m0, -1\nv_and_b32 v1, 63, v0\nv_lshlrev_b32 v1, 2, v1\ns_nop 0\n"
          "ds_write_b32 v1, v0\nds_write_b32 v1, v0 offset:512\n");
  }

  ProcessResult run_with(std::vector<std::string> options) const {
    options.insert(options.begin(),
                   {"gcnemu", "run", "k.s", "--local", "128", "--global", "256", "--lds", "256"});
    return run(options);
  }
  ProcessResult run_suppressing(std::string_view text) const {
    write("known.txt", text);
    return run_with({"--suppress", "known.txt"});
  }
};

}  // namespace

TEST_CASE_METHOD(FaultyKernel, "findings go to stderr and to the report, merged, with the exit status 1") {
  CHECK(run_with({}).status == 0);
  const ProcessResult result = run_with({"--check", "--report", "r.json"});
  CHECK(result.status == 1);
  CHECK_THAT(result.err, Contains("k.s:5:") && Contains("[lds-race]") && Contains("[lds-out-of-range]") &&
                             Contains("ds_write_b32 v1, v0 offset:512") && Contains("wave 1"));
  CHECK_THAT(read("r.json"),
             Contains(R"("status": "findings")") && Contains(R"("count":128)") && Contains(R"("count":256)"));
}

TEST_CASE_METHOD(FaultyKernel, "kinds can be switched off") {
  CHECK_THAT(run_with({"--check-off", "*-race"}).err, !Contains("lds-race") && Contains("lds-out-of-range"));
  CHECK(run_with({"--check-off", "LDS-race,hazard", "--check-off", "lds-out-of-range"}).status == 0);
  const ProcessResult typo = run_with({"--check-off", "lds-rase"});
  CHECK(typo.status == 2);
  CHECK_THAT(typo.err, Contains("did you mean 'lds-race'"));
  CHECK(run_with({"--check-off", "trap"}).status == 2);
}

TEST_CASE_METHOD(FaultyKernel, "a suppression names a kind and a place") {
  CHECK(run_suppressing("# known\nlds-race k.s:5\nlds-out-of-range *.s  # all of it\n").status == 0);
  CHECK(run_suppressing("\xef\xbb\xbfLDS-*\tk.s\r\n").status == 0);
  CHECK(run_suppressing("# known\rlds-race k.s:5\rlds-out-of-range k.s:6\r").status == 0);
  CHECK(run_suppressing("*").status == 0);
  CHECK_THAT(run_suppressing("* k.s:6\nlds-race other.s\nhazard\n").err,
             Contains("[lds-race]") && !Contains("[lds-out-of-range]"));
}

TEST_CASE_METHOD(FaultyKernel, "a bad suppression file is refused") {
  const ProcessResult result = run_suppressing("hazard\nk.s:5\n");
  CHECK(result.status == 2);
  CHECK_THAT(result.err, Contains("known.txt:2") && Contains("no kind of check"));
  CHECK(run_with({"--suppress", "absent.txt"}).status == 2);
}

TEST_CASE_METHOD(FaultyKernel, "written suppressions hide the known findings, and no others") {
  CHECK(run_with({"--write-suppressions", "known.txt"}).status == 1);
  CHECK_THAT(read("known.txt"), Contains("k.s:5 & k.s:5\n") && Contains("k.s:6\n"));
  CHECK(run_with({"--suppress", "known.txt"}).status == 0);
  CHECK_THAT(run_with({"--suppress", "known.txt", "--write-suppressions", "known.txt"}).err,
             Contains("would replace"));

  write("k.s", read("k.s") + "ds_write_b32 v1, v1\n");
  const ProcessResult changed = run_with({"--suppress", "known.txt"});
  CHECK(changed.status == 1);
  CHECK_THAT(changed.err, Contains("k.s:7:") && Contains("[lds-race]") && !Contains("k.s:6:"));
}

TEST_CASE_METHOD(FaultyKernel, "any file name survives a suppression file and SARIF") {
  const std::string name = "a [1] #2 & *\xc3\xa9.s";
  write(name, read("k.s"));
  const auto check = [&](const std::string& option, const std::string& path) {
    return run({"gcnemu", "run", name, "--local", "128", "--lds", "256", "--check", option, path}).status;
  };
  CHECK(check("--write-suppressions", "known.txt") == 1);
  CHECK(check("--suppress", "known.txt") == 0);
  CHECK(check("--sarif", "r.sarif") == 1);
  CHECK_THAT(read("r.sarif"), Contains("a%20%5B1%5D%20%232%20%26%20%2A%C3%A9.s"));
}

TEST_CASE_METHOD(FaultyKernel, "SARIF has each finding with its rule and its places") {
  CHECK(run_with({"--check", "--sarif", "r.sarif"}).status == 1);
  const nlohmann::json log = nlohmann::json::parse(read("r.sarif"));
  CHECK(log.at("version") == "2.1.0");
  const nlohmann::json& only_run = log.at("runs").at(0);
  REQUIRE(only_run.at("results").size() == 2);
  const nlohmann::json& race = only_run.at("results").at(1);
  CHECK(race.at("ruleId") == "lds-race");
  CHECK(only_run.at("tool").at("driver").at("rules").at(race.at("ruleIndex").get<size_t>()).at("id") ==
        "lds-race");
  CHECK(race.at("level") == "error");
  CHECK(race.at("occurrenceCount") == 128);
  for (const char* list : {"locations", "relatedLocations"}) {
    const nlohmann::json& place = race.at(list).at(0).at("physicalLocation");
    CHECK(place.at("artifactLocation").at("uri") == "k.s");
    CHECK(place.at("region").at("startLine") == 5);
  }
}

TEST_CASE_METHOD(Workspace, "the instructions of one source line make one finding, which names its kernel") {
  write("smear.cl", R"(kernel void smear(global int* cells) {
    const int me = get_global_id(0);
    #pragma unroll
    for (int step = 0; step < 8; step++) {
      global int* cell = cells + (me * 3 + step * 67) % 1024;
      if (*cell != me) *cell = me;
    }
  })");
  const ProcessResult result = run({"gcnemu", "run", "smear.cl", "--global", "256", "--local", "64", "--arg",
                                    "buf:i32:1024:iota", "--check", "--report", "r.json"});
  CHECK_THAT(result.err, Contains("in kernel 'smear'"));
  CHECK(nlohmann::json::parse(read("r.json")).at("findings").size() == 1);
}

TEST_CASE_METHOD(Workspace, "the text stops after twenty errors, but for a fault; the report has all") {
  std::string source = "s_mov_b32 m0, -1\n";
  for (int line = 0; line < 25; ++line) source += "ds_write_b32 v0, v0 offset:4096\n";
  write("k.s", source + "s_trap 2\n");
  const ProcessResult result =
      run({"gcnemu", "run", "k.s", "--local", "1", "--lds", "4", "--check", "--report", "r.json"});
  CHECK_THAT(result.err, Contains("k.s:21:") && !Contains("k.s:22:") && Contains("[trap]") &&
                             Contains("5 more findings are not shown (5 lds-out-of-range)"));
  CHECK(nlohmann::json::parse(read("r.json")).at("findings").size() == 26);
}

TEST_CASE_METHOD(Workspace, "a report's floats are JSON in every magnitude") {
  write("k.s", "s_endpgm\n");
  CHECK(run({"gcnemu", "run", "k.s", "--arg", "buf:f64:5:1e-5,1e16,3,-0,5e-324", "--print", "arg0",
             "--report", "r.json"})
            .status == 0);
  const nlohmann::json values = nlohmann::json::parse(read("r.json")).at("values").at("arg0");
  CHECK(values == nlohmann::json::array({1e-5, 1e16, 3.0, -0.0, 5e-324}));
  CHECK(values.at(2).is_number_float());
}

}  // namespace gcn::test
