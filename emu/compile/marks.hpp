// What machine code has lost of the source, put back for --check.
//
// A checked build has a second code object, its marked twin. Marks go into that before it is optimised. In
// machine code each is an `s_nop`, or a mere label, at which the values that it needs are in known registers.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace gcn::emu {

/// The comments list the operands.
enum class MarkKind : uint8_t {
  /// The index, and the MarkedArray. In the mark's lanes the index is not below `size`.
  subscript,
  /// The offset in bytes, the MarkedArray, and the bytes accessed. In its lanes that may leave the array.
  extent,
  /// In its lanes the divisor is 0.
  division,
  /// The register that stands for the first value of a variable.
  unset,
  /// The fence flags. The first is for the workgroup, and the others for a wave or a work-item.
  barrier,
  sub_group_barrier,
  fence,
  /// See CopyOperand. `size` is that of an element, and `is_store` means from local to global memory.
  copy,
  /// The event that the next `wait` waits for. None stands for all.
  awaited_event,
  wait,
  // These are labels. The instructions from one of the first three to the next `end` make the access.
  /// The memory order.
  atomic,
  volatile_access,
  copy_access,
  end,
};

constexpr bool is_label(MarkKind kind) { return kind >= MarkKind::atomic; }

enum CopyOperand : uint8_t {
  kCopyLocal,
  kCopyGlobalLow,
  kCopyGlobalHigh,
  kCopyCount,
  kCopyStride,
  kCopyEvent
};

/// Set in each event that a copy gives.
inline constexpr uint32_t kEventBit = 1U << 31;

// As OpenCL C numbers them.
inline constexpr uint32_t kLocalFence = 1;
inline constexpr uint32_t kGlobalFence = 2;
enum class MemoryOrder : uint8_t {
  relaxed = 0,
  acquire = 2,
  release = 3,
  acquire_release = 4,
  sequential = 5
};

enum class SourceSpace : uint8_t { global, local, own };

struct MarkOperand {
  bool is_constant = true;
  /// Otherwise the number of a VGPR.
  uint32_t value = 0;
};

struct Mark {
  static constexpr uint32_t kActiveLanes = UINT32_MAX;

  MarkKind kind = MarkKind::end;
  /// Of the array or the variable, as the source has it: "tile[]" is a row, "node.key" a member.
  std::string name;
  uint32_t size = 0;
  SourceSpace space = SourceSpace::global;
  bool is_store = false;
  /// For a barrier or a copy: work-items that do not reach it may merely have ended.
  bool may_be_left_early = false;

  /// The same for all that the optimiser has made of one mark.
  uint32_t number = 0;
  uint64_t address = 0;
  /// The first of two SGPRs that hold the lanes concerned.
  uint32_t lanes = kActiveLanes;
  std::vector<MarkOperand> operands;
};

/// A variable that pointers may lead into. Marks count these from 1, and 0 stands for an unknown one.
struct MarkedArray {
  static constexpr uint32_t kNoArgument = UINT32_MAX;

  std::string name;
  SourceSpace space = SourceSpace::global;
  /// In bytes. For a kernel's `local` argument, the launch decides.
  uint32_t size = 0;
  uint32_t argument = kNoArgument;
};

}  // namespace gcn::emu
