// What an AMDHSA kernel finds in memory and in its registers when it starts.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "emu/exec/dispatch.hpp"
#include "isa/object/code_object.hpp"

namespace gcn::emu {

class Launch;

struct AbiAddresses {
  uint64_t kernarg = 0;
  uint64_t packet = 0;
  uint64_t queue = 0;
  /// 0 if the kernel has no printf.
  uint64_t printf_buffer = 0;
};

inline constexpr size_t kDispatchPacketBytes = 64;
inline constexpr size_t kQueueBytes = 256;

/// With room for the hidden arguments.
size_t kernarg_segment_size(const isa::Kernel& kernel, uint32_t explicit_bytes);

/// Each fills memory that is zero, and of the size given above.
void write_kernarg_segment(const Launch& launch, uint32_t explicit_bytes, const AbiAddresses& addresses,
                           std::span<std::byte> segment);
void write_dispatch_packet(const Launch& launch, const AbiAddresses& addresses, std::span<std::byte> packet);
void write_queue(const isa::Target& target, std::span<std::byte> queue);

InitialRegisters initial_registers(const Launch& launch, const AbiAddresses& addresses);

}  // namespace gcn::emu
