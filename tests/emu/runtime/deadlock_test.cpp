// Waves that can never go on end the run, and those that can never do.
#include <catch2/catch.hpp>

#include "emu/check/checker.hpp"
#include "tests/support/kernel_run.hpp"

namespace gcn::test {
namespace {

using Catch::Contains;

const std::string kPrepareFlag =
    "s_load_dwordx2 s[8:9], s[0:1], 0\nv_mov_b32 v1, 0\ns_mov_b32 s12, 0\ns_waitcnt 0\n";
const std::string kReadFlag = "global_load_dword v2, v1, s[8:9] offset:4 glc\ns_waitcnt 0\n";
const std::string kAwaitFlag = "again:\n" + kReadFlag + "v_cmp_eq_u32 vcc, 0, v2\ns_cbranch_vccnz again\n";

KernelRun run_with_flag(const std::string& body, KernelSetup setup = {}) {
  setup.target = "gfx900";
  setup.arguments = {"buf:u32:4"};
  setup.device.max_steps = 1'000'000'000;
  return run_assembly(kPrepareFlag + body, setup);
}

void expect_deadlock(const KernelRun& run, const std::string& message) {
  CHECK(run.result().status == emu::Status::fault);
  CHECK(run.kinds() == std::vector<std::string>{"deadlock"});
  CHECK_THAT(run.messages(), Contains(message));
}

}  // namespace

TEST_CASE("a spin lock that the lanes of a wave contend for is a deadlock") {
  const std::string source = R"(kernel void k(global uint* out) {
    if (get_local_id(0) % STEP != 0) return;
    while (atomic_cmpxchg(&out[1], 0, 1) != 0) {}
    atomic_inc(out);
    atomic_xchg(&out[1], 0);
  })";
  check::Checker checker;
  KernelSetup setup{.global = {256},
                    .local = {128},
                    .arguments = {"buf:u32:2"},
                    .optimisation = GENERATE(0U, 2U),
                    .cl_options = "-DSTEP=1"};
  if (setup.optimisation == 2) setup.tools = {&checker};
  const KernelRun run = run_opencl(source, setup);
  expect_deadlock(run, "byte 4 of argument 0 'out'; lane 0 has left the loop");
  CHECK(run.result().findings.at(0).places.at(0).line == 3);

  setup.cl_options = "-DSTEP=64";
  const KernelRun twin = run_opencl(source, setup);
  CHECK(twin.kinds().empty());
  CHECK(twin.value("arg0") == 4);
}

TEST_CASE("a flag that nothing sets is a deadlock, on any number of threads") {
  expect_deadlock(run_with_flag(kAwaitFlag, {.global = {256}, .device = {.threads = GENERATE(1U, 2U)}}),
                  "4 waves wait for a change of byte 4 of argument 0");
}

TEST_CASE("a count of attempts hides no deadlock, unless it can end the loop") {
  const std::string count = "again:\n" + kReadFlag + "s_add_u32 s12, s12, 1\n";
  expect_deadlock(run_with_flag(count + "v_cmp_eq_u32 vcc, 0, v2\ns_cbranch_vccnz again\n"),
                  "this wave waits");
  CHECK(run_with_flag(count + "s_cmp_lt_u32 s12, 600000\ns_cbranch_scc1 again\n").kinds().empty());
}

TEST_CASE("waves that wait at a barrier for one that spins are named too") {
  const std::string source = "v_cmp_gt_u32 vcc, 64, v0\ns_cbranch_vccz meet\n" + kAwaitFlag +
                             "meet: s_barrier\nglobal_store_dword v1, v0, s[8:9] offset:4\n";
  expect_deadlock(run_with_flag(source, {.local = {192}}), "2 waves wait at this barrier");
}

TEST_CASE("a barrier among more workgroups than the device holds is a deadlock") {
  const std::string source = R"(
    s_mov_b64 exec, 1
    v_mov_b32 v2, 1
    global_atomic_add v1, v2, s[8:9] offset:4
  again:
    s_barrier)"
                             "\n" +
                             kReadFlag + "v_cmp_gt_u32 vcc, 3, v2\ns_cbranch_vccnz again\n";
  const auto run_on = [&](uint32_t units) {
    return run_with_flag(source, {.global = {192}, .lds = 65536, .device = {.compute_units = units}});
  };
  expect_deadlock(run_on(2), "1 more workgroup cannot begin");
  CHECK(run_on(3).kinds().empty());
}

TEST_CASE("a semaphore that nothing signals is a deadlock") {
  expect_deadlock(run_with_flag("s_mov_b32 m0, 0\ns_nop 0\nds_gws_sema_p gds\n"), "global wave sync");
}

TEST_CASE("a long wait for a wave that works is no deadlock") {
  const std::string source = "s_cmp_eq_u32 s2, 0\ns_cbranch_scc0 work\n" + kAwaitFlag + R"(
    s_endpgm
  work:
    s_add_u32 s12, s12, 1
    s_cmp_lt_u32 s12, 12000000
    s_cbranch_scc1 work
    v_mov_b32 v2, 1
    global_store_dword v1, v2, s[8:9] offset:4)";
  CHECK(run_with_flag(source, {.global = {128}, .device = {.threads = GENERATE(1U, 2U)}}).kinds().empty());
}

}  // namespace gcn::test
