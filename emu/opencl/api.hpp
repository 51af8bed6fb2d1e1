// What every OpenCL call goes through. The calls themselves are plain functions that throw Error;
// `entry` makes the C function for the dispatch table out of one.
#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#include <CL/cl_icd.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace gcn::opencl {

struct Error {
  cl_int code;
  /// Under --check the user gets it as a note. Empty where the user has been told already.
  std::string reason{};
  /// Programs rarely expect this error, so the user gets the reason without --check too.
  bool is_always_shown = false;
  bool is_use_after_free = false;
};

template <class... Arguments>
void require(bool condition, cl_int code, fmt::format_string<Arguments...> reason, Arguments&&... arguments) {
  if (!condition) throw Error{code, fmt::format(reason, std::forward<Arguments>(arguments)...)};
}

[[noreturn]] void refuse_query(cl_uint query);

/// A count and a pointer, of which both or neither must be given.
template <typename T>
std::span<T> checked_list(size_t count, T* items, cl_int code = CL_INVALID_VALUE) {
  require((count == 0) == (items == nullptr), code,
          "a list is null but its count is not 0, or the other way round");
  return {items, count};
}

/// Answers a call that fills an array and tells how many items there are.
template <typename T>
void give_list(const std::vector<T>& items, size_t capacity, T* out, cl_uint* count_out) {
  for (size_t i = 0; out != nullptr && i < capacity && i < items.size(); ++i) out[i] = items[i];
  if (count_out != nullptr) *count_out = items.size();
}

/// The answer to a clGet*Info query. It takes the size of the type that it is made from.
class Info {
 public:
  template <typename T>
    requires std::is_trivially_copyable_v<T> && (!std::is_convertible_v<T, std::string_view>)
  Info(const T& value) : Info(&value, sizeof value) {}
  template <typename T>
  Info(const std::vector<T>& values) : Info(values.data(), values.size() * sizeof(T)) {}
  Info(const std::string& text) : Info(text.c_str(), text.size() + 1) {}
  Info(const char* text) : Info(std::string(text)) {}

  void give(size_t capacity, void* out, size_t* size_out) const;

 private:
  Info(const void* data, size_t size)
      : bytes_(static_cast<const std::byte*>(data), static_cast<const std::byte*>(data) + size) {}

  std::vector<std::byte> bytes_;
};

/// Runs `call` under the API's lock, and turns what it throws into an error code.
cl_int guarded(const char* name, const std::function<void()>& call);
/// The name that `guarded` was given.
const char* current_call();
/// Without the lock, so that the callback may call OpenCL: as the current call returns, or outside a call
/// from the callback thread.
void call_back_later(std::function<void()> callback);

template <size_t kSize>
struct CallName {
  constexpr CallName(const char (&literal)[kSize]) { std::copy_n(literal, kSize, text); }
  char text[kSize];
};

template <CallName kName, auto function>
struct Entry;

template <CallName kName, typename... Arguments, void (*function)(Arguments...)>
struct Entry<kName, function> {
  static cl_int call(Arguments... arguments) {
    return guarded(kName.text, [&] { function(arguments...); });
  }
};

template <CallName kName, typename... Arguments, Info (*function)(Arguments...)>
struct Entry<kName, function> {
  static cl_int call(Arguments... arguments, size_t capacity, void* out, size_t* size_out) {
    return guarded(kName.text, [&] { function(arguments...).give(capacity, out, size_out); });
  }
};

template <CallName kName, typename Object, typename... Arguments, Object* (*function)(Arguments...)>
struct Entry<kName, function> {
  static Object* call(Arguments... arguments, cl_int* code_out) {
    Object* object = nullptr;
    const cl_int code = guarded(kName.text, [&] { object = function(arguments...); });
    if (code_out != nullptr) *code_out = code;
    return object;
  }
};

/// By what `function` returns, this adds the parameters of an Info query, or of an error code.
template <CallName kName, auto function>
inline constexpr auto entry = &Entry<kName, function>::call;

const cl_icd_dispatch& dispatch_table();

// Each file enters its own calls.
void add_platform_calls(cl_icd_dispatch& table);
void add_device_calls(cl_icd_dispatch& table);
void add_context_calls(cl_icd_dispatch& table);
void add_event_calls(cl_icd_dispatch& table);
void add_queue_calls(cl_icd_dispatch& table);
void add_memory_calls(cl_icd_dispatch& table);
void add_image_calls(cl_icd_dispatch& table);
void add_sampler_calls(cl_icd_dispatch& table);
void add_transfer_calls(cl_icd_dispatch& table);
void add_mapping_calls(cl_icd_dispatch& table);
void add_program_calls(cl_icd_dispatch& table);
void add_kernel_calls(cl_icd_dispatch& table);
void add_ndrange_calls(cl_icd_dispatch& table);

}  // namespace gcn::opencl
