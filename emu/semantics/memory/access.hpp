// The record that every memory instruction makes, and all that tools see of it.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "emu/state/lanes.hpp"
#include "isa/codec/operation.hpp"
#include "isa/codec/register_use.hpp"

namespace gcn::emu {

enum class Space : uint8_t { lds, gds, global, scratch };
enum class AccessKind : uint8_t { load, store, atomic };

constexpr std::string_view noun_for(AccessKind kind) {
  if (kind == AccessKind::atomic) return "atomic";
  return kind == AccessKind::load ? "load" : "store";
}

/// How the addresses of `Access::lanes` relate. A single lane counts as uniform.
enum class AddressPattern : uint8_t {
  scattered,
  uniform,
  /// Lane n + 1 is `Access::bytes` past lane n. Lanes that take no part leave holes.
  consecutive,
};

enum class M0Use : uint8_t {
  none,
  /// DS instructions up to gfx8.
  limit,
  /// lds_direct, interpolation, addtid, loads into LDS; and GDS, where it is the limit too.
  address,
};

/// The lanes that touch no memory, each under one reason. Their loads give 0 and their stores vanish.
struct DroppedLanes {
  /// Past the LDS window, the GDS range that M0 sets, or the wave's share of scratch.
  LaneMask past_window = 0;
  /// Inside the LDS window, but cut off by M0.
  LaneMask past_m0 = 0;
  /// Outside the range of a buffer descriptor, or outside an image.
  LaneMask past_descriptor = 0;
  /// In no region, or storing to a read-only one. The instruction faults.
  LaneMask no_buffer = 0;

  LaneMask all() const { return past_window | past_m0 | past_descriptor | no_buffer; }
};

/// A run of bytes in consecutive registers: per lane for VGPRs.
struct RegisterBytes {
  isa::RegisterFile file = isa::RegisterFile::vector;
  uint16_t first = 0;
  /// Counted from the low byte of register `first`, so it may lie in a later register.
  uint8_t offset = 0;
  /// 0 where no register is involved.
  uint8_t count = 0;

  explicit operator bool() const { return count != 0; }
  unsigned register_of(unsigned byte) const { return first + (offset + byte) / 4; }
  unsigned byte_in_register(unsigned byte) const { return (offset + byte) % 4; }
};

/// The part of a record that follows from the instruction.
struct AccessShape {
  AccessKind kind = AccessKind::load;
  isa::Atomic atomic = isa::Atomic::none;
  uint8_t bytes = 0;
  /// Where this record's bytes begin in `Access::values`, or in the results of a load.
  uint8_t value_offset = 0;
  /// Made once for the wave, as lane 0, whatever EXEC holds: scalar memory instructions.
  bool scalar = false;
  /// A load or store with glc or a cache scope, as compilers emit for volatile and atomic objects.
  bool coherent = false;
  /// A format lies between memory and registers, so that every byte of one depends on all of the other.
  bool converted = false;
  M0Use m0 = M0Use::none;
  /// For float atomics: the chip's `global_atomics_ignore_mode` and `signalling_nan_wins_atomics`.
  bool ignores_mode_in_memory = false;
  bool signalling_nan_wins = false;

  /// The registers that the data comes from. There are none where it is what the previous record loaded
  /// (src2, transfers to or from LDS), or a count of lanes (append, consume).
  RegisterBytes source;
  /// The other operand of an atomic that has two: the value compared, or data1 of mskor and wrap.
  RegisterBytes second_source;
  /// Byte n of memory goes to byte n of this; any further bytes are its sign or zero extension.
  /// A transposing read then moves elements between lanes: see transpose.hpp.
  /// None for lds_direct, interpolation, and where the next record takes the data.
  RegisterBytes destination;
  /// The VGPRs, the base or descriptor, and the scalar offset or sampler. A count of 0 marks an absent one.
  std::array<isa::RegisterRange, 3> address_registers{{{.count = 0}, {.count = 0}, {.count = 0}}};

  bool reads() const { return kind != AccessKind::store; }
  bool writes() const { return kind != AccessKind::load; }
  bool compares_and_swaps() const {
    return atomic == isa::Atomic::cmpswap || atomic == isa::Atomic::fcmpswap;
  }
};

/// One access by a whole wave: `bytes` contiguous bytes at one address for each lane.
///
/// An instruction makes several records, each carried out before the next is shown, when it has two
/// addresses (read2, write2, src2, transfers between a buffer and LDS), when its lanes go to several
/// spaces (flat), when it filters texels, or when a lane's bytes are not contiguous or not all in range
/// (scratch and swizzled buffers, a range check per dword). Its registers change after the last one.
/// An instruction without active lanes makes none.
struct Access : AccessShape {
  /// Leaves the arrays unset.
  explicit Access(const AccessShape& shape = {}, LaneMask asking = 0) : AccessShape(shape), lanes(asking) {}

  Space space = Space::global;
  AddressPattern pattern = AddressPattern::scattered;
  /// The lanes that ask, the dropped ones included.
  LaneMask lanes;
  DroppedLanes dropped;
  /// The lanes whose address was not aligned as the hardware needs, and was rounded down.
  LaneMask rounded_down = 0;

  /// What a store or an atomic sends, laid out like registers; read it with stored_byte.
  const Lanes* values = nullptr;
  const Lanes* second_values = nullptr;

  /// Set for `lanes` only, after any rounding. LDS: within the window. GDS: within the whole GDS.
  /// Scratch: within the wave's share, where lanes are interleaved (see Scratch). Global: the guest address.
  alignas(64) std::array<uint64_t, kWaveSize> address;
  /// Set for `rounded_down` only: the bytes that rounding took off the address.
  std::array<uint8_t, kWaveSize> misalignment;

  /// The lanes that do touch memory.
  LaneMask performed() const { return lanes & ~dropped.all(); }

  /// The byte that a store puts at address[lane] + byte. For an atomic, that byte of its operand.
  uint8_t stored_byte(unsigned lane, unsigned byte) const {
    const unsigned at = value_offset + byte;
    return static_cast<uint8_t>(values[at / 4][lane] >> (at % 4 * 8));
  }
};

}  // namespace gcn::emu
