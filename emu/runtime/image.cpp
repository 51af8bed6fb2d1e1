#include "emu/runtime/image.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <vector>

#include "emu/semantics/memory/format.hpp"
#include "isa/support/error.hpp"
#include "isa/support/text.hpp"

namespace gcn::emu {
namespace {

// `hsa` is the number under which the device library knows a channel order or type.
struct OrderRow {
  ChannelOrder value;
  std::string_view name;
  /// Which component of a colour each channel holds, in memory order.
  std::string_view channels;
  std::array<Selector, 4> selectors;
  uint32_t hsa;
};

struct ChannelTypeRow {
  ChannelType value;
  std::string_view name;
  uint32_t bytes;
  NumberFormat number;
  uint32_t hsa;
};

struct KindRow {
  ImageKind value;
  std::string_view name;
  ImageType type;
  std::array<uint32_t, 3> limits;
};

struct AddressingRow {
  Addressing value;
  std::string_view name;
  AddressMode mode;
};

struct FilterRow {
  Filter value;
  std::string_view name;
  TexelFilter filter;
};

std::span<const OrderRow> rows_of(ChannelOrder) {
  using enum Selector;
  static constexpr OrderRow kRows[]{
      {ChannelOrder::r, "r", "r", {x, zero, zero, one}, 1},
      {ChannelOrder::a, "a", "a", {zero, zero, zero, x}, 0},
      {ChannelOrder::rg, "rg", "rg", {x, y, zero, one}, 3},
      {ChannelOrder::ra, "ra", "ra", {x, zero, zero, y}, 5},
      {ChannelOrder::rgba, "rgba", "rgba", {x, y, z, w}, 8},
      {ChannelOrder::bgra, "bgra", "bgra", {z, y, x, w}, 9},
      {ChannelOrder::argb, "argb", "argb", {y, z, w, x}, 10},
      {ChannelOrder::intensity, "intensity", "r", {x, x, x, x}, 16},
      {ChannelOrder::luminance, "luminance", "r", {x, x, x, one}, 17},
  };
  return kRows;
}

std::span<const ChannelTypeRow> rows_of(ChannelType) {
  static constexpr ChannelTypeRow kRows[]{
      {ChannelType::snorm_int8, "snorm_int8", 1, NumberFormat::snorm, 0},
      {ChannelType::snorm_int16, "snorm_int16", 2, NumberFormat::snorm, 1},
      {ChannelType::unorm_int8, "unorm_int8", 1, NumberFormat::unorm, 2},
      {ChannelType::unorm_int16, "unorm_int16", 2, NumberFormat::unorm, 3},
      {ChannelType::signed_int8, "signed_int8", 1, NumberFormat::sint, 8},
      {ChannelType::signed_int16, "signed_int16", 2, NumberFormat::sint, 9},
      {ChannelType::signed_int32, "signed_int32", 4, NumberFormat::sint, 10},
      {ChannelType::unsigned_int8, "unsigned_int8", 1, NumberFormat::uint, 11},
      {ChannelType::unsigned_int16, "unsigned_int16", 2, NumberFormat::uint, 12},
      {ChannelType::unsigned_int32, "unsigned_int32", 4, NumberFormat::uint, 13},
      {ChannelType::half_float, "half_float", 2, NumberFormat::floating, 14},
      {ChannelType::float32, "float", 4, NumberFormat::floating, 15},
  };
  return kRows;
}

std::span<const KindRow> rows_of(ImageKind) {
  static constexpr KindRow kRows[]{
      {ImageKind::image1d, "1d", ImageType::image_1d, {kMaxImageSide, 1, 1}},
      {ImageKind::image1d_buffer, "1d_buffer", ImageType::image_1d, {kMaxImageBufferPixels, 1, 1}},
      {ImageKind::image1d_array, "1d_array", ImageType::array_1d, {kMaxImageSide, kMaxImageDepth, 1}},
      {ImageKind::image2d, "2d", ImageType::image_2d, {kMaxImageSide, kMaxImageSide, 1}},
      {ImageKind::image2d_array,
       "2d_array",
       ImageType::array_2d,
       {kMaxImageSide, kMaxImageSide, kMaxImageDepth}},
      {ImageKind::image3d, "3d", ImageType::image_3d, {kMaxImageSide, kMaxImageSide, kMaxImageDepth}},
  };
  return kRows;
}

std::span<const AddressingRow> rows_of(Addressing) {
  static constexpr AddressingRow kRows[]{
      {Addressing::none, "none", AddressMode::clamp_to_border},
      {Addressing::clamp_to_edge, "clamp_to_edge", AddressMode::clamp_to_edge},
      {Addressing::clamp, "clamp", AddressMode::clamp_to_border},
      {Addressing::repeat, "repeat", AddressMode::repeat},
      {Addressing::mirrored_repeat, "mirrored_repeat", AddressMode::mirror},
  };
  return kRows;
}

std::span<const FilterRow> rows_of(Filter) {
  static constexpr FilterRow kRows[]{{Filter::nearest, "nearest", TexelFilter::nearest},
                                     {Filter::linear, "linear", TexelFilter::linear}};
  return kRows;
}

template <typename Enum>
const auto& row_of(Enum value) {
  for (const auto& row : rows_of(value)) {
    if (row.value == value) return row;
  }
  throw InputError(fmt::format("{:#x} is no image or sampler setting", static_cast<unsigned>(value)));
}

// OpenCL's own rules.
bool may_combine(const OrderRow& order, const ChannelTypeRow& type) {
  if (order.value == ChannelOrder::bgra || order.value == ChannelOrder::argb) return type.bytes == 1;
  const bool is_grey = order.value == ChannelOrder::intensity || order.value == ChannelOrder::luminance;
  return !is_grey || (type.number != NumberFormat::sint && type.number != NumberFormat::uint);
}

Format hardware_format(const PixelFormat& format) {
  using enum DataFormat;
  constexpr DataFormat kByWidthAndCount[3][3]{{bits_8, bits_8_8, bits_8_8_8_8},
                                              {bits_16, bits_16_16, bits_16_16_16_16},
                                              {bits_32, bits_32_32, bits_32_32_32_32}};
  const OrderRow& order = row_of(format.order);
  const ChannelTypeRow& type = row_of(format.type);
  return {kByWidthAndCount[type.bytes / 2][order.channels.size() / 2], type.number, order.selectors};
}

ImageDescriptor describe_image(const ImageLayout& layout, uint64_t address) {
  const bool layers_are_rows = layout.kind == ImageKind::image1d_array;
  return {.base = address,
          .type = row_of(layout.kind).type,
          .format = hardware_format(layout.format),
          .width = layout.extent[0],
          .height = layers_are_rows ? 1 : layout.extent[1],
          .pitch = layout.extent[0],
          .depth = layout.extent[layers_are_rows ? 1 : 2]};
}

BufferDescriptor describe_buffer_image(const ImageLayout& layout, uint64_t address,
                                       const isa::Target& target) {
  const uint32_t stride = layout.format.pixel_bytes();
  const bool counts_bytes = target.buffer_range_rule == isa::BufferRangeRule::bytes_unless_swizzled;
  return {.base = address,
          .stride = stride,
          .num_records = layout.extent[0] * (counts_bytes ? stride : 1),
          .format = hardware_format(layout.format)};
}

}  // namespace

uint32_t PixelFormat::channel_bytes() const { return row_of(type).bytes; }
uint32_t PixelFormat::pixel_bytes() const { return channel_bytes() * row_of(order).channels.size(); }

bool PixelFormat::is_supported() const {
  const auto formats = supported_pixel_formats();
  return std::find(formats.begin(), formats.end(), *this) != formats.end();
}

std::span<const PixelFormat> supported_pixel_formats() {
  static const std::vector<PixelFormat> kFormats = [] {
    std::vector<PixelFormat> formats;
    for (const OrderRow& order : rows_of(ChannelOrder{})) {
      for (const ChannelTypeRow& type : rows_of(ChannelType{})) {
        if (may_combine(order, type)) formats.push_back({order.value, type.value});
      }
    }
    return formats;
  }();
  return kFormats;
}

bool ImageLayout::fits_device() const {
  return std::equal(extent.begin(), extent.end(), row_of(kind).limits.begin(),
                    [](uint32_t size, uint32_t limit) { return size >= 1 && size <= limit; });
}

ImageObject make_image_object(const ImageLayout& layout, uint64_t address, const isa::Target& target) {
  if (!target.has_images) throw InputError(fmt::format("{} has no images: use a buffer", target.name));
  if (!layout.format.is_supported()) {
    throw InputError(fmt::format("an image cannot have the order {} with the type {}",
                                 row_of(layout.format.order).name, row_of(layout.format.type).name));
  }
  if (!layout.fits_device()) {
    throw InputError(fmt::format("a {} image has from 1 to {} pixels, not {}", row_of(layout.kind).name,
                                 fmt::join(row_of(layout.kind).limits, " x "),
                                 fmt::join(layout.extent, " x ")));
  }
  ImageObject object{};
  const auto put = [&](const auto& words) { std::copy(words.begin(), words.end(), object.begin()); };
  if (layout.kind == ImageKind::image1d_buffer) {
    put(describe_buffer_image(layout, address, target).encode(target));
  } else {
    put(describe_image(layout, address).encode(target));
  }
  object[8] = row_of(layout.format.type).hsa;
  object[9] = row_of(layout.format.order).hsa;
  object[10] = layout.extent[0];
  return object;
}

SamplerObject make_sampler_object(const SamplerState& state) {
  const AddressMode mode = row_of(state.addressing).mode;
  return SamplerDescriptor{.address_modes = {mode, mode, mode},
                           .unnormalized = !state.normalized,
                           .mag_filter = row_of(state.filter).filter,
                           .min_filter = row_of(state.filter).filter}
      .encode();
}

std::shared_ptr<Buffer> descriptor_buffer(Device& device, std::span<const uint32_t> object,
                                          const std::string& name) {
  auto buffer = std::make_shared<Buffer>(device, object.size_bytes(), "the descriptor of " + name,
                                         Permission::read_only);
  buffer->write(0, std::as_bytes(object));
  return buffer;
}

void pack_pixel(const PixelFormat& format, const std::array<uint32_t, 4>& colour, std::byte* pixel) {
  std::memcpy(pixel, ElementCodec(hardware_format(format)).encode_one(colour).data(), format.pixel_bytes());
}

template <typename Enum>
std::string_view image_setting_name(Enum value) {
  return row_of(value).name;
}

template <typename Enum>
Enum parse_image_setting(std::string_view name) {
  std::vector<std::string_view> choices;
  for (const auto& row : rows_of(Enum{})) {
    if (equals_ignoring_case(row.name, name)) return row.value;
    choices.push_back(row.name);
  }
  throw InputError(fmt::format("'{}' is not one of {}", name, fmt::join(choices, ", ")));
}

template std::string_view image_setting_name(ImageKind);
template std::string_view image_setting_name(ChannelOrder);
template std::string_view image_setting_name(ChannelType);
template std::string_view image_setting_name(Addressing);
template std::string_view image_setting_name(Filter);
template ImageKind parse_image_setting(std::string_view);
template ChannelOrder parse_image_setting(std::string_view);
template ChannelType parse_image_setting(std::string_view);
template Addressing parse_image_setting(std::string_view);
template Filter parse_image_setting(std::string_view);

}  // namespace gcn::emu
