// A host program with one scenario for each way in which real ones end, fork, wait or go wrong.
// Usage: opencl_scenarios NAME [WORD]. With the word "fixed", a faulty scenario is its correct twin.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

namespace {

using namespace std::chrono_literals;

constexpr size_t kItems = 128;
constexpr size_t kBytes = kItems * sizeof(int);

std::string word;
bool is_fixed = false;
cl_device_id device;
cl_context context;
cl_command_queue queue;

cl_command_queue new_queue(cl_command_queue_properties properties = 0) {
  return clCreateCommandQueue(context, device, properties, nullptr);
}

void start() {
  cl_platform_id platform = nullptr;
  if (clGetPlatformIDs(1, &platform, nullptr) != CL_SUCCESS) std::exit(3);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
  context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  queue = new_queue();
}

cl_mem new_buffer(cl_mem_flags flags = 0) {
  std::vector<int> zeros(kItems);
  return clCreateBuffer(context, flags | CL_MEM_COPY_HOST_PTR, kBytes, zeros.data(), nullptr);
}

cl_kernel build(const std::string& source, cl_mem argument, const char* options = "") {
  const char* text = source.c_str();
  cl_program program = clCreateProgramWithSource(context, 1, &text, nullptr, nullptr);
  if (clBuildProgram(program, 0, nullptr, options, nullptr, nullptr) != CL_SUCCESS) std::exit(4);
  cl_kernel kernel = clCreateKernel(program, "k", nullptr);
  clSetKernelArg(kernel, 0, sizeof(cl_mem), &argument);
  return kernel;
}

cl_kernel kernel_of(const std::string& body, cl_mem argument) {
  return build("kernel void k(volatile global int* p) { int i = get_global_id(0); " + body + " }", argument);
}

cl_event launch(cl_kernel kernel, size_t items = kItems, cl_command_queue on = queue,
                cl_event after = nullptr) {
  cl_event event = nullptr;
  clEnqueueNDRangeKernel(on, kernel, 1, nullptr, &items, nullptr, after != nullptr,
                         after != nullptr ? &after : nullptr, &event);
  return event;
}

void print_first(cl_mem buffer) {
  int first = 0;
  clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof first, &first, 0, nullptr, nullptr);
  std::printf("%d\n", first);
  std::fflush(stdout);
}

cl_kernel count_once() {
  cl_mem count = new_buffer();
  cl_kernel kernel = kernel_of("atomic_inc(p);", count);
  launch(kernel);
  print_first(count);
  return kernel;
}

void in_children(int count, const std::function<void(int)>& work) {
  for (int number = 0; number < count; ++number) {
    if (fork() != 0) continue;
    work(number);
    _exit(0);
  }
  while (wait(nullptr) > 0) {
  }
}

std::atomic<int> links_left;

void CL_CALLBACK next_link(cl_event done, cl_int /*status*/, void* kernel) {
  if (done != nullptr) clReleaseEvent(done);
  if (--links_left >= 0)
    clSetEventCallback(launch(static_cast<cl_kernel>(kernel), 1), CL_COMPLETE, next_link, kernel);
}

using Scenarios = std::map<std::string, std::function<void()>>;

Scenarios ways_to_end() {
  return {
      {"nothing", [] {}},
      {"plain", count_once},
      {"_exit", [] { count_once(), _exit(0); }},
      {"terminated", [] { count_once(), raise(SIGTERM); }},
      {"forks-later", [] { count_once(), in_children(2, [](int) { count_once(); }); }},
      {"unwaited", [] { launch(kernel_of("if (i == 0) printf(\"late\\n\");", new_buffer())); }},
      {"busy",
       [] {
         std::thread([kernel = count_once()] {
           while (true) clReleaseEvent(launch(kernel, 1 << 22));
         }).detach();
         std::this_thread::sleep_for(20ms);
       }},
      // The word is a signal's number, and the variable has the process to send it to.
      {"endless",
       [] {
         // Since the host could still store to it, the loop is no deadlock.
         static int flag = 0;
         launch(kernel_of("while (*p == 0);",
                          clCreateBuffer(context, CL_MEM_USE_HOST_PTR, sizeof flag, &flag, nullptr)),
                1);
         std::printf("%d\n", getpid());
         std::fflush(stdout);
         kill(std::atoi(std::getenv("EXEC_PROCESS")), std::stoi(word));
         clFinish(queue);
       }},
  };
}

Scenarios ways_to_wait() {
  return {
      {"chain",
       [] {
         cl_mem count = new_buffer();
         links_left = std::stoi(word);
         next_link(nullptr, CL_COMPLETE, kernel_of("++*p;", count));
         while (links_left >= 0) std::this_thread::sleep_for(1ms);
         print_first(count);
       }},
      {"pending",
       [] {
         cl_mem count = new_buffer();
         cl_kernel kernel = kernel_of("if (++*p < 0) printf(\"never\\n\");", count);
         cl_event gate = clCreateUserEvent(context, nullptr);
         for (int left = std::stoi(word); left > 0; --left) clReleaseEvent(launch(kernel, 1, queue, gate));
         clSetUserEventStatus(gate, CL_COMPLETE);
         print_first(count);
       }},
      {"callback-lock",
       [] {
         static std::mutex mutex;
         static std::atomic<bool> was_called;
         const auto take_lock = [](cl_event, cl_int, void*) {
           const std::lock_guard lock(mutex);
           was_called = true;
         };
         cl_mem count = new_buffer();
         {
           const std::lock_guard lock(mutex);
           clSetEventCallback(launch(kernel_of("atomic_inc(p);", count)), CL_COMPLETE, take_lock, nullptr);
           print_first(count);
         }
         while (!was_called) std::this_thread::sleep_for(1ms);
       }},
      // Each kernel waits for the other.
      {"handshake",
       [] {
         cl_mem flags = new_buffer();
         cl_kernel first =
             kernel_of("atomic_xchg(p + 1, 1); while (atomic_or(p + 2, 0) == 0); *p = 7;", flags);
         cl_kernel second = kernel_of("while (atomic_or(p + 1, 0) == 0); atomic_xchg(p + 2, 1);", flags);
         launch(first, 1);
         launch(second, 1, new_queue());
         print_first(flags);
       }},
  };
}

