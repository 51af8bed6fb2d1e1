// Where compiled code keeps things.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include <asmjit/x86.h>

#include "emu/jit/helpers/lane_masks.hpp"
#include "emu/jit/helpers/recent_buffer.hpp"
#include "emu/jit/x86/link.hpp"
#include "emu/semantics/step.hpp"
#include "emu/state/workgroup.hpp"

namespace gcn::emu::jit {

namespace x86 = asmjit::x86;
namespace Inst = x86::Inst;

/// Values of MXCSR. All exception flags are set, since some CPUs stall when one is first raised.
enum class HostFloatMode : uint32_t { keep_denormals = 0x1fbf, flush_denormals = 0x9fff };

/// The registers that a chunk of lanes is worked on in.
struct HostVectors {
  bool avx512 = false;

  static HostVectors of(const StepSettings& settings) { return {settings.simd >= HostSimd::avx512}; }

  unsigned lanes() const { return avx512 ? 16 : 8; }
  uint32_t bytes() const { return lanes() * sizeof(uint32_t); }
  x86::Vec vector(uint32_t id) const { return avx512 ? x86::Vec(x86::zmm(id)) : x86::Vec(x86::ymm(id)); }
  x86::Vec half_vector(uint32_t id) const { return avx512 ? x86::Vec(x86::ymm(id)) : x86::Vec(x86::xmm(id)); }
};

/// How much is stored of a value that repeats every 64 bits: all that AVX2 reads. AVX-512 broadcasts it.
inline constexpr uint32_t kRepeatingBytes = 32;

/// The code that all blocks share.
struct Routines {
  /// Returns to the interpreter, at the Link in rax unless a fused load has faulted.
  const void* leave = nullptr;
  /// See emit_base_reader.
  const void* read_bases = nullptr;
  const void* read_equal_bases = nullptr;
  const void* release_barrier = nullptr;
};

/// What compiled code needs of a Workgroup to pass the turn among its waves.
struct Turns {
  Wave* first = nullptr;
  /// Null while compiled code must not pass the turn.
  Wave* last = nullptr;
  /// The wave that had the turn when compiled code was left.
  Wave* current = nullptr;
  /// Where the waves are expected to begin their turns.
  Link* resume_point = nullptr;
  int64_t group_turn_left = 0;
  uint64_t barriers_passed = 0;
  std::array<Lanes*, kMostWavesInGroup> vgprs{};
};

/// What is known of the strides of one wave's VGPRs, so that a loop need not test them at each pass.
/// An entry is valid while the VGPR has its bit in Wave::vgprs_with_known_strides: from a test until the next
/// write, or until compiled code is left. Only the first 64 VGPRs have bits.
struct alignas(64) KnownStrides {
  static constexpr unsigned kWithBits = 64;

  /// Which strides they have, by their number in StridedStorage.
  std::array<uint16_t, kWithBits> strides;
  alignas(32) std::array<std::array<uint32_t, 8>, isa::kVectorFileSize> bases;
};

/// The working memory of compiled code.
struct Workspace {
  using Slot = std::array<uint32_t, 16>;
  static constexpr size_t kSlots = 1024;
  static constexpr size_t kRecentBuffers = 2048;

  const Surroundings* surroundings = nullptr;
  HostFloatMode float_mode = HostFloatMode::keep_denormals;

  /// Copied from the surroundings for each turn.
  std::byte* lds = nullptr;
  uint64_t lds_size = 0;
  /// Set before each loop that needs it.
  uint64_t lds_size_under_m0 = 0;
  /// The distance from v0 to the private frame that a loop uses, so that one register reaches both.
  ptrdiff_t to_scratch = 0;
  /// Set to a VGPR whose lanes did not have the guessed strides. GuardFailures reads and clears it.
  const Lanes* stray_input = nullptr;

  Turns turns;
  /// That of the current wave.
  KnownStrides* known = nullptr;

  /// See emit_call_of_interpreter, and FusedLoad::interpret.
  const void* call_interpreter = nullptr;
  alignas(64) std::array<Slot, 2> exchange;
  std::array<Slot, 32> saved_vectors;

  /// For broadcast scalars, values that are computed before a loop, and spills.
  std::array<Slot, kSlots> slots;
  /// They follow the slots directly, so that a node of the form `slot` can read their high dwords.
  std::array<RecentBuffer, kRecentBuffers> recent_buffers;
  std::array<uint64_t, 256> lane_bytes = kLaneBytes;
  std::array<KnownStrides, kMostWavesInGroup> known_strides;
};

/// The offset in the workspace of the size that bounds an access of LDS.
inline size_t lds_size_field(bool limited_by_m0) {
  return limited_by_m0 ? offsetof(Workspace, lds_size_under_m0) : offsetof(Workspace, lds_size);
}

inline size_t recent_buffer_field(size_t number, size_t field) {
  return offsetof(Workspace, recent_buffers) + number * sizeof(RecentBuffer) + field;
}

/// The offset in a wave's KnownStrides of the bases of a VGPR.
inline int32_t known_bases_field(size_t vgpr) {
  return static_cast<int32_t>(offsetof(KnownStrides, bases) + vgpr * sizeof(KnownStrides::bases[0]));
}
static_assert(sizeof(RecentBuffer) == sizeof(Workspace::Slot) &&
              offsetof(Workspace, recent_buffers) == offsetof(Workspace, slots) + sizeof(Workspace::slots));

// These live across blocks and calls. All other registers are free between instructions.
inline constexpr x86::Gpq kWaveRegister = x86::rbx;
inline constexpr x86::Gpq kVgprRegister = x86::rbp;
inline constexpr x86::Gpq kWorkspaceRegister = x86::r12;

inline x86::Mem wave_field(size_t offset, uint32_t bytes) {
  return x86::ptr(kWaveRegister, static_cast<int32_t>(offset), bytes);
}
inline x86::Mem scalar_register(unsigned first, unsigned dwords) {
  return wave_field(offsetof(Wave, sgpr) + first * sizeof(uint32_t), dwords * sizeof(uint32_t));
}
inline x86::Mem scc_field() { return wave_field(offsetof(Wave, scc), 1); }
inline x86::Mem workspace_field(size_t offset, uint32_t bytes) {
  return x86::ptr(kWorkspaceRegister, static_cast<int32_t>(offset), bytes);
}
inline x86::Mem known_strides_pointer() { return workspace_field(offsetof(Workspace, known), sizeof(void*)); }
inline x86::Mem workspace_slot(size_t slot, uint32_t bytes) {
  return workspace_field(offsetof(Workspace, slots) + slot * sizeof(Workspace::Slot), bytes);
}

}  // namespace gcn::emu::jit
