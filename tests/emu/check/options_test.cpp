// --check on the command line: its output, its report, and leaving findings out.
#include <catch2/catch.hpp>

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

}  // namespace gcn::test
