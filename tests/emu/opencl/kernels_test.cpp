#include <cfenv>
#include <cmath>
#include <csignal>

#include "tests/emu/opencl/host.hpp"

namespace gcn::opencl {
namespace {

TEST_CASE_METHOD(Host, "too much LDS is refused, with the reason") {
  cl_kernel code = kernel(R"(kernel void k(global int* out, local int* extra) {
    local int own[256];
    own[get_local_id(0)] = extra[get_local_id(0)] = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    *out = own[5] + extra[9];
  })");
  cl_mem out = buffer(Ints{0});
  set_arguments(code, out);
  CHECK(launch(code, 64) == CL_INVALID_KERNEL_ARGS);
  clSetKernelArg(code, 1, 31745, nullptr);
  cl_ulong lds = 0;
  clGetKernelWorkGroupInfo(code, device, CL_KERNEL_LOCAL_MEM_SIZE, sizeof lds, &lds, nullptr);
  CHECK(lds == 32769);
  CHECK(launch(code, 64) == CL_OUT_OF_RESOURCES);
  CHECK_THAT(notified, Catch::Contains("32769") && Catch::Contains("32768"));
  clSetKernelArg(code, 1, 31744, nullptr);
  CHECK(launch(code, 64) == CL_SUCCESS);
  CHECK(read(out) == Ints{2});
}

TEST_CASE_METHOD(Host, "a fault fails its event, and the queue goes on") {
  cl_kernel code = kernel("kernel void k(global int* p, int i) {\n  p[i] = 1;\n}");
  cl_mem cell = buffer(Ints{0});
  set_arguments(code, cell, 1 << 24);
  cl_event event = nullptr;
  REQUIRE(launch(code, 1, 1, &event) == CL_SUCCESS);
  CHECK(clWaitForEvents(1, &event) == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  CHECK(status_of(event) == CL_OUT_OF_RESOURCES);
  CHECK_THAT(notified, Catch::Contains(".cl:2:") && Catch::Contains("p[i] = 1;"));
  set_arguments(code, cell, 0);
  launch(code, 1);
  CHECK(read(cell) == Ints{1});
}

TEST_CASE_METHOD(Host, "only OpenCL C 2.0 may end its grid in a smaller workgroup") {
  // The second takes a generic pointer under OpenCL C 2.0, and so becomes a code object v4.
  const char* source = GENERATE(
      "kernel void k(global int* p) { p[get_global_id(0)] = get_local_size(0); }",
      "kernel void k(global int* p) { int n, *q = &n; *q = get_local_size(0); p[get_global_id(0)] = n; }");
  cl_mem sizes = buffer(Ints(5));
  for (const auto& [options, code] :
       {std::pair{"", CL_INVALID_WORK_GROUP_SIZE}, {"-cl-std=CL2.0", CL_SUCCESS}}) {
    cl_kernel built = kernel(source, options);
    set_arguments(built, sizes);
    CHECK(launch(built, 5, 3) == code);
  }
  CHECK(read(sizes) == Ints{3, 3, 3, 2, 2});
}

TEST_CASE_METHOD(Host, "half, double and 64-bit atomics work") {
  cl_kernel code = kernel(R"(
    #pragma OPENCL EXTENSION cl_khr_fp16 : enable
    #pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
    kernel void k(global long* total, half h, double d) { atom_add(total, (long)((double)(h * h) * d)); })");
  cl_mem total = buffer(std::vector<cl_long>{1});
  set_arguments(code, total, cl_half{0x4200}, 1e10);
  launch(code, 100);
  CHECK(read<cl_long>(total).front() == 9'000'000'000'001);
}

TEST_CASE_METHOD(Host, "abs_diff spans the whole signed range") {
  cl_kernel code = kernel(R"(kernel void k(global long* p) {
    p[2] = abs_diff((int)(p[0] >> 32), (int)(p[1] >> 32));
    p[3] = abs_diff((long3)(p[1]), (long3)(p[0])).z;
  })");
  cl_mem values = buffer(std::vector<cl_long>{CL_LONG_MIN, CL_LONG_MAX, 0, 0});
  set_arguments(code, values);
  launch(code, 1);
  CHECK(read<cl_long>(values) == std::vector<cl_long>{CL_LONG_MIN, CL_LONG_MAX, CL_UINT_MAX, -1});
}

TEST_CASE_METHOD(Host, "faults of the compiler and its library are mended") {
  struct Case {
    const char* options;
    const char* source;
    Ints expected;
  };
  const Case cases[]{
      {"-cl-std=CL2.0",
       R"(__attribute__((noinline)) int space(int* p) { return to_local(p) ? 1 : to_private(p) ? 2 : 3; }
          kernel void k(global int* p) { local int l; int x; p[0] = space(&l); p[1] = space(&x); p[2] = space(p); })",
       {1, 2, 3, -1}},
      {"-O0",
       "inline int f(int x) { return x + 3; } kernel void k(global int* p) { *p = f(*p); }",
       {2, -1, -1, -1}},
      {"",
       "int f(int n) { return n < 2 ? n : f(n - 1) + f(n - 2); } kernel void k(global int* p) { *p = f(*p + "
       "13); }",
       {144, -1, -1, -1}},
      {"-cl-std=CL2.0 -O0",
       "kernel void k(global int* p) { *p = work_group_reduce_add(7); }",
       {7, -1, -1, -1}},
      {"",
       R"(kernel void k(global int* p) {
            vstorea_half3_rtz((float3)(1, 2, 3), 1, (global half*)p);
            p[0] = vloada_half3(1, (global half*)p).z + vload_half3(0, (global half*)p + 4).x;
          })",
       {4, -1, 0x4000'3c00, static_cast<int>(0xffff'4200)}},
      {"",
       "kernel void k(global uint* p) { p[0] = amd_bitalign(p[1], 0u, 28u) + amd_bfe(p[1], 1u, 3u); }",
       {-9, -1, -1, -1}},
  };
  for (const Case& test : cases) {
    INFO(test.source);
    cl_kernel code = kernel(test.source, test.options);
    cl_mem out = buffer(Ints(4, -1));
    set_arguments(code, out);
    launch(code, 1);
    CHECK(read(out) == test.expected);
  }
}

