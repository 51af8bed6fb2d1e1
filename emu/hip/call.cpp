#include "emu/hip/call.hpp"

#include <new>

#include "emu/hip/abi.hpp"
#include "emu/host/outputs.hpp"
#include "emu/host/runtime.hpp"
#include "isa/support/log.hpp"

namespace gcn::hip {
namespace {

int loaded_major_version = 7;
thread_local const char* call_name = nullptr;

Status run_and_explain(const char* name, void (*run)(const void*), const void* body) try {
  log_debug("{}", name);
  try {
    run(body);
    return Status::Success;
  } catch (const Error& error) {
    if (error.reason.empty()) return error.status;
    host::Runtime::get().publisher().add_refused_call(
        {name, words_for(error.status)->name, error.reason, true, error.is_use_after_free});
    return error.status;
  }
} catch (const std::bad_alloc&) {
  return Status::OutOfMemory;
} catch (const std::exception& error) {
  host::print_error(fmt::format("{}: {}", name, error.what()));
  return Status::Unknown;
}

}  // namespace

/// Each soname's library calls this as it is loaded.
GCN_HIP_EXPORT void gcnemu_set_hip_version(int major) { loaded_major_version = major; }
int major_version() { return loaded_major_version; }

int number_of(MemoryType type) {
  constexpr std::array kInFive{-1, 0, 1, 3, 2, 3};
  constexpr std::array kFromSix{0, 1, 2, 3, 10, 11};
  return (major_version() == 5 ? kInFive : kFromSix)[static_cast<size_t>(type)];
}

Status run_call(const char* name, void (*run)(const void*), const void* body) {
  const host::ApiCall locked;
  call_name = name;
  const Status status = run_and_explain(name, run, body);
  if (status != Status::Success && status != Status::NotReady) last_error() = status;
  return status;
}

const char* current_call() { return call_name; }

Status& last_error() {
  thread_local Status status = Status::Success;
  return status;
}

bool& null_stream_is_per_thread() {
  thread_local bool is_per_thread = false;
  return is_per_thread;
}

}  // namespace gcn::hip
