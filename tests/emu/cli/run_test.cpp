// `gcnemu run`, as scripts and people use it.
#include <catch2/catch.hpp>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "tests/support/programs.hpp"

namespace gcn::test {
namespace {

using Catch::Contains;
using nlohmann::json;

/// Doubles the first 64 floats of its argument.
constexpr std::string_view kDouble = R"(  s_load_dwordx2 s[4:5], s[0:1], 0
  s_mov_b32 s6, -1
  s_mov_b32 s7, 0x27fac
  v_lshlrev_b32 v1, 2, v0
  s_waitcnt lgkmcnt(0)
  buffer_load_dword v2, v1, s[4:7], 0 offen
  s_waitcnt vmcnt(0)
  v_add_f32 v2, v2, v2
  buffer_store_dword v2, v1, s[4:7], 0 offen
)";

struct RunFixture : Workspace {
  RunFixture() { write("double.s", kDouble); }

  ProcessResult gcnemu(std::vector<std::string> words) const {
    words.insert(words.begin(), {"gcnemu", "run"});
    return run(words);
  }
  json report() const { return json::parse(read("r.json")); }
};

TEST_CASE_METHOD(RunFixture, "without --print, run shows the buffers that changed") {
  const ProcessResult result = gcnemu({"double.s", "--arg", "buf:f32:64:iota", "--arg", "buf:u8:4"});
  CHECK(result.status == 0);
  CHECK(result.out == "arg0 = f32[64]: 0 2 4 6 8 10 12 14 ... 120 122 124 126\n");
  CHECK(result.err.empty());
}

TEST_CASE_METHOD(RunFixture, "the report has the values and the statistics") {
  const ProcessResult result =
      gcnemu({"double.s", "-mcpu=fiji",   "--local", "4",    "--arg",   "buf:f32:4:0.25,inf",
              "--arg",    "buf:i64:1:-1", "--print", "arg0", "--print", "arg1",
              "--print",  "s6",           "--print", "EXEC", "--print", "v1",
              "--report", "r.json"});
  CHECK_THAT(result.out, Contains("arg0 = f32[4]\n  [0] 0.5 inf 0.5 inf\n") &&
                             Contains("s6 = 4294967295 (0xffffffff)\n"));
  const json written = report();
  CHECK(written["version"] == 1);
  CHECK(written["status"] == "ok");
  CHECK(written["values"]["arg0"] == json::parse(R"([0.5, "inf", 0.5, "inf"])"));
  CHECK(written["values"]["arg1"] == json::array({"0xffffffffffffffff"}));
  CHECK(written["values"]["s6"] == 0xffffffffU);
  CHECK(written["values"]["EXEC"] == "0xf");
  CHECK(written["values"]["v1"].size() == 64);
  CHECK(written["values"]["v1"][3] == 12);
  CHECK(written["stats"]["wave_instructions"] == 9);
  CHECK(written["stats"]["waves"] == 1);
  CHECK(written["findings"].empty());
}

TEST_CASE_METHOD(RunFixture, "a fault is reported with its place, and saves nothing") {
  write("out.npy", "old");
  const ProcessResult result =
      gcnemu({"double.s", "--arg", "buf:f32:62", "--save", "arg0=out.npy", "--report", "r.json"});
  CHECK(result.status == 1);
  CHECK_THAT(result.err, Catch::StartsWith("double.s:6:3: error: "));
  CHECK(read("out.npy") == "old");
  const json finding = report()["findings"].at(0);
  CHECK(report()["status"] == "fault");
  CHECK(finding["kind"] == "global-out-of-range");
  CHECK(finding["severity"] == "error");
  CHECK(finding["places"][0]["line"] == 6);
  CHECK(finding["places"][0]["pc"] == 24);
  CHECK(finding["places"][0]["lanes"] == json::array({62, 63}));
}

TEST_CASE_METHOD(RunFixture, "a refusal and an assembly error are the program's fault") {
  CHECK(gcnemu({"double.s", "--lds", "40000", "--print", "v1", "--report", "r.json"}).status == 1);
  CHECK(report()["status"] == "refused");
  CHECK(report()["findings"][0]["kind"] == "launch-refused");
  write("bad.s", "s_nop 0\nv_mvo_b32 v0, 0\n");
  const ProcessResult result = gcnemu({"bad.s"});
  CHECK(result.status == 1);
  CHECK_THAT(result.err, Catch::StartsWith("bad.s:2:1: error: "));
}

TEST_CASE_METHOD(RunFixture, "wrong usage and unusable files give status 2") {
  write("damaged.hsaco", "\177ELF and no more");
  const auto [words, message] = GENERATE(table<std::vector<std::string>, std::string>(
      {{std::vector<std::string>(), "FILE is required"},
       {{"absent.s"}, "absent.s"},
       {{"damaged.hsaco"}, "damaged.hsaco"},
       {{"double.s", "--globl", "4"}, "did you mean '--global'?"},
       {{"double.s", "--global", "0"}, "--global: 0 is out of range"},
       {{"double.s", "--mcpu", "hawai"}, "did you mean 'hawaii'?"},
       {{"double.s", "--mcpu", "gfx600", "--max-group-lds", "65536"}, "32768"},
       {{"double.s", "--kernel", "k"}, "bare snippet"},
       {{"double.s", "--print", "v4"}, "v0 to v3"},
       {{"double.s", "--print", "arg0"}, "0 arguments"},
       {{"double.s", "--save", "arg0"}, "arg0=out.npy"},
       {{"double.s", "--arg", "buf:f32:64", "--report", "/dev/full"}, "No space left"}}));
  const ProcessResult result = gcnemu(words);
  CHECK(result.status == 2);
  CHECK_THAT(result.err, Contains(message));
}

TEST_CASE_METHOD(RunFixture, "NumPy reads what --save writes, in the shape that it gave") {
  const auto python = [&](const std::string& code) {
    return run_process({"/usr/bin/python3", "-c", "import numpy as n;" + code}, {.directory = *this / ""})
        .out;
  };
  python("n.save('in.npy', n.arange(6, dtype='f4').reshape(2, 3))");
  CHECK(gcnemu({"double.s", "--local", "6", "--arg", "buf:in.npy", "--save", "arg0=out.npy"}).status == 0);
  CHECK(python("a = n.load('out.npy'); print(a.dtype, a.tolist())") ==
        "float32 [[0.0, 2.0, 4.0], [6.0, 8.0, 10.0]]\n");
  python("n.save('in.npy', n.float32(4))");
  CHECK(gcnemu({"double.s", "--local", "1", "--arg", "buf:in.npy", "--save", "arg0=out.npy"}).status == 0);
  CHECK(python("a = n.load('out.npy'); print(a.shape, a)") == "() 8.0\n");
}

TEST_CASE_METHOD(RunFixture, "a stack overflow is a fault of private memory") {
  write("deep.cl",
        "uint down(uint n) { return n == 0 ? 1 : down(n - 1) * 31 ^ n; }\n"
        "kernel void k(global uint* out) { *out = down(*out); }\n");
  CHECK_THAT(gcnemu({"deep.cl", "--local", "1", "--arg", "buf:u32:1:4000"}).err,
             Contains("the stack overflowed") && Contains("[private-out-of-range]"));
}

TEST_CASE_METHOD(RunFixture, "the trace and findings call registers by their names") {
  write("t.s",
        ".reg total, v4\nv_mov_b32 total, 7\n.reg loaded, v5\nds_read_b32 loaded, total\nv_mov_b32 total, "
        "loaded\n");
  const ProcessResult result = gcnemu({"t.s", "--mcpu", "gfx900", "--lds", "16", "--trace", "--check"});
  CHECK_THAT(result.out, Contains("v_mov_b32_e32 total, 7") && Contains("total = 0x7"));
  CHECK_THAT(result.err, Contains("v_mov_b32_e32 total, loaded") && !Contains("v5"));
}

TEST_CASE_METHOD(RunFixture, "the trace shows what each instruction changed") {
  write("t.s", "s_mov_b32 m0, 8\nv_lshlrev_b32 v1, 2, v0\nds_write_b32 v1, v0\n");
  CHECK_THAT(gcnemu({"t.s", "--local", "4", "--lds", "16", "--trace"}).out,
             Catch::Matches(
                 R"(\(0,0,0\) w0  0x0000  t.s:1  s_mov_b32 m0, 8 +m0 = 0x8\n)"
                 R"(.*t.s:2 .* v1 = 0x0 \+ 4\*lane in lanes 0-3\n)"
                 R"(.*t.s:3 .* lds\[\{0x0 0x4\}\] = \{0x0 0x1\} in lanes 0-1; out of range in lanes 2-3\n)"));
}

TEST_CASE_METHOD(RunFixture, "OpenCL C takes definitions, prints, and runs in large and partial workgroups") {
  write("k.cl", R"(kernel void k(global uint* sizes) {
    if (get_local_id(0) == 0) sizes[get_group_id(0)] = get_local_size(0);
    if (get_global_id(0) == 999) printf("%d of %u\n", N, (uint)get_global_size(0));
  })");
  const ProcessResult result =
      gcnemu({"k.cl", "-DN=7", "-O1", "--global", "1000", "--local", "512", "--arg", "buf:u32:2"});
  CHECK(result.out == "7 of 1000\narg0 (sizes) = u32[2]: 512 488\n");
}

