// How the lanes of a memory instruction find their addresses. The interpreter, compiled code and the checker
// all take it from here, and none of them may restate it.
#pragma once

#include <array>
#include <cstdint>

#include "emu/semantics/memory/descriptors.hpp"
#include "emu/semantics/scalar/operand.hpp"
#include "emu/semantics/step.hpp"

namespace gcn::emu {

/// What the sum of an instruction's address operands means.
enum class AddressForm : uint8_t {
  /// An offset in the workgroup's LDS, or in GDS.
  data_share,
  /// A guest address: flat_*, global_*, s_*, and buffer_* with addr64.
  pointer,
  /// An offset in the work-item's private memory, which FLAT_SCRATCH locates: scratch_*.
  private_segment,
  /// An offset that a descriptor places and checks (see BufferAddressing), from `scalar_part` on.
  buffer,
};

/// The bits of M0 that limit LDS, on chips where it does.
inline constexpr uint32_t kM0LdsLimitBits = 0x1ffff;
inline constexpr uint32_t kNoM0Limit = UINT32_MAX;

/// All that follows from the instruction and the chip. Registers that are out of range are already v0 and s0.
struct LaneAddressing {
  AddressForm form = AddressForm::pointer;
  /// The lane's own part is in this many VGPRs: 0, 1 or 2.
  uint8_t vgpr_count = 0;
  /// The scalar base has this many bits: 0, 32, 64, or kDescriptorAddressBits.
  uint8_t base_bits = 0;
  /// The sum wraps around at this width.
  uint8_t address_bits = 64;
  uint16_t vgpr = 0;
  uint16_t base = 0;
  /// The hardware rounds an address down to a multiple of this.
  uint8_t alignment = 1;
  bool limited_by_m0 = false;
  /// A load or store that goes past the caches, as compilers ask for volatile and atomic objects.
  bool coherent = false;
  /// It loads, stores or updates bytes at `lane_address`, with no format between, and has no other effect on
  /// them as long as all lanes are aligned and in range. Compiled code takes only such instructions.
  bool is_direct = false;
  /// read2 and write2 have two, and each its own offset.
  uint8_t parts = 1;
  ScalarSource scalar_offset;
  std::array<int64_t, 2> offsets{};
  /// For the form `buffer`: how to tell the runtime's descriptor for private memory.
  ScratchDescriptorBits scratch_descriptor;

  bool has_descriptor() const { return base_bits == kDescriptorAddressBits; }
  bool wraps_as_dword() const { return address_bits == 32; }
  /// A lane whose LDS address is this or more is dropped.
  uint32_t lds_limit(const Wave& wave) const {
    return limited_by_m0 ? wave.m0() & kM0LdsLimitBits : kNoM0Limit;
  }
};

/// Not for images, whose addresses are coordinates.
LaneAddressing addressing_of(const isa::Instruction& instruction, const StepSettings& settings);
bool is_coherent(const isa::Instruction& instruction);

// The address is written once, for any machine `m`, as the ALU operations are. A machine has:
//   constant(number), scalar(source), sgprs(first, bits)   values that are the same in all lanes
//   vgprs(first, count)                                     the lanes' own, or 0 for a count of 0
//   add(a, b)                                               in 64 bits; `b` is the same in all lanes
//   low_bits(value, count)
// WaveMachine below computes with a wave's registers. The JIT has a machine that builds nodes instead.

template <class Machine>
auto scalar_part(Machine& m, const LaneAddressing& addressing) {
  const auto offset = m.scalar(addressing.scalar_offset);
  return addressing.base_bits != 0 ? m.add(offset, m.sgprs(addressing.base, addressing.base_bits)) : offset;
}

template <class Machine>
auto lane_part(Machine& m, const LaneAddressing& addressing, int64_t offset) {
  return m.add(m.vgprs(addressing.vgpr, addressing.vgpr_count), m.constant(offset));
}

/// Before any rounding. `offset` is one of `addressing.offsets`, plus any distance into the access.
template <class Machine>
auto lane_address(Machine& m, const LaneAddressing& addressing, int64_t offset) {
  auto sum = lane_part(m, addressing, offset);
  if (addressing.form != AddressForm::buffer) sum = m.add(sum, scalar_part(m, addressing));
  return m.low_bits(sum, addressing.address_bits);
}

constexpr uint64_t mask_of_bits(unsigned count) { return UINT64_MAX >> (64 - count); }

/// The addresses of all lanes of a wave, with the sum not yet carried out.
struct WaveAddresses {
  static constexpr Lanes kZeros{};

  uint64_t origin = 0;
  const Lanes* low = &kZeros;
  const Lanes* high = &kZeros;
  uint64_t mask = UINT64_MAX;

  uint64_t operator[](unsigned lane) const {
    return (origin + ((*low)[lane] | uint64_t{(*high)[lane]} << 32)) & mask;
  }
  void copy_to(std::array<uint64_t, kWaveSize>& addresses) const {
    const WaveAddresses unaliased = *this;
    for (unsigned lane = 0; lane < kWaveSize; ++lane) addresses[lane] = unaliased[lane];
  }
};

struct WaveMachine {
  const Wave& wave;

  static uint64_t constant(int64_t number) { return static_cast<uint64_t>(number); }
  uint64_t scalar(const ScalarSource& source) const { return static_cast<uint32_t>(source.read(wave)); }
  uint64_t sgprs(unsigned first, unsigned bits) const {
    // Dword by dword, since the host cannot forward two stores to one load.
    const uint64_t high = bits > 32 ? wave.sgpr[first + 1] & mask_of_bits(bits - 32) : 0;
    return wave.sgpr[first] + (high << 32);
  }
  WaveAddresses vgprs(unsigned first, unsigned count) const {
    return {.low = count >= 1 ? &wave.vgpr[first] : &WaveAddresses::kZeros,
            .high = count == 2 ? &wave.vgpr[first + 1] : &WaveAddresses::kZeros};
  }
  static uint64_t add(uint64_t a, uint64_t b) { return a + b; }
  static WaveAddresses add(const WaveAddresses& a, uint64_t b) { return {a.origin + b, a.low, a.high}; }
  static WaveAddresses low_bits(const WaveAddresses& value, unsigned count) {
    return {value.origin, value.low, value.high, mask_of_bits(count)};
  }
};

inline WaveAddresses addresses_of(const Wave& wave, const LaneAddressing& addressing, int64_t offset) {
  const WaveMachine machine{wave};
  return lane_address(machine, addressing, offset);
}

/// Whether a `pointer` goes where `lane_address` says. Else its descriptor drops or moves it.
inline bool is_linear(const Wave& wave, const LaneAddressing& addressing) {
  return !addressing.has_descriptor() || is_linear_descriptor(&wave.sgpr[addressing.base]);
}

}  // namespace gcn::emu
