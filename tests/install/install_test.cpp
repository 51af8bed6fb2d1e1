// The installed copy and the Debian package, used from outside the checkout.
#include <catch2/catch.hpp>
#include <filesystem>

#include "isa/support/file.hpp"
#include "isa/support/process.hpp"

namespace gcn {
namespace {

using Catch::Contains;

/// Gives what it printed. It must succeed.
std::string output_of(const std::vector<std::string>& words, const TemporaryDirectory& directory) {
  const ProcessResult result = run_process(words, {.directory = directory.path()});
  INFO(words.front() << ": " << result.out << result.err);
  REQUIRE(result.status == 0);
  return result.out + result.err;
}

TEST_CASE("an installed copy works after it has been moved") {
  const TemporaryDirectory here;
  const std::filesystem::path prefix = here / "moved copy";
  output_of({CMAKE_PROGRAM, "--install", GCN_BINARY_DIR, "--prefix", here / "first"}, here);
  std::filesystem::rename(here / "first", prefix);

  output_of({prefix / "bin/gcnas", "-o", "reduce.hsaco", prefix / "share/gcn/samples/reduce.s"}, here);
  CHECK_THAT(output_of({prefix / "bin/gcndis", "reduce.hsaco"}, here), Contains("s_barrier"));
  CHECK_THAT(output_of({prefix / "bin/gcnemu", "test", prefix / "share/gcn/samples/reduce.toml"}, here),
             Contains("1 passed"));
  CHECK_THAT(output_of({prefix / "bin/gcnemu", "exec", "--mcpu", "fiji", "--", "clinfo", "-l"}, here),
             Contains("gfx803"));

  output_of(
      {"sh", "-c",
       R"(PYTHONPATH=$(echo "$1"/lib/python3*/site-packages) /usr/bin/python3 -m pytest "$1"/share/gcn/samples/python)",
       "sh", prefix},
      here);

  for (const std::string program : {"gcnas", "gcndis", "gcnemu"}) {
    const std::string page = output_of(
        {"groff", "-man", "-ww", "-Tascii", "-P-cbu", prefix / "share/man/man1" / (program + ".1")}, here);
    CHECK_THAT(page, Contains("--mcpu") && !Contains("warning:"));
    output_of({"zsh", "-n", prefix / "share/zsh/vendor-completions" / ("_" + program)}, here);
  }
  const std::string complete =
      R"(. "$1"; COMP_WORDS=(gcnemu run --mcpu pol); COMP_CWORD=3; _gcnemu gcnemu pol --mcpu
                                  echo "${COMPREPLY[@]}")";
  CHECK(output_of({"bash", "-c", complete, "bash", prefix / "share/bash-completion/completions/gcnemu"},
                  here) == "polaris10 polaris11 polaris12\n");

  output_of({CMAKE_PROGRAM, "-S", prefix / "share/gcn/samples/embedding", "-B", "build", "-GNinja",
             "-DCMAKE_PREFIX_PATH=" + prefix.string(), "-DCMAKE_CXX_COMPILER=" CXX_PROGRAM,
             "-DCMAKE_CXX_FLAGS=" CXX_FLAGS},
            here);
  output_of({CMAKE_PROGRAM, "--build", "build"}, here);
  CHECK(output_of({here / "build/embedding"}, here) ==
        "v1[5] = 20, next: v_mul_u32_u24_e32 v2, v0, v0\nok, out[9] = 81\n");
}

TEST_CASE("the Debian package names what it needs, and leaves the driver unregistered") {
  const TemporaryDirectory here;
  output_of({CPACK_PROGRAM, "--config", GCN_BINARY_DIR "/CPackConfig.cmake"}, here);
  output_of({"sh", "-c", "mv gcn_*.deb gcn.deb"}, here);
  CHECK_THAT(output_of({"dpkg-deb", "--field", "gcn.deb", "Depends"}, here),
             Contains("libelf1") && Contains("libclang-cpp22"));
  CHECK_THAT(output_of({"dpkg-deb", "--field", "gcn.deb", "Recommends"}, here), Contains("rocm-device-libs"));

  output_of({"dpkg-deb", "--extract", "gcn.deb", "root"}, here);
  CHECK_THAT(
      output_of({here / "root/usr/bin/gcnemu", "test", "root/usr/share/gcn/samples/windows.toml"}, here),
      Contains("1 passed"));
  output_of({"env", "PYTHONPATH=root/usr/lib/python3/dist-packages", "/usr/bin/python3", "-c",
             "import gcn; gcn.Gpu()"},
            here);
  CHECK_FALSE(std::filesystem::exists(here / "root/etc"));
  const std::string driver = read_text(here / "root/usr/share/gcn/gcnemu.icd");
  CHECK_THAT(driver, Catch::StartsWith("/usr/lib"));
  CHECK(std::filesystem::exists(here / ("root" + driver.substr(0, driver.find('\n')))));
}

}  // namespace
}  // namespace gcn
