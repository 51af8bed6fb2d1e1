#include "emu/opencl/api.hpp"

#include <new>
#include <optional>

#include "emu/host/outputs.hpp"
#include "emu/host/runtime.hpp"
#include "emu/opencl/error_names.hpp"
#include "isa/support/log.hpp"

namespace gcn::opencl {
namespace {

struct CallInProgress {
  const char* name;
  std::vector<std::function<void()>> callbacks{};
};

thread_local CallInProgress* call_in_progress = nullptr;

cl_int run_call(const char* name, const std::function<void()>& call) try {
  log_debug("{}", name);
  try {
    call();
    return CL_SUCCESS;
  } catch (const Error& error) {
    if (error.reason.empty()) return error.code;
    host::Runtime::get().publisher().add_refused_call(
        {name, name_of_error(error.code), error.reason, error.is_always_shown, error.is_use_after_free});
    return error.code;
  }
} catch (const std::bad_alloc&) {
  return CL_OUT_OF_HOST_MEMORY;
} catch (const std::exception& error) {
  host::print_error(error.what());
  return CL_OUT_OF_RESOURCES;
}

}  // namespace

void refuse_query(cl_uint query) {
  throw Error{CL_INVALID_VALUE, fmt::format("there is no such query as {:#x}", query)};
}

void Info::give(size_t capacity, void* out, size_t* size_out) const {
  if (out != nullptr) {
    require(capacity >= bytes_.size(), CL_INVALID_VALUE,
            "the answer takes {} bytes, and there is room for {}", bytes_.size(), capacity);
    std::copy(bytes_.begin(), bytes_.end(), static_cast<std::byte*>(out));
  }
  if (size_out != nullptr) *size_out = bytes_.size();
}

cl_int guarded(const char* name, const std::function<void()>& call) {
  CallInProgress progress{name};
  std::optional<host::ApiCall> locked(std::in_place);
  call_in_progress = &progress;
  const cl_int code = run_call(name, call);
  call_in_progress = nullptr;
  locked.reset();
  for (const std::function<void()>& callback : progress.callbacks) callback();
  return code;
}

const char* current_call() { return call_in_progress->name; }

void call_back_later(std::function<void()> callback) {
  if (call_in_progress != nullptr) return call_in_progress->callbacks.push_back(std::move(callback));
  host::Runtime::get().callbacks().post(std::move(callback));
}

}  // namespace gcn::opencl
