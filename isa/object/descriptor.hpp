#pragma once

#include <array>
#include <cstdint>

#include "isa/codec/target.hpp"
#include "isa/support/bytes.hpp"

namespace gcn::isa {

// Some bits of one of the descriptor's sixteen dwords.
struct DescriptorField {
  uint8_t byte;  // Of the dword.
  uint8_t shift;
  uint8_t width;

  constexpr uint32_t max() const { return static_cast<uint32_t>((uint64_t{1} << width) - 1); }
  bool operator==(const DescriptorField&) const = default;
};

// The fields of an AMDHSA kernel descriptor.
namespace kd {
inline constexpr DescriptorField kGroupSegmentFixedSize{0, 0, 32};
inline constexpr DescriptorField kPrivateSegmentFixedSize{4, 0, 32};
inline constexpr DescriptorField kKernargSize{8, 0, 32};

// COMPUTE_PGM_RSRC3, where the AGPRs share a file with the VGPRs
inline constexpr DescriptorField kAccumOffsetBlocks{44, 0, 6};
inline constexpr DescriptorField kTgSplit{44, 16, 1};

// COMPUTE_PGM_RSRC1
inline constexpr DescriptorField kVgprBlocks{48, 0, 6};
inline constexpr DescriptorField kSgprBlocks{48, 6, 4};
inline constexpr DescriptorField kFloatMode{48, 12, 8};  // The next four together: MODE's low byte.
inline constexpr DescriptorField kFloatRoundMode32{48, 12, 2};
inline constexpr DescriptorField kFloatRoundMode16And64{48, 14, 2};
inline constexpr DescriptorField kFloatDenormMode32{48, 16, 2};
inline constexpr DescriptorField kFloatDenormMode16And64{48, 18, 2};
inline constexpr DescriptorField kDx10Clamp{48, 21, 1};
inline constexpr DescriptorField kIeeeMode{48, 23, 1};
inline constexpr DescriptorField kFp16Overflow{48, 26, 1};

// COMPUTE_PGM_RSRC2
inline constexpr DescriptorField kPrivateSegmentWaveOffset{52, 0,
                                                           1};  // With architected scratch it takes no SGPR.
inline constexpr DescriptorField kUserSgprCount{52, 1, 5};
inline constexpr DescriptorField kWorkgroupIdX{52, 7, 1};
inline constexpr DescriptorField kWorkgroupIdY{52, 8, 1};
inline constexpr DescriptorField kWorkgroupIdZ{52, 9, 1};
inline constexpr DescriptorField kWorkgroupInfo{52, 10, 1};
inline constexpr DescriptorField kWorkitemId{52, 11, 2};  // 0: X; 1: X and Y; 2: X, Y and Z.
inline constexpr DescriptorField kExceptionEnables{52, 24, 7};

// The user SGPRs, in the order in which they are packed from s0.
inline constexpr DescriptorField kPrivateSegmentBuffer{56, 0, 1};
inline constexpr DescriptorField kDispatchPtr{56, 1, 1};
inline constexpr DescriptorField kQueuePtr{56, 2, 1};
inline constexpr DescriptorField kKernargSegmentPtr{56, 3, 1};
inline constexpr DescriptorField kDispatchId{56, 4, 1};
inline constexpr DescriptorField kFlatScratchInit{56, 5, 1};
inline constexpr DescriptorField kPrivateSegmentSize{56, 6, 1};
inline constexpr DescriptorField kUsesDynamicStack{56, 11, 1};
// The arguments that follow the other user SGPRs, in dwords.
inline constexpr DescriptorField kPreloadLength{56, 16, 7};
inline constexpr DescriptorField kPreloadOffset{56, 23, 9};
}  // namespace kd

// descriptor.get(kd::kUserSgprCount)
struct KernelDescriptor {
  static constexpr unsigned kSize = 64;
  static constexpr unsigned kEntryOffsetByte = 16;
  static constexpr unsigned kEntryAlignment = 256;
  static constexpr unsigned kAccumOffsetStep = 4;
  static constexpr unsigned kSgprsPerBlock = 8;

  std::array<uint8_t, kSize> bytes{};

  // What `.amdhsa_kernel` gives when nothing is set.
  static KernelDescriptor defaults() {
    KernelDescriptor descriptor;
    descriptor.set(kd::kFloatDenormMode16And64, 3);
    for (const DescriptorField field : {kd::kDx10Clamp, kd::kIeeeMode, kd::kWorkgroupIdX}) {
      descriptor.set(field, 1);
    }
    return descriptor;
  }

  uint32_t get(DescriptorField field) const {
    return load_bytes<uint32_t>(&bytes[field.byte]) >> field.shift & field.max();
  }
  void set(DescriptorField field, uint32_t value) {
    const uint32_t others = load_bytes<uint32_t>(&bytes[field.byte]) & ~(field.max() << field.shift);
    store_bytes(&bytes[field.byte], others | (value & field.max()) << field.shift);
  }

  // From the descriptor's own address to the first instruction.
  int64_t entry_offset() const { return load_bytes<int64_t>(&bytes[kEntryOffsetByte]); }

  // With the AGPRs, where they share the file.
  unsigned vgpr_count(const Target& target) const { return (get(kd::kVgprBlocks) + 1) * target.vgpr_granule; }
  // How many of those are VGPRs.
  unsigned accum_offset() const { return (get(kd::kAccumOffsetBlocks) + 1) * kAccumOffsetStep; }
  void set_accum_offset(unsigned vgprs) {
    set(kd::kAccumOffsetBlocks, vgprs == 0 ? 0 : (vgprs - 1) / kAccumOffsetStep);
  }
  // With VCC and the other extras, before rounding to the chip's granule.
  unsigned sgpr_count() const { return (get(kd::kSgprBlocks) + 1) * kSgprsPerBlock; }
  void set_register_counts(const Target& target, unsigned vgprs, unsigned sgprs) {
    set(kd::kVgprBlocks, vgprs == 0 ? 0 : (vgprs - 1) / target.vgpr_granule);
    set(kd::kSgprBlocks, sgprs == 0 ? 0 : (sgprs - 1) / kSgprsPerBlock);
  }

  // How many SGPRs the enabled user values fill. kd::kUserSgprCount may be larger.
  unsigned enabled_user_sgprs() const {
    const unsigned pairs = get(kd::kDispatchPtr) + get(kd::kQueuePtr) + get(kd::kKernargSegmentPtr) +
                           get(kd::kDispatchId) + get(kd::kFlatScratchInit);
    return 4 * get(kd::kPrivateSegmentBuffer) + 2 * pairs + get(kd::kPrivateSegmentSize) +
           get(kd::kPreloadLength);
  }

  bool operator==(const KernelDescriptor&) const = default;
};

}  // namespace gcn::isa
