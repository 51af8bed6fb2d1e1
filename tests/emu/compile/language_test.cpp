// Correct OpenCL C that clang, LLVM or the device library would get wrong without our help.
#include <catch2/catch.hpp>

#include "emu/launchfile/build.hpp"
#include "tests/support/kernel_run.hpp"
#include "tests/support/programs.hpp"

namespace gcn::test {
namespace {

/// One work-item's `body`, in which x and y are numbers that the compiler does not know.
uint64_t result_of(const std::string& target, const std::string& body, const std::string& x_and_y,
                   unsigned optimisation = 2) {
  const KernelRun run = run_opencl(
      "kernel void k(global const ulong* in, global ulong* out) {\n"
      "  const ulong x = in[get_global_id(0)], y = in[get_global_id(0) + 1];\n"
      "  *out = " +
          body + ";\n}",
      {.target = target,
       .local = {1},
       .arguments = {"buf:u64:2:" + x_and_y, "buf:u64:1"},
       .optimisation = optimisation});
  return run.value<uint64_t>("out");
}

TEST_CASE("expressions that LLVM miscompiles have their right values") {
  CHECK(result_of("gfx803", "add_sat(~(uint)x, 0x67f11u)", "1,0") == UINT32_MAX);
  CHECK(result_of("gfx803", "sub_sat((uint)x, 0x67f11u)", "1,0") == 0);
  CHECK(result_of("gfx803", "sub_sat(0x67f11u, (uint)x)", "0x70000,0") == 0);
  CHECK(result_of("gfx900", "clz((long)mad24((uint)x & 0xffffff, (uint)y & 0xff, 10u))", "0xff000003,3") ==
        59);
  CHECK(result_of("gfx900", "(long)((int)x << 8 >> 8) * ((int)y << 8 >> 8) + y", "0x7ffffffe,3") ==
        uint64_t{0} - 3);
  CHECK(result_of("gfx701", "bitselect(x | ~(y & 4096), x, popcount(y & 4096))", "0,0") == UINT64_MAX);
  CHECK(result_of("gfx701", "(ulong)(uint)(char)x / (ulong)(((uint)y & 63) + 1)", "200,2") ==
        0xffffffc8U / 3);
  CHECK(result_of("gfx701", "((uint)x & 0xffffff) / (((uint)y & 63) + 1)", "0xffe1e1,12") == 0xffe1e1 / 13);
  CHECK(result_of("gfx900", "(uint)(char)x / (uchar)y", "200,3", 0) == 0xffffffc8U / 3);
  CHECK(result_of("gfx701", "add_sat(x * y, 0x67f1UL)", "0xffffffff00000003,0xffffffff00000005") ==
        0xfffffff80000000f + 0x67f1);
  CHECK(result_of("gfx900", "popcount((x | ~(in[get_group_id(0) + 1] & 0xf8000000)) >> 27)", "0,0") == 37);
  CHECK(result_of("gfx803", "clz(sub_sat(0x57f10UL, (ulong)(short)(in[get_group_id(0)] >> 8)))",
                  "0xffffff,0") == 64);
  CHECK(result_of("gfx900", "mad_sat((long)x, (long)y, -15L)", "0x8000000000000000,1") == uint64_t{1} << 63);
  CHECK(result_of("gfx701", "abs_diff((int)x, (int)y)", "0x7fffffff,0x80000000") == UINT32_MAX);
}

TEST_CASE("kernels that LLVM's SDWA pass miscompiles give what unoptimised code does") {
  const std::string name = GENERATE("sign_of_remainder.cl", "sign_of_short_shift.cl");
  KernelSetup setup{.target = "gfx900", .global = {256}, .local = {128}, .cl_options = "-w"};
  setup.arguments = {"buf:u64:1024:random", "buf:u64:4096"};
  if (name == "sign_of_short_shift.cl") setup.arguments = {"buf:u32:256:random", "buf:u32:256", "u32:9"};
  const std::string source = read_text(source_path("tests/emu/compile/kernels/" + name));
  const std::vector<uint32_t> optimised = run_opencl(source, setup).values("arg1");
  setup.optimisation = 0;
  CHECK(optimised == run_opencl(source, setup).values("arg1"));
}

TEST_CASE("a load stays before a barrier, though only a branch behind it uses the value") {
  const std::string source = R"(
kernel void k(global uint* data) {
  const uint other = data[get_global_id(0) ^ 64];
  barrier(CLK_GLOBAL_MEM_FENCE);
  if (get_group_id(0) == 0) data[get_global_id(0)] = other;
})";
  const KernelSetup setup{.target = GENERATE("gfx701", "gfx942"),
                          .global = {128},
                          .local = {128},
                          .arguments = {"buf:u32:128:iota"}};
  const std::vector<uint32_t> data = run_opencl(source, setup).values("arg0");
  CHECK(data[1] == 65);
  CHECK(data[65] == 1);
}

TEST_CASE("an integer atomic is one instruction, however many lanes meet") {
  const std::string source = R"(
kernel void k(global uint* data) {
  const uint id = get_global_id(0);
  data += id / 64;  // LLVM adds up the lanes in a loop if it knows that they have one address.
  atomic_max(&data[0], id);
  atomic_or(&data[1], 1 << id % 8);
  atomic_sub(&data[2], id);
})";
  const KernelRun run =
      run_opencl(source, {.target = GENERATE("gfx701", "gfx900"), .local = {64}, .arguments = {"buf:u32:3"}});
  CHECK(run.values("arg0") == std::vector<uint32_t>{63, 0xff, 0U - 63 * 64 / 2});
  CHECK(run.result().statistics.wave_instructions < 64);
}

