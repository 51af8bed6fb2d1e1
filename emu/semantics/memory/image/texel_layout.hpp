// Where the texels of a linear image lie.
#pragma once

#include <array>
#include <cstdint>

#include "emu/semantics/memory/descriptors.hpp"
#include "emu/state/host_simd.hpp"
#include "emu/state/lanes.hpp"

namespace gcn::emu {

inline constexpr Lanes kZeroLanes{};

/// Along x, y and z. The layer of an array counts as z, whatever the array's dimensions.
using Extent = std::array<uint32_t, 3>;
/// Each lane's x, y and z.
using TexelIndices = std::array<const Lanes*, 3>;

/// Levels follow each other without padding, and each has half the pitch of the one before.
class TexelLayout {
 public:
  TexelLayout(const ImageDescriptor& image, unsigned texel_bytes, HostSimd simd)
      : image_(image), texel_bytes_(texel_bytes), simd_(simd) {}

  /// How many coordinates a position has, without the layer.
  unsigned dimensions() const;
  bool has_layers() const { return image_.is_array() || image_.type == ImageType::cube; }

  // Levels and layers count from the descriptor's first.
  uint32_t levels() const;
  /// The least level of detail that may be sampled.
  double min_lod() const { return image_.min_lod / 256.0 - image_.first_level; }
  /// 0 for a level that the image lacks.
  Extent extent(uint32_t level) const { return level_at(level).extent; }
  /// Sets every lane's address. Gives the lanes whose texel the image lacks, and whose address means nothing.
  LaneMask locate(const TexelIndices& texels, uint32_t level,
                  std::array<uint64_t, kWaveSize>& addresses) const;

 private:
  struct Level {
    Extent extent;
    uint64_t address;
    uint32_t row_bytes;
  };

  Level level_at(uint32_t level) const;

  ImageDescriptor image_;
  unsigned texel_bytes_;
  HostSimd simd_;
};

}  // namespace gcn::emu
