// The structures and constants that HIP programs pass, laid out as HIP 5, 6 and 7 have them. They are
// declared here so that building needs no ROCm; the tests compile programs against AMD's own headers.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace gcn::hip {

/// 5, 6 or 7: that of the soname by which the program has loaded this library.
int major_version();

class Event;
class Stream;
struct Function;
struct Graph;

struct Size3 {
  uint32_t x;
  uint32_t y;
  uint32_t z;
};

/// A place or an extent: bytes in a row, rows, slices.
struct Position {
  size_t x;
  size_t y;
  size_t z;
};

struct PitchedPointer {
  void* pointer;
  size_t pitch;
  size_t width;
  size_t height;
};

enum class CopyKind : int {
  host_to_host,
  host_to_device,
  device_to_host,
  device_to_device,
  by_pointers,
  device_to_device_without_units = 1024,
};

/// hipMemcpy3DParms. Every copy is described as one.
struct CopyParameters {
  void* source_array;
  Position source_position;
  PitchedPointer source;
  void* destination_array;
  Position destination_position;
  PitchedPointer destination;
  Position extent;
  CopyKind kind;
};

enum class MemoryType : uint8_t { unregistered, host, device, managed, array, unified };
/// HIP 6 renumbered them.
int number_of(MemoryType type);

/// One side of hip_Memcpy2D.
struct DriverCopySide2D {
  size_t x;
  size_t y;
  int memory_type;
  void* host;
  void* device;
  void* array;
  size_t pitch;
};

struct DriverCopy2D {
  DriverCopySide2D source;
  DriverCopySide2D destination;
  size_t width;
  size_t height;
};

/// HIP_MEMCPY3D. Its numbers have 32 bits in HIP 5, and 64 later.
template <class Number>
struct DriverCopy3D {
  struct Side {
    Number x;
    Number y;
    Number z;
    Number level;
    int memory_type;
    void* host;
    void* device;
    void* array;
    Number pitch;
    Number height;
  };

  Side source;
  Side destination;
  Number width;
  Number height;
  Number depth;
};
static_assert(sizeof(DriverCopy3D<uint32_t>) == 128 && sizeof(DriverCopy3D<size_t>) == 184);

struct FillParameters {
  void* destination;
  unsigned element_size;
  size_t height;
  size_t pitch;
  unsigned value;
  /// In elements.
  size_t width;
};

struct HostFunctionParameters {
  void (*function)(void*);
  void* data;
};

struct KernelParameters {
  Size3 block;
  void** extra;
  const void* function;
  Size3 grid;
  void** arguments;
  unsigned dynamic_lds;
};

struct PointerAttributes {
  int memory_type;
  int device;
  void* device_pointer;
  void* host_pointer;
  int is_managed;
  unsigned flags;
};

struct FunctionAttributes {
  int binary_version;
  int cache_mode;
  size_t constant_bytes;
  size_t private_bytes;
  int most_dynamic_lds;
  int most_threads;
  int registers;
  int preferred_carveout;
  int ptx_version;
  size_t lds_bytes;
};

struct MemoryLocation {
  static constexpr int kDevice = 1;

  int type;
  int id;
};

struct AccessDescription {
  MemoryLocation location;
  int flags;
};

struct PoolProperties {
  int allocation_type;
  int handle_types;
  MemoryLocation location;
  void* windows_attributes;
  size_t most_bytes;
  std::array<unsigned char, 56> reserved;
};

struct AllocationParameters {
  PoolProperties pool;
  const AccessDescription* access;
  size_t access_count;
  size_t bytes;
  void* pointer;
};

/// The value of an attribute of a launch or a kernel node. HIP 5 has only the first half.
using AttributeValue = std::array<int, 16>;

struct LaunchAttribute {
  static constexpr int kAccessWindow = 1;
  static constexpr int kCooperative = 2;
  static constexpr int kPriority = 8;

  int id;
  alignas(8) AttributeValue value;
};

}  // namespace gcn::hip
