#include "emu/semantics/memory/descriptors.hpp"

#include <bit>

namespace gcn::emu {
namespace {

/// Bits of one dword of a descriptor, numbered from the start of the whole descriptor.
struct DescriptorField {
  unsigned first;
  unsigned width;

  constexpr uint32_t mask() const { return static_cast<uint32_t>((uint64_t{1} << width) - 1); }

  template <class Value = uint32_t>
  Value get(std::span<const uint32_t> words) const {
    return static_cast<Value>(words[first / 32] >> first % 32 & mask());
  }
  int32_t get_signed(std::span<const uint32_t> words) const {
    return static_cast<int32_t>(get(words) << (32 - width)) >> (32 - width);
  }
  template <class Value>
  void set(std::span<uint32_t> words, Value value) const {
    words[first / 32] |= (static_cast<uint32_t>(value) & mask()) << first % 32;
  }
};

struct FormatFields {
  DescriptorField data;
  DescriptorField number;

  static constexpr DescriptorField selector(unsigned result) { return {96 + 3 * result, 3}; }

  Format get(std::span<const uint32_t> words) const {
    Format format{data.get<DataFormat>(words), number.get<NumberFormat>(words)};
    for (unsigned i = 0; i < 4; ++i) format.selectors[i] = selector(i).get<Selector>(words);
    return format;
  }
  void set(std::span<uint32_t> words, const Format& format) const {
    data.set(words, format.data);
    number.set(words, format.number);
    for (unsigned i = 0; i < 4; ++i) selector(i).set(words, format.selectors[i]);
  }
};

namespace buffer_field {
constexpr DescriptorField kBaseLow{0, 32}, kBaseHigh{32, 16}, kStride{48, 14}, kSwizzle{63, 1};
constexpr DescriptorField kNumRecords{64, 32}, kElementSize{115, 2}, kIndexStride{117, 2}, kAddTid{119, 1};
constexpr FormatFields kFormat{{111, 4}, {108, 3}};

constexpr bool tests(const DescriptorTest& test, DescriptorField field) {
  const uint32_t bits = field.mask() << field.first % 32;
  return test.dword == field.first / 32 && (test.bits & bits) == bits;
}
static_assert(tests(kLinearDescriptor[0], kStride) && tests(kLinearDescriptor[0], kSwizzle) &&
              tests(kLinearDescriptor[1], kAddTid) && tests(kLinearDescriptor[2], kFormat.data));
}  // namespace buffer_field

namespace image_field {
constexpr DescriptorField kBaseLow{0, 32}, kBaseHigh{32, 8}, kMinLod{40, 12}, kWidth{64, 14}, kHeight{78, 14};
constexpr DescriptorField kFirstLevel{108, 4}, kLastLevel{112, 4}, kType{124, 4}, kDepth{128, 13};
constexpr DescriptorField kFirstLayer{160, 13}, kLastLayerBeforeGfx9{173, 13};
constexpr FormatFields kFormat{{52, 6}, {58, 4}};
constexpr DescriptorField pitch(const isa::Target& target) { return {141, target.image_pitch_bits}; }
}  // namespace image_field

namespace sampler_field {
constexpr DescriptorField kCompare{12, 3}, kUnnormalized{15, 1}, kDegamma{20, 1}, kTruncate{27, 1};
constexpr DescriptorField kReduction{29, 2}, kMinLod{32, 12}, kMaxLod{44, 12}, kLodBias{64, 14},
    kDepthFilter{88, 2};
// The filters' upper bits ask for anisotropy, which has no effect at an explicit level.
constexpr DescriptorField kMagFilter{84, 1}, kMinFilter{86, 1}, kMipFilter{90, 2}, kBorder{126, 2};
constexpr DescriptorField address_mode(unsigned axis) { return {3 * axis, 3}; }
}  // namespace sampler_field

}  // namespace

BufferDescriptor BufferDescriptor::for_scratch(uint64_t address, uint32_t bytes) {
  return {.base = address, .num_records = bytes, .swizzle = true, .add_tid = true, .index_stride = 64};
}

ScratchDescriptorBits ScratchDescriptorBits::of(const isa::Target& target) {
  const std::array<uint32_t, 4> words = BufferDescriptor::for_scratch(0, 0).encode(target);
  return {words[1] >> 16, words[3]};
}

BufferDescriptor BufferDescriptor::decode(const isa::Target& target, std::span<const uint32_t, 4> words) {
  using namespace buffer_field;
  return {
      .base = kBaseLow.get(words) | kBaseHigh.get<uint64_t>(words) << 32,
      .stride = kStride.get(words),
      .num_records = kNumRecords.get(words),
      .format = kFormat.get(words),
      .swizzle = kSwizzle.get<bool>(words),
      .add_tid = kAddTid.get<bool>(words),
      .element_size = target.buffer_has_element_size ? 2U << kElementSize.get(words) : 4U,
      .index_stride = 8U << kIndexStride.get(words),
  };
}

std::array<uint32_t, 4> BufferDescriptor::encode(const isa::Target& target) const {
  using namespace buffer_field;
  std::array<uint32_t, 4> words{};
  kBaseLow.set(words, base);
  kBaseHigh.set(words, base >> 32);
  kStride.set(words, stride);
  kNumRecords.set(words, num_records);
  kFormat.set(words, format);
  kSwizzle.set(words, swizzle);
  kAddTid.set(words, add_tid);
  if (target.buffer_has_element_size) kElementSize.set(words, std::countr_zero(element_size / 2));
  kIndexStride.set(words, std::countr_zero(index_stride / 8));
  return words;
}

ImageDescriptor ImageDescriptor::decode(const isa::Target& target, std::span<const uint32_t, 8> words) {
  using namespace image_field;
  ImageDescriptor image{
      .base = (kBaseLow.get(words) | kBaseHigh.get<uint64_t>(words) << 32) * kAlignment,
      .type = kType.get<ImageType>(words),
      .format = kFormat.get(words),
      .width = kWidth.get(words) + 1,
      .height = kHeight.get(words) + 1,
      .pitch = image_field::pitch(target).get(words) + 1,
      .depth = kDepth.get(words) + 1,
      .first_layer = kFirstLayer.get(words),
      .first_level = kFirstLevel.get(words),
      .last_level = kLastLevel.get(words),
      .min_lod = kMinLod.get(words),
  };
  if (image.is_array() && target.image_has_last_layer) image.depth = kLastLayerBeforeGfx9.get(words) + 1;
  return image;
}

std::array<uint32_t, 8> ImageDescriptor::encode(const isa::Target& target) const {
  using namespace image_field;
  std::array<uint32_t, 8> words{};
  kBaseLow.set(words, base / kAlignment);
  kBaseHigh.set(words, base / kAlignment >> 32);
  kType.set(words, type);
  kFormat.set(words, format);
  kWidth.set(words, width - 1);
  kHeight.set(words, height - 1);
  image_field::pitch(target).set(words, pitch - 1);
  kDepth.set(words, depth - 1);
  kFirstLayer.set(words, first_layer);
  kFirstLevel.set(words, first_level);
  kLastLevel.set(words, last_level);
  kMinLod.set(words, min_lod);
  if (is_array() && target.image_has_last_layer) kLastLayerBeforeGfx9.set(words, depth - 1);
  return words;
}

SamplerDescriptor SamplerDescriptor::decode(std::span<const uint32_t, 4> words) {
  using namespace sampler_field;
  SamplerDescriptor sampler{
      .unnormalized = kUnnormalized.get<bool>(words),
      .truncate = kTruncate.get<bool>(words),
      .mag_filter = kMagFilter.get<TexelFilter>(words),
      .min_filter = kMinFilter.get<TexelFilter>(words),
      .mip_filter = kMipFilter.get<MipFilter>(words),
      .border = kBorder.get<BorderColor>(words),
      .compare = kCompare.get<DepthCompare>(words),
      .min_lod = kMinLod.get(words),
      .max_lod = kMaxLod.get(words),
      .lod_bias = kLodBias.get_signed(words),
      .depth_filter = kDepthFilter.get<MipFilter>(words),
      .reduction = kReduction.get<Reduction>(words),
      .degamma = kDegamma.get<bool>(words),
  };
  for (unsigned axis = 0; axis < 3; ++axis) {
    sampler.address_modes[axis] = address_mode(axis).get<AddressMode>(words);
  }
  return sampler;
}

std::array<uint32_t, 4> SamplerDescriptor::encode() const {
  using namespace sampler_field;
  std::array<uint32_t, 4> words{};
  for (unsigned axis = 0; axis < 3; ++axis) address_mode(axis).set(words, address_modes[axis]);
  kUnnormalized.set(words, unnormalized);
  kTruncate.set(words, truncate);
  kMagFilter.set(words, mag_filter);
  kMinFilter.set(words, min_filter);
  kMipFilter.set(words, mip_filter);
  kBorder.set(words, border);
  kCompare.set(words, compare);
  kMinLod.set(words, min_lod);
  kMaxLod.set(words, max_lod);
  kLodBias.set(words, lod_bias);
  kDepthFilter.set(words, depth_filter);
  kReduction.set(words, reduction);
  kDegamma.set(words, degamma);
  return words;
}

}  // namespace gcn::emu
