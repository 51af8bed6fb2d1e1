// Between the bits of a buffer element or a texel, and the four values that a kernel sees.
#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "emu/semantics/memory/descriptors.hpp"

namespace gcn::emu {

/// The bytes of one element, as dwords.
using ElementBits = std::array<uint32_t, 4>;
/// Red, green, blue and alpha: integers for uint and sint formats, and the bits of floats for the others.
using Color = std::array<uint32_t, 4>;

class ElementCodec {
 public:
  explicit ElementCodec(const Format& format);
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

  Color decode(const ElementBits& element) const;
  /// Values saturate. Each component comes from the first value whose selector names it, or is 0.
  ElementBits encode(const Color& color) const;

  /// What a load out of range gives: 0, except where a selector says 1.
  Color blank() const { return with_constants({}); }
  Color border(BorderColor color) const;

 private:
  uint32_t one() const;
  Color with_constants(Color color) const;
  uint32_t decode_component(uint32_t bits, unsigned component) const;
  uint32_t encode_component(uint32_t value, unsigned component) const;

  Format format_;
  /// In bits, from X up; 0 for a component that the format lacks.
  std::array<uint8_t, 4> widths_;
};

/// Floats of 16, 11 or 10 bits: five of exponent, and a sign only in the first. Rounds to nearest even.
float widen_small_float(uint32_t bits, unsigned width);
uint32_t narrow_to_small_float(float value, unsigned width);

}  // namespace gcn::emu