TEST_CASE_METHOD(RunFixture,
                 "a local argument is printed after a launch that is large enough to be compiled") {
  write("k.cl",
        "kernel void k(local uint* ids) { if (get_local_id(0) < 2) ids[get_local_id(0)] = 7 + "
        "get_global_id(0); }");
  CHECK_THAT(
      gcnemu({"k.cl", "--global", "64000", "--local", "64", "--arg", "local:8", "--print", "ids:u32"}).out,
      Contains("7 8\n"));
}

TEST_CASE_METHOD(RunFixture, "a code object runs as its source does") {
  const std::string format = GENERATE("hsaco", "obj");
  REQUIRE(run({"gcnas", "--format", format, "--mcpu", "gfx900", "-o", "code", "double.s"}).status == 0);
  CHECK(gcnemu({"code", "--local", "2", "--arg", "buf:f32:2:3"}).out == "arg0 = f32[2]: 6 6\n");
  CHECK_THAT(gcnemu({"code", "--mcpu", "gfx701"}).err, Contains("built for gfx900"));
}

TEST_CASE_METHOD(RunFixture,
                 "on a terminal a long run shows progress, and Ctrl-C says where the waves were") {
  write("spin.s", "s_nop 0\nspin: s_add_u32 s5, s5, 1\ns_cbranch_scc0 spin\ns_branch spin\n");
  write("r.json", "old");
  const ProcessResult result =
      run_process({"/usr/bin/python3", source_path("tests/emu/cli/interrupt.py"), "0 of 2 workgroups (",
                   program_path("gcnemu"), "run", "spin.s", "--global", "128", "--report", "r.json"},
                  {.directory = *this / ""});
  CHECK(result.status == 130);
  CHECK_THAT(result.out,
             Contains("interrupted after") && Contains("spin.s:2:") && Contains("2 waves are here"));
  CHECK(read("r.json") == "old");
}

