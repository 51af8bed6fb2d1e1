#pragma once

#include <string>
#include <vector>

#include "emu/opencl/object.hpp"

namespace gcn::opencl {

struct Context : Object<Context, cl_context, CL_INVALID_CONTEXT> {
  using Callback = void(CL_CALLBACK*)(const char*, const void*, size_t, void*);

  /// Passes a message to the host's callback, if it gave one.
  void notify(const std::string& message) const;
  /// Throws an error that the callback is told of, and the user even without --check.
  [[noreturn]] void fail(cl_int code, const std::string& message) const;

  std::vector<cl_context_properties> properties;
  Callback callback = nullptr;
  void* callback_data = nullptr;
};

}  // namespace gcn::opencl
