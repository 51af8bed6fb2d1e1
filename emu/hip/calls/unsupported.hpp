// What stands behind each name of exports.txt that has no definition of its own. The build writes a weak one.
#pragma once

#include <cstdint>

#include "emu/hip/call.hpp"

namespace gcn::hip {

Status refuse_unsupported(const char* name);
/// HIP 6 and 7 have hipRTC in a library of its own, which needs no GPU. Its calls take up to six integers or
/// pointers.
uintptr_t forward_to_hiprtc(const char* name, void* a, void* b, void* c, void* d, void* e, void* f);

}  // namespace gcn::hip

#define GCN_HIP_UNSUPPORTED(name) \
  GCN_HIP_EXPORT [[gnu::weak]] gcn::hip::Status name() { return gcn::hip::refuse_unsupported(#name); }
#define GCN_HIP_FROM_HIPRTC(name)                                                                     \
  GCN_HIP_EXPORT [[gnu::weak]] uintptr_t name(void* a, void* b, void* c, void* d, void* e, void* f) { \
    return gcn::hip::forward_to_hiprtc(#name, a, b, c, d, e, f);                                      \
  }
