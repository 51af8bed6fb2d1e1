// gcnas as a program: its options, its three formats and its exit status.
#include <catch2/catch.hpp>

#include "tests/asm/objects.hpp"

namespace gcn::test {

using Catch::Contains;

TEST_CASE("options choose the chip, the symbols and the included files") {
  const Workspace workspace;
  std::filesystem::create_directory(workspace / "inc");
  workspace.write("inc/a.inc", ".include \"b.inc\"");
  workspace.write("inc/b.inc", ".byte A, B, .amdgcn.gfx_generation_number + '0'");
  const auto bytes = [&](std::vector<std::string> words) {
    words.insert(words.begin(),
                 {"gcnas", "-", "--format", "raw", "-o", "-", "-Iinc", "-D", "A=0x41", "-DB=A+1"});
    return workspace.run(words, {.input = ".include \"a.inc\""}).out;
  };
  CHECK(bytes({}) == "AB7");
  CHECK(bytes({"--mcpu", "tahiti"}) == "AB6");
  CHECK(bytes({"-mcpu=gfx90c"}) == "AB9");
}

TEST_CASE("--show-encoding carries on after a bad line, which gets a caret") {
  const ProcessResult result = Workspace().run({"gcnas", "--show-encoding", "-"},
                                               {.input = "s_nop 0\n  v_mov_b32 s0, 1\nv_mov_b32 v0, -4.0\n"});
  CHECK(result.status == 1);
  CHECK_THAT(result.out,
             Contains("; encoding: [0x00,0x00,0x80,0xbf]\n") && Contains("[0xf7,0x02,0x00,0x7e]\n"));
  CHECK_THAT(result.err,
             Catch::StartsWith("<stdin>:2:13: error: ") && Contains("  v_mov_b32 s0, 1\n            ^~\n"));
}

TEST_CASE("a lone carriage return ends a line, and with a line feed it ends only one") {
  std::string source = "; comment\r";
  for (int line = 0; line < 40000; ++line) source += ";\r\n";  // Some straddle two blocks of the file.
  CHECK_THAT(Workspace().run({"gcnas", "-"}, {.input = source + "nonsense\r"}).err,
             Catch::StartsWith("<stdin>:40002:1: error: "));
}

TEST_CASE("wrong usage and files that cannot be used give status 2") {
  const Workspace workspace;
  workspace.write("in.s", "s_endpgm\n");
  for (const auto& [words, message] : std::vector<std::pair<std::vector<std::string>, std::string>>{
           {{"gcnas", "absent.s"}, "cannot read"},
           {{"gcnas", "."}, "directory"},
           {{"gcnas", "in.s", "--mcpu", "gfx1030"}, "gfx1030"},
           {{"gcnas", "in.s", "-c", "--format", "raw"}, "two different formats"},
           {{"gcnas", "in.s", "-D", "A=("}, "-D A=("},
           {{"gcnas", "in.s", "-o", "./in.s"}, "would replace the source"},
           {{"gcnas", "in.s", "-o", "absent/out"}, "cannot write"},
           {{"gcnas", "in.s", "-o", "/dev/full"}, "No space left"}}) {
    const ProcessResult result = workspace.run(words);
    CHECK_THAT(result.err, Contains(message));
    CHECK(result.status == 2);
  }
}

TEST_CASE("-g gives each instruction its line, and a macro's instructions the line of the call") {
  const Workspace workspace;
  workspace.write("more.inc", "\n\ns_nop 3\n");
  workspace.write("in.s",
                  ".macro two\ns_nop 1\ns_nop 2\n.endm\ns_nop 0\ntwo\n.include \"more.inc\"\n.rept 2\ns_nop "
                  "4\n.endr\n.long 0\n");
  for (const char* format : {"obj", "hsaco"}) {
    REQUIRE(workspace.run({"gcnas", "-g", "in.s", "--format", format, "-o", "out"}).status == 0);
    run_tool(workspace, {"llvm-dwarfdump-19", "--verify", "out"});
    CHECK(run_tool(workspace,
                   {"llvm-addr2line-19", "--basenames", "-e", "out", "0", "4", "8", "c", "10", "14", "18"}) ==
          "in.s:5\nin.s:6\nin.s:6\nmore.inc:3\nin.s:9\nin.s:9\nin.s:11\n");
  }
}

}  // namespace gcn::test
