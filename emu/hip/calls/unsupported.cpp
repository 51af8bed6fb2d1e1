#include "emu/hip/calls/unsupported.hpp"

#include <dlfcn.h>

#include <string_view>

#include "emu/hip/abi.hpp"

namespace gcn::hip {
namespace {

const char* unsupported_text(const char* name) {
  refuse_unsupported(name);
  return "not supported by gcnemu";
}

}  // namespace

Status refuse_unsupported(const char* name) {
  return call(name, [] { throw Error{Status::NotSupported, "gcnemu does not have this function"}; });
}

uintptr_t forward_to_hiprtc(const char* name, void* a, void* b, void* c, void* d, void* e, void* f) {
  using HiprtcCall = uintptr_t (*)(void*, void*, void*, void*, void*, void*);
  void* const library = major_version() > 5
                            ? dlopen(fmt::format("libhiprtc.so.{}", major_version()).c_str(), RTLD_LAZY)
                            : nullptr;
  if (void* const function = library != nullptr ? dlsym(library, name) : nullptr)
    return reinterpret_cast<HiprtcCall>(function)(a, b, c, d, e, f);
  if (std::string_view(name) == "hiprtcGetErrorString")
    return reinterpret_cast<uintptr_t>(unsupported_text(name));
  return static_cast<uintptr_t>(refuse_unsupported(name));
}

// These give text, and not a status.
GCN_HIP_EXPORT const char* hipApiName() { return unsupported_text(__func__); }
GCN_HIP_EXPORT const char* hipGetCmdName() { return unsupported_text(__func__); }
GCN_HIP_EXPORT const char* amd_dbgapi_get_build_name() { return unsupported_text(__func__); }
GCN_HIP_EXPORT const char* amd_dbgapi_get_git_hash() { return unsupported_text(__func__); }

}  // namespace gcn::hip
