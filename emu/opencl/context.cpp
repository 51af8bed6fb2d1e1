#include "emu/opencl/context.hpp"

#include <set>

#include "emu/opencl/platform.hpp"

namespace gcn::opencl {

void Context::notify(const std::string& message) const {
  if (callback == nullptr) return;
  call_back_later(
      [message, call = callback, data = callback_data] { call(message.c_str(), nullptr, 0, data); });
}

void Context::fail(cl_int code, const std::string& message) const {
  notify(message);
  throw Error{code, message, true};
}

namespace {

std::vector<cl_context_properties> read_context_properties(const cl_context_properties* list) {
  if (list == nullptr) return {};
  std::set<cl_context_properties> seen;
  const cl_context_properties* pair = list;
  for (; pair[0] != 0; pair += 2) {
    require(seen.insert(pair[0]).second, CL_INVALID_PROPERTY, "the property {:#x} is given twice", pair[0]);
    if (pair[0] == CL_CONTEXT_PLATFORM) {
      require(pair[1] == reinterpret_cast<cl_context_properties>(Platform::get().handle()),
              CL_INVALID_PLATFORM, "CL_CONTEXT_PLATFORM is not this platform");
    } else {
      require(pair[0] == CL_CONTEXT_INTEROP_USER_SYNC, CL_INVALID_PROPERTY,
              "the property {:#x} is not supported", pair[0]);
    }
  }
  return {list, pair + 1};
}

cl_context create_context_from_type(const cl_context_properties* properties, cl_device_type type,
                                    Context::Callback callback, void* data) {
  require(callback != nullptr || data == nullptr, CL_INVALID_VALUE, "user_data is given without a callback");
  const auto context = std::make_shared<Context>();
  context->properties = read_context_properties(properties);
  Platform::check_device_type(type);
  context->callback = callback;
  context->callback_data = data;
  return context->give_to_host();
}

cl_context create_context(const cl_context_properties* properties, cl_uint count, const cl_device_id* devices,
                          Context::Callback callback, void* data) {
  require(count > 0, CL_INVALID_VALUE, "no device is given");
  Platform::check_devices(count, devices);
  return create_context_from_type(properties, CL_DEVICE_TYPE_GPU, callback, data);
}

Info context_info(cl_context handle, cl_context_info query) {
  const auto context = Context::from(handle);
  switch (query) {
    case CL_CONTEXT_REFERENCE_COUNT: return context->references();
    case CL_CONTEXT_NUM_DEVICES: return cl_uint{1};
    case CL_CONTEXT_DEVICES: return Platform::get().device_handle();
    case CL_CONTEXT_PROPERTIES: return context->properties;
    default: refuse_query(query);
  }
}

}  // namespace

void add_context_calls(cl_icd_dispatch& table) {
  table.clCreateContext = entry<"clCreateContext", create_context>;
  table.clCreateContextFromType = entry<"clCreateContextFromType", create_context_from_type>;
  table.clRetainContext = entry<"clRetainContext", Context::retain>;
  table.clReleaseContext = entry<"clReleaseContext", Context::release>;
  table.clGetContextInfo = entry<"clGetContextInfo", context_info>;
}

}  // namespace gcn::opencl
