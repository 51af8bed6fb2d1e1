// The words that messages use for accesses and addresses.
#pragma once

#include <cstdint>
#include <string>

#include "emu/runtime/launch.hpp"
#include "emu/semantics/memory/access.hpp"

namespace gcn::check {

/// Such as "4-byte store".
std::string describe(const emu::Access& access);

/// Such as "LDS address 84 (byte 20 of 'tile')". The address is as an Access gives it.
std::string describe_address(const emu::Launch& launch, emu::Space space, uint64_t address);

}  // namespace gcn::check
