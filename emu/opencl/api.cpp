#include "emu/opencl/api.hpp"

#include <algorithm>
#include <condition_variable>
#include <cstdio>
#include <mutex>
#include <new>
#include <utility>

#include "isa/support/diagnostic.hpp"

namespace gcn::opencl {
namespace {

struct DriverLock {
  std::mutex mutex;
  std::condition_variable_any changed;
  std::vector<std::function<void()>> callbacks;
};

// Never destroyed: hosts call OpenCL from their own static destructors.
DriverLock& driver_lock() {
  static auto* const lock = new DriverLock;
  return *lock;
}

void run_callbacks() {
  while (!driver_lock().callbacks.empty()) {
    const auto callbacks = std::exchange(driver_lock().callbacks, {});
    without_lock([&] {
      for (const auto& callback : callbacks) callback();
    });
  }
}

}  // namespace

void Info::give(size_t capacity, void* out, size_t* size_out) const {
  if (out != nullptr) {
    require(capacity >= bytes_.size(), CL_INVALID_VALUE);
    std::copy(bytes_.begin(), bytes_.end(), static_cast<std::byte*>(out));
  }
  if (size_out != nullptr) *size_out = bytes_.size();
}

cl_int guarded(const std::function<void()>& call) {
  const std::lock_guard lock(driver_lock().mutex);
  cl_int code = CL_SUCCESS;
  try {
    call();
  } catch (...) {
    code = code_of_current_exception();
  }
  run_callbacks();
  return code;
}

cl_int code_of_current_exception() try { throw; } catch (const Error& error) {
  return error.code;
} catch (const std::bad_alloc&) {
  return CL_OUT_OF_HOST_MEMORY;
} catch (const std::exception& error) {
  print_error(error.what());
  return CL_OUT_OF_RESOURCES;
}

void call_back_later(std::function<void()> callback) {
  driver_lock().callbacks.push_back(std::move(callback));
}

void without_lock(const std::function<void()>& work) {
  struct Relock {
    ~Relock() { driver_lock().mutex.lock(); }
  } const relock;
  driver_lock().mutex.unlock();
  work();
}

void wait_until(const std::function<bool()>& condition) {
  if (condition()) return;
  run_callbacks();  // One of them may set the event that is waited for.
  driver_lock().changed.wait(driver_lock().mutex, condition);
}

void wake_waiters() { driver_lock().changed.notify_all(); }

void if_idle(const std::function<void()>& work) {
  const std::unique_lock lock(driver_lock().mutex, std::try_to_lock);
  if (lock.owns_lock()) work();
}

void print_error(std::string_view message) {
  const Diagnostic diagnostic{.file = "gcnemu", .text = std::string(message)};
  std::fputs(render(diagnostic, wants_colour(stderr)).c_str(), stderr);
}

}  // namespace gcn::opencl
