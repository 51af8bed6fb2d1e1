// What an AMDHSA kernel finds in memory and in its registers when it starts.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "emu/exec/dispatch.hpp"
#include "emu/state/data_share.hpp"
#include "isa/object/code_object.hpp"

namespace gcn::emu {

class Launch;

struct AbiAddresses {
  uint64_t kernarg = 0;
  uint64_t packet = 0;
  uint64_t queue = 0;
  /// Each of these is 0 if the launch has no use for it.
  uint64_t printf_buffer = 0;
  uint64_t hostcall_buffer = 0;
  uint64_t heap = 0;
  uint64_t grid_sync = 0;
};

inline constexpr size_t kDispatchPacketBytes = 64;
inline constexpr size_t kQueueBytes = 256;
inline constexpr size_t kGridSyncBytes = 64;

inline constexpr std::string_view kHiddenHostcallBuffer = "hidden_hostcall_buffer";
inline constexpr std::string_view kHiddenHeap = "hidden_heap_v1";
/// By its metadata.
bool asks_for_hidden(const isa::Kernel& kernel, std::string_view kind);

/// Where its waves start, by the code object's own address. With preloaded arguments that is past its entry.
uint64_t first_instruction_of(const isa::Kernel& kernel, const isa::Target& target);

/// With room for the hidden arguments.
size_t kernarg_segment_size(const isa::Kernel& kernel, uint32_t explicit_bytes);

/// Each fills memory that is zero, and of the size given above.
void write_kernarg_segment(const Launch& launch, uint32_t explicit_bytes, const AbiAddresses& addresses,
                           std::span<std::byte> segment);
void write_dispatch_packet(const Launch& launch, const AbiAddresses& addresses, std::span<std::byte> packet);
void write_queue(const isa::Target& target, std::span<std::byte> queue);
/// The device library waits for a whole grid either at this structure or at GWS, by the chip.
void prepare_grid_sync(const Dispatch& dispatch, std::span<std::byte> structure, Gds& gds);

InitialRegisters initial_registers(const Launch& launch, const AbiAddresses& addresses,
                                   std::span<const std::byte> kernarg);

}  // namespace gcn::emu
