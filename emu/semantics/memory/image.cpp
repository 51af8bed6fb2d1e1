// MIMG instructions.
#include <algorithm>
#include <bit>
#include <cmath>

#include <fmt/core.h>

#include "emu/semantics/memory/components.hpp"
#include "emu/semantics/memory/families.hpp"
#include "emu/semantics/memory/sampling.hpp"
#include "emu/semantics/scalar/simple_step.hpp"

namespace gcn::emu {
namespace {

/// Hands out the values in one lane's address VGPRs, in order. With a16, coordinates take a half each.
class AddressReader {
 public:
  AddressReader(const Wave& wave, const isa::Instruction& instruction, unsigned lane)
      : wave_(wave), first_(instruction.address.index), a16_(instruction.a16), lane_(lane) {}

  uint32_t dword() { return take(2); }
  uint32_t integer() { return a16_ ? take(1) & 0xffff : take(2); }
  float real() { return a16_ ? widen_small_float(take(1) & 0xffff, 16) : std::bit_cast<float>(take(2)); }

  /// The VGPRs read so far.
  isa::RegisterRange registers() const {
    return {isa::RegisterFile::vector, first_,
            static_cast<uint8_t>(std::min<size_t>((half_ + 1) / 2, available()))};
  }

 private:
  size_t available() const { return wave_.vgpr.size() - std::min<size_t>(first_, wave_.vgpr.size()); }

  uint32_t take(unsigned halves) {
    const unsigned number = half_ / 2 < available() ? first_ + half_ / 2 : 0;
    const uint32_t value = wave_.vgpr[number][lane_] >> 16 * (half_ % 2);
    half_ += halves;
    return value;
  }

  const Wave& wave_;
  uint16_t first_;
  bool a16_;
  unsigned lane_;
  unsigned half_ = 0;
};

/// An image as one execution finds it.
struct BoundImage {
  explicit BoundImage(const ImageDescriptor& image)
      : descriptor(image), codec(image.format), layout(image, codec.bytes()) {}

  ImageDescriptor descriptor;
  ElementCodec codec;
  TexelLayout layout;
};

class ImageStep : public Step {
 public:
  ImageStep(const isa::Instruction& instruction, const StepSettings& settings)
      : instruction_(instruction),
        operation_(isa::operation(instruction.op)),
        shape_(shape_of(instruction, settings)),
        components_(instruction, settings.target),
        delivery_(instruction, settings),
        target_(settings.target) {}

  void run(Wave& wave, Surroundings& surroundings) const final {
    const LaneMask lanes = wave.exec();
    if (lanes == 0) return;
    DataRegisters loaded;
    MemoryPort port(wave, surroundings, loaded);
    const BoundImage image(descriptor(wave));
    const ImageType type = image.descriptor.type;
    DataRegisters results{};
    if (type < ImageType::image_1d || image.descriptor.format.data == DataFormat::invalid) {
      // An unbound image reads as 0 and takes no stores.
    } else if (type >= ImageType::multisample_2d) {
      port.refuse("multisample images need a graphics pipeline");
    } else if (!image.codec.is_supported()) {
      port.refuse(image.codec.why_unsupported());
    } else {
      execute(port, image, lanes, results);
    }
    if (instruction_.dst && !port.faulted()) delivery_.deliver(wave, results.data(), lanes);
  }

 protected:
  /// Leaves in `results` what the destination should hold.
  virtual void execute(MemoryPort& port, const BoundImage& image, LaneMask lanes,
                       DataRegisters& results) const = 0;

  const isa::Instruction instruction_;
  const isa::Operation& operation_;
  const AccessShape shape_;
  const ComponentLayout components_;

 private:
  ImageDescriptor descriptor(const Wave& wave) const {
    std::array<uint32_t, 8> words{};
    const unsigned first = shape_.address_registers[1].first;
    std::copy_n(&wave.sgpr[first], std::min<size_t>(instruction_.r128 ? 4 : 8, wave.sgpr.size() - first),
                words.begin());
    return ImageDescriptor::decode(target_, words);
  }

  Delivery delivery_;
  isa::Target target_;
};

class ImageSizeQuery final : public ImageStep {
 public:
  using ImageStep::ImageStep;

 private:
  void execute(MemoryPort& port, const BoundImage& image, LaneMask lanes,
               DataRegisters& results) const override {
    for_each_lane(lanes, [&](unsigned lane) {
      TexelIndex size = image.layout.extent(AddressReader(port.wave(), instruction_, lane).integer());
      if (image.descriptor.type == ImageType::array_1d) std::swap(size[1], size[2]);
      components_.write({size[0], size[1], size[2], image.layout.levels()}, NumberFormat::uint, results,
                        lane);
    });
  }
};

/// Loads, stores and atomics, which name one texel by integers.
class TexelAccess final : public ImageStep {
 public:
  using ImageStep::ImageStep;

