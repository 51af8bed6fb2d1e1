// What every HIP call goes through. Its body throws Error; `call` locks, explains, and gives the status.
#pragma once

#include <fmt/core.h>

#include <memory>
#include <string>
#include <unordered_map>
#include <utility>

#include "emu/hip/status.hpp"

#define GCN_HIP_EXPORT extern "C" [[gnu::visibility("default")]]
#define GCN_HIP_CALL GCN_HIP_EXPORT Status
/// Another name for a call with the same parameters.
#define GCN_HIP_SYNONYM(name, original) GCN_HIP_EXPORT [[gnu::alias(#original)]] decltype(original) name
/// The name that a call has in a program built with -fgpu-default-stream=per-thread.
#define GCN_HIP_PER_THREAD_TWIN(original)                                                             \
  extern "C" decltype(&original) resolve_##original##_spt() { return PerThreadTwin<original>::call; } \
  GCN_HIP_EXPORT [[gnu::ifunc("resolve_" #original "_spt")]] decltype(original) original##_spt

namespace gcn::hip {

struct Error {
  Status status;
  /// For the user. Empty where that has been told, or where the status is just an answer.
  std::string reason{};
  bool is_use_after_free = false;
};

template <class... Arguments>
void require(bool condition, Status status, fmt::format_string<Arguments...> reason,
             Arguments&&... arguments) {
  if (!condition) throw Error{status, fmt::format(reason, std::forward<Arguments>(arguments)...)};
}

/// What a pointer parameter points to.
template <class Value>
Value& given(Value* pointer, const char* what = "the place for the result") {
  require(pointer != nullptr, Status::InvalidValue, "{} is null", what);
  return *pointer;
}

inline void require_flags(uint64_t flags, uint64_t known) {
  require((flags & ~known) == 0, Status::InvalidValue, "{:#x} has an unknown flag", flags);
}

Status run_call(const char* name, void (*run)(const void*), const void* body);
template <class Body>
Status call(const char* name, const Body& body) {
  return run_call(name, [](const void* erased) { (*static_cast<const Body*>(erased))(); }, &body);
}

/// These are the calling thread's.
const char* current_call();
Status& last_error();
bool& null_stream_is_per_thread();

template <auto function>
struct PerThreadTwin;

template <class... Arguments, Status (*function)(Arguments...)>
struct PerThreadTwin<function> {
  static Status call(Arguments... arguments) {
    null_stream_is_per_thread() = true;
    const Status status = function(arguments...);
    null_stream_is_per_thread() = false;
    return status;
  }
};

/// The objects of one kind that the host has handles of. A handle is the object's address.
template <class Object>
class Handles {
 public:
  static Object* add(std::shared_ptr<Object> object) {
    return all().emplace(object.get(), object).first->second.get();
  }
  static bool has(const void* handle) { return all().contains(handle); }
  static const std::shared_ptr<Object>& get(const void* handle, Status invalid, const char* noun) {
    const auto found = all().find(handle);
    require(found != all().end(), invalid, "the {} is {}", noun,
            handle == nullptr ? "null" : "destroyed, or none");
    return found->second;
  }
  static void remove(const void* handle) { all().extract(handle); }

  static std::unordered_map<const void*, std::shared_ptr<Object>>& all() {
    static std::unordered_map<const void*, std::shared_ptr<Object>> objects;
    return objects;
  }
};

}  // namespace gcn::hip
