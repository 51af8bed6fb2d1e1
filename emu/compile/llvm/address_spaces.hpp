#pragma once

namespace gcn::compiler {

/// As AMDGPU's IR numbers them.
enum AddressSpace : unsigned { kGeneric = 0, kGlobal = 1, kLocal = 3, kConstant = 4, kPrivate = 5 };

}  // namespace gcn::compiler
