#include <catch2/catch.hpp>
#include <gcn/gcn.hpp>

namespace {

using Catch::Contains;

TEST_CASE("encode gives the bytes, and errors with their line") {
  CHECK(gcn::encode("v_mov_b32 v0, lds_direct", "gfx701") == std::vector<uint8_t>{0xfe, 0x02, 0x00, 0x7e});
  CHECK_THROWS_MATCHES(
      gcn::encode("s_nop 0\nv_mvo_b32 v0, 0", "gfx701"), gcn::Error,
      Catch::Predicate<gcn::Error>([](auto& error) { return Contains(":2:1:").match(error.what()); }));
  CHECK_THROWS_AS(gcn::Gpu("gfx1100"), gcn::Error);
}

TEST_CASE("a run steps, and its first wave outlives everything else") {
  gcn::Run run = [] {
    gcn::Gpu gpu;
    return gpu.launch(gpu.assemble("s_mov_b32 m0, -1\nv_lshlrev_b32 v1, 2, v0\nds_write_b32 v1, v0"), {},
                      {.lds = 256});
  }();
  CHECK(run.wave().line == 1);
  CHECK(run.step());
  CHECK(run.wave().m0 == UINT32_MAX);
  CHECK(run.wave().pc == 4);
  CHECK_THROWS_AS(run.wave(0, 1), gcn::Error);
  CHECK_FALSE(run.step(100));
  CHECK(run.wave().ended);
  CHECK(run.wave().lds[63] == 63);
  CHECK(run.finish().wave_instructions == 3);
}

TEST_CASE("compiled code takes buffers, values and local memory, on another Gpu too") {
  const gcn::Program compiled =
      gcn::Gpu().compile(R"(kernel void add(global int* data, long amount, local int* staged) {
    staged[get_local_id(0)] = data[get_global_id(0)];
    data[get_global_id(0)] = staged[get_local_id(0)] + amount * FACTOR;
  })",
                         "-DFACTOR=2");
  CHECK(compiled.kernels() == std::vector<std::string>{"add"});

  gcn::Gpu gpu;
  const gcn::Program program = gpu.load(compiled.code_object());
  const gcn::Buffer data = gpu.upload(std::vector{1, 2, 3});
  CHECK(
      gpu.launch(program, {data, int64_t{5}, gcn::Local{12}}, {.global = {3}, .check = true}).finish().ok());
  CHECK(data.read<int>() == std::vector{11, 12, 13});
  CHECK_THROWS_AS(gpu.launch(program, {data}), gcn::Error);
  CHECK_THROWS_WITH(gpu.launch(compiled), Contains("another Gpu"));
  CHECK_THROWS_AS(data.read(nullptr, 4, 12), gcn::Error);
}

TEST_CASE("what a kernel does wrong is in the result") {
  gcn::Gpu gpu;
  const gcn::Program stray = gpu.assemble("s_mov_b32 m0, -1\nv_mov_b32 v1, 4096\nds_write_b32 v1, v0");
  const gcn::Result checked = gpu.launch(stray, {}, {.lds = 256, .check = true}).finish();
  CHECK(checked.status == "findings");
  CHECK(checked.findings.at(0).kind == "lds-out-of-range");
  CHECK(gpu.launch(stray, {}, {.lds = 70000}).finish().status == "refused");
  CHECK(gpu.launch(gpu.assemble("s_trap 2")).finish().status == "fault");
}

TEST_CASE("a Gpu makes nothing new under an unfinished run") {
  gcn::Gpu gpu;
  gcn::Run run = gpu.launch(gpu.assemble("s_nop 0"));
  CHECK_THROWS_AS(gpu.allocate(4), gcn::Error);
  run.finish();
  CHECK(gpu.allocate(4).size() == 4);
}

}  // namespace
