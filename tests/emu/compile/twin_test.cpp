// The marked twin of a checked build must show in nothing but findings.
#include <catch2/catch.hpp>

#include "tests/support/programs.hpp"

namespace gcn::test {
namespace {

TEST_CASE("--check changes no result, count, profile or refusal") {
  const Workspace workspace;
  workspace.write("k.cl", R"(global int launches = 5;
kernel void k(global float* data, local float* stage) {
  float own[16] = {0};
  for (int i = 0; i < 40; ++i) own[(int)data[i] & 15] += data[i] * 0.3f / (1 + get_local_id(0));
  stage[get_local_id(0)] = own[get_local_id(0) & 15];
  barrier(CLK_LOCAL_MEM_FENCE);
  data[64 + get_local_id(0)] += stage[63 - get_local_id(0)];
  if (get_global_id(0) == 0) printf("launch %d\n", ++launches);
})");
  const auto run = [&](const std::string& verb, const std::string& stage, bool checks) {
    std::vector<std::string> words{"gcnemu",
                                   verb,
                                   "k.cl",
                                   "--cl-options",
                                   "-cl-std=CL2.0 -cl-fast-relaxed-math",
                                   "--arg",
                                   "buf:f32:128:iota",
                                   "--arg",
                                   stage,
                                   "--print",
                                   "data"};
    if (checks) words.emplace_back("--check");
    return workspace.run(words);
  };
  for (const char* verb : {"run", "profile"}) {
    const ProcessResult plain = run(verb, "local:256", false), checked = run(verb, "local:256", true);
    INFO(plain.err << checked.err);
    CHECK(checked.status == 0);
    CHECK_THAT(plain.out, Catch::Contains("launch 6\n"));
    CHECK(checked.out == plain.out);
  }
  const ProcessResult refused = run("run", "local:70000", false);
  CHECK_THAT(refused.err, Catch::Contains("is refused"));
  CHECK(run("run", "local:70000", true).err == refused.err);
}

TEST_CASE("a finding at a mark shows the access that the mark is for") {
  const Workspace workspace;
  workspace.write("k.cl", R"(kernel void k(global int* out) {
  local int row[63];
  row[get_local_id(0)] = out[get_local_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_local_id(0)] = row[get_local_id(0) / 2];
})");
  const ProcessResult result = workspace.run({"gcnemu", "run", "k.cl", "--arg", "buf:i32:64", "--check"});
  CHECK_THAT(result.err, Catch::Contains("store to index 63 of 'row'") && Catch::Contains(": ds_write_b32 "));
}

TEST_CASE("the debugger stops on the lane whose index strays") {
  const Workspace workspace;
  workspace.write("k.cl", R"(kernel void k(global int* out) {
  local int a[64], b[64];
  const int item = get_local_id(0);
  a[item] = b[item] = item;
  barrier(CLK_LOCAL_MEM_FENCE);
  out[item] = a[item + 1] + b[item];
})");
  const ProcessResult session = workspace.run({"gcnemu", "debug", "k.cl", "--arg", "buf:i32:64", "--check"},
                                              {.input = "continue\nprint item\n"});
  CHECK_THAT(session.out + session.err, Catch::Contains("index 64 of 'a'") && Catch::Contains("$1 = 63"));
}

}  // namespace
}  // namespace gcn::test
