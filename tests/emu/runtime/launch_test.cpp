// What a kernel, and who launches it, can see of the runtime and the dispatcher.
#include <catch2/catch.hpp>
#include <set>

#include "tests/support/kernel_run.hpp"
#include "tests/support/programs.hpp"

namespace gcn::test {
namespace {

using Catch::Contains;
using Dwords = std::vector<uint32_t>;

/// Starts with descriptors of the first two arguments in s[4:7] and s[8:11], and the workgroup in s2.
std::string with_two_buffers(const std::string& body) {
  return ".include \"" + source_path("samples/macros.inc") + R"("
    s_load_dwordx4 s[12:15], s[0:1], 0
    s_waitcnt lgkmcnt(0)
    describe_buffer 4, 12
    describe_buffer 8, 14
  )" + body;
}

std::string kernel_with(const std::string& directives, const std::string& code = "") {
  return ".text\n.p2align 8\nk:\n" + code + "\ns_endpgm\n.rodata\n.p2align 6\n.amdhsa_kernel k\n" +
         directives + "\n.end_amdhsa_kernel\n";
}

TEST_CASE("a snippet finds its arguments in order, naturally aligned") {
  const KernelRun run = run_assembly(
      "s_load_dwordx16 s[8:23], s[0:1], 0\ns_waitcnt lgkmcnt(0)",
      {.lds = 100,
       .arguments = {"u8:1", "u16:2", "u64:0x400000003", "u32:5", "u32:6,7,8", "local:8", "bytes:09000000"}});
  const Dwords expected = {0x20001, 0, 3, 4, 5, 0, 0, 0, 6, 7, 8, 0, 112, 9};
  for (size_t i = 0; i < expected.size(); ++i) CHECK(run.value("s" + std::to_string(8 + i)) == expected[i]);
}

TEST_CASE("a snippet gets its work-item ids, and EXEC for a partial wave") {
  const KernelRun run = run_assembly("s_nop 0", {.local = {2, 3, 2}});
  CHECK(run.value<uint64_t>("exec") == 0xfff);
  for (uint32_t lane = 0; lane < 12; ++lane) {
    CHECK(Dwords{run.values("v0")[lane], run.values("v1")[lane], run.values("v2")[lane]} ==
          Dwords{lane % 2, lane / 2 % 3, lane / 6});
  }
}

TEST_CASE("a snippet gets the registers of an instruction written as a word, but not those of a table") {
  // v_mov_b32 v9, 7 and v_mov_b32 v200, 7
  const KernelRun run = run_assembly(
      ".long 0x7e120287\ns_getreg_b32 s5, hwreg(HW_REG_GPR_ALLOC, 8, 6)\ns_endpgm\n.long 0x7f900287");
  CHECK(run.values("v9") == Dwords(64, 7));
  CHECK(run.value("s5") == 12 / 4 - 1);
}

TEST_CASE("a snippet starts after a leading table or padding") {
  const std::string lead = GENERATE("table: .long 0xffffffff", ".zero 16");
  CHECK(run_assembly(lead + "\nv_mov_b32 v3, v0").values("v3")[5] == 5);
}

TEST_CASE("garbage follows the seed") {
  const auto garbage = [](uint64_t seed) {
    const KernelRun run = run_assembly("v_mov_b32 v4, v3", {.lds = 512, .device = {.seed = seed}});
    return std::pair(run.values("v4"), run.values("lds"));
  };
  CHECK(garbage(1) == garbage(1));
  CHECK(garbage(1).first != garbage(2).first);
  CHECK(garbage(1).second != garbage(2).second);
}

TEST_CASE("enabled SGPRs are packed from s0, and the packet describes the launch") {
  const KernelRun run = run_assembly(kernel_with(R"(
      .amdhsa_user_sgpr_dispatch_ptr 1
      .amdhsa_user_sgpr_private_segment_size 1
      .amdhsa_system_sgpr_workgroup_info 1
      .amdhsa_private_segment_fixed_size 32
      .amdhsa_group_segment_fixed_size 24
      .amdhsa_next_free_vgpr 1
      .amdhsa_next_free_sgpr 16)",
                                                 "s_load_dwordx8 s[8:15], s[0:1], 0\ns_waitcnt lgkmcnt(0)"),
                                     {.global = {300, 4}, .local = {50, 2}, .lds = 100});
  CHECK(Dwords{run.value("s2"), run.value("s3"), run.value("s4")} == Dwords{32, 0, 0x80000002});
  const Dwords packet = {0x20002, 0x20032, 1, 300, 4, 1, 32, 124};
  for (size_t i = 0; i < packet.size(); ++i) CHECK(run.value("s" + std::to_string(8 + i)) == packet[i]);
}

