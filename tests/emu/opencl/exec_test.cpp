#include <catch2/catch.hpp>

#include "tests/support/programs.hpp"

namespace gcn::opencl {
namespace {

using Catch::Contains;
using Words = std::vector<std::string>;

const std::string kSumSource = test::source_path("samples/opencl/sum.cl");
const std::string kSums = ": 32640 98176 163712 229248\n";

std::string sample_host() {
  static const TemporaryDirectory folder;
  static const ProcessResult compiled =
      run_process({"cc", test::source_path("samples/opencl/host.c"), "-lOpenCL", "-o", folder / "host"});
  INFO(compiled.err);
  REQUIRE(compiled.status == 0);
  return folder / "host";
}

struct Exec : test::Workspace {
  ProcessResult host(Words options, const Words& arguments) const {
    options.insert(options.begin(), {"gcnemu", "exec"});
    options.insert(options.end(), {"--", sample_host()});
    options.insert(options.end(), arguments.begin(), arguments.end());
    return run(options);
  }
};

TEST_CASE_METHOD(Exec, "the sample host runs on every generation") {
  const auto [chip, name] = GENERATE(table<std::string, std::string>(
      {{"tahiti", "gfx600"}, {"hawaii", "gfx701"}, {"fiji", "gfx803"}, {"gfx906", "gfx906"}}));
  const ProcessResult result = host({"--mcpu", chip}, {kSumSource});
  CHECK(result.err.empty());
  CHECK(result.out == name + kSums);
}

TEST_CASE_METHOD(Exec, "the host's exit status is passed on") {
  CHECK(run({"gcnemu", "exec", "--", "sh", "-c", "exit 7"}).status == 7);
  CHECK(run({"gcnemu", "exec", "--report", "r.json", "--", "sh", "-c", "exit 7"}).status == 7);
  CHECK(run({"gcnemu", "exec", "--", "./no-such-program"}).status == 2);
  CHECK(run({"gcnemu", "exec", "--report", "no/such/folder/r.json", "--", "true"}).status == 2);
}

TEST_CASE_METHOD(Exec, "a refusal reaches the host, stderr and the report") {
  const ProcessResult result = host({"--report", "r.json"}, {kSumSource, "40000"});
  CHECK(result.out == "the launch failed with error -5\n");
  CHECK_THAT(result.err, Contains("40000") && Contains("32768"));
  CHECK_THAT(read("r.json"), Contains("launch-refused"));
  CHECK(host({"--max-group-lds", "65536"}, {kSumSource, "40000"}).status == 0);
}

TEST_CASE_METHOD(Exec, "a finding fails a host that ends well") {
  CHECK(host({"--check"}, {kSumSource}).status == 0);
  const ProcessResult short_of_lds = host({"--check"}, {kSumSource, "1020"});
  CHECK(short_of_lds.status == 1);
  CHECK(short_of_lds.out == "gfx701" + kSums);
  CHECK_THAT(short_of_lds.err, Contains("lds-out-of-range") && Contains("tile[me] = values"));
}

TEST_CASE("as a plain ICD, the driver takes its settings from the environment") {
  const auto with = [](const std::string& setting) {
    return run_process({sample_host(), kSumSource},
                       {.environment = {"OCL_ICD_VENDORS=" GCN_DRIVER, setting}});
  };
  CHECK(with("GCNEMU_MCPU=fiji").out == "gfx803" + kSums);
  CHECK_THAT(with("GCNEMU_CUS=none").err, Contains("GCNEMU_CUS"));
}

TEST_CASE_METHOD(Exec, "a host runs a kernel from gcnas that has no metadata") {
  write("sum.s", R"(
.amdgcn_target "amdgcn-amd-amdhsa--gfx900"
.text
.globl sum
.p2align 8
.type sum,@function
sum:
  s_load_dwordx2 s[4:5], s[0:1], 8
  s_lshl_b32 s3, s2, 2
  v_mov_b32 v1, s3
  s_waitcnt lgkmcnt(0)
  global_store_dword v1, v1, s[4:5]
  s_endpgm
.rodata
.p2align 6
.amdhsa_kernel sum
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_next_free_vgpr 2
  .amdhsa_next_free_sgpr 6
.end_amdhsa_kernel
)");
  REQUIRE(run({"gcnas", "sum.s", "-o", "sum.hsaco"}).status == 0);
  CHECK(host({"--mcpu", "gfx900"}, {"sum.hsaco"}).out == "gfx900: 0 4 8 12\n");
  CHECK_THAT(host({}, {"sum.hsaco"}).err, Contains("gfx900") && Contains("gfx701"));
}

TEST_CASE_METHOD(Exec, "a saved launch runs alone, and is a golden test") {
  REQUIRE(host({"--save-launch", "saved"}, {kSumSource}).status == 0);
  CHECK_THAT(run({"gcnemu", "run", "saved/sum-1.toml", "--print", "sums"}).out, Contains("229248"));
  CHECK(run({"gcnemu", "test", "saved"}).status == 0);
  std::filesystem::copy_file(*this / "saved/sum-1.buffer1.npy", *this / "saved/sum-1.buffer1.expected.npy",
                             std::filesystem::copy_options::overwrite_existing);
  CHECK(run({"gcnemu", "test", "saved"}).status == 1);
}

TEST_CASE_METHOD(Exec, "one byte past a buffer is a fault, or with padding a finding") {
  write("over.cl",
        "kernel void sum(global const uint* in, global char* out, local uint* tile) { out[16] = 1; }");
  const ProcessResult plain = host({}, {"over.cl"});
  CHECK(plain.out == "the kernel failed with error -14\n");
  CHECK_THAT(plain.err, Contains("past the end of argument 1 'out' (16 bytes)"));

  const ProcessResult padded = host({"--pad-buffers", "1"}, {"over.cl"});
  CHECK(padded.status == 0);
  const ProcessResult checked = host({"--pad-buffers", "1", "--check"}, {"over.cl"});
  CHECK(checked.status == 1);
  CHECK(checked.out == padded.out);
  CHECK_THAT(checked.err, Contains("reaches past the end of argument 1 'out' (16 bytes)"));
}

TEST_CASE_METHOD(Exec, "the device's largest workgroup can be set") {
  CHECK_THAT(host({"--max-group-items", "128"}, {kSumSource}).err, Contains("from 1 to 128 work-items"));
  write("large.py", R"(
import pyopencl as cl
context = cl.create_some_context(interactive=False)
source = 'kernel void k() { if (get_local_id(0) == 1023) printf("last\\n"); }'
cl.Program(context, source).build(cache_dir=False).k(cl.CommandQueue(context), (1024,), (1024,)).wait()
)");
  CHECK(run({"gcnemu", "exec", "--max-group-items", "1024", "--", "/usr/bin/python3", "large.py"}).out ==
        "last\n");
}

TEST_CASE_METHOD(Exec, "printf formats scalars and vectors") {
  write("print.cl", R"(kernel void sum(global const uint* in, global uint* out, local uint* tile) {
    if (get_global_id(0) != 0) return;
    printf("a:%5d|%-4u|%#x|%c|%s|%ld|%hhd|100%%\n", -(int)in[3], in[7], in[255], 'a' + in[1], "text", -1L << 40, (char)-2);
    printf("%s %s %s %d [%s]\n", "four", "fours", "eight ch", in[65], "");
    printf("%.2f %e %v4hlf %v3hd %#v2hhx %v2lg\n", in[5] / 2.0f, 1e100, (float4)(1, 2, 3, in[4]), (short3)(-1, 2, 3),
           (uchar2)(250, 1), (double2)(0.5, 1e-9));
  })");
  const auto [chip, level] =
      GENERATE(table<std::string, std::string>({{"hawaii", "-O2"}, {"hawaii", "-O0"}, {"tahiti", "-O0"}}));
  CHECK_THAT(host({"--mcpu", chip, "--cl-options=" + level}, {"print.cl"}).out,
             Catch::StartsWith(
                 "a:   -3|7   |0xff|b|text|-1099511627776|-2|100%\n"
                 "four fours eight ch 65 []\n"
                 "2.50 1.000000e+100 1.000000,2.000000,3.000000,4.000000 -1,2,3 0xfa,0x1 0.5,1e-09\n"));
}

}  // namespace
}  // namespace gcn::opencl
