// `gcnemu test`, and launch files with several launches.
#include <catch2/catch.hpp>

#include "tests/support/programs.hpp"

namespace gcn::test {
namespace {

struct GoldenFixture : Workspace {
  GoldenFixture() {
    // Adds one to the first element of its argument, and leaves 1.5 in s8.
    write("inc.s", R"(s_load_dwordx2 s[4:5], s[0:1], 0
      s_mov_b32 s6, -1
      s_mov_b32 s7, 0x27fac
      s_waitcnt lgkmcnt(0)
      s_mov_b64 exec, 1
      v_mov_b32 v1, 1
      buffer_atomic_add v1, off, s[4:7], 0
      s_mov_b32 s8, 1.5)");
  }

  ProcessResult golden(const std::string& launches, bool update = false) const {
    write("t.toml", "file = 'inc.s'\n" + launches);
    return update ? run({"gcnemu", "test", "t.toml", "--update"}) : run({"gcnemu", "test", "t.toml"});
  }
};

TEST_CASE_METHOD(GoldenFixture, "launches share buffers and their parts") {
  const ProcessResult result = golden(R"(buffers.data = "buf:u32:3:10"
    [[launch]]
    args = ["@data"]
    [[launch]]
    args = ["@data+8:4"]
    expect = {data = [11, 10, 11], arg0 = [11]})");
  CHECK(result.status == 0);
  CHECK(result.out == "ok      t.toml\n1 passed, 0 failed\n");
  CHECK(run({"gcnemu", "run", "t.toml", "--print", "data"}).out ==
        "arg0 = u32[3]: 11 10 10\ndata = u32[3]\n  [0] 11 10 11\n");
}

TEST_CASE_METHOD(GoldenFixture, "each kind of mismatch fails the test") {
  const auto [expect, message] = GENERATE(table<std::string, std::string>(
      {{"expect.arg0 = [1, 5]", "arg0: 1 of 2 values differ\n    [1] expected 5, got 0"},
       {"expect.arg0 = 1", "1 of 2 values differ"},
       {"expect.arg0 = [1]", "expected 1 values, got 2"},
       {"expect.arg0 = [1, -1]", "'-1' is no u32"},
       {"expect.'s8:f32' = 1.501", "expected 1.501, got 1.5"},
       {"expect.status = 'fault'", "status: expected fault, got ok"},
       {"expect.findings = ['trap']", "findings: expected trap, got none"},
       {"expect.message = 'x'", "no finding says"},
       {"expect.printf = 'x'", "printf, line 1"},
       {"lds = 99999\nexpect = {}", "status: expected ok, got refused"},
       {"", "expects nothing"}}));
  const ProcessResult result = golden("args = ['buf:u32:2']\n" + expect);
  CHECK(result.status == 1);
  CHECK_THAT(result.err, Catch::Contains(message));
}

TEST_CASE_METHOD(GoldenFixture, "floats may differ by the tolerance") {
  CHECK(golden("args = ['buf:u32:2']\ntolerance = 1e-3\nexpect.'s8:f32' = 1.501").status == 0);
  CHECK(golden("args = ['buf:u32:2']\ntolerance = 1e-3\nexpect.'s8:f32' = 1.502").status == 1);
}

TEST_CASE_METHOD(GoldenFixture, "--update records the buffers that changed, and large ones in a file") {
  CHECK(golden("args = ['buf:u32:2', 'buf:u32:2']  # kept\n", true).out ==
        "updated t.toml\n1 passed, 0 failed\n");
  CHECK(read("t.toml") ==
        "file = 'inc.s'\nargs = ['buf:u32:2', 'buf:u32:2']  # kept\n\n[expect]\narg0 = [1, 0]\n");
  CHECK(golden("args = ['buf:u32:5000']\n", true).status == 0);
  CHECK_THAT(read("t.toml"), Catch::EndsWith("arg0 = \"t.1.arg0.npy\"\n"));
  CHECK(golden("args = ['buf:u32:5000:1']\nexpect.arg0 = 't.1.arg0.npy'").status == 1);
}

TEST_CASE_METHOD(GoldenFixture, "a file that cannot be used gives status 2, and the others still run") {
  write("a.toml", "file = 'absent.s'\nexpect = {}");
  write("b.toml", "file = 'inc.s'\nargs = ['buf:u32:1']\nexpect.arg0 = 1");
  const ProcessResult result = run({"gcnemu", "test", "."});
  CHECK(result.status == 2);
  CHECK(result.out == "FAILED  ./a.toml\nok      ./b.toml\n1 passed, 1 failed\n");
}

TEST_CASE_METHOD(GoldenFixture, "images and samplers come from the launch file") {
  write("image.cl",
        R"(kernel void between(read_only image2d_t in, sampler_t smooth, write_only image1d_t out) {
    int x = get_global_id(0);
    write_imagef(out, x, read_imagef(in, smooth, (float2)(x + 1.0f, 1.5f)));
  })");
  write("image.toml", R"(file = "image.cl"
    global = 3
    args = ["@in", "@smooth", "@out"]
    images.in = {order = "r", size = [3, 2], data = "buf:f32:6:iota"}
    images.out = {kind = "1d", order = "r", size = 3}
    samplers.smooth = {addressing = "clamp_to_edge", filter = "linear"}
    expect.out = [3.5, 4.5, 5])");
  const ProcessResult result = run({"gcnemu", "test", "image.toml"});
  INFO(result.err);
  CHECK(result.status == 0);
}

}  // namespace
}  // namespace gcn::test
