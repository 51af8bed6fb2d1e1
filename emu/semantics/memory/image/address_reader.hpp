// Hands out the values in an image instruction's address VGPRs, in order. With a16, coordinates take a half
// each.
#pragma once

#include <algorithm>

#include "emu/semantics/memory/small_float.hpp"
#include "emu/semantics/step.hpp"
#include "emu/semantics/wave_wide.hpp"

namespace gcn::emu {

/// What it gives lasts as long as it does.
class AddressReader {
 public:
  AddressReader(const Wave& wave, const isa::Instruction& instruction)
      : wave_(wave), first_(instruction.address.index), a16_(instruction.a16) {}

  const Lanes& dword() { return take(2); }
  const Lanes& integer() {
    return a16_ ? unpack([](uint32_t bits) { return bits & 0xffff; }) : dword();
  }
  /// The bits of floats.
  const Lanes& real() {
    return a16_ ? unpack([](uint32_t bits) { return kStoredHalf.widen(bits); }) : dword();
  }

  /// The VGPRs read so far.
  isa::RegisterRange registers() const {
    return {isa::RegisterFile::vector, first_,
            static_cast<uint8_t>(std::min<size_t>((half_ + 1) / 2, available()))};
  }

 private:
  size_t available() const { return wave_.vgpr.size() - std::min<size_t>(first_, wave_.vgpr.size()); }

  const Lanes& take(unsigned halves) {
    const unsigned number = half_ / 2 < available() ? first_ + half_ / 2 : 0;
    half_ += halves;
    return wave_.vgpr[number];
  }

  template <class Widen>
  const Lanes& unpack(Widen widen) {
    const unsigned shift = 16 * (half_ % 2);
    const Lanes& packed = take(1);
    Lanes& values = unpacked_[unpacked_count_++];
    set_lanes(values, [&](unsigned lane) { return widen(packed[lane] >> shift); });
    return values;
  }

  const Wave& wave_;
  uint16_t first_;
  bool a16_;
  unsigned half_ = 0;
  /// Up to three coordinates, a layer among them, and a level.
  std::array<Lanes, 4> unpacked_;
  unsigned unpacked_count_ = 0;
};

}  // namespace gcn::emu
