#include "emu/runtime/hsa_abi.hpp"

#include <algorithm>
#include <cstring>
#include <string_view>
#include <vector>

#include "emu/runtime/launch.hpp"
#include "emu/semantics/memory/apertures.hpp"
#include "emu/semantics/memory/descriptors.hpp"
#include "isa/object/version2.hpp"
#include "isa/support/bytes.hpp"

namespace gcn::emu {
namespace {

namespace kd = isa::kd;

constexpr uint32_t kMaxKernargSegment = 2U << 20;
/// Compilers load arguments in wider pieces than they need.
constexpr uint32_t kKernargPadding = 64;
constexpr uint32_t kNotInV4 = UINT32_MAX;

struct HiddenArgument {
  std::string_view kind;
  uint32_t size;
  /// From the end of the explicit arguments, for a kernel that has no metadata.
  uint32_t v4_offset;
  uint32_t v5_offset;
  uint64_t value;
};

uint32_t high_dword(uint64_t value) { return static_cast<uint32_t>(value >> 32); }

/// Those that are not listed stay 0: there is no device-side queue.
std::vector<HiddenArgument> hidden_arguments(const Launch& launch, const AbiAddresses& addresses) {
  const LaunchShape& shape = launch.shape();
  const Dim3& global = shape.global;
  const Dim3& local = shape.local;
  const Apertures apertures = apertures_of(launch.device().target());
  const uint32_t dynamic_lds =
      launch.dispatch().lds_bytes - launch.kernel().descriptor.get(kd::kGroupSegmentFixedSize);
  return {
      {"hidden_block_count_x", 4, kNotInV4, 0, global[0] / local[0]},
      {"hidden_block_count_y", 4, kNotInV4, 4, global[1] / local[1]},
      {"hidden_block_count_z", 4, kNotInV4, 8, global[2] / local[2]},
      {"hidden_group_size_x", 2, kNotInV4, 12, local[0]},
      {"hidden_group_size_y", 2, kNotInV4, 14, local[1]},
      {"hidden_group_size_z", 2, kNotInV4, 16, local[2]},
      {"hidden_remainder_x", 2, kNotInV4, 18, global[0] % local[0]},
      {"hidden_remainder_y", 2, kNotInV4, 20, global[1] % local[1]},
      {"hidden_remainder_z", 2, kNotInV4, 22, global[2] % local[2]},
      {"hidden_global_offset_x", 8, 0, 40, shape.offset[0]},
      {"hidden_global_offset_y", 8, 8, 48, shape.offset[1]},
      {"hidden_global_offset_z", 8, 16, 56, shape.offset[2]},
      {"hidden_grid_dims", 2, kNotInV4, 64, shape.dimensions},
      {"hidden_printf_buffer", 8, 24, 72, addresses.printf_buffer},
      {kHiddenHostcallBuffer, 8, kNotInV4, 80, addresses.hostcall_buffer},
      {"hidden_multigrid_sync_arg", 8, 48, 88, addresses.grid_sync},
      {kHiddenHeap, 8, kNotInV4, 96, addresses.heap},
      {"hidden_dynamic_lds_size", 4, kNotInV4, 120, dynamic_lds},
      {"hidden_private_base", 4, kNotInV4, 192, high_dword(apertures.private_base)},
      {"hidden_shared_base", 4, kNotInV4, 196, high_dword(apertures.shared_base)},
      {"hidden_queue_ptr", 8, kNotInV4, 200, addresses.queue},
  };
}

/// Where the kernel wants it, if anywhere.
std::optional<uint64_t> offset_of(const HiddenArgument& hidden, const Launch& launch,
                                  uint32_t explicit_bytes) {
  const isa::Kernel& kernel = launch.kernel();
  if (kernel.metadata) {
    for (const isa::ArgumentMetadata& parameter : kernel.metadata->args) {
      if (parameter.value_kind == hidden.kind) return parameter.offset;
    }
    return std::nullopt;
  }
  const uint64_t offset = round_up(explicit_bytes, sizeof(uint64_t)) +
                          (launch.program().object().version() <= 4 ? hidden.v4_offset : hidden.v5_offset);
  if (offset + hidden.size > kernel.descriptor.get(kd::kKernargSize)) return std::nullopt;
  return offset;
}

Mode initial_mode(const isa::KernelDescriptor& descriptor) {
  const auto flag = [&](isa::DescriptorField field, uint32_t bit) {
    return descriptor.get(field) != 0 ? bit : 0;
  };
  constexpr unsigned kExceptionEnablesShift = 12;
  return {descriptor.get(kd::kFloatMode) | flag(kd::kDx10Clamp, Mode::kDx10Clamp) |
          flag(kd::kIeeeMode, Mode::kIeee) | flag(kd::kFp16Overflow, Mode::kFp16Overflow) |
          descriptor.get(kd::kExceptionEnables) << kExceptionEnablesShift};
}

std::vector<uint32_t> user_sgprs(const Launch& launch, const AbiAddresses& addresses,
                                 std::span<const std::byte> kernarg) {
  const isa::KernelDescriptor& descriptor = launch.kernel().descriptor;
  const isa::Target& target = launch.device().target();
  const uint32_t private_bytes = launch.dispatch().scratch_bytes_per_wave() / kWaveSize;
  std::vector<uint32_t> sgprs;
  const auto add_pair = [&](isa::DescriptorField field, uint64_t value) {
    if (descriptor.get(field) != 0)
      sgprs.insert(sgprs.end(), {static_cast<uint32_t>(value), high_dword(value)});
  };

  if (descriptor.get(kd::kPrivateSegmentBuffer) != 0) {
    // The wave's own share is the limit, so the descriptor sets none.
    const auto words =
        BufferDescriptor::for_scratch(AddressSpace::kScratchAddress, UINT32_MAX).encode(target);
    sgprs.assign(words.begin(), words.end());
  }
  add_pair(kd::kDispatchPtr, addresses.packet);
  add_pair(kd::kQueuePtr, addresses.queue);
  add_pair(kd::kKernargSegmentPtr, addresses.kernarg);
  add_pair(kd::kDispatchId, launch.device().dispatch_count() - 1);
  // Before gfx9: an offset from the start of scratch, then the size per work-item.
  add_pair(kd::kFlatScratchInit, target.scratch_abi == isa::ScratchAbi::pointer
                                     ? AddressSpace::kScratchAddress
                                     : uint64_t{private_bytes} << 32);
  if (descriptor.get(kd::kPrivateSegmentSize) != 0) sgprs.push_back(private_bytes);
  for (unsigned axis = 0; axis < 3 && launch.program().object().version() == isa::v2::kVersion; ++axis) {
    const uint64_t items = launch.shape().global[axis], group = launch.shape().local[axis];
    if ((descriptor.get(isa::v2::kGridWorkgroupCounts) >> axis & 1) != 0)
      sgprs.push_back(round_up(items, group) / group);
  }
  const uint32_t preloaded = target.preloads_kernargs ? descriptor.get(kd::kPreloadLength) : 0;
  for (uint32_t dword = 0; dword < preloaded; ++dword) {
    const size_t offset = sizeof(uint32_t) * (descriptor.get(kd::kPreloadOffset) + dword);
    sgprs.push_back(offset < kernarg.size() ? load_bytes<uint32_t>(&kernarg[offset]) : 0);
  }
  sgprs.resize(descriptor.get(kd::kUserSgprCount));
  return sgprs;
}

}  // namespace

bool asks_for_hidden(const isa::Kernel& kernel, std::string_view kind) {
  return kernel.metadata &&
         std::ranges::count(kernel.metadata->args, kind, &isa::ArgumentMetadata::value_kind) != 0;
}

uint64_t first_instruction_of(const isa::Kernel& kernel, const isa::Target& target) {
  // What is skipped loads the same arguments, for firmware that cannot preload them.
  constexpr uint32_t kPrologueBytes = 256;
  const bool preloads = target.preloads_kernargs && kernel.descriptor.get(kd::kPreloadLength) != 0;
  return kernel.entry + (preloads ? kPrologueBytes : 0);
}

size_t kernarg_segment_size(const isa::Kernel& kernel, uint32_t explicit_bytes) {
  const uint32_t declared = std::max(kernel.descriptor.get(kd::kKernargSize),
                                     kernel.metadata ? kernel.metadata->kernarg_segment_size : 0);
  return round_up(std::max({std::min(declared, kMaxKernargSegment), explicit_bytes, 1U}), kKernargPadding);
}

void write_kernarg_segment(const Launch& launch, uint32_t explicit_bytes, const AbiAddresses& addresses,
                           std::span<std::byte> segment) {
  for (const PlacedArgument& placed : launch.arguments()) {
    const std::vector<std::byte> bytes = placed.kernarg_bytes();
    std::copy(bytes.begin(), bytes.end(), segment.begin() + placed.kernarg_offset);
  }
  for (const HiddenArgument& hidden : hidden_arguments(launch, addresses)) {
    const std::optional<uint64_t> offset = offset_of(hidden, launch, explicit_bytes);
    if (offset && *offset + hidden.size <= segment.size())
      std::memcpy(&segment[*offset], &hidden.value, hidden.size);
  }
}

void write_dispatch_packet(const Launch& launch, const AbiAddresses& addresses, std::span<std::byte> packet) {
  struct DispatchPacket {
    uint16_t header = 2;  // A kernel dispatch.
    uint16_t dimensions;
    std::array<uint16_t, 4> group_size;
    Dim3 grid_size;
    uint32_t private_bytes;
    uint32_t group_bytes;
    uint64_t kernel_descriptor;
    uint64_t kernarg;
    std::array<uint64_t, 2> reserved_and_signal;
  };
  static_assert(sizeof(DispatchPacket) == kDispatchPacketBytes);

  const Dispatch& dispatch = launch.dispatch();
  DispatchPacket fields{.dimensions = static_cast<uint16_t>(launch.shape().dimensions),
                        .grid_size = dispatch.grid,
                        .private_bytes = dispatch.private_bytes_per_item,
                        .group_bytes = dispatch.lds_bytes,
                        .kernel_descriptor = launch.module().to_guest(launch.kernel().descriptor_address),
                        .kernarg = addresses.kernarg};
  std::copy(dispatch.group.begin(), dispatch.group.end(), fields.group_size.begin());
  store_bytes(packet.data(), fields);
}

void write_queue(const isa::Target& target, std::span<std::byte> queue) {
  constexpr size_t kSharedApertureOffset = 0x40;
  constexpr size_t kPrivateApertureOffset = 0x44;
  const Apertures apertures = apertures_of(target);
  store_bytes(&queue[kSharedApertureOffset], high_dword(apertures.shared_base));
  store_bytes(&queue[kPrivateApertureOffset], high_dword(apertures.private_base));
}

void prepare_grid_sync(const Dispatch& dispatch, std::span<std::byte> structure, Gds& gds) {
  constexpr size_t kWorkgroupCountOffset = 40;
  store_bytes(&structure[kWorkgroupCountOffset], static_cast<uint32_t>(dispatch.total_groups()));
  gds.contents.gws[0].counter = static_cast<int64_t>(dispatch.total_groups()) - 1;
}

InitialRegisters initial_registers(const Launch& launch, const AbiAddresses& addresses,
                                   std::span<const std::byte> kernarg) {
  const isa::KernelDescriptor& descriptor = launch.kernel().descriptor;
  const auto enabled = [&](isa::DescriptorField field) { return descriptor.get(field) != 0; };
  const isa::Target& target = launch.device().target();
  const bool is_architected = target.scratch_abi == isa::ScratchAbi::architected;
  const uint32_t dimensions = std::min(descriptor.get(kd::kWorkitemId) + 1, 3U);
  return {.user_sgprs = user_sgprs(launch, addresses, kernarg),
          .group_id = {enabled(kd::kWorkgroupIdX), enabled(kd::kWorkgroupIdY), enabled(kd::kWorkgroupIdZ)},
          .group_info = enabled(kd::kWorkgroupInfo),
          .scratch_offset = enabled(kd::kPrivateSegmentWaveOffset) && !is_architected,
          .item_id_dimensions = target.packs_work_item_ids ? 1 : dimensions,
          .packed_id_dimensions = target.packs_work_item_ids ? dimensions : 0,
          .flat_scratch = is_architected,
          .mode = initial_mode(descriptor)};
}

}  // namespace gcn::emu