TEST_CASE_METHOD(Host, "a buffer is allocated in whole dwords") {
  cl_kernel code = kernel("kernel void k(global char* p, int i) { p[0] = p[i] + 5; }");
  cl_mem bytes = buffer(std::vector<char>(5, 1));
  set_arguments(code, bytes, 7);
  launch(code, 1);
  CHECK(read<char>(bytes) == std::vector<char>{5, 1, 1, 1, 1});
  CHECK(notified.empty());
  set_arguments(code, bytes, 8);
  launch(code, 1);
  clFinish(queue);
  CHECK_THAT(notified, Catch::Contains("past the end of the allocation of argument 0 'p' (8 bytes)"));
}

TEST_CASE_METHOD(Host, "a kernel does not keep its arguments alive") {
  cl_kernel code = kernel("kernel void k(global int* p) { *p = 1; }");
  cl_mem cell = buffer(Ints{0});
  bool is_gone = false;
  clSetMemObjectDestructorCallback(
      cell, [](cl_mem, void* flag) { *static_cast<bool*>(flag) = true; }, &is_gone);
  set_arguments(code, cell);
  CHECK(launch(code, 1) == CL_SUCCESS);
  clFinish(queue);
  clReleaseMemObject(cell);
  CHECK(is_gone);
  CHECK(launch(code, 1) == CL_INVALID_KERNEL_ARGS);
  CHECK_THAT(notified, Catch::Contains("argument 0 'p' of kernel 'k' has been released"));
}

TEST_CASE_METHOD(Host, "a host's signals and rounding mode change nothing") {
  setenv("GCNEMU_CACHE_DIR", "off", 1);
  std::signal(SIGCHLD, SIG_IGN);
  cl_kernel code = kernel("kernel void k(global double* p) { p[0] += p[1]; p[2] /= p[3]; }");
  CHECK(clBuildProgram(program("kernel void k("), 0, nullptr, "", nullptr, nullptr) ==
        CL_BUILD_PROGRAM_FAILURE);
  std::signal(SIGCHLD, SIG_DFL);
  unsetenv("GCNEMU_CACHE_DIR");

  cl_mem values = buffer(std::vector{1.0, 1e-30, 1.0, 0.0});
  set_arguments(code, values);
  std::fesetround(FE_UPWARD);
  feenableexcept(FE_DIVBYZERO | FE_INVALID);
  launch(code, 1);
  const std::pair after{std::fegetround(), fegetexcept()};
  std::fesetenv(FE_DFL_ENV);
  CHECK(after == std::pair{FE_UPWARD, FE_DIVBYZERO | FE_INVALID});
  CHECK(read<double>(values) == std::vector{1.0, 1e-30, HUGE_VAL, 0.0});
}

TEST_CASE_METHOD(Host, "a library links, and its program comes back from a binary") {
  const auto compiled = [&](const char* source) {
    cl_program unit = program(source);
    cl_program header = program("int twice(int);");
    const char* name = "twice.h";
    REQUIRE(clCompileProgram(unit, 0, nullptr, "-DN=21", 1, &header, &name, nullptr, nullptr) == CL_SUCCESS);
    return unit;
  };
  cl_program parts[2]{compiled("#include \"twice.h\"\nkernel void k(global int* p) { *p = twice(N); }"),
                      compiled("int twice(int n) { return 2 * n; }")};
  cl_int code = 0;
  cl_program incomplete = clLinkProgram(context, 0, nullptr, "", 1, parts, nullptr, nullptr, &code);
  CHECK(code == CL_LINK_PROGRAM_FAILURE);
  std::string log(4096, 0);
  clGetProgramBuildInfo(incomplete, device, CL_PROGRAM_BUILD_LOG, log.size(), log.data(), nullptr);
  CHECK_THAT(log, Catch::Contains("twice"));

  parts[1] =
      clLinkProgram(context, 0, nullptr, "-create-library", 1, &parts[1], nullptr, nullptr, Succeeds());
  cl_program linked = clLinkProgram(context, 0, nullptr, "", 2, parts, nullptr, nullptr, Succeeds());
  size_t size = 0;
  clGetProgramInfo(linked, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr);
  std::vector<unsigned char> binary(size);
  const unsigned char* bytes = binary.data();
  clGetProgramInfo(linked, CL_PROGRAM_BINARIES, sizeof bytes, &bytes, nullptr);
  cl_program again = clCreateProgramWithBinary(context, 1, &device, &size, &bytes, nullptr, Succeeds());
  REQUIRE(clBuildProgram(again, 0, nullptr, nullptr, nullptr, nullptr) == CL_SUCCESS);
  cl_kernel answer = clCreateKernel(again, "k", Succeeds());
  cl_mem out = buffer(Ints{0});
  set_arguments(answer, out);
  launch(answer, 1);
  CHECK(read(out) == Ints{42});

  size /= 4;
  clCreateProgramWithBinary(context, 1, &device, &size, &bytes, nullptr, &code);
  CHECK(code == CL_INVALID_BINARY);
}

}  // namespace
}  // namespace gcn::opencl
