// Between the bits of a buffer element or a texel, and the four values that a kernel sees. It converts a wave
// at a time.
#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "emu/semantics/memory/descriptors.hpp"
#include "emu/state/host_simd.hpp"
#include "emu/state/lanes.hpp"

namespace gcn::emu {

/// Red, green, blue and alpha: integers for uint and sint formats, and the bits of floats for the others.
using Color = std::array<uint32_t, 4>;
/// The same for each lane.
using Colors = std::array<Lanes, 4>;

/// Gives `lanes` one colour.
inline void paint(Colors& colors, LaneMask lanes, const Color& color) {
  for_each_lane(lanes, [&](unsigned lane) {
    for (unsigned i = 0; i < 4; ++i) colors[i][lane] = color[i];
  });
}

class ElementCodec {
 public:
  explicit ElementCodec(const Format& format, HostSimd simd = HostSimd::portable);
  /// The format of a typed instruction, which has no selectors: the components that it lacks are 0.
  static Format unselected(DataFormat data, NumberFormat number);

  /// Nothing else may be called for a format that is not supported.
  bool is_supported() const;
  std::string why_unsupported() const;

  /// The same, unless the components are unorm bytes.
  ElementCodec as_srgb() const;
  uint8_t bytes() const;
  bool is_integer() const {
    return format_.number == NumberFormat::uint || format_.number == NumberFormat::sint;
  }

  /// `elements` are laid out like registers.
  void decode(const Lanes* elements, Colors& colors) const;
  /// Values saturate. Each component comes from the first value whose selector names it, or is 0.
  void encode(const Colors& colors, Lanes* elements) const;
  /// The same for the host, which wants the dwords of one element.
  std::array<uint32_t, 4> encode_one(const Color& color) const;

  /// What a load out of range gives: 0, except where a selector says 1.
  Color blank() const { return with_constants({}); }
  Color border(BorderColor color) const;

 private:
  uint32_t one() const;
  Color with_constants(Color color) const;
  unsigned first_bit_of(unsigned component) const;
  bool is_curved(unsigned component) const;
  void decode_component(const Lanes* elements, unsigned component, Lanes& values) const;
  void encode_component(const Lanes& values, unsigned component, Lanes* elements) const;

  Format format_;
  HostSimd simd_;
  /// In bits, from X up; 0 for a component that the format lacks.
  std::array<uint8_t, 4> widths_;
};

}  // namespace gcn::emu