 private:
  void execute(MemoryPort& port, const BoundImage& image, LaneMask lanes,
               DataRegisters& results) const override {
    Access access(shape_, lanes);
    access.bytes = image.codec.bytes();
    attach_sources(access, port.wave());
    for_each_lane(lanes, [&](unsigned lane) { locate(access, port.wave(), image, lane); });
    switch (access.kind) {
      case AccessKind::load: return load(port, access, image, results);
      case AccessKind::store: return store(port, access, image);
      case AccessKind::atomic: return update(port, access, results);
    }
  }

  void locate(Access& access, const Wave& wave, const BoundImage& image, unsigned lane) const {
    AddressReader reader(wave, instruction_, lane);
    TexelIndex texel{};
    for (unsigned axis = 0; axis < image.layout.dimensions(); ++axis) texel[axis] = reader.integer();
    if (instruction_.da && image.layout.dimensions() < 3) {
      const uint32_t layer = reader.integer();
      if (image.layout.has_layers()) texel[2] = layer;
    }
    const std::optional<uint64_t> address =
        image.layout.address(texel, operation_.image.mip ? reader.integer() : 0);
    access.address[lane] = address.value_or(image.descriptor.base);
    if (!address) access.dropped.past_descriptor |= lane_bit(lane);
    access.address_registers[0] = reader.registers();
  }

  /// The pck forms move the texel's bits as they are.
  Color unconverted(ElementBits element, unsigned bytes) const {
    if (operation_.memory.is_signed && bytes == 1) element[0] = static_cast<int8_t>(element[0]);
    if (operation_.memory.is_signed && bytes == 2) element[0] = static_cast<int16_t>(element[0]);
    return element;
  }

  void load(MemoryPort& port, Access& access, const BoundImage& image, DataRegisters& results) const {
    port.to_memory(access);
    for_each_lane(access.lanes, [&](unsigned lane) {
      const ElementBits element = lane_of(port.results(), lane);
      Color color =
          has_lane(access.dropped.past_descriptor, lane) ? image.codec.blank() : image.codec.decode(element);
      if (operation_.image.packed) color = unconverted(element, access.bytes);
      components_.write(color, image.descriptor.format.number, results, lane);
    });
  }

  void store(MemoryPort& port, Access& access, const BoundImage& image) const {
    DataRegisters elements;
    for_each_lane(access.lanes, [&](unsigned lane) {
      const Color color = components_.read(access.values, lane, image.descriptor.format.number);
      set_lane(elements, lane, operation_.image.packed ? color : image.codec.encode(color));
    });
    access.values = elements.data();
    port.to_memory(access);
  }

  static void update(MemoryPort& port, Access& access, DataRegisters& results) {
    if (access.source.count != access.bytes || (access.bytes != 4 && access.bytes != 8)) {
      return port.refuse(
          fmt::format("dmask asks for a {}-byte atomic, and a texel has {} bytes; both must be 4 or both 8",
                      access.source.count, access.bytes));
    }
    port.to_memory(access);
    std::copy_n(port.results(), access.bytes / 4, results.begin());
  }
};

/// image_sample* and image_gather4*. It makes one record for the first tap of all lanes, and so on.
class ImageSample final : public ImageStep {
 public:
  using ImageStep::ImageStep;

 private:
  struct LaneSample {
    Footprint footprint;
    float reference;
    std::array<Color, Footprint::kMaxTaps> texels;
  };
  using WaveSample = std::array<LaneSample, kWaveSize>;

  bool gathers() const { return operation_.memory.action == isa::Action::gather; }

  void execute(MemoryPort& port, const BoundImage& image, LaneMask lanes,
               DataRegisters& results) const override {
    auto sampler =
        SamplerDescriptor::decode(descriptor_words<4>(port.wave(), shape_.address_registers[2].first));
    sampler.unnormalized |= instruction_.unorm;
    if (const char* reason = why_cannot_sample(image, sampler)) return port.refuse(reason);
    const ElementCodec codec = sampler.degamma ? image.codec.as_srgb() : image.codec;
    WaveSample samples;
    AccessShape shape = shape_;
    shape.bytes = image.codec.bytes();
    for_each_lane(lanes, [&](unsigned lane) {
      AddressReader reader(port.wave(), instruction_, lane);
      plan(samples[lane], reader, image, sampler);
      shape.address_registers[0] = reader.registers();
    });
    for (unsigned tap = 0; tap < Footprint::kMaxTaps; ++tap) {
      const LaneMask fetching =
          lanes_where(lanes, [&](unsigned lane) { return tap < samples[lane].footprint.count; });
      if (fetching == 0) break;
      Access access(shape, fetching);
      fetch(port, access, image.layout, codec, codec.border(sampler.border), tap, samples);
    }
    for_each_lane(lanes, [&](unsigned lane) {
      LaneSample& sample = samples[lane];
      if (operation_.image.compare) compare_depths(sample, sampler.compare);
      components_.write(gathers() ? gathered(sample) : reduced(sample, sampler.reduction),
                        image.descriptor.format.number, results, lane);
    });
  }

