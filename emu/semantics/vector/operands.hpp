// Fetches and stores the operands of a plan. It is inline so that each host's copy of a step vectorises it.
#pragma once

#include <array>
#include <cstdint>

#include "emu/semantics/lane/half.hpp"
#include "emu/semantics/memory/lds_direct.hpp"
#include "emu/semantics/vector/plan.hpp"
#include "emu/semantics/wave_wide.hpp"

namespace gcn::emu {

/// Room for a source that is not simply a VGPR.
using SourceBuffer = std::array<Lanes, 2>;

struct BitField {
  uint32_t offset;
  uint32_t width;

  static constexpr BitField of(isa::Select select) {
    const auto number = static_cast<uint32_t>(select);
    if (select == isa::Select::dword) return {0, 32};
    return select < isa::Select::word0 ? BitField{8 * number, 8} : BitField{16 * (number - 4), 16};
  }

  uint32_t mask() const { return UINT32_MAX >> (32 - width) << offset; }
  uint32_t extract(uint32_t value) const { return (value & mask()) >> offset; }
  uint32_t extract_signed(uint32_t value) const {
    return static_cast<int32_t>(value << (32 - width - offset)) >> (32 - width);
  }
};

/// The operands of one execution of a plan.
class VectorOperands {
 public:
  VectorOperands(const VectorPlan& plan, Wave& wave, Surroundings& surroundings)
      : plan_(plan), wave_(wave), surroundings_(surroundings) {}

  lane::Arithmetic arithmetic() const { return {wave_.mode, plan_.settings.target.alu}; }

  /// The first of `dwords` VGPRs, moved by any index in force; null if any is out of range.
  Lanes* registers(uint32_t first, uint32_t dwords, IndexSlot slot) const {
    const uint64_t moved = uint64_t{first} + index_for(slot);
    const bool leaves_its_file = (first < isa::kFirstAgpr) != (moved < isa::kFirstAgpr);
    return !leaves_its_file && plan_.settings.has_vector_registers(moved, dwords) ? &wave_.vgpr[moved]
                                                                                  : nullptr;
  }
  Lanes* destination() const {
    return registers(plan_.destination.index, plan_.destination.dwords, IndexSlot::dst);
  }

  /// A source before its modifiers. It lies in the register file or in `buffer`.
  const Lanes* fetch(const VectorSource& source, SourceBuffer& buffer) const {
    switch (source.kind) {
      case VectorSource::Kind::vgpr: {
        const Lanes* found = registers(source.index, source.dwords, source.slot);
        return found != nullptr ? found : wave_.vgpr.data();
      }
      case VectorSource::Kind::scalar: {
        const uint64_t value = source.scalar.read(wave_);
        buffer[0].fill(static_cast<uint32_t>(value));
        if (source.dwords == 2) buffer[1].fill(static_cast<uint32_t>(value >> 32));
        break;
      }
      case VectorSource::Kind::mask: spread_mask(source.scalar.read(wave_), buffer[0]); break;
      case VectorSource::Kind::lds_direct:
        buffer[0].fill(read_lds_direct(wave_, surroundings_, plan_.settings.target));
        break;
      case VectorSource::Kind::parameter: buffer[0] = read_parameter(source); break;
    }
    return buffer.data();
  }

  /// Applies a source's modifiers to what fetch() gave.
  const Lanes* modify(const VectorSource& source, const Lanes* fetched, SourceBuffer& buffer) const {
    const unsigned last = source.dwords - 1;
    if (last == 1) buffer[0] = fetched[0];
    Lanes value = fetched[last];
    reshape(source, value);
    const uint32_t kept = ~source.cleared, flipped = source.flipped;
    for (unsigned lane = 0; lane < kWaveSize; ++lane) buffer[last][lane] = (value[lane] & kept) ^ flipped;
    return buffer.data();
  }

  /// Writes the result to the destination's `lanes`, and may change it on the way.
  void store(std::array<Lanes, 2>& result, Lanes* target, LaneMask lanes) const {
    const VectorDestination& where = plan_.destination;
    if (where.field != isa::Select::dword) place_in_field(where, result[0], *target);
    if (lanes == kAllLanes) {
      target[0] = result[0];
      if (where.dwords == 2) target[1] = result[1];
      return;
    }
    Lanes active;
    spread_mask(lanes, active);
    blend(target[0], result[0], active);
    if (where.dwords == 2) blend(target[1], result[1], active);
  }

 private:
  uint32_t index_for(IndexSlot slot) const {
    if (slot == IndexSlot::dst ? plan_.relative_destination : plan_.relative_source) return wave_.m0();
    if (!wave_.mode.has(Mode::kGprIndexing)) return 0;
    return (wave_.m0() >> (12 + static_cast<unsigned>(slot)) & 1) != 0 ? wave_.m0() & 0xff : 0;
  }

  /// M0 has the address of the parameters, and above it a bit for each later quad that starts a primitive.
  Lanes read_parameter(const VectorSource& source) const {
    constexpr uint32_t kBlockDwords = 12;
    const uint32_t starts = wave_.m0() >> 16 & 0x7fff;
    const uint32_t first_block = source.attribute * (std::popcount(starts) + 1);
    Lanes addresses;
    for (unsigned lane = 0; lane < kWaveSize; ++lane) {
      const uint32_t block = first_block + std::popcount(starts & first_lanes(lane / 4));
      addresses[lane] = (wave_.m0() & 0xffff) + 4 * (block * kBlockDwords + source.index);
    }
    return read_lds_dwords(wave_, surroundings_, addresses);
  }

  void reshape(const VectorSource& source, Lanes& values) const {
    const BitField low = BitField::of(source.low), high = BitField::of(source.high);
    const lane::Arithmetic m = arithmetic();
    const auto change_each = [&values](auto change) {
      for (uint32_t& value : values) value = change(value);
    };
    switch (source.shape) {
      case VectorSource::Shape::whole: return;
      case VectorSource::Shape::field: return change_each([=](uint32_t value) { return low.extract(value); });
      case VectorSource::Shape::signed_field:
        return change_each([=](uint32_t value) { return low.extract_signed(value); });
      case VectorSource::Shape::two_words:
        return change_each([=](uint32_t value) { return low.extract(value) | high.extract(value) << 16; });
      case VectorSource::Shape::widened_half:
        return change_each(
            [=](uint32_t value) { return lane::bits_of(m, lane::widen_half(m, low.extract(value))); });
    }
  }

  static void place_in_field(const VectorDestination& where, Lanes& __restrict result, const Lanes& old) {
    const BitField field = BitField::of(where.field);
    const uint32_t written = where.unused == isa::Unused::sext ? UINT32_MAX : field.mask();
    const uint32_t kept = where.unused == isa::Unused::preserve ? ~written : 0;
    for (unsigned lane = 0; lane < kWaveSize; ++lane) {
      const uint32_t extended = BitField{0, field.width}.extract_signed(result[lane]);
      result[lane] = (extended << field.offset & written) | (old[lane] & kept);
    }
  }

  static void blend(Lanes& __restrict target, const Lanes& result, const Lanes& active) {
    for (unsigned lane = 0; lane < kWaveSize; ++lane)
      target[lane] ^= (target[lane] ^ result[lane]) & active[lane];
  }

  const VectorPlan& plan_;
  Wave& wave_;
  Surroundings& surroundings_;
};

}  // namespace gcn::emu