TEST_CASE("work-items may store different components of one vector") {
  const std::string source = R"(
kernel void k(global uint4* fours, global uint3* threes) {
  const uint item = get_global_id(0);
  fours[0][item] = 10 + item;
  global uint4* own = &fours[1 + item / 2];
  if (item % 2 == 0) own->zx = (uint2)(20, 30); else own->odd += 100;
  if (item == 0) threes->hi = (uint2)(7, 8);
  if (item == 1) threes->yx = threes->xy;
})";
  const KernelRun run = run_opencl(source, {.global = {4},
                                            .local = {4},
                                            .arguments = {"buf:u32:12:iota", "buf:u32:4:iota"},
                                            .optimisation = GENERATE(0U, 2U)});
  CHECK(run.values("arg0") == std::vector<uint32_t>{10, 11, 12, 13, 30, 105, 20, 107, 30, 109, 20, 111});
  std::vector<uint32_t> threes = run.values("arg1");
  threes.pop_back();
  CHECK(threes == std::vector<uint32_t>{1, 0, 7});
}

TEST_CASE("floats' extremes may be chosen in a chain of comparisons") {
  const std::string source = R"(
#define MAX(a, b) (a < b ? b : a)
#define MIN(a, b) (a < b ? a : b)
kernel void k(global const float* in, global int* out) {
  const size_t item = get_global_id(0);
  const float a = in[item], b = in[3 - item], c = in[item + 1], high = MAX(a, b), low = -MIN(c, b);
  const float2 pair = (float2)(a, -b), swapped = (float2)(b, -c), larger = MAX(pair, swapped);
  const float2 third = (float2)(c, -a), largest = MAX(larger, third);
  out[item] = MAX(high, c) * 1000 - MAX(low, -a) * 100 + largest.x * 10 - largest.y;
})";
  KernelSetup setup{.target = GENERATE("gfx600", "gfx701"), .global = {4}, .local = {4}};
  setup.arguments = {"buf:f32:5:iota", "buf:u32:4"};
  CHECK(run_opencl(source, setup).values("arg1") == std::vector<uint32_t>{3030, 2121, 3131, 4040});
}

TEST_CASE("the library, calls and local memory work in each version of the language, with no warning") {
  const std::string source = R"(
typedef struct { int scale; float terms[3]; } Rule;
inline __attribute__((noinline)) float scaled(float x, int scale) { return x * scale; }
kernel void inner(global float* data, global half* halves, local float* tile, Rule rule) {
  const size_t item = get_local_id(0);
  event_t copied = async_work_group_copy(tile, data, 4, 0);
  wait_group_events(1, &copied);
  float whole;
  const float part = fract(tile[3 - item] + rule.terms[1], &whole);
  vstore_half(whole, item, halves);
  data[get_global_id(0) + 4] = scaled(vload_half(item, halves) + part, rule.scale);
}
kernel void outer(global float* data, global half* halves) {
  local float tile[4];
  inner(data, halves, tile, (Rule){2, {0, 0.25f}});
})";
  const KernelSetup setup{.target = GENERATE("gfx701", "gfx900"),
                          .kernel = "outer",
                          .local = {4},
                          .arguments = {"buf:f32:8:iota", "buf:f16:4"},
                          .optimisation = GENERATE(0U, 2U),
                          .cl_options = std::string("-Werror -cl-std=") + GENERATE("CL1.2", "CL2.0")};
  CAPTURE(setup.target, setup.optimisation, setup.cl_options);
  CHECK(run_opencl(source, setup).values<float>("data") ==
        std::vector<float>{0, 1, 2, 3, 6.5, 4.5, 2.5, 0.5});
}

TEST_CASE("a function takes generic pointers to every space, also on chips with no aperture registers") {
  const std::string source = R"(
__attribute__((noinline)) int add(int* a, int* b, atomic_int* c) { int own = 1000; int* volatile p = &own; return *a + *b + *p + atomic_fetch_add(c, 1); }
kernel void k(global int* out) {
  local int shared;
  int own = 20;
  shared = 300;
  out[1] = add(&own, &shared, (atomic_int*)&out[2]) + get_global_id(0);
})";
  const KernelSetup setup{.target = GENERATE("gfx701", "gfx803", "gfx900"),
                          .local = {1},
                          .arguments = {"buf:i32:3:iota"},
                          .optimisation = GENERATE(0U, 2U),
                          .cl_options = "-cl-std=CL2.0"};
  CAPTURE(setup.target, setup.optimisation);
  CHECK(run_opencl(source, setup).values("out") == std::vector<uint32_t>{0, 1322, 3});
}

TEST_CASE("a recursive function runs, and strings are left as they are") {
  const KernelRun run = run_opencl(R"(int f(int n) { return n < 2 ? 1 : f(n - 1) + f(n - 2); }
kernel void k(global uint* o) { printf("is norecurse here"); *o = f(*o + 5); })",
                                   {.local = {1}, .arguments = {"buf:u32:1"}});
  CHECK(run.value("o") == 8);
  CHECK(run.result().printed == "is norecurse here");
}

}  // namespace
}  // namespace gcn::test
