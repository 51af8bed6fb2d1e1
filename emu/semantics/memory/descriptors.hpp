// The descriptors that buffer and image instructions take in SGPRs.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "isa/codec/target.hpp"

namespace gcn::emu {

/// The sizes of an element's components. Names list the top field first, so X is the last number,
/// in the low bits. Those from 16 on are for images only.
enum class DataFormat : uint8_t {
  invalid,
  bits_8,
  bits_16,
  bits_8_8,
  bits_32,
  bits_16_16,
  bits_10_11_11,
  bits_11_11_10,
  bits_10_10_10_2,
  bits_2_10_10_10,
  bits_8_8_8_8,
  bits_32_32,
  bits_16_16_16_16,
  bits_32_32_32,
  bits_32_32_32_32,
  bits_5_6_5 = 16,
  bits_1_5_5_5,
  bits_5_5_5_1,
  bits_4_4_4_4,
};

/// srgb is for images only.
enum class NumberFormat : uint8_t {
  unorm,
  snorm,
  uscaled,
  sscaled,
  uint,
  sint,
  snorm_ogl,
  floating,
  srgb = 9
};

/// What a load puts in one of its four results.
enum class Selector : uint8_t { zero, one, x = 4, y, z, w };

struct Format {
  DataFormat data = DataFormat::invalid;
  NumberFormat number = NumberFormat::unorm;
  std::array<Selector, 4> selectors{Selector::x, Selector::y, Selector::z, Selector::w};

  bool operator==(const Format&) const = default;
};

inline constexpr uint8_t kDescriptorAddressBits = 48;

struct BufferDescriptor {
  uint64_t base = 0;
  uint32_t stride = 0;
  uint32_t num_records = 0;
  Format format{DataFormat::bits_32, NumberFormat::uint};
  bool swizzle = false;
  bool add_tid = false;
  /// Of swizzling: 2, 4, 8 or 16 bytes (always 4 on gfx9), and 8, 16, 32 or 64 indices.
  uint32_t element_size = 4;
  uint32_t index_stride = 8;

  /// As the runtime of the hardware makes it for private memory.
  static BufferDescriptor for_scratch(uint64_t address, uint32_t bytes);
  static BufferDescriptor decode(const isa::Target& target, std::span<const uint32_t, 4> words);
  std::array<uint32_t, 4> encode(const isa::Target& target) const;

  bool operator==(const BufferDescriptor&) const = default;
};

/// A test of a buffer descriptor that needs no decoding, and that compiled code can make too.
struct DescriptorTest {
  unsigned dword;
  uint32_t bits;
  /// Whether some of the bits must be set. Otherwise none may be.
  bool any_set;
};

/// It has no stride, no swizzle and no add_tid, and is bound: it has a data format.
inline constexpr std::array<DescriptorTest, 3> kLinearDescriptor{
    {{1, 0xffffU << 16, false}, {3, 1U << 23, false}, {3, 0xfU << 15, true}}};

inline bool is_linear_descriptor(const uint32_t* words) {
  bool passes = true;
  for (const DescriptorTest& test : kLinearDescriptor)
    passes &= ((words[test.dword] & test.bits) != 0) == test.any_set;
  return passes;
}

/// BufferDescriptor::for_scratch, without its base and its size.
struct ScratchDescriptorBits {
  uint32_t above_base = 0;
  uint32_t last_dword = 0;

  static ScratchDescriptorBits of(const isa::Target& target);
  bool match(const uint32_t* words) const { return words[1] >> 16 == above_base && words[3] == last_dword; }
};

enum class ImageType : uint8_t {
  image_1d = 8,
  image_2d,
  image_3d,
  cube,
  array_1d,
  array_2d,
  multisample_2d,
  multisample_array_2d,
};

/// The layout is always linear: a row takes `pitch` texels, and a slice or a layer `height` rows.
///
/// ROCm's device library wants three more dwords after the eight of the descriptor: OpenCL's channel type,
/// its channel order, and the width. For a 1D buffer image the first four dwords are a BufferDescriptor,
/// with a texel as its stride.
struct ImageDescriptor {
  static constexpr uint32_t kAlignment = 256;
  static constexpr uint32_t kMaxWidth = 16384;
  static constexpr uint32_t kMaxDepth = 8192;

  /// A multiple of kAlignment.
  uint64_t base = 0;
  ImageType type = ImageType::image_2d;
  Format format;
  /// In texels, of level 0. Width, height and pitch go up to kMaxWidth.
  uint32_t width = 1;
  uint32_t height = 1;
  uint32_t pitch = 1;
  /// The slices of a 3D image, or the last layer of an array plus one.
  uint32_t depth = 1;
  uint32_t first_layer = 0;
  uint32_t first_level = 0;
  uint32_t last_level = 0;
  /// The least level of detail that is sampled, in 256ths, whatever the first level is.
  uint32_t min_lod = 0;

  bool is_array() const { return type == ImageType::array_1d || type == ImageType::array_2d; }

  static ImageDescriptor decode(const isa::Target& target, std::span<const uint32_t, 8> words);
  std::array<uint32_t, 8> encode(const isa::Target& target) const;

  bool operator==(const ImageDescriptor&) const = default;
};

/// What a coordinate outside the image becomes.
enum class AddressMode : uint8_t {
  repeat,
  mirror,
  clamp_to_edge,
  mirror_once_to_edge,
  clamp_to_half_border,
  mirror_once_to_half_border,
  clamp_to_border,
  mirror_once_to_border,
};

enum class TexelFilter : uint8_t { nearest, linear };
/// Between levels, or between the slices of a 3D image.
enum class MipFilter : uint8_t { none, nearest, linear };
/// What a linear filter makes of its texels.
enum class Reduction : uint8_t { blend, least, greatest };
enum class BorderColor : uint8_t { transparent_black, opaque_black, opaque_white, from_table };
/// In hardware order: bit 0 accepts less, 1 equal and 2 greater.
enum class DepthCompare : uint8_t {
  never,
  less,
  equal,
  less_equal,
  greater,
  not_equal,
  greater_equal,
  always
};

struct SamplerDescriptor {
  std::array<AddressMode, 3> address_modes{};
  bool unnormalized = false;
  /// Whether the nearest texel is found without first rounding the coordinate to 1/256 of a texel.
  bool truncate = false;
  TexelFilter mag_filter = TexelFilter::nearest;
  TexelFilter min_filter = TexelFilter::nearest;
  MipFilter mip_filter = MipFilter::none;
  BorderColor border = BorderColor::transparent_black;
  DepthCompare compare = DepthCompare::never;
  /// In 256ths of a level.
  uint32_t min_lod = 0;
  uint32_t max_lod = 0xfff;
  int32_t lod_bias = 0;
  /// With none, slices are filtered as rows and columns are.
  MipFilter depth_filter = MipFilter::none;
  Reduction reduction = Reduction::blend;
  /// Whether unorm bytes are read as sRGB.
  bool degamma = false;

  static SamplerDescriptor decode(std::span<const uint32_t, 4> words);
  std::array<uint32_t, 4> encode() const;

  bool operator==(const SamplerDescriptor&) const = default;
};

}  // namespace gcn::emu
