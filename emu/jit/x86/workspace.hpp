// Where compiled code keeps things.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <unordered_map>

#include <asmjit/x86.h>

#include "emu/jit/helpers/octets.hpp"
#include "emu/jit/helpers/runtime.hpp"
#include "emu/jit/ir/arena.hpp"

namespace gcn::emu::jit {

namespace x86 = asmjit::x86;
namespace Inst = x86::Inst;

/// Values of MXCSR. All exception flags are set, since some CPUs stall when one is first raised.
inline constexpr uint32_t kKeepDenormals = 0x1fbf;
inline constexpr uint32_t kFlushDenormals = 0x9fff;

/// The registers that a chunk of lanes is worked on in.
struct HostVectors {
  bool avx512 = false;

  unsigned lanes() const { return avx512 ? 16 : 8; }
  uint32_t bytes() const { return lanes() * sizeof(uint32_t); }
  uint32_t registers() const { return avx512 ? 32 : 16; }
  x86::Vec vector(uint32_t id) const { return avx512 ? x86::Vec(x86::zmm(id)) : x86::Vec(x86::ymm(id)); }
  x86::Vec half_vector(uint32_t id) const { return avx512 ? x86::Vec(x86::ymm(id)) : x86::Vec(x86::xmm(id)); }
};

/// How much is stored of a value that repeats every 64 bits: all that AVX2 reads. AVX-512 broadcasts it.
inline constexpr uint32_t kRepeatingBytes = 32;

/// The arrays have room for a region of the greatest length. Their pages are touched only as far as needed.
struct Workspace {
  struct alignas(64) Cell : std::array<uint32_t, 16> {};

  Runtime runtime;
  /// Code that all regions share: see x86_back_end.cpp.
  const void* find_buffer = nullptr;
  const void* pass_turn = nullptr;
  const void* run_step = nullptr;
  std::array<uint64_t, 256> lane_bytes = kLaneBytes;

  /// For scalars that are spilled.
  std::array<uint64_t, 16384 + 40> qwords;
  /// For a loop's uniform values and spills.
  std::array<Cell, 8192 + 16> cells;
  /// The first are for lanes on their way from one stage to another. The others hold Tables.
  static constexpr uint32_t kFirstTable = 4096;
  std::array<Lanes, kFirstTable + 16384> slots;
};

// These live across regions and calls.
inline constexpr x86::Gpq kWaveRegister = x86::rbx;
inline constexpr x86::Gpq kVgprRegister = x86::rbp;
inline constexpr x86::Gpq kWorkspaceRegister = x86::r12;
// In a loop, the number of the chunk's first lane. Elsewhere this and rax are free within one node.
inline constexpr x86::Gpq kFirstLane = x86::rcx;

inline x86::Mem wave_field(size_t offset, uint32_t bytes) {
  return x86::ptr(kWaveRegister, static_cast<int32_t>(offset), bytes);
}
inline x86::Mem workspace_field(size_t offset, uint32_t bytes = sizeof(uint64_t)) {
  return x86::ptr(kWorkspaceRegister, static_cast<int32_t>(offset), bytes);
}
static_assert(offsetof(Workspace, runtime) == 0);

/// Throws std::logic_error past the end of the array.
template <class Array>
x86::Mem workspace_element(size_t array, size_t index, uint32_t bytes) {
  if (index >= std::tuple_size_v<Array>)
    throw std::logic_error("a region needs more than the JIT's workspace holds");
  return workspace_field(array + index * sizeof(typename Array::value_type), bytes);
}

/// A VGPR or a slot.
struct LanesHome {
  bool is_slot = false;
  uint32_t index = 0;

  x86::Mem address() const {
    return is_slot ? workspace_element<decltype(Workspace::slots)>(offsetof(Workspace, slots), index, 0)
                   : x86::ptr(kVgprRegister, static_cast<int32_t>(index * sizeof(Lanes)));
  }
  uint64_t number() const { return uint64_t{index} << 1 | (is_slot ? 1 : 0); }
  static LanesHome of(uint64_t number) { return {(number & 1) != 0, static_cast<uint32_t>(number >> 1)}; }
};

/// Copies of the patterns that loops read, where an instruction needs no register to reach them.
class Tables {
 public:
  Tables(Workspace& workspace, Patterns& patterns) : workspace_(workspace), patterns_(patterns) {}

  /// Whether any region can still have all that it needs.
  bool has_room() const { return homes_.size() < (workspace_.slots.size() - Workspace::kFirstTable) / 2; }
  LanesHome home_of(const Pattern& pattern) {
    const auto [known, is_new] = homes_.try_emplace(&pattern, Workspace::kFirstTable + homes_.size());
    if (is_new) workspace_.slots.at(known->second) = pattern.lanes;
    return {true, known->second};
  }
  template <class ValueOf>
  LanesHome make(ValueOf value_of) {
    return home_of(patterns_.make(value_of));
  }
  Patterns& patterns() const { return patterns_; }

 private:
  Workspace& workspace_;
  Patterns& patterns_;
  std::unordered_map<const Pattern*, uint32_t> homes_;
};

}  // namespace gcn::emu::jit
