#include "emu/launchfile/launch_file.hpp"

#include <catch2/catch.hpp>

#include "isa/support/file.hpp"

namespace gcn::emu {
namespace {

LaunchFile parsed_launch_file(const std::string& text) {
  const TemporaryDirectory directory;
  write_file(directory / "a.toml", text);
  return read_launch_file(directory / "a.toml");
}

TEST_CASE("a launch file is written as it was read") {
  const std::string text = R"(version = 1
file = "a \"b\".cl"
mcpu = ["hawaii", "gfx900"]
define = ["N=4"]
include = ["inc"]
opt-level = 0
cl-options = "-w"
cus = 2
max-group-lds = 65536
threads = 3
seed = "18446744073709551615"
max-steps = 99
check = true
tolerance = 0.5

[buffers]
"my data" = "buf:u8:64"

[images.picture]
kind = "2d"
order = "rg"
type = "unorm_int8"
size = [4, 8, 1]
data = "@my data"

[samplers.smooth]
normalized = true
addressing = "repeat"
filter = "linear"

[[launch]]
file = "other.s"
kernel = "k"
global = [8, 4]
local = [2, 2]
offset = [1, 0]
lds = 16
args = ["@picture", "@smooth"]
print = ["v1"]
save = ["arg0=out.npy"]

[launch.expect]
status = "fault"
findings = ["lds-race", "trap"]
message = "s_trap"
printf = """
a\\b
c
"""
v1 = [1, -0.0, inf, 1e+20, "0xffffffffffffffff"]
arg0 = "golden.npy"
)";
  CHECK(to_toml(parsed_launch_file(text)) == text);
}

TEST_CASE("launches take what they leave out from the top of the file") {
  const LaunchFile file = parsed_launch_file(
      "file = 'a.s'\nlocal = 32\nargs = ['u32:1']\n[[launch]]\nlocal = [4, 4]\n[[launch]]\nargs = ['u32:2']");
  REQUIRE(file.launches.size() == 2);
  CHECK(file.launches[0].local == std::vector<uint64_t>{4, 4});
  CHECK(file.launches[0].arguments == std::vector<std::string>{"u32:1"});
  CHECK(file.launches[1].local == std::vector<uint64_t>{32});
  CHECK(file.launches[1].arguments == std::vector<std::string>{"u32:2"});
}

TEST_CASE("a mistake in a launch file is named, with its line") {
  const auto [line, message] = GENERATE(
      table<std::string, std::string>({{"globel = 64", "unknown key 'globel'; did you mean 'global'?"},
                                       {"global = [1, 2, 3, 4]", "more than three dimensions"},
                                       {"global = 0", "0 is out of range"},
                                       {"lds = -4", "not a whole number"},
                                       {"lds = [4]", "a string or a number"},
                                       {"check = 'yes'", "true or false"},
                                       {"mcpu = 'gfx1030'", "unknown target 'gfx1030'"},
                                       {"version = 2", "of version 1"},
                                       {"launch = 5", "[[launch]]"},
                                       {"expect.status = 'good'", "ok, findings, fault or refused"},
                                       {"images.a.order = 'r'", "needs a size"},
                                       {"args = [", ""}}));
  CHECK_THROWS_WITH(parsed_launch_file("file = 'a.s'\n" + line),
                    Catch::Contains("a.toml:2:") && Catch::Contains(message));
}

TEST_CASE("a new expectation leaves the rest of the file as it was") {
  const Expectation seven{.values = {{"s1", {"7"}}}};
  CHECK(replace_expectation("# top\nfile = 'a.s'  # why\n", 0, seven) ==
        "# top\nfile = 'a.s'  # why\n\n[expect]\ns1 = 7\n");
  CHECK(replace_expectation("expect = {s1 = 1}\nfile = 'a.s'\n", 0, seven) ==
        "file = 'a.s'\n\n[expect]\ns1 = 7\n");
  CHECK(replace_expectation(
            "[[launch]]\nlds = 4\n\n# why\n[launch.expect]\nv1 = [\n1,\n]\n\n# next\n[[launch]]\n", 0,
            seven) == "[[launch]]\nlds = 4\n\n# why\n[launch.expect]\ns1 = 7\n\n# next\n[[launch]]\n");
}

}  // namespace
}  // namespace gcn::emu