TEST_CASE("a launch that can never fit is refused, with the amount and the limit") {
  const auto refusal = [](const std::string& source, const KernelSetup& setup) {
    const KernelRun run = run_assembly(source, setup);
    CHECK(run.result().status == emu::Status::refused);
    CHECK(run.result().statistics.wave_instructions == 0);
    CHECK(run.kinds() == std::vector<std::string>{"launch-refused"});
    return run.messages();
  };
  CHECK_THAT(refusal("s_nop 0", {.lds = 32769}), Contains("32769 bytes of LDS") && Contains("32768"));
  CHECK_THAT(refusal("s_nop 0", {.target = "gfx900", .lds = 65536, .arguments = {"local:1"}}),
             Contains("65537") && Contains("1 for argument 0"));
  CHECK_THAT(refusal("s_nop 0", {.arguments = {"local:4294967295", "local:16"}}), Contains("4294967312"));
  CHECK_THAT(refusal("s_nop 0", {.local = {1025}}), Contains("1025 work-items") && Contains("1024"));
  CHECK_THAT(refusal("s_nop 0", {.local = {65536, 65536}}), Contains("4294967296 work-items"));
  CHECK_THAT(refusal("v_mov_b32 v64, 0", {.local = {1024}}), Contains("68 VGPRs") && Contains("limit is 64"));
  CHECK_THAT(refusal(kernel_with(".amdhsa_private_segment_fixed_size 200000\n.amdhsa_next_free_vgpr 1\n"
                                 ".amdhsa_next_free_sgpr 1"),
                     {}),
             Contains("200000 bytes of scratch"));
  CHECK(run_assembly("s_nop 0", {.lds = 65536, .device = {.max_group_lds = 65536}}).result().status ==
        emu::Status::ok);
}

TEST_CASE("an access to no buffer names the line, the work-item and the buffer") {
  const KernelRun run = run_assembly(R"(s_load_dwordx2 s[6:7], s[0:1], 0
    s_waitcnt lgkmcnt(0)
    v_mad_u32_u24 v0, s2, 64, v0
    v_lshlrev_b32 v0, 2, v0
    v_or_b32 v0, s6, v0
    v_mov_b32 v1, s7
    flat_store_dword v[0:1], v0)",
                                     {.global = {128}, .arguments = {"buf:u32:100"}});
  REQUIRE(run.kinds() == std::vector<std::string>{"global-out-of-range"});
  CHECK(run.result().status == emu::Status::fault);
  CHECK_THAT(run.messages(), Contains("test.s:7:") && Contains("flat_store_dword") &&
                                 Contains("work-item (100,0,0)") && Contains("argument 0 (400 bytes)"));
}

TEST_CASE("the step limit says where each wave is") {
  const KernelRun run = run_assembly("s_nop 0\nspin: s_branch spin",
                                     {.global = {256}, .local = {128}, .device = {.max_steps = 1000000}});
  REQUIRE(run.kinds() == std::vector<std::string>{"step-limit"});
  CHECK(run.result().findings[0].places.size() == 4);
  CHECK_THAT(run.messages(),
             Contains("4 waves are here") && Contains("test.s:2:") && Contains("s_branch spin"));
}

TEST_CASE("waves that spin on later workgroups do not hang the run") {
  const uint32_t threads = GENERATE(1, 4);
  const KernelRun run =
      run_assembly(with_two_buffers("count 4, 1\nwait_for 4, 48"),
                   {.global = {48 * 64},
                    .local = {128},
                    .arguments = {"buf:u32:1", "null"},
                    .device = {.compute_units = 5, .threads = threads, .max_steps = 50'000'000}});
  CHECK(run.result().status == emu::Status::ok);
  CHECK(run.value("arg0") == 48);
}

TEST_CASE("workgroups that each wait for the one before do little work in vain on several threads") {
  constexpr uint32_t kGroups = 6000;
  const uint32_t threads = GENERATE(2, 5);
  const KernelRun run(R"(
    kernel void chain(volatile global uint* turn) {
      if (get_local_id(0) != 0) return;
      while (*turn != get_group_id(0)) {}
      atomic_inc(turn);
    })",
                      "chain.cl",
                      {.global = {64 * kGroups},
                       .local = {64},
                       .arguments = {"buf:u32:1"},
                       .device = {.threads = threads, .max_steps = 200'000'000}});
  CHECK(run.result().status == emu::Status::ok);
  CHECK(run.value("turn") == kGroups);
}

TEST_CASE("atomics hold across host threads") {
  constexpr uint32_t kItems = 64 * 20000;
  const KernelRun run =
      run_assembly(with_two_buffers(R"(
    v_mov_b32 v1, 1
    buffer_atomic_add v1, off, s[4:7], 0
    count 8, 3)"),
                   {.global = {kItems}, .arguments = {"buf:u32:1", "buf:u32:1"}, .device = {.threads = 4}});
  CHECK(run.value("arg0") == kItems);
  CHECK(run.value("arg1") == 3 * kItems / 64);
}

