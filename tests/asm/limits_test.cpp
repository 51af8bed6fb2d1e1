// Sources that would never end, or would fill the memory, stop with a message.
#include <catch2/catch.hpp>

#include "tests/support/programs.hpp"

namespace gcn::test {
namespace {

std::string repeated(std::string_view text, size_t count) {
  std::string all;
  while (count-- > 0) all += text;
  return all;
}

using Examples = std::vector<std::pair<std::string, std::string>>;  // A source, and part of its message.

void check_refusals(const Examples& examples) {
  const Workspace workspace;
  for (const auto& [source, message] : examples) {
    INFO(source.substr(0, 100));
    workspace.write("in.s", source);
    workspace.write("out", "old");
    const ProcessResult result = workspace.run({"gcnas", "in.s", "-o", "out"});
    CHECK(result.status == 1);
    CHECK_THAT(result.err.substr(0, 1000), Catch::Contains(message));
    CHECK(workspace.read("out") == "old");
  }
}

}  // namespace

TEST_CASE("nesting and sizes have limits") {
  check_refusals({
      {".macro m\nm\n.endm\nm", "never stop calling itself"},
      {".macro m\nm\nm\n.endm\nm", "never stop calling itself"},
      {".macro m a\nm \\a\\a\n.endm\nm x", "larger than the limit"},
      {".include \"in.s\"", "include itself"},
      {".include \"/dev/zero\"", "not a regular file"},
      {".incbin \"/dev/zero\"", "not a regular file"},
      {".rept 1 << 62\ns_nop 0\n.endr", "the count must be"},
      {".long " + repeated("(", 1'000'000), "nested more than"},
      {".long " + repeated("-", 1'000'000) + "1", "nested more than"},
      {".long a" + repeated("+a", 100'000), "nested more than"},
      {"s_nop " + repeated("[", 1'000'000), "nested more than"},
      {"s_nop " + repeated("neg(", 100'000), "nested more than"},
      {"s_nop " + repeated("1,", 100'000), "operands"},
      {".amdgpu_metadata\na: " + repeated("[", 1'000'000) + "\n.end_amdgpu_metadata", "nested more than"},
      {repeated(".if 1\n", 100'000), "has no '.endif'"},
      {repeated(".rept 1\n", 100'000), "has no '.endr'"},
      {".fill 1 << 40, 8, 1", "larger than the limit"},
      {".fill 1 << 61, 8", "larger than the limit"},
      {".space (b - a) << 40\na: s_nop 0\nb:", "larger than the limit"},
      {".org 0x7fffffffffffffff", "larger than the limit"},
      {".p2align 40", "must be from 0 to"},
      {"/* never closed", "'*/' is missing"},
      {std::string("\177ELF\2\1\1\0\0\0", 10), "not a text file"},
      {std::string("\xff\xfes\0_\0n\0", 8), "not a text file"},
  });
}

TEST_CASE("work has limits", "[.slow]") {
  check_refusals({
      {".rept 1000000\n.rept 1000000\ns_nop 0\n.endr\n.endr", "more than the limit"},
      {".rept 1000000\n.rept 1000000\nnonsense\n.endr\n.endr", "stopping after"},
      {".rept 1000000\n.rept 1000000\nv_mul_f32 v0, 2, v0\n.endr\n.endr", "not converted"},
      {".rept 1000000\n.rept 1000000\n1: .long 1f - a\n.endr\n.endr", "more than"},
      {".rept 1000000\n.rept 1000000\n.pushsection .data\n.endr\n.endr", "more than"},
      {".macro m n\n.if \\n\nm \\n-1\nm \\n-1\n.endif\n.endm\nm 60", "more than the limit"},
      {"a = x\n.rept 1000000\na = a + a\n.endr", "nested more than"},
      {"a = x\n.rept 2000\na = a + 1\n.endr\n.rept 10000000\n.long a\n.endr", "more than"},
      {".rept 100000\n.fill 1 << 20, 8, 1\n.endr", "larger than the limit"},
  });
}

}  // namespace gcn::test
