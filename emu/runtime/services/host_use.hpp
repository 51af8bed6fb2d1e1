#pragma once

#include <cstdint>

#include "isa/object/code_object.hpp"

namespace gcn::emu {

class Module;

/// Whether a kernel can call the host, as far as its code shows.
enum class HostUse : uint8_t {
  never,
  /// Only on the way to a trap, as `assert` does.
  before_trap,
  freely,
};

HostUse find_host_use(const Module& module, const isa::Kernel& kernel);

}  // namespace gcn::emu
