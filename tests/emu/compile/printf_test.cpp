#include <fmt/core.h>

#include <catch2/catch.hpp>
#include <clocale>

#include "tests/emu/compile/fresh_cache.hpp"
#include "tests/support/kernel_run.hpp"
#include "tests/support/programs.hpp"

namespace gcn::test {
namespace {

const std::string kCountingKernel = R"(kernel void k() {
  printf("%d %v16hlx\n", (int)(get_global_id(1) * get_global_size(0) + get_global_id(0)), (int16)(0));
})";

std::string printed_by(const std::string& body, unsigned optimisation = 2,
                       const std::string& target = "gfx701") {
  return run_opencl("void say(constant char* s) { printf(\"%s|\", s); }\nkernel void k(global int* zero) {" +
                        body + "}",
                    {.target = target,
                     .local = {1},
                     .arguments = {"buf:i32:1"},
                     .optimisation = optimisation,
                     .cl_options = "-w"})
      .result()
      .printed;
}

// The expected text is what PoCL 3.1 prints.
TEST_CASE("printf keeps escapes, and takes any string") {
  CHECK(printed_by(R"(char own[] = {'a', 'b' + *zero, 0, 'x'};
printf("C:\\new\\raw \\72\n");
printf("%s|", *zero ? "yes" : "no");
say("hello");
if (*zero) say("other");
printf("%F %s|%5s|%.1s|%s|%.1s|%s|", 3.0f, "y", "four", "yz", own, own, (constant char*)0);
printf("%f %F %e %010f %a %d %ld 100%%", INFINITY, NAN, -NAN, INFINITY, 1.5f, 1L << 32 | 3, 1L << 32);
printf("|%d", printf(""));)",
                   GENERATE(0U, 2U), GENERATE("gfx600", "gfx900")) ==
        "C:\\new\\raw \\72\nno|hello|3.000000 y| four|y|ab|a|(null)|"
        "inf NAN nan        inf 0x1.8p+0 3 4294967296 100%|0");
}

TEST_CASE("a conversion that is not valid, or has no argument, is printed as it stands") {
  CHECK(printed_by(R"(printf("%y %d %5.2f %", 7);)") == "%y 7 %5.2f %");
}

TEST_CASE("printf ignores the host's locale") {
  const TemporaryDirectory folder;
  write_file(folder / "comma.txt",
             "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \"\"\ngrouping -1\nEND LC_NUMERIC\n");
  run_process({"localedef", "--force", "-i", folder / "comma.txt", folder / "comma"});
  const ScopedVariable locales("LOCPATH", folder.path());
  REQUIRE(std::setlocale(LC_NUMERIC, "comma") != nullptr);
  const std::string hosts = std::to_string(1.5);
  const std::string kernels = printed_by(R"(printf("%.1f", 1.5f);)");
  std::setlocale(LC_NUMERIC, "C");
  CHECK(hosts == "1,500000");
  CHECK(kernels == "1.5");
}

TEST_CASE("printf loses nothing of much output, and its order does not depend on the threads") {
  constexpr unsigned kItems = 64 * 1024;
  std::string expected;
  for (unsigned item = 0; item < kItems; ++item)
    expected += fmt::format("{} 0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0\n", item);
  const KernelRun run =
      run_opencl(kCountingKernel,
                 {.global = {kItems / 4, 4}, .local = {64, 1}, .device = {.threads = GENERATE(1U, 3U)}});
  CHECK((run.result().printed == expected));
}

TEST_CASE("the same holds for LLVM's own lowering of printf") {
  const Workspace workspace;
  workspace.write("k.cl", R"(global char* __printf_alloc(uint bytes) {
  global uint* header = ((constant ulong*)__builtin_amdgcn_implicitarg_ptr())[9];
  const uint start = __atomic_fetch_add(header, bytes, __ATOMIC_RELAXED) + 8;
  return start + bytes <= header[1] ? (global char*)header + start : 0;
})");
  workspace.write(
      "main.cl",
      R"(kernel void k() { printf("%d%v16hlx\n", __builtin_amdgcn_workgroup_id_x(), (int16)(0)); })");
  const ProcessResult built =
      run_process({"clang-19", "--target=amdgcn-amd-amdhsa", "-mcpu=gfx900", "-nogpulib", "-O2",
                   "-Wno-int-conversion", "k.cl", "main.cl", "-o", "k.hsaco"},
                  {.directory = workspace / ""});
  INFO(built.err);
  REQUIRE(built.status == 0);
  const auto printed_with = [&](const char* threads) {
    return workspace.run({"gcnemu", "run", "k.hsaco", "--global", "65536", "--threads", threads}).out;
  };
  const std::string printed = printed_with("3");
  CHECK(std::count(printed.begin(), printed.end(), '\n') == 65536);
  CHECK((printed == printed_with("1")));
}

}  // namespace
}  // namespace gcn::test
