#include "emu/compile/compiler.hpp"

#include <catch2/catch.hpp>

#include "emu/compile/string_source.hpp"
#include "isa/support/error.hpp"
#include "tests/emu/compile/fresh_cache.hpp"

namespace gcn::emu {
namespace {

using Catch::Contains;
using test::FreshCache;
using test::kStoreOne;
using Words = std::vector<std::string>;

TEST_CASE("options keep the quotes and backslashes that are their text") {
  CHECK(split_options(R"( -I "a b"  -D"X=1 + 2" -DZ=a\ b -DS=\"s\" -I 'c d')") ==
        Words{"-I", "a b", "-DX=1 + 2", "-DZ=a b", "-DS=\"s\"", "-I", "c d"});
  CHECK(split_options(R"(-DV='a' -I o'b -DN='\n' -DB=' ' -DQ='"' -I back\slash -Dlone=")") ==
        Words{"-DV='a'", "-I", "o'b", "-DN='\\n'", "-DB=' '", "-DQ='\"'", "-I", "back\\slash", "-Dlone=\""});
  CHECK(split_options(" \r\n").empty());
}

TEST_CASE_METHOD(FreshCache, "a failed build says where and why") {
  const CompileResult typo = build("\nkernel void k() { nope(); }");
  CHECK(typo.status == CompileResult::Status::failed);
  CHECK_THAT(typo.log, Contains("k.cl:2:19: error"));
  CHECK_THAT(build("int absent(void); kernel void k(global int* p) { *p = absent(); }").log,
             Contains("undefined") && Contains("absent"));
  for (const Words& options :
       {Words{"-no-such-option"}, {"-cl-std=CL9.9"}, {"-E"}, {"stray"}, {"-mllvm", "-nope"}}) {
    const CompileResult refused = build(kStoreOne, options);
    INFO(refused.log);
    CHECK(refused.status == CompileResult::Status::bad_options);
    CHECK_FALSE(refused.log.empty());
  }
  CHECK(build(kStoreOne, {"-fno-bin-source", "-fno-bin-llvmir", "-fno-bin-amdil"}).ok());
}

TEST_CASE_METHOD(FreshCache, "a missing device library is named") {
  const test::ScopedVariable libraries("GCNEMU_DEVICE_LIBS", "/no/such/folder");
  CHECK_THROWS_WITH(build(kStoreOne),
                    Contains("/no/such/folder") && Contains("apt install rocm-device-libs"));
}

TEST_CASE_METHOD(FreshCache, "a pointer of the wrong type draws only a warning") {
  const CompileResult result =
      build("kernel void k(global float* p) { global float2* pair = p; *pair = 1; }");
  CHECK(result.ok());
  CHECK_THAT(result.log, Contains("warning: incompatible pointer types"));
}

TEST_CASE_METHOD(FreshCache, "recursion draws a warning at the call") {
  const std::string source =
      "int f(int n) {\n  return n < 2 ? 1 : n * f(n - 1); }\n"
      "kernel void k(global int* p) { *p = f(*p); }";
  CHECK_THAT(build(source).log, Contains("k.cl:2:26: warning: this call of 'f' is recursive"));
  CHECK(build(source, {"-w"}).log.empty());
  CHECK_FALSE(build(source, {"-Werror"}).ok());
}

TEST_CASE_METHOD(FreshCache, "source that came as a string is saved where it can be opened") {
  const std::string name = name_for_string(kStoreOne);
  const ProgramFacts facts{.sources = {{name, kStoreOne}, {"in/h.h", "// header"}}};
  CHECK(openable_path(facts, name).filename() == name);
  CHECK(read_text(openable_path(facts, name)) == kStoreOne);
  CHECK(read_text(openable_path(facts, "in/h.h")) == "// header");
  CHECK(openable_path({.sources = {{"k.cl", kStoreOne}}}, "k.cl") == "k.cl");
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
  CHECK(promises[0].file == folder / "k.cl");
  CHECK(promises[0].column == 12);
  CHECK(promises[0].alignment == 64);
  CHECK(promises[0].type == "float16");
  CHECK(facts.find_source((folder / "./k.cl").string())->text == source);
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
