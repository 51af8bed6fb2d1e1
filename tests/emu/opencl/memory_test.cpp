#include "tests/emu/opencl/host.hpp"

namespace gcn::opencl {
namespace {

TEST_CASE_METHOD(Host, "rectangles are written, copied and read") {
  cl_mem grid = buffer(Ints(16, 0));
  const Ints tile{1, 2, 3, 4};
  const size_t zero[3]{}, at[3]{4, 1, 0}, beside[3]{8, 2, 0}, apart[3]{8, 3, 0}, size[3]{8, 2, 1},
      row[3]{8, 1, 1};
  REQUIRE(clEnqueueWriteBufferRect(queue, grid, CL_TRUE, at, zero, size, 16, 0, 0, 0, tile.data(), 0, nullptr,
                                   nullptr) == CL_SUCCESS);
  const auto copy = [&](const size_t* to, const size_t* region) {
    return clEnqueueCopyBufferRect(queue, grid, grid, at, to, region, 16, 0, 16, 0, 0, nullptr, nullptr);
  };
  CHECK(copy(beside, size) == CL_MEM_COPY_OVERLAP);
  CHECK(copy(apart, size) == CL_INVALID_VALUE);
  CHECK(copy(apart, row) == CL_SUCCESS);
  CHECK(read(grid) == Ints{0, 0, 0, 0, 0, 1, 2, 0, 0, 3, 4, 0, 0, 0, 1, 2});

  Ints back(4);
  const size_t far[3]{0, SIZE_MAX / 16 + 1, 0};
  const auto read_at = [&](const size_t* origin) {
    return clEnqueueReadBufferRect(queue, grid, CL_TRUE, origin, zero, size, 16, 0, 0, 0, back.data(), 0,
                                   nullptr, nullptr);
  };
  CHECK(read_at(far) == CL_INVALID_VALUE);
  CHECK(read_at(at) == CL_SUCCESS);
  CHECK(back == tile);
}

TEST_CASE_METHOD(Host, "a sub-buffer over host memory keeps its parent alive") {
  Ints memory(64, 0);
  cl_mem whole = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, 256, memory.data(), Succeeds());
  bool destroyed = false;
  clSetMemObjectDestructorCallback(
      whole, [](cl_mem, void* flag) { *static_cast<bool*>(flag) = true; }, &destroyed);
  const cl_buffer_region odd{4, 8}, second_half{128, 128};
  cl_int code = 0;
  clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &odd, &code);
  CHECK(code == CL_MISALIGNED_SUB_BUFFER_OFFSET);
  cl_mem part = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &second_half, Succeeds());
  clReleaseMemObject(whole);

  const int pattern[2]{5, 6};
  clEnqueueFillBuffer(queue, part, pattern, sizeof pattern, 8, 24, 0, nullptr, nullptr);
  void* mapped =
      clEnqueueMapBuffer(queue, part, CL_TRUE, CL_MAP_READ, 4, 32, 0, nullptr, nullptr, Succeeds());
  CHECK(mapped == &memory[33]);
  CHECK(Ints(&memory[33], &memory[41]) == Ints{0, 5, 6, 5, 6, 5, 6, 0});
  CHECK(clEnqueueUnmapMemObject(queue, part, mapped, 0, nullptr, nullptr) == CL_SUCCESS);
  CHECK(clEnqueueUnmapMemObject(queue, part, mapped, 0, nullptr, nullptr) == CL_INVALID_VALUE);
  clFinish(queue);
  CHECK_FALSE(destroyed);
  clReleaseMemObject(part);
  CHECK(destroyed);
}

}  // namespace
}  // namespace gcn::opencl