void launch_on_two_queues(const std::string& first_body, const std::string& second_body, bool is_ordered) {
  cl_mem buffer = new_buffer();
  cl_kernel first = kernel_of(first_body, buffer);
  cl_kernel second = kernel_of(second_body, buffer);
  cl_command_queue other = new_queue();
  cl_event done = launch(first, kItems / 2);
  launch(second, kItems / 2, other, is_ordered ? done : nullptr);
  clFinish(other);
  clFinish(queue);
}

Scenarios mistakes() {
  return {
      {"two-kernels", [] { launch_on_two_queues("p[i] = 1;", "p[i] *= 2;", is_fixed); }},
      {"interleaved",
       [] { launch_on_two_queues("p[2 * i] = 1;", is_fixed ? "p[2 * i + 1] = 2;" : "p[i] = 2;", false); }},
      {"upload",
       [] {
         static const std::vector<int> values(kItems, 1);
         cl_mem buffer = new_buffer();
         cl_kernel kernel = kernel_of("p[i] *= 2;", buffer);
         cl_command_queue uploads = new_queue();
         clEnqueueWriteBuffer(uploads, buffer, CL_FALSE, 0, kBytes, values.data(), 0, nullptr, nullptr);
         if (is_fixed) clFinish(uploads);
         launch(kernel);
         clFinish(queue);
         clFinish(uploads);
       }},
      {"out-of-order",
       [] {
         cl_kernel kernel = kernel_of("p[i] += 1;", new_buffer());
         cl_command_queue loose = new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
         launch(kernel, kItems, loose);
         if (is_fixed) clEnqueueBarrierWithWaitList(loose, 0, nullptr, nullptr);
         launch(kernel, kItems, loose);
         clFinish(loose);
       }},
      {"source-changed",
       [] {
         cl_mem buffer = new_buffer();
         int value = 1;
         clEnqueueWriteBuffer(queue, buffer, is_fixed, 0, sizeof value, &value, 0, nullptr, nullptr);
         value = 2;
         clFinish(queue);
       }},
      {"early-read",
       [] {
         cl_mem buffer = new_buffer();
         launch(kernel_of("p[i] = 5;", buffer));
         int first = 0;
         clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, sizeof first, &first, 0, nullptr, nullptr);
         if (is_fixed) clFinish(queue);
         std::printf("%d\n", first);
       }},
      {"read-only",
       [] { launch(kernel_of("p[i] = 1;", new_buffer(is_fixed ? CL_MEM_WRITE_ONLY : CL_MEM_READ_ONLY))); }},
      {"write-only",
       [] { launch(kernel_of("p[i] += 1;", new_buffer(is_fixed ? CL_MEM_READ_WRITE : CL_MEM_WRITE_ONLY))); }},
      {"mapped",
       [] {
         cl_mem buffer = new_buffer();
         void* view =
             clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_READ, 0, kBytes, 0, nullptr, nullptr, nullptr);
         if (is_fixed) clEnqueueUnmapMemObject(queue, buffer, view, 0, nullptr, nullptr);
         launch(kernel_of("p[i] = 1;", buffer));
       }},
      {"released",
       [] {
         cl_mem buffer = new_buffer();
         cl_kernel kernel = kernel_of("p[i] = 1;", buffer);
         launch(kernel);
         if (!is_fixed) clReleaseMemObject(buffer);
         launch(kernel);
       }},
      {"argument-size",
       [] {
         cl_mem buffer = new_buffer();
         clSetKernelArg(kernel_of("p[i] = 1;", buffer), 0, is_fixed ? sizeof(cl_mem) : sizeof(int), &buffer);
       }},
  };
}

// The word is the source of a kernel `k`, which gets one buffer.
void launch_source(size_t items, int times) {
  cl_kernel kernel = build(word, new_buffer(), "-cl-std=CL2.0 -I.");
  for (int time = 0; time < times; ++time) launch(kernel, items);
  clFinish(queue);
}

Scenarios of_any_source() {
  return {
      {"twice", [] { launch_source(kItems, 2); }},
      {"large", [] { launch_source(1 << 16, 2); }},
      {"namesakes",
       [] {
         for (const int items : {64, 128, 32})
           launch(kernel_of("p[i] = " + std::to_string(items) + ";", new_buffer()), items);
       }},
  };
}

}  // namespace

int main(int argc, char** argv) {
  const std::string name = argv[1];
  word = argc > 2 ? argv[2] : "";
  is_fixed = word == "fixed";
  if (name == "pool") {
    in_children(3, [](int number) {
      start();
      cl_kernel kernel = kernel_of("p[i] += " + std::to_string(number % 2 + 1) + ";", new_buffer());
      for (int time = 0; time < 10; ++time) launch(kernel);
      clFinish(queue);
    });
    return 0;
  }
  start();
  Scenarios all = ways_to_end();
  for (Scenarios more : {ways_to_wait(), mistakes(), of_any_source()}) all.merge(more);
  all.at(name)();
}
