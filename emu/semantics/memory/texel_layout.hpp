// Where the texels of a linear image lie.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "emu/semantics/memory/descriptors.hpp"

namespace gcn::emu {

/// x, y and z. The layer of an array counts as z, whatever the array's dimensions.
using TexelIndex = std::array<uint32_t, 3>;

/// Levels follow each other without padding, and each has half the pitch of the one before.
class TexelLayout {
 public:
  TexelLayout(const ImageDescriptor& image, unsigned texel_bytes);

  /// How many coordinates a position has, without the layer.
  unsigned dimensions() const;
  bool has_layers() const { return image_.is_array() || image_.type == ImageType::cube; }

  // Levels and layers count from the descriptor's first.
  uint32_t levels() const;
  /// The least level of detail that may be sampled.
  double min_lod() const { return image_.min_lod / 256.0 - image_.first_level; }
  TexelIndex extent(uint32_t level) const;
  /// Nothing for a texel or a level that the image lacks.
  std::optional<uint64_t> address(const TexelIndex& texel, uint32_t level) const;

 private:
  struct Level {
    TexelIndex extent;
    uint64_t address;
    uint64_t row_bytes;
    uint64_t slice_bytes;
  };

  ImageDescriptor image_;
  unsigned texel_bytes_;
  std::array<Level, 16> levels_{};
};

}  // namespace gcn::emu
