#include "emu/semantics/memory/texel_layout.hpp"

#include <algorithm>

namespace gcn::emu {

TexelLayout::TexelLayout(const ImageDescriptor& image, unsigned texel_bytes)
    : image_(image), texel_bytes_(texel_bytes) {
  const uint32_t skipped_layers = has_layers() ? std::min(image.first_layer, image.depth - 1) : 0;
  uint64_t address = image.base;
  for (uint32_t number = 0; number < image.first_level + levels(); ++number) {
    const auto halved = [number](uint32_t size) { return std::max(size >> number, 1U); };
    const uint32_t height = dimensions() > 1 ? halved(image.height) : 1;
    const uint32_t slices = dimensions() > 2 ? halved(image.depth) : has_layers() ? image.depth : 1;
    Level& level = levels_[number];
    level.extent = {halved(image.width), height, slices - skipped_layers};
    level.row_bytes = uint64_t{halved(std::max(image.pitch, image.width))} * texel_bytes;
    level.slice_bytes = level.row_bytes * height;
    level.address = address + skipped_layers * level.slice_bytes;
    address += slices * level.slice_bytes;
  }
}

unsigned TexelLayout::dimensions() const {
  if (image_.type == ImageType::image_1d || image_.type == ImageType::array_1d) return 1;
  return image_.type == ImageType::image_3d ? 3 : 2;
}

uint32_t TexelLayout::levels() const {
  return std::max(image_.last_level, image_.first_level) - image_.first_level + 1;
}

TexelIndex TexelLayout::extent(uint32_t level) const {
  return level < levels() ? levels_[image_.first_level + level].extent : TexelIndex{};
}

std::optional<uint64_t> TexelLayout::address(const TexelIndex& texel, uint32_t level) const {
  const TexelIndex size = extent(level);
  if (texel[0] >= size[0] || texel[1] >= size[1] || texel[2] >= size[2]) return std::nullopt;
  const Level& chosen = levels_[image_.first_level + level];
  return chosen.address + texel[2] * chosen.slice_bytes + texel[1] * chosen.row_bytes +
         uint64_t{texel[0]} * texel_bytes_;
}

}  // namespace gcn::emu
