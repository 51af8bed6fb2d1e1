// The forms of a copy that streams and graphs share.
#pragma once

#include "emu/hip/operation.hpp"

namespace gcn::hip {

Copy copy_to_symbol(const void* symbol, const void* from, size_t size, size_t offset, CopyKind kind);
Copy copy_from_symbol(void* to, const void* symbol, size_t size, size_t offset, CopyKind kind);
/// From a HIP_MEMCPY3D.
Copy driver_copy(const void* description);

}  // namespace gcn::hip