TEST_CASE("atomics on a few lines hold while the launch changes between all threads and one") {
  constexpr uint32_t kWaves = 60'000, kRounds = 3;
  const KernelRun run =
      run_assembly(with_two_buffers(R"(
      v_mov_b32 v1, 1
      v_lshlrev_b32 v2, 2, v0
      s_mov_b32 s16, 2
    again:
      buffer_atomic_add v1, v2, s[4:7], 0 offen
      s_sub_u32 s16, s16, 1
      s_cbranch_scc0 again)"),
                   {.global = {64 * kWaves}, .arguments = {"buf:u32:64", "null"}, .device = {.threads = 2}});
  CHECK(run.values<uint32_t>("arg0") == std::vector<uint32_t>(64, kRounds * kWaves));
}

TEST_CASE("placement does not depend on the number of host threads") {
  const auto placement = [](uint32_t threads) {
    // Workgroups take unequal times, so that windows fall free out of order.
    return run_assembly(with_two_buffers(R"(
      s_mul_i32 s16, s2, 0x9e3779b9
      s_lshr_b32 s16, s16, 22
    delay:
      s_sub_u32 s16, s16, 1
      s_cbranch_scc0 delay
      s_getreg_b32 s16, hwreg(HW_REG_HW_ID)
      s_getreg_b32 s17, hwreg(HW_REG_LDS_ALLOC)
      v_mov_b32 v1, s16
      v_mov_b32 v2, s17
      v_lshlrev_b32_e64 v3, 3, s2
      buffer_store_dwordx2 v[1:2], v3, s[4:7], 0 offen)"),
                        {.global = {64 * 1000},
                         .lds = 16384,
                         .arguments = {"buf:u64:1000", "null"},
                         .device = {.compute_units = 6, .threads = threads}})
        .values<uint64_t>("arg0");
  };
  const std::vector<uint64_t> alone = placement(1);
  CHECK(std::set(alone.begin(), alone.end()).size() == 6 * 4);
  CHECK(placement(2) == alone);
  CHECK(placement(5) == alone);
}

TEST_CASE("HW_ID and GPR_ALLOC say where each wave is") {
  // Two units hold two workgroups of three waves each. A wave has 12 VGPRs and 24 SGPRs.
  const Dwords found = run_assembly(with_two_buffers(R"(
        s_getreg_b32 s16, hwreg(HW_REG_HW_ID)
        s_getreg_b32 s17, hwreg(HW_REG_GPR_ALLOC)
        v_mov_b32 v10, s16
        v_mov_b32 v11, s17
        v_lshrrev_b32 v1, 6, v0
        v_mad_u32_u24 v1, s2, 3, v1
        v_lshlrev_b32 v1, 3, v1
        buffer_store_dwordx2 v[10:11], v1, s[4:7], 0 offen)"),
                                    {.global = {4 * 192},
                                     .local = {192},
                                     .arguments = {"buf:u32:24", "null"},
                                     .device = {.compute_units = 2}})
                           .values("arg0");
  CHECK(found == Dwords{0x00000, 0x2000200, 0x00010, 0x2000200, 0x00020, 0x2000200,    // workgroup 0
                        0x00100, 0x2000200, 0x00110, 0x2000200, 0x00120, 0x2000200,    // 1
                        0x10030, 0x2000200, 0x10001, 0x2030203, 0x10011, 0x2030203,    // 2
                        0x10130, 0x2000200, 0x10101, 0x2030203, 0x10111, 0x2030203});  // 3
}

TEST_CASE("a wave may spin on a plain load of LDS or of global memory") {
  const std::string flag = GENERATE("in_lds", "out[1]");
  const KernelRun run = run_opencl(R"(
    kernel void k(volatile global int* out) {
      volatile local int in_lds;
      in_lds = 0;
      barrier(CLK_LOCAL_MEM_FENCE);
      if (get_local_id(0) >= 192) FLAG = 7;
      while (FLAG == 0) {}
      if (get_local_id(0) == 0) out[0] = FLAG;
    })",
                                   {.local = {256},
                                    .arguments = {"buf:i32:2"},
                                    .cl_options = "-DFLAG=" + flag,
                                    .device = {.max_steps = 10'000'000}});
  CHECK(run.result().status == emu::Status::ok);
  CHECK(run.value("out") == 7);
}

TEST_CASE("arguments that do not suit a compiled kernel are named") {
  const auto launch = [](std::vector<std::string> arguments) {
    run_opencl("kernel void k(global int* out, long n) { *out = n; }", {.arguments = std::move(arguments)});
  };
  CHECK_THROWS_WITH(launch({"buf:i32:1"}),
                    Contains("k(global int* out, long n) takes 2 arguments, but got 1"));
  CHECK_THROWS_WITH(launch({"buf:i32:1", "i32:1"}), Contains("argument 1 'n' takes 8 bytes (long), not 4"));
  CHECK_THROWS_WITH(launch({"local:4", "i64:1"}), Contains("argument 0 'out' must be a buffer"));
}

}  // namespace
}  // namespace gcn::test
