// OpenCL's images and samplers, as ROCm's device library expects them behind a kernel argument.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "emu/runtime/buffer.hpp"
#include "isa/codec/target.hpp"

namespace gcn::emu {

// The enumerators have OpenCL's values.
enum class ImageKind : uint16_t {
  image2d = 0x10f1,
  image3d,
  image2d_array,
  image1d,
  image1d_array,
  image1d_buffer,
};
enum class ChannelOrder : uint16_t { r = 0x10b0, a, rg, ra, rgba = 0x10b5, bgra, argb, intensity, luminance };
enum class ChannelType : uint16_t {
  snorm_int8 = 0x10d0,
  snorm_int16,
  unorm_int8,
  unorm_int16,
  signed_int8 = 0x10d7,
  signed_int16,
  signed_int32,
  unsigned_int8,
  unsigned_int16,
  unsigned_int32,
  half_float,
  float32,
};
enum class Addressing : uint16_t { none = 0x1130, clamp_to_edge, clamp, repeat, mirrored_repeat };
enum class Filter : uint16_t { nearest = 0x1140, linear };

inline constexpr uint32_t kMaxImageSide = 16384;
/// Of a 3D image, and the layers of an array.
inline constexpr uint32_t kMaxImageDepth = 2048;
inline constexpr uint32_t kMaxImageBufferPixels = 1U << 27;

struct PixelFormat {
  ChannelOrder order = ChannelOrder::rgba;
  ChannelType type = ChannelType::float32;

  bool operator==(const PixelFormat&) const = default;
  bool is_supported() const;
  uint32_t channel_bytes() const;
  uint32_t pixel_bytes() const;
};

std::span<const PixelFormat> supported_pixel_formats();

/// Pixels lie row after row and slice after slice, with no padding.
struct ImageLayout {
  ImageKind kind = ImageKind::image2d;
  PixelFormat format;
  /// As coordinates count: the layers of a 1D array are in [1], and those of a 2D array in [2].
  std::array<uint32_t, 3> extent{1, 1, 1};

  uint64_t bytes() const { return uint64_t{format.pixel_bytes()} * extent[0] * extent[1] * extent[2]; }
  bool fits_device() const;
};

struct SamplerState {
  bool normalized = false;
  Addressing addressing = Addressing::none;
  Filter filter = Filter::nearest;
};

// An image or sampler argument is the address of one of these, in memory that the kernel can read.
using ImageObject = std::array<uint32_t, 12>;
using SamplerObject = std::array<uint32_t, 4>;

/// `address` is that of the pixels, a multiple of 256. Throws InputError for an unsupported format or size.
ImageObject make_image_object(const ImageLayout& layout, uint64_t address, const isa::Target& target);
SamplerObject make_sampler_object(const SamplerState& state);

/// Puts either object where a kernel can read it. `name` is that of the image or sampler.
std::shared_ptr<Buffer> descriptor_buffer(Device& device, std::span<const uint32_t> object,
                                          const std::string& name);

/// Converts a colour (four floats or four integers, by the channel type) to one pixel of the format.
void pack_pixel(const PixelFormat& format, const std::array<uint32_t, 4>& colour, std::byte* pixel);

// The names of launch files: the enumerators' own, but "float" for float32, and "2d" for image2d.
// `Enum` is any of the five above. Parsing throws InputError, with the choices.
template <typename Enum>
std::string_view image_setting_name(Enum value);
template <typename Enum>
Enum parse_image_setting(std::string_view name);

}  // namespace gcn::emu
