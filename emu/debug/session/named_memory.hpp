// The variables and buffers that LDS and global memory hold, for views that start from an address.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "emu/debug/session/session.hpp"

namespace gcn::debug {

struct NamedMemory {
  std::string name;
  /// Not loaded. What an argument points to is an array, as long as the launch made it.
  Value value;
  bool is_argument = false;

  uint64_t begin() const { return value.location->address; }
  uint64_t end() const { return begin() + value.type->size; }
};

/// By offset. One whose type is not known is an array of dwords.
std::vector<NamedMemory> lds_variables(Session& session, WaveId wave);
/// The buffers among the arguments, in their order.
std::vector<NamedMemory> buffers(Session& session, WaveId wave);

}  // namespace gcn::debug
