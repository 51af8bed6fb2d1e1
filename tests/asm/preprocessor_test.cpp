// Files that end in .S, warnings' options, and outputs that name an input.
#include <catch2/catch.hpp>

#include "tests/asm/objects.hpp"

namespace gcn::test {

using Catch::Contains;

TEST_CASE("a .S file goes through the C preprocessor, which knows the target") {
  const Workspace workspace;
  std::filesystem::create_directory(workspace / "src");
  workspace.write("src/defs.h", "#define LETTER(n) ('A' + n)\r\n");
  workspace.write("src/k.S",
                  "\xef\xbb\xbf#include \"defs.h\"\n.amdgcn_target \"amdgcn-amd-amdhsa--gfx900\"\n"
                  "#ifdef __gfx900__\n.byte LETTER(N) ; it's a comment\n#else\n.byte 0\n#endif\n");
  CHECK(workspace.run({"gcnas", "src/k.S", "-DN=2", "--format", "raw", "-o", "-"}).out == "C");
  CHECK_THAT(workspace.run({"gcnas", "-E", "src/k.S", "-DN=3", "--mcpu", "gfx900"}).out,
             Contains(".byte ('A' + 3)"));
}

TEST_CASE("messages about a .S file name the lines that the user wrote") {
  const Workspace workspace;
  workspace.write("bad.h", "\nnonsense\n");
  workspace.write("k.S",
                  "#if 0\n" + std::string(20, '\n') + "#endif\n#include \"bad.h\"\n  v_mov_b32 s0, 0\n");
  for (const std::vector<std::string>& words :
       {std::vector<std::string>{"gcnas", "k.S"}, {"gcnemu", "run", "k.S"}})
    CHECK_THAT(workspace.run(words).err,
               Contains("bad.h:2:1: error: unknown instruction") && Contains("k.S:24:13: error"));
  workspace.write("k.S", "\n#error no tile size\n");
  const ProcessResult result = workspace.run({"gcnas", "k.S"});
  CHECK(result.status == 1);
  CHECK_THAT(result.err, Catch::StartsWith("k.S:2:2: error: #error no tile size"));
}

TEST_CASE("-w hides warnings, and -Werror writes nothing after one") {
  const Workspace workspace;
  workspace.write("k.s", "#if 1\ns_endpgm\n#endif\n");
  const ProcessResult strict = workspace.run({"gcnas", "-Werror", "k.s"});
  CHECK_THAT(strict.err, Contains("k.s:1:1: error: this line is a comment"));
  CHECK(strict.status == 1);
  CHECK_FALSE(std::filesystem::exists(workspace / "k.hsaco"));
  const ProcessResult quiet = workspace.run({"gcnas", "-w", "k.s"});
  CHECK(std::pair(quiet.status, quiet.err) == std::pair(0, std::string()));
}

TEST_CASE("no output replaces an included file") {
  const auto [name, line] = GENERATE(table<const char*, const char*>(
      {{"k.s", ".include \"part\""}, {"k.s", ".incbin \"part\""}, {"k.S", "#include \"part\""}}));
  const Workspace workspace;
  workspace.write("part", "s_nop 0\n");
  workspace.write(name, line);
  std::filesystem::create_symlink("part", workspace / "link");
  for (const char* output : {"part", "link"}) {
    const ProcessResult result = workspace.run({"gcnas", name, "-o", output});
    CHECK(result.status == 2);
    CHECK_THAT(result.err, Contains("would replace the source"));
    CHECK(workspace.read("part") == "s_nop 0\n");
  }
}

}  // namespace gcn::test
