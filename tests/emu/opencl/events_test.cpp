#include <algorithm>
#include <thread>

#include "tests/emu/opencl/host.hpp"

namespace gcn::opencl {
namespace {

cl_event fill_after(cl_command_queue queue, cl_mem buffer, int value, cl_event wait = nullptr) {
  cl_event event = nullptr;
  CHECK(clEnqueueFillBuffer(queue, buffer, &value, sizeof value, 0, sizeof value, wait != nullptr,
                            wait != nullptr ? &wait : nullptr, &event) == CL_SUCCESS);
  return event;
}

TEST_CASE_METHOD(Host, "a user event holds back its queue until another thread sets it") {
  cl_mem cell = buffer(Ints{0});
  cl_event gate = clCreateUserEvent(context, Succeeds());
  fill_after(queue, cell, 1, gate);
  cl_event second = fill_after(queue, cell, 2);
  CHECK(status_of(second) == CL_QUEUED);
  std::jthread opener([gate] { clSetUserEventStatus(gate, CL_COMPLETE); });
  CHECK(read(cell) == Ints{2});
  CHECK(clSetUserEventStatus(gate, CL_COMPLETE) == CL_INVALID_OPERATION);

  std::vector<cl_ulong> times(4);
  for (cl_uint i = 0; i < times.size(); ++i) {
    CHECK(clGetEventProfilingInfo(second, CL_PROFILING_COMMAND_QUEUED + i, 8, &times[i], nullptr) ==
          CL_SUCCESS);
  }
  CHECK((times[0] > 0 && std::is_sorted(times.begin(), times.end())));
}

TEST_CASE_METHOD(Host, "a failure passes to the commands that wait for it, across queues") {
  cl_command_queue other = clCreateCommandQueue(context, device, 0, Succeeds());
  cl_mem cell = buffer(Ints{7});
  cl_event gate = clCreateUserEvent(context, Succeeds());
  cl_event last = fill_after(other, cell, 2, fill_after(queue, cell, 1, gate));
  clSetUserEventStatus(gate, -99);
  CHECK(clWaitForEvents(1, &last) == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  CHECK(read(cell) == Ints{7});
}

TEST_CASE_METHOD(Host, "an out-of-order queue passes a waiting command, but not a barrier") {
  cl_command_queue loose =
      clCreateCommandQueue(context, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, Succeeds());
  cl_mem cell = buffer(Ints{0});
  cl_event gate = clCreateUserEvent(context, Succeeds());
  fill_after(loose, cell, 1, gate);
  cl_event passing = fill_after(loose, cell, 2);
  CHECK(clWaitForEvents(1, &passing) == CL_SUCCESS);
  clEnqueueBarrierWithWaitList(loose, 0, nullptr, nullptr);
  CHECK(status_of(fill_after(loose, cell, 3)) == CL_QUEUED);
  clSetUserEventStatus(gate, CL_COMPLETE);
  clFinish(loose);
  CHECK(read(cell) == Ints{3});
}

TEST_CASE_METHOD(Host, "a callback may call OpenCL") {
  cl_mem cell = buffer(Ints{0});
  cl_event first = clCreateUserEvent(context, Succeeds());
  cl_event second = clCreateUserEvent(context, Succeeds());
  const auto open = [](cl_event, cl_int status, void* next) {
    clSetUserEventStatus(static_cast<cl_event>(next), status);
  };
  cl_event filled = fill_after(queue, cell, 1, first);
  REQUIRE(clSetEventCallback(filled, CL_COMPLETE, open, second) == CL_SUCCESS);
  clReleaseEvent(filled);
  fill_after(queue, cell, 2, second);
  clSetUserEventStatus(first, CL_COMPLETE);
  CHECK(read(cell) == Ints{2});
}

TEST_CASE_METHOD(Host, "threads launch side by side") {
  constexpr int kThreads = 4;
  constexpr int kLaunches = 25;
  cl_kernel add = kernel("kernel void k(global int* n) { atomic_inc(n); }");
  cl_mem count = buffer(Ints{0});
  set_arguments(add, count);
  std::vector<std::jthread> threads;
  for (int i = 0; i < kThreads; ++i) {
    threads.emplace_back([&] {
      for (int n = 0; n < kLaunches; ++n) {
        clReleaseMemObject(clCreateBuffer(context, 0, 64, nullptr, nullptr));
        launch(add, 100);
      }
    });
  }
  threads.clear();
  CHECK(read(count) == Ints{kThreads * kLaunches * 100});
}

}  // namespace
}  // namespace gcn::opencl
