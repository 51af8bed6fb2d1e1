// The host's memory behind a buffer. All of it starts as zeros, and takes room only once it is touched.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "emu/state/address_space.hpp"

namespace gcn::emu {

/// Both throw InputError when the host has no memory left.
/// Anywhere in the host, and aligned as `guest_address` is.
std::shared_ptr<std::byte> allocate_storage(uint64_t size, uint64_t guest_address);
/// At an address that is free in `memory` too.
std::shared_ptr<std::byte> allocate_host_visible_storage(uint64_t size, AddressSpace& memory);

}  // namespace gcn::emu
