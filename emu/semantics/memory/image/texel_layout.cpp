#include "emu/semantics/memory/image/texel_layout.hpp"

#include <algorithm>

#include "emu/semantics/wave_wide.hpp"

namespace gcn::emu {

unsigned TexelLayout::dimensions() const {
  if (image_.type == ImageType::image_1d || image_.type == ImageType::array_1d) return 1;
  return image_.type == ImageType::image_3d ? 3 : 2;
}

uint32_t TexelLayout::levels() const {
  return std::max(image_.last_level, image_.first_level) - image_.first_level + 1;
}

TexelLayout::Level TexelLayout::level_at(uint32_t level) const {
  if (level >= levels()) return {};
  const uint32_t skipped_layers = has_layers() ? std::min(image_.first_layer, image_.depth - 1) : 0;
  uint64_t address = image_.base;
  for (uint32_t number = 0;; ++number) {
    const auto halved = [number](uint32_t size) { return std::max(size >> number, 1U); };
    const uint32_t height = dimensions() > 1 ? halved(image_.height) : 1;
    const uint32_t slices = dimensions() > 2 ? halved(image_.depth) : has_layers() ? image_.depth : 1;
    const uint32_t row_bytes = halved(std::max(image_.pitch, image_.width)) * texel_bytes_;
    const uint64_t slice_bytes = uint64_t{row_bytes} * height;
    if (number == image_.first_level + level) {
      return {{halved(image_.width), height, slices - skipped_layers},
              address + skipped_layers * slice_bytes,
              row_bytes};
    }
    address += slices * slice_bytes;
  }
}

LaneMask TexelLayout::locate(const TexelIndices& texels, uint32_t level,
                             std::array<uint64_t, kWaveSize>& addresses) const {
  const Level chosen = level_at(level);
  return vectorised(simd_, [&] {
    const Lanes &x = *texels[0], &y = *texels[1], &z = *texels[2];
    const uint32_t width = chosen.extent[0], height = chosen.extent[1], depth = chosen.extent[2];
    const uint32_t texel_bytes = texel_bytes_, row_bytes = chosen.row_bytes;
    set_lanes(addresses, [&, first = chosen.address](unsigned lane) {
      return first + uint64_t{z[lane] * height + y[lane]} * row_bytes + x[lane] * texel_bytes;
    });
    return mask_where([&](unsigned lane) {
      return (int{x[lane] >= width} | int{y[lane] >= height} | int{z[lane] >= depth}) != 0;
    });
  });
}

}  // namespace gcn::emu
