#include <catch2/catch.hpp>
#include <future>

#include "emu/compile/cache.hpp"
#include "emu/compile/toolchain.hpp"
#include "tests/emu/compile/fresh_cache.hpp"

namespace gcn::test {
namespace {

TEST_CASE_METHOD(FreshCache, "the cache gives what a fresh build would, whatever has changed") {
  const std::string one = "#define S 1\n", two = "#define S 2\n";
  std::vector<std::string> options;
  std::string start;
  const auto binary = [&] {
    const emu::CompileResult result = build(start + "\nkernel void k(global int* p) { *p = S; }", options);
    INFO(result.log);
    REQUIRE(result.ok());
    return result.binary;
  };
  const auto require_follows = [&](const auto& change) {
    const std::vector<uint8_t> before = binary();
    REQUIRE(entries().size() == 1);
    change();
    const std::vector<uint8_t> after = binary();
    CHECK(after != before);
    const ScopedVariable off("GCNEMU_CACHE_DIR", "off");
    CHECK(after == binary());
  };
  write("a/v.h", one);
  write("b/v.h", two);

  SECTION("a file that a header asks for with __has_include") {
    write("config.h", "#if __has_include(\"local.h\")\n" + two + "#else\n" + one + "#endif\n");
    start = "#include \"config.h\"";
    require_follows([&] { write("local.h", ""); });
  }
  SECTION("a response file") {
    write("options", "-DS=1");
    options = {"@" + (folder / "options").string()};
    require_follows([&] { write("options", "-DS=2"); });
  }
  SECTION("a new header above an earlier folder") {
    write("p/x/other.h", "");
    write("q/x/other.h", "");
    write("q/u.h", one);
    start = "#include <../u.h>";
    options = {"-I", folder / "p/x", "-I", folder / "q/x"};
    require_follows([&] { write("p/u.h", two); });
  }
  SECTION("a header below a backslash, with its size and time as they were") {
    const std::string name = "back\\slash/v.h";
    write(name, one);
    const auto time = last_write_time(folder / name);
    options = {"-I", folder / "back\\slash", "-include", "v.h"};
    require_follows([&] {
      write(name, two);
      last_write_time(folder / name, time);
    });
  }
  SECTION("the environment's search path") {
    start = "#include <v.h>";
    const char* variable = GENERATE("C_INCLUDE_PATH", "CPATH");
    const ScopedVariable path(variable, folder / "a");
    require_follows([&] { setenv(variable, (folder / "b").c_str(), 1); });
  }
  SECTION("a new header earlier on CPATH") {
    start = "#include <v.h>";
    const ScopedVariable path("CPATH", (folder / "early").string() + ":" + (folder / "a").string());
    require_follows([&] { write("early/v.h", two); });
  }
}

TEST_CASE_METHOD(FreshCache, "a build that uses the time is not kept") {
  write("time.h", "#define JOIN(a, b) a##b\nconstant char now[] = JOIN(__TI, ME__);\n");
  REQUIRE(build("#include \"time.h\"\n" + kStoreOne).ok());
  CHECK(entries().empty());
}

TEST_CASE_METHOD(FreshCache, "a second build comes from the cache, with its warnings and its files") {
  write("h.h", "#warning careful\n");
  const bool includes = GENERATE(false, true);
  const std::string source = (includes ? "#include \"h.h\"\n" : "#warning careful\n") + kStoreOne;
  const emu::CompileResult first = build(source);
  REQUIRE(entries().size() == 1);
  // A new entry would be another file than this second name's.
  create_hard_link(entries()[0], folder / "link");
  const emu::CompileResult second = build(source);
  CHECK(equivalent(entries()[0], folder / "link"));
  CHECK(second.binary == first.binary);
  CHECK_THAT(second.log, Catch::Contains("careful"));
  REQUIRE(second.files.size() == (includes ? 1 : 0));
  if (includes) CHECK(equivalent(folder / "h.h", second.files[0]));
}

TEST_CASE_METHOD(FreshCache, "an entry ends with the tools that made it") {
  write("tool", "old");
  const emu::CacheEntry entry(emu::CompileJob{.compiler = emu::find_compiler()});
  entry.store({.log = "kept"}, std::vector<std::string>{folder / "tool"});
  CHECK(entry.load().value().log == "kept");
  write("tool", "new");
  CHECK_FALSE(entry.load());
}

TEST_CASE_METHOD(FreshCache, "the cache survives rivals and damage") {
  auto rival = std::async(std::launch::async, [&] { return build(kStoreOne); });
  const emu::CompileResult first = build(kStoreOne);
  REQUIRE(first.ok());
  CHECK(rival.get().binary == first.binary);
  REQUIRE(entries().size() == 1);

  std::vector<uint8_t> bytes = read_file(entries()[0]);
  bytes[bytes.size() / 2] ^= 1;
  write_file(entries()[0], bytes);
  CHECK(build(kStoreOne).binary == first.binary);
}

}  // namespace
}  // namespace gcn::test