TEST_CASE_METHOD(RunFixture, "Ctrl-C says where the waves of a host program were, and twice ends it") {
  // The loop keeps changing memory, or it would end as a deadlock before a fast host shows progress.
  write("host.py", R"py(import pyopencl as cl
context = cl.create_some_context(False)
program = cl.Program(context, "kernel void k(volatile local int* p) { for (;;) ++*p; }").build()
program.k(cl.CommandQueue(context), (128,), (64,), cl.LocalMemory(4)).wait())py");
  write("r.json", "old");
  const ProcessResult result =
      run_process({"/usr/bin/python3", source_path("tests/emu/cli/interrupt.py"), "0 of 2 workgroups (",
                   program_path("gcnemu"), "exec", "--report", "r.json", "--", "/usr/bin/python3", "host.py"},
                  {.directory = *this / ""});
  CHECK(result.status == 130);
  // A time slice may end anywhere in the loop.
  CHECK_THAT(result.out,
             (Contains("waves are here") || Contains("wave is here")) && Contains("press Ctrl-C again"));
  CHECK(report()["program_status"] == 130);
}

TEST_CASE_METHOD(RunFixture, "no output replaces an included file, or a buffer's data") {
  write("k.s", ".include \"k.inc\"\n");
  write("k.inc", "s_endpgm\n");
  write("k.cl", "#include \"k.h\"\n");
  write("k.h", "kernel void k() {}\n");
  write("data", "1234");
  write("k.toml", "file = 'k.s'\nargs = ['buf:u8:data']\n[expect]\n");
  CHECK(gcnemu({"k.s", "--report", "k.inc"}).status == 2);
  CHECK(gcnemu({"k.cl", "--sarif", "k.h"}).status == 2);
  CHECK(gcnemu({"k.s", "--arg", "buf:u8:data", "--save", "arg0=./data"}).status == 2);
  CHECK(run({"gcnemu", "profile", "k.toml", "--html", "data"}).status == 2);
  CHECK(run({"gcnemu", "occupancy", "k.s", "--local", "64", "--report", "k.inc"}).status == 2);
  const std::string input = GENERATE("k.toml", "k.inc", "data");
  CHECK(run({"gcnemu", "test", "k.toml", "--report", input}).status == 2);
  CHECK(run({"gcnemu", "test", "k.toml"}).status == 0);
  CHECK(read("k.h") + read("k.inc") + read("data") == "kernel void k() {}\ns_endpgm\n1234");
}

TEST_CASE_METHOD(RunFixture, "a report has every member that it had in the first release") {
  const std::string released = source_path("tests/released/0.1.0/");
  gcnemu({released + "missing_wait.hsaco", "--local", "4", "--arg", "buf:u32:8:iota", "--check", "--report",
          "r.json"});
  const json now = report().flatten();
  const json then = json::parse(read_text(released + "report.json")).flatten();
  for (const auto& [member, value] : then.items()) {
    INFO(member);
    REQUIRE(now.contains(member));
    CHECK(now[member].type() == value.type());
  }
}

}  // namespace
}  // namespace gcn::test
