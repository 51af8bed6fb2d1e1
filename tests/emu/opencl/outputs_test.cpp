// What a host program has found reaches the user, however its processes end.
#include <csignal>
#include <fstream>
#include <thread>

#include "tests/emu/opencl/scenario_run.hpp"

namespace gcn::opencl {
namespace {

using Catch::Contains;
using Catch::EndsWith;

const std::string kRacySource = "kernel void k(global int* p) { *p = get_global_id(0) / 64; }";

TEST_CASE_METHOD(ScenarioRun, "outputs cover the launches of a program, however it ends") {
  const auto [name, launches, status] =
      GENERATE(table<std::string, int, int>({{"plain", 1, 0},
                                             {"_exit", 1, 0},
                                             {"terminated", 1, 128 + SIGTERM},
                                             {"forks-later", 3, 0},
                                             {"pool", 30, 0}}));
  INFO(name);
  const ProcessResult result = play({"--report", "r.json", "--html", "p.html"}, name);
  CHECK(result.status == status);
  CHECK(report()["stats"]["waves"] == 2 * launches);
  CHECK(report()["launches"] == launches);
  CHECK(report()["program_status"] == status);
  CHECK(report()["kernels"].size() == (name == "pool" ? 2 : 1));
  CHECK_THAT(result.err, Contains("Profile of k"));
  CHECK_THAT(read("p.html"), Contains("v_mov_b32"));
}

TEST_CASE_METHOD(ScenarioRun, "a thread that still launches does not keep the process from ending") {
  const ProcessResult result = play({"--report", "r.json"}, "busy");
  CHECK(result.status == 0);
  CHECK(report()["launches"] >= 1);
  CHECK_THAT(result.err, Contains("ended without waiting"));
}

TEST_CASE_METHOD(ScenarioRun, "a launch that nothing waits for still runs") {
  CHECK(play({}, "unwaited").out == "late\n");
  CHECK(play({"--check"}, "unwaited").out == "late\n");
}

TEST_CASE_METHOD(ScenarioRun, "findings of all processes are merged, and counted in the last line") {
  write("k.cl", kRacySource);
  const ProcessResult result =
      play_script({"--check", "--report", "r.json", "--sarif", "r.sarif"},
                  R"sh("$0" twice "$(cat k.cl)"; "$0" twice "$(cat k.cl)"; "$0" plain)sh");
  CHECK(result.status == 1);
  CHECK(report()["findings"].size() == 1);
  CHECK(report("r.sarif")["runs"][0]["results"].size() == 1);
  CHECK_THAT(result.err, EndsWith("gcnemu: checked 5 launches of 2 kernels: 1 error, 0 notes\n"));
  CHECK(play({"--check"}, "nothing").err == "gcnemu: checked 0 launches of 0 kernels: 0 errors, 0 notes\n");

  CHECK(play({"--write-suppressions", "known"}, "twice", kRacySource).status == 1);
  CHECK(play({"--suppress", "known"}, "twice", kRacySource).status == 0);
}

TEST_CASE_METHOD(ScenarioRun, "a fault and lost output fail a program that ends well") {
  CHECK(play({}, "twice", "kernel void k(global int* p) { p[1000] = 1; }").status == 1);
  CHECK(play({"--html", "/dev/full", "--report", "r.json"}, "plain").status == 2);
  CHECK(report()["launches"] == 1);
  CHECK(play_script({}, R"("$0" unwaited > /dev/full)").status == 2);
}

TEST_CASE_METHOD(ScenarioRun, "an earlier run's outputs do not pass for those of one that is killed") {
  const Words outputs{"--report", "r.json", "--html", "p.html", "--sarif", "r.sarif"};
  REQUIRE(play(outputs, "plain").status == 0);
  CHECK(play_script(outputs, "kill -9 $PPID; sleep 10").status == 128 + SIGKILL);
  CHECK(std::filesystem::is_empty(*this / "."));
}

bool is_running(const std::string& process) {
  std::string line;
  std::getline(std::ifstream("/proc/" + process + "/stat"), line);
  return !line.empty() && line.find(") Z ") == std::string::npos;
}

TEST_CASE_METHOD(ScenarioRun, "no process outlives a gcnemu exec that is killed") {
  // Without `exec`, the program is the shell's child.
  const auto [signal, start] = GENERATE(
      table<int, std::string>({{SIGINT, "exec "}, {SIGKILL, "exec "}, {SIGTERM, ""}, {SIGKILL, ""}}));
  const ProcessResult result =
      play_script({"--check"},
                  "export EXEC_PROCESS=$PPID; " + start + "\"$0\" endless " + std::to_string(signal) + "; :");
  CHECK(result.status == 128 + signal);
  const std::string process = result.out.substr(0, result.out.find('\n'));
  for (int tries = 0; tries < 500 && is_running(process); ++tries)
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  CHECK_FALSE(is_running(process));
}

TEST_CASE_METHOD(ScenarioRun, "no output replaces what the program is given, or what a build reads") {
  write("h.h", "#define V 1\n");
  CHECK(exec({"--report", "h.h"}, {"cat", "h.h"}).status == 2);
  CHECK(play({"--report", "h.h"}, "twice", "#include \"h.h\"\nkernel void k(global int* p) { *p = V; }")
            .status == 2);
  CHECK(read("h.h") == "#define V 1\n");
}

TEST_CASE_METHOD(ScenarioRun, "the processes of an installed driver share their outputs") {
  write("k.cl", kRacySource);
  const auto run_script = [&](const std::string& script, Words environment) {
    environment.insert(environment.end(), {"OCL_ICD_VENDORS=" GCN_DRIVER, "GCNEMU_CHECK=1"});
    run_process({"sh", "-c", script + "; :", GCN_SCENARIOS},
                {.environment = environment, .directory = *this / "."});
  };
  const std::string script = R"sh("$0" twice "$(cat k.cl)"; "$0" pool; "$0" _exit)sh";
  run_script(script, {"GCNEMU_REPORT=r.json", "GCNEMU_PROFILE=1"});
  CHECK(report()["launches"] == 33);
  CHECK(report()["kernels"].size() == 4);
  CHECK(report()["status"] == "findings");

  run_script(R"("$0" plain)", {"GCNEMU_REPORT=r.json"});
  CHECK(report()["launches"] == 1);
  CHECK(report()["status"] == "ok");

  run_script("export GCNEMU_REPORT=each.json; " + script, {});
  CHECK(report("each.1.json")["status"] == "findings");
  CHECK(report("each.2.json")["launches"] == 30);
  CHECK(report("each.json")["launches"] == 1);
}

TEST_CASE_METHOD(ScenarioRun, "a profile ranks its kernels, and tells namesakes apart") {
  const ProcessResult result = play({"--profile", "--report", "r.json"}, "namesakes");
  CHECK_THAT(result.err, Catch::StartsWith("Kernels, ranked"));
  const auto place_of = [&](int kernel) {
    return result.err.find("Profile of k in " + report()["kernels"][kernel]["program"].get<std::string>());
  };
  CHECK(place_of(1) < place_of(0));
  CHECK(place_of(1) < place_of(2));
  CHECK(place_of(2) != std::string::npos);
}

TEST_CASE_METHOD(ScenarioRun, "a saved launch replays to the same result") {
  const auto [name, source] = GENERATE(table<std::string, std::string>({
      {"twice",
       "typedef struct { char c; int i; } S; kernel void k(global S* o) { local S t[128]; int i = "
       "get_local_id(0);"
       "t[i].c = 1; t[i].i = i; barrier(CLK_LOCAL_MEM_FENCE); if (i < 64) o[i] = t[63 - i]; }"},
      {"twice", "global int n; kernel void k(global int* o) { if (!get_global_id(0)) *o = ++n; }"},
      {"twice",
       "global int n; __attribute__((constructor)) void first(void) { n = 9; printf(\"init\\n\"); }"
       "kernel void k(global ulong* o) { if (!get_global_id(0)) o[0] = ++n, o[1] = (ulong)o, o[2] = "
       "(ulong)&n; }"},
      {"large",
       "kernel void k(global int* o) { if (get_local_id(0) % 64 == 0) printf(\"%d\\n\", "
       "(int)get_group_id(0)); }"},
  }));
  INFO(source);
  REQUIRE(play({"--save-launch", "saved"}, name, source).status == 0);
  CHECK_THAT(run({"gcnemu", "test", "saved"}).out, EndsWith("2 passed, 0 failed\n"));
}

TEST_CASE_METHOD(ScenarioRun, "processes save their launches side by side") {
  REQUIRE(play({"--save-launch", "saved"}, "pool").status == 0);
  CHECK_THAT(run({"gcnemu", "test", "saved"}).out, EndsWith("30 passed, 0 failed\n"));
}

TEST_CASE_METHOD(ScenarioRun, "init and fini kernels run once, around all launches") {
  const std::string source = R"(global int n;
    __attribute__((constructor)) void first(void) { n = 40; }
    __attribute__((destructor)) void last(void) { printf("%d\n", n); }
    kernel void k(global int* p) { if (get_global_id(0) == 0) ++n; })";
  CHECK(play({"--cl-options", "-O0"}, "twice", source).out == "42\n");
  write("k.cl", source);
  CHECK(run({"gcnemu", "run", "k.cl", "--cl-options=-cl-std=CL2.0", "-O0", "--arg", "null"}).out == "41\n");
}

TEST_CASE_METHOD(ScenarioRun, "the log names calls and launches") {
  CHECK_THAT(play({"-v"}, "plain").err, Contains("clEnqueueNDRangeKernel") && Contains("launch of 'k'"));
  const ProcessResult mistyped = run({"gcnemu", "devices"}, {.environment = {"GCNEMU_LOG=loud"}});
  CHECK(mistyped.status == 2);
  CHECK_THAT(mistyped.err, Contains("GCNEMU_LOG"));
}

}  // namespace
}  // namespace gcn::opencl
