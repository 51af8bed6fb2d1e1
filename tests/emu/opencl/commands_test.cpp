// How commands are run and ordered, and what --check says of a host's mistakes with them.
#include "tests/emu/opencl/scenario_run.hpp"

namespace gcn::opencl {
namespace {

using Catch::Contains;

TEST_CASE_METHOD(ScenarioRun, "launches chain through callbacks with no stack") {
  CHECK(play_script({}, R"(ulimit -s 512; "$0" chain 5000)").out == "5000\n");
  CHECK(play({"--check"}, "chain", "100").out == "100\n");
}

TEST_CASE_METHOD(ScenarioRun, "launches that wait hold no buffers") {
  CHECK(play_script({}, R"(ulimit -d 1000000; "$0" pending 6000)").out == "6000\n");
}

TEST_CASE_METHOD(ScenarioRun, "a callback may take a lock that a waiting caller holds") {
  CHECK(play({}, "callback-lock").out == "128\n");
}

TEST_CASE_METHOD(ScenarioRun, "kernels of two queues make progress together") {
  CHECK(play({}, "handshake").out == "7\n");
}

TEST_CASE_METHOD(ScenarioRun, "each mistake of a host is one finding, and its twin has none") {
  const auto [name, kind, text] = GENERATE(table<std::string, std::string, std::string>({
      {"two-kernels", "host-race", "argument 0 'p'"},
      {"interleaved", "host-race", "the launch of 'k'"},
      {"upload", "host-race", "clEnqueueWriteBuffer writes"},
      {"out-of-order", "host-race", "nothing orders"},
      {"source-changed", "host-race", "changed the source of clEnqueueWriteBuffer"},
      {"read-only", "access-flags", "CL_MEM_READ_ONLY"},
      {"write-only", "access-flags", "CL_MEM_WRITE_ONLY"},
      {"mapped", "mapped-buffer", "mapped for reading"},
      {"released", "use-after-free", "argument 0 'p' of kernel 'k' has been released"},
      {"argument-size", "api-error",
       "clSetKernelArg gives CL_INVALID_ARG_SIZE: argument 0 'p' of kernel 'k': it takes 8 bytes, not 4"},
  }));
  INFO(name);
  CHECK(play({"--check", "--report", "r.json"}, name).status == (kind == "api-error" ? 0 : 1));
  const nlohmann::json findings = report()["findings"];
  REQUIRE(findings.size() == 1);
  CHECK(findings[0]["kind"] == kind);
  CHECK_THAT(findings[0]["message"], Contains(text));
  CHECK(play({"--check-off", kind}, name).status == 0);
  CHECK_THAT(play({"--check"}, name, "fixed").err, Catch::EndsWith(": 0 errors, 0 notes\n"));
}

TEST_CASE_METHOD(ScenarioRun, "under --check a read that is not waited for has not happened") {
  const auto early = play({"--check"}, "early-read"), fixed = play({"--check"}, "early-read", "fixed");
  CHECK(early.out == "0\n");
  CHECK(early.status == 0);
  CHECK_THAT(early.err, Contains("note: the program ended without waiting for clEnqueueReadBuffer"));
  CHECK(fixed.out == "5\n");
  CHECK_THAT(fixed.err, Catch::EndsWith(": 0 errors, 0 notes\n"));
}

}  // namespace
}  // namespace gcn::opencl
