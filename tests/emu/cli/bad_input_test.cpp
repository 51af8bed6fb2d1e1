// Inputs that are too large, and outputs that cannot be written. Each must get a message, and spoil no file.
#include <catch2/catch.hpp>
#include <filesystem>

#include "tests/support/programs.hpp"

namespace gcn::test {
namespace {

struct CappedFixture : Workspace {
  CappedFixture() {
    write("nop.s", "s_nop 0\n");
    write("trap.s", "s_trap 2\n");
    write("old.npy", "old");
  }

  /// Runs a command line of the shell with 4 GiB of address space.
  ProcessResult capped(const std::string& command) const {
    return run_process({"bash", "-c", "ulimit -v 4194304; PATH=$0:$PATH; " + command, program_path("")},
                       {.directory = *this / ""});
  }
  size_t file_count() const { return std::distance(std::filesystem::directory_iterator(*this / ""), {}); }
};

TEST_CASE_METHOD(CappedFixture, "what is too large or cannot be written is an error, and outputs stay") {
  const auto [command, message] = GENERATE(table<std::string, std::string>({
      {"gcnemu run nop.s --arg buf:u8:4294967296 --save arg0=old.npy", "out of host memory"},
      {"gcnemu run nop.s --arg buf:f64:99999999999999999999", "must be from 0 to 536870912"},
      {"gcnemu run nop.s --arg buf:f32:1e6", "neither a count"},
      {"gcnemu run nop.s --arg buf:u8:3000000000 --print arg0 --save arg0=old.npy", "out of memory"},
      {"gcnemu run nop.s --save v0=/dev/full", "No space left"},
      {"gcnemu run nop.s --save v0=old.npy --report /dev/full", "No space left"},
      {"gcnemu run nop.s --save v0=old.npy --print v0 >/dev/full", "No space left"},
      {"gcnemu run nop.s --save v0=old.npy --report absent/r.json", "cannot write 'absent/r.json'"},
      {"gcnemu run nop.s --save v0=old.npy --save v1=.", "Is a directory"},
      {"gcnemu profile nop.s --save v0=old.npy --html absent/p.html", "cannot write 'absent/p.html'"},
      {"gcnemu exec --report old.npy -- ./absent", "cannot run './absent'"},
      {"gcnemu run nop.s --save v0=./nop.s", "would replace the source 'nop.s'"},
      {"ulimit -f 1; gcnemu run nop.s --arg buf:u32:4096 --save s2=old.npy --save arg0=new.npy",
       "File too large"},
  }));
  const ProcessResult result = capped(command);
  INFO(command);
  CHECK(result.status == 2);
  CHECK_THAT(result.err, Catch::Contains(message));
  CHECK(read("old.npy") == "old");
  CHECK(file_count() == 3);
}

TEST_CASE_METHOD(CappedFixture, "a launch saves nothing if a later one faults") {
  write("two.toml", "[[launch]]\nfile = 'nop.s'\nsave = ['v0=old.npy']\n[[launch]]\nfile = 'trap.s'\n");
  CHECK(capped("gcnemu run two.toml").status == 1);
  CHECK(read("old.npy") == "old");
}

TEST_CASE_METHOD(CappedFixture, "a launch file that nests a million deep is refused") {
  const std::string part = GENERATE("a.", "'a,'.", "a={", "a=[");
  std::string text;
  for (int depth = 0; depth < 1'000'000; ++depth) text += depth > 0 && part == "a=[" ? "[" : part;
  write("deep.toml", text + "a = 1\n");
  const ProcessResult result = capped("gcnemu run deep.toml");
  CHECK(result.status == 2);
  CHECK_THAT(result.err.substr(0, 200), Catch::StartsWith("deep.toml:1:"));
}

TEST_CASE_METHOD(CappedFixture, "OpenCL C without clang says what to install, and assembly needs none") {
  write("k.cl", "kernel void k() {}\n");
  const ProcessResult result = capped("cp $0/gcnemu .; ./gcnemu run k.cl");
  CHECK(result.status == 2);
  CHECK_THAT(result.err, Catch::Contains("apt install llvm-22-dev"));
  CHECK(capped("./gcnemu run nop.s").status == 0);
}

TEST_CASE_METHOD(CappedFixture, "every --help has an example") {
  const ProcessResult result = capped(R"(
    verbs=$(gcnemu --help | awk '/^Subcommands/ { on = 1; next } /^$/ { on = 0 } on && /^  [a-z]/ { print $1 }')
    for verb in "" $verbs; do gcnemu $verb --help | grep -A1 ^Example | grep -q "gcnemu $verb" || exit 1; done
    echo $verbs)");
  CHECK(result.status == 0);
  CHECK_THAT(result.out, Catch::Contains("run") && Catch::Contains("occupancy"));
}

}  // namespace
}  // namespace gcn::test
