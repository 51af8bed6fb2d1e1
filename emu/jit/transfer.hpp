// Short cuts for the common memory instructions, which compiled code calls.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "emu/semantics/scalar/operand.hpp"
#include "emu/semantics/step.hpp"
#include "emu/state/workgroup.hpp"

namespace gcn::emu::jit {

/// A memory instruction, reduced to what its short cut needs.
struct Transfer {
  /// Carries out the instruction if all its lanes are aligned and in range. Otherwise it changes nothing and
  /// gives false: clamping, rounding and faults are the interpreter's business.
  using Attempt = bool (*)(const Transfer&, Wave&, const Surroundings&);

  enum class Space : uint8_t { global, lds, scratch };

  static constexpr uint32_t kM0LimitBits = 0x1ffff;
  /// In the fourth dword of a descriptor.
  static constexpr uint32_t kDataFormatBits = 0xf << 15;
  static constexpr uint32_t kAddTidBit = 1 << 23;

  /// Null for a scalar load, which compiled code makes itself.
  Attempt attempt = nullptr;
  Space space = Space::global;
  /// VGPRs, but for the destination of a scalar load.
  uint16_t address = 0;
  uint16_t destination = 0;
  uint16_t data = 0;
  /// From the VGPR of one repeat of a store to that of the next.
  int16_t data_step = 1;
  /// Of a scalar base address or a descriptor.
  uint16_t base = 0;
  /// A constant or one SGPR.
  ScalarSource scalar_offset;
  int32_t offset = 0;

  /// A store is made this many times, at the first displacements.
  uint32_t repeats = 1;
  /// Where each dword lies, in bytes from the lane's address plus `offset`, and where the last one ends.
  std::array<uint32_t, 4> displacements{0, 4, 8, 12};
  uint32_t extent = 0;
  /// Bits that must be clear in an address.
  uint32_t alignment = 0;

  bool has_address = false;
  bool has_base = false;
  bool has_descriptor = false;
  bool returns = false;
  /// LDS.
  bool limited_by_m0 = false;
  bool address_wraps = false;
  /// The high half of the second dword, and the fourth dword, of the runtime's descriptor for scratch.
  std::array<uint32_t, 2> scratch_descriptor{};

  /// By wave of a workgroup: where it went last time. Only prefetching goes by this.
  mutable std::array<uint32_t, kMostWavesInGroup> last_leads{};

  uint32_t scalar_offset_of(const Wave& wave) const {
    const bool is_constant = scalar_offset.kind == ScalarSource::Kind::constant;
    return is_constant ? static_cast<uint32_t>(scalar_offset.constant) : wave.sgpr[scalar_offset.index];
  }
};

/// The registers of the instruction must be in range.
std::optional<Transfer> plan_transfer(const isa::Instruction& instruction, const StepSettings& settings);

}  // namespace gcn::emu::jit
