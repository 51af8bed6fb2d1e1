#include "emu/compile/compiler.hpp"

#include <catch2/catch.hpp>
#include <cstdlib>
#include <future>

#include "isa/support/error.hpp"
#include "isa/support/file.hpp"

namespace gcn::emu {
namespace {

using Catch::Contains;
namespace fs = std::filesystem;

// Sets an environment variable until the end of the scope.
class ScopedVariable {
 public:
  ScopedVariable(const char* name, const std::string& value) : name_(name) { setenv(name, value.c_str(), 1); }
  ~ScopedVariable() { unsetenv(name_); }

 private:
  const char* name_;
};

struct FreshCache {
  TemporaryDirectory folder;
  ScopedVariable setting{"GCNEMU_CACHE_DIR", folder / "cache"};

  std::vector<fs::path> entries() const {
    std::vector<fs::path> files;
    for (const auto& entry : fs::recursive_directory_iterator(folder / "cache")) {
      if (entry.is_regular_file()) files.push_back(entry);
    }
    return files;
  }
};

CompileResult build(const std::string& text, std::vector<std::string> options = {}) {
  return build_program({.source = {"k.cl", text}, .options = std::move(options)}, isa::default_target());
}

const std::string kStoreOne = "kernel void k(global int* p) { *p = 1; }";

TEST_CASE("options are split as a shell would") {
  CHECK(split_options(R"( -I "a b"  -DX='"y"' -DZ=a\ b )") ==
        std::vector<std::string>{"-I", "a b", "-DX=\"y\"", "-DZ=a b"});
  CHECK(split_options(" \n").empty());
}

TEST_CASE_METHOD(FreshCache, "a failed build says where and why") {
  const CompileResult typo = build("\nkernel void k() { nope(); }");
  CHECK(typo.status == CompileResult::Status::failed);
  CHECK_THAT(typo.log, Contains("k.cl:2:19: error"));
  CHECK_THAT(build("int absent(void); kernel void k(global int* p) { *p = absent(); }").log,
             Contains("undefined") && Contains("absent"));
  CHECK(build(kStoreOne, {"-no-such-option"}).status == CompileResult::Status::bad_options);
  CHECK(build(kStoreOne, {"-cl-std=CL9.9"}).status == CompileResult::Status::bad_options);
}

TEST_CASE("a missing tool is named") {
  const ScopedVariable setting("GCNEMU_LLD", "/no/such/lld");
  CHECK_THROWS_WITH(build(kStoreOne), Contains("GCNEMU_LLD") && Contains("lld 19"));
}

TEST_CASE_METHOD(FreshCache, "the cache follows headers") {
  fs::create_directories(folder / "first");
  fs::create_directories(folder / "second folder");
  const auto build_with_header = [&] {
    return build("#include <h.h>\n" + kStoreOne, {"-I", folder / "first", "-I", folder / "second folder"})
        .log;
  };
  write_file(folder / "second folder/h.h", "#warning one\n");
  CHECK_THAT(build_with_header(), Contains("one"));
  {
    const ScopedVariable no_room_to_compile("TMPDIR", "/no/such/folder");
    CHECK_THAT(build_with_header(), Contains("one"));
  }
  write_file(folder / "second folder/h.h", "#warning two\n");
  CHECK_THAT(build_with_header(), Contains("two"));
  write_file(folder / "first/h.h", "#warning three\n");
  CHECK_THAT(build_with_header(), Contains("three"));
}

TEST_CASE_METHOD(FreshCache, "the cache survives rivals and damage") {
  auto rival = std::async(std::launch::async, [] { return build(kStoreOne); });
  const CompileResult first = build(kStoreOne);
  REQUIRE(first.ok());
  CHECK(rival.get().binary == first.binary);
  REQUIRE(entries().size() == 1);

  std::vector<uint8_t> bytes = read_file(entries()[0]);
  bytes[bytes.size() / 2] ^= 1;
  write_file(entries()[0], bytes);
  CHECK(build(kStoreOne).binary == first.binary);
}

TEST_CASE_METHOD(FreshCache, "facts give the LDS layout and the promised alignments") {
  const std::string source = R"(typedef struct { char c; double d; } Pair;
kernel void k(global float* p, global ulong* out) {
  local char c[3]; local int z[4], a[4]; local Pair pairs[5]; local int unused[9];
  out[0] = (ulong)c; out[1] = (ulong)z; out[2] = (ulong)a; out[3] = (ulong)pairs;
  vstore16(*(global float16*)(p + 17), 0, p);
}
kernel void caller(global float* p, global ulong* out) { k(p, out); })";
  const CompileResult result = build(source, {GENERATE("-O0", "-O2")});
  INFO(result.log);
  const ProgramFacts facts = read_facts(result.binary);
  std::string layout;
  for (const LocalVariable& variable : facts.locals_of("k")) {
    layout +=
        variable.name + "@" + std::to_string(variable.offset) + "+" + std::to_string(variable.size) + " ";
  }
  CHECK(layout == "pairs@0+80 a@80+16 z@96+16 c@112+3 ");
  CHECK(facts.locals_of("caller").size() == 4);

  std::vector<AlignmentPromise> promises = facts.promises;
  std::erase_if(promises, [](const AlignmentPromise& promise) { return promise.line != 5; });
  REQUIRE(promises.size() == 1);
  CHECK(promises[0].file == "k.cl");
  CHECK(promises[0].column == 12);
  CHECK(promises[0].alignment == 64);
  CHECK(promises[0].type == "float16");
  CHECK(facts.find_source("./k.cl")->text == source);
}

TEST_CASE_METHOD(FreshCache, "units are compiled apart and linked") {
  const isa::Target& target = isa::default_target();
  const std::vector<std::vector<uint8_t>> units{
      compile_unit({{"a.cl", "#include \"in/f.h\"\nkernel void k(global int* p) { *p = f(); }"},
                    {{"in/f.h", "int f(void);"}}},
                   target)
          .binary,
      compile_unit({{"b.cl", "int f(void) { return 7; }"}}, target).binary};
  REQUIRE(looks_like_unit(units[0]));
  const CompileResult linked = link_units(units, {}, target);
  INFO(linked.log);
  CHECK(read_facts(linked.binary).sources.size() == 3);
  CHECK_THROWS_AS(link_units(units, {}, *isa::find_target("gfx900")), InputError);
  CHECK_FALSE(looks_like_library(units[0]));
  CHECK(looks_like_library(merge_units(units, target).binary));
}

TEST_CASE_METHOD(FreshCache, "what the device lacks of OpenCL 2.0 fails the build") {
  CHECK_THAT(
      build("kernel void k(read_only pipe int p, global int* o) { read_pipe(p, o); }", {"-cl-std=CL2.0"}).log,
      Contains("no pipes"));
  CHECK_THAT(build("kernel void k() { enqueue_kernel(get_default_queue(), 0, ndrange_1D(1), ^{}); }",
                   {"-cl-std=CL2.0"})
                 .log,
             Contains("no enqueue_kernel"));
}

}  // namespace
}  // namespace gcn::emu
