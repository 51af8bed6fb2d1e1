// The words that messages use for accesses and addresses.
#pragma once

#include <cstdint>
#include <string>

#include "emu/runtime/launch.hpp"
#include "emu/semantics/memory/access.hpp"

namespace gcn::check {

/// Such as "4-byte store".
std::string describe(const emu::Access& access);

/// The offset within one work-item's private memory of an address within the wave's scratch.
constexpr uint64_t private_offset(uint64_t scratch_address) {
  return scratch_address / (4 * emu::kWaveSize) * 4 + scratch_address % 4;
}

/// Such as "LDS address 84 (byte 20 of 'tile')". The address is as an Access gives it.
std::string describe_address(const emu::Launch& launch, emu::Space space, uint64_t address);

}  // namespace gcn::check