  const char* why_cannot_sample(const BoundImage& image, const SamplerDescriptor& sampler) const {
    if (image.descriptor.type == ImageType::cube) return "sampling a cube map needs a graphics pipeline";
    if (!operation_.image.lod && !operation_.image.lod_zero && image.layout.levels() > 1) {
      return "choosing among an image's levels needs a graphics pipeline; use the _l or _lz form";
    }
    const bool uses_border =
        std::any_of(sampler.address_modes.begin(), sampler.address_modes.end(),
                    [](AddressMode mode) { return mode >= AddressMode::clamp_to_half_border; });
    if (uses_border && sampler.border == BorderColor::from_table) {
      return "the sampler takes its border colour from a table that only a graphics driver sets up";
    }
    return nullptr;
  }

  void plan(LaneSample& sample, AddressReader& reader, const BoundImage& image,
            const SamplerDescriptor& sampler) const {
    SamplePoint point;
    if (operation_.image.offset) {
      // Six signed bits in each byte.
      const uint32_t offsets = reader.dword();
      for (unsigned axis = 0; axis < 3; ++axis)
        point.offset[axis] = static_cast<int32_t>(offsets << (26 - 8 * axis)) >> 26;
    }
    sample.reference = operation_.image.compare ? std::bit_cast<float>(reader.dword()) : 0;
    for (unsigned axis = 0; axis < image.layout.dimensions(); ++axis) point.position[axis] = reader.real();
    if (instruction_.da && image.layout.dimensions() < 3) point.layer = reader.real();
    if (operation_.image.lod || operation_.image.lod_clamp) point.level = reader.real();
    sample.footprint = gathers() ? gather_footprint(image.layout, sampler, point)
                                 : sample_footprint(image.layout, sampler, point, !image.codec.is_integer());
  }

  static void fetch(MemoryPort& port, Access& access, const TexelLayout& layout, const ElementCodec& codec,
                    const Color& border, unsigned tap, WaveSample& samples) {
    for_each_lane(access.lanes, [&](unsigned lane) {
      const Tap& wanted = samples[lane].footprint.taps[tap];
      samples[lane].texels[tap] = border;
      access.address[lane] = layout.address(wanted.texel, wanted.level).value_or(0);
      if (wanted.on_border) access.lanes &= ~lane_bit(lane);
    });
    port.to_memory(access);
    for_each_lane(access.lanes, [&](unsigned lane) {
      samples[lane].texels[tap] = codec.decode(lane_of(port.results(), lane));
    });
  }

  static void compare_depths(LaneSample& sample, DepthCompare compare) {
    for (unsigned tap = 0; tap < sample.footprint.count; ++tap) {
      const auto depth = std::bit_cast<float>(sample.texels[tap][0]);
      const unsigned relation = sample.reference < depth ? 1 : sample.reference == depth ? 2 : 4;
      const bool passes = (static_cast<unsigned>(compare) & relation) != 0;
      sample.texels[tap].fill(std::bit_cast<uint32_t>(passes ? 1.0F : 0.0F));
    }
  }

  Color gathered(const LaneSample& sample) const {
    const unsigned component = std::countr_zero(instruction_.dmask | 0x10U) % 4;
    const auto& texels = sample.texels;
    return {texels[0][component], texels[1][component], texels[2][component], texels[3][component]};
  }

  static Color reduced(const LaneSample& sample, Reduction reduction) {
    if (reduction == Reduction::blend && sample.footprint.count > 1) return blended(sample);
    Color color = sample.texels[0];
    for (unsigned tap = 1; tap < sample.footprint.count; ++tap) {
      for (unsigned component = 0; component < 4; ++component) {
        const auto best = std::bit_cast<float>(color[component]);
        const auto next = std::bit_cast<float>(sample.texels[tap][component]);
        const bool wins = std::isnan(best) || (reduction == Reduction::least ? next < best : next > best);
        if (wins) color[component] = sample.texels[tap][component];
      }
    }
    return color;
  }

  static Color blended(const LaneSample& sample) {
    Color color{};
    for (unsigned component = 0; component < 4; ++component) {
      double sum = 0;
      for (unsigned tap = 0; tap < sample.footprint.count; ++tap) {
        sum += sample.footprint.taps[tap].weight * std::bit_cast<float>(sample.texels[tap][component]);
      }
      color[component] = std::isnan(sum) ? kFilteredNan : std::bit_cast<uint32_t>(static_cast<float>(sum));
    }
    return color;
  }

  static constexpr uint32_t kFilteredNan = 0xffc0'0000;
};

}  // namespace

std::unique_ptr<Step> prepare_image(const isa::Instruction& instruction, const StepSettings& settings) {
  const isa::Operation& operation = isa::operation(instruction.op);
  if (operation.image.bias || operation.image.derivatives || instruction.op == isa::Op::image_get_lod ||
      instruction.op == isa::Op::image_gather4h) {
    return make_faulting_step(FaultKind::illegal_instruction,
                              fmt::format("{} needs a graphics pipeline", operation.name));
  }
  if (instruction.op == isa::Op::image_get_resinfo)
    return std::make_unique<ImageSizeQuery>(instruction, settings);
  if (instruction.sampler) return std::make_unique<ImageSample>(instruction, settings);
  return std::make_unique<TexelAccess>(instruction, settings);
}

}  // namespace gcn::emu
