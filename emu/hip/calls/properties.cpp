// What the device says of itself.
#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <map>

#include "emu/hip/abi.hpp"
#include "emu/hip/allocation.hpp"
#include "emu/hip/device.hpp"
#include "isa/codec/target_id.hpp"
#include "isa/support/bytes.hpp"

namespace gcn::hip {
namespace {

/// clock64() counts a wave's instructions. At this rate, in kHz, a kernel that waits for a time takes about
/// that.
constexpr uint64_t kClockRate = 100'000;
constexpr uint64_t kLargestInt = INT32_MAX;
constexpr int kNone = -1;
/// "gcnemu00"
constexpr uint64_t kUuidHalf = 0x3030'756d'656e'6367;

struct Property {
  /// Its hipDeviceAttribute_t, and its offsets in hipDeviceProp_t of HIP 5 and from HIP 6 on.
  int attribute;
  int old_offset;
  int new_offset;
  uint64_t value;
  size_t bytes = sizeof(int);
};

/// All that are not 0. The comments are the members' names.
std::vector<Property> device_properties() {
  const isa::Target& chip = device().target();
  const isa::IsaVersion version = isa::TargetId(chip).version();
  const uint64_t memory = host::Runtime::get().settings().global_memory_for_hip();
  const uint64_t lds = device().max_group_lds();
  const uint64_t registers = uint64_t{chip.vgprs_per_simd} * emu::kWaveSize * emu::kSimdsPerUnit;
  const uint64_t waves = uint64_t{chip.waves_per_simd} * emu::kSimdsPerUnit;
  constexpr uint64_t kArchitectureBits =
      0x97ff;  // All but funnel shifts, more barriers, surfaces and nested launches.
  constexpr size_t kWide = sizeof(size_t);
  return {
      {kNone, kNone, 256, kUuidHalf, kWide},         // uuid
      {kNone, kNone, 264, kUuidHalf, kWide},         // uuid
      {84, 256, 288, memory, kWide},                 // totalGlobalMem
      {74, 264, 296, lds, kWide},                    // sharedMemPerBlock
      {75, kNone, 696, lds, kWide},                  // sharedMemPerBlockOptin
      {76, kNone, 640, chip.lds_per_unit, kWide},    // sharedMemPerMultiprocessor
      {10002, 376, 1416, chip.lds_per_unit, kWide},  // maxSharedMemoryPerMultiProcessor
      {71, 272, 304, registers},                     // regsPerBlock
      {72, kNone, 648, registers},                   // regsPerMultiprocessor
      {87, 276, 308, emu::kWaveSize},                // warpSize
      {58, 712, 312, kLargestInt, kWide},            // memPitch
      {56, 280, 320, emu::kMaxGroupItems},           // maxThreadsPerBlock
      {26, 284, 324, emu::kMaxGroupItems},           // maxThreadsDim[0]
      {27, 288, 328, emu::kMaxGroupItems},           // maxThreadsDim[1]
      {28, 292, 332, emu::kMaxGroupItems},           // maxThreadsDim[2]
      {29, 296, 336, kLargestInt},                   // maxGridSize[0]
      {30, 300, 340, 65536},                         // maxGridSize[1]
      {31, 304, 344, 65536},                         // maxGridSize[2]
      {57, 344, 624, waves * emu::kWaveSize},        // maxThreadsPerMultiProcessor
      {25, kNone, 712, waves},                       // maxBlocksPerMultiProcessor
      {63, 336, 388, device().compute_units()},      // multiProcessorCount
      {5, 308, 348, kClockRate},                     // clockRate
      {10000, 352, 1424, kClockRate},                // clockInstructionRate
      {60, 312, 608, kClockRate},                    // memoryClockRate
      {59, 316, 612, 512},                           // memoryBusWidth
      {19, 340, 616, 1 << 20},                       // l2CacheSize
      {83, 320, 352, kLargestInt, kWide},            // totalConstMem
      {23, 328, 360, version.major_number},          // major
      {61, 332, 364, version.minor_number},          // minor
      {10003, 392, kNone,
       version.major_number * 100 + version.minor_number * 10 + version.stepping},  // gcnArch
      {kNone, 356, 1428, kArchitectureBits},                                        // arch
      {81, 720, 368, 256, kWide},                                                   // textureAlignment
      {82, 728, 376, kPitchAlignment, kWide},                                       // texturePitchAlignment
      {2, kNone, 600, 1},                                                           // asyncEngineCount
      {3, 388, 400, 1},                                                             // canMapHostMemory
      {4, kNone, 684, 1},   // canUseHostPointerForRegisteredMem
      {8, 360, 576, 1},     // concurrentKernels
      {9, 780, 676, 1},     // concurrentManagedAccess
      {10, 656, 688, 1},    // cooperativeLaunch
      {12, kNone, 384, 1},  // deviceOverlap
      {13, 776, 708, 1},    // directManagedMemAccessFromHost
      {14, kNone, 632, 1},  // globalL1CacheSupported
      {15, kNone, 664, 1},  // hostNativeAtomicSupported
      {20, kNone, 636, 1},  // localL1CacheSupported
      {24, 772, 652, 1},    // managedMemory
      {78, kNone, 628, 1},  // streamPrioritiesSupported
      {85, kNone, 604, 1},  // unifiedAddressing
      {88, kNone, 744, 1},  // memoryPoolsSupported
      {90, kNone, 728, 1},  // hostRegisterSupported
      // These are only attributes.
      {10013, kNone, kNone, 1},                         // CanUseStreamWaitValue
      {10015, kNone, kNone, device().compute_units()},  // PhysicalMultiProcessorCount
      {10016, kNone, kNone, 1},                         // FineGrainSupport
      {10017, kNone, kNone, kClockRate},                // WallClockRate
      {10018, kNone, kNone, 1},                         // NumberOfXccs
      {10019, kNone, kNone, chip.vgprs_per_simd},       // MaxAvailableVgprsPerThread
  };
}

std::string device_name() {
  return fmt::format("gcnemu {} ({})", device().target().name, device().target().chip);
}

void copy_text(const std::string& text, char* to, size_t room) { to[text.copy(to, room - 1)] = '\0'; }

struct Layout {
  size_t size;
  size_t architecture_name;
  int Property::* offset;
};

Status give_properties(const char* name, char* properties, int number, const Layout& layout) {
  return call(name, [&] {
    constexpr size_t kNameRoom = 256;
    given(properties);
    check_device(number);
    std::memset(properties, 0, layout.size);
    copy_text(device_name(), properties, kNameRoom);
    const isa::TargetId id(device().target(), {isa::FeatureSetting::off, isa::FeatureSetting::off});
    copy_text(id.name(), properties + layout.architecture_name, kNameRoom);
    for (const Property& property : device_properties()) {
      if (property.*layout.offset != kNone)
        std::memcpy(properties + property.*layout.offset, &property.value, property.bytes);
    }
  });
}

}  // namespace

GCN_HIP_CALL hipGetDeviceProperties(char* properties, int number) {
  return give_properties(__func__, properties, number, {792, 396, &Property::old_offset});
}
GCN_HIP_SYNONYM(hipGetDevicePropertiesR0000, hipGetDeviceProperties);

GCN_HIP_CALL hipGetDevicePropertiesR0600(char* properties, int number) {
  return give_properties(__func__, properties, number, {1472, 1160, &Property::new_offset});
}

GCN_HIP_CALL hipDeviceGetAttribute(int* value, int attribute, int number) {
  return call(__func__, [&] {
    constexpr int kLastOfCuda = 91;
    constexpr int kFirstOfAmd = 10'000;
    constexpr int kLastOfAmd = 10'020;
    given(value);
    check_device(number);
    require(
        (attribute >= 0 && attribute <= kLastOfCuda) || (attribute >= kFirstOfAmd && attribute <= kLastOfAmd),
        Status::InvalidValue, "there is no attribute {}", attribute);
    // These two are pointers to registers that flush a card's cache.
    if (attribute == 10'005 || attribute == 10'006) return store_bytes(value, uintptr_t{0});
    const std::vector<Property> all = device_properties();
    const auto found = std::ranges::find(all, attribute, &Property::attribute);
    *value = found != all.end() ? static_cast<int>(std::min(found->value, kLargestInt)) : 0;
  });
}

GCN_HIP_CALL hipDeviceGetName(char* name, int room, int number) {
  return call(__func__, [&] {
    check_device(number);
    require(name != nullptr && room > 0, Status::InvalidValue, "there is no room for the name");
    copy_text(device_name(), name, room);
  });
}

GCN_HIP_CALL hipDeviceGetUuid(std::array<char, 16>* id, int number) {
  return call(__func__, [&] {
    check_device(number);
    std::memcpy(given(id).data(), &kUuidHalf, sizeof kUuidHalf);
    std::memcpy(id->data() + sizeof kUuidHalf, &kUuidHalf, sizeof kUuidHalf);
  });
}

GCN_HIP_CALL hipDeviceComputeCapability(int* major, int* minor, int number) {
  return call(__func__, [&] {
    check_device(number);
    const isa::IsaVersion version = isa::TargetId(device().target()).version();
    given(major) = static_cast<int>(version.major_number);
    given(minor) = static_cast<int>(version.minor_number);
  });
}

GCN_HIP_CALL hipDeviceTotalMem(size_t* bytes, int number) {
  return call(__func__, [&] {
    check_device(number);
    given(bytes) = host::Runtime::get().settings().global_memory_for_hip();
  });
}

GCN_HIP_CALL hipMemGetInfo(size_t* free, size_t* total) {
  return call(__func__, [&] {
    const uint64_t memory = host::Runtime::get().settings().global_memory_for_hip();
    if (free != nullptr) *free = memory - allocated_bytes();
    if (total != nullptr) *total = memory;
  });
}

}  // namespace gcn::hip
