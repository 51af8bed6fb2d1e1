// image_sample* and image_gather4*. They make a record for each tap: one corner, in one level.
#include <algorithm>
#include <bit>

#include "emu/semantics/memory/image/address_reader.hpp"
#include "emu/semantics/memory/image/filter.hpp"
#include "emu/semantics/memory/image/footprint.hpp"
#include "emu/semantics/memory/image/image_step.hpp"

namespace gcn::emu {
namespace {

/// Takes the texels of a tap from memory, or from the border.
struct TexelSource {
  MemoryPort& port;
  const AccessShape& shape;
  const TexelLayout& layout;
  const SamplerDescriptor& sampler;
  ElementCodec codec;
  /// Null unless depths are compared.
  const Lanes* references;

  void fetch(const Tap& tap, Colors& texels) const {
    Access access(shape);
    const LaneMask on_border = tap.lanes & layout.locate(tap.texels, tap.level, access.address);
    access.lanes = tap.lanes & ~on_border;
    port.to_memory(access);
    codec.decode(port.results(), texels);
    if (on_border != 0) paint(texels, on_border, codec.border(sampler.border));
    if (references != nullptr) compare_depths(*references, sampler.compare, texels);
  }
};

class FilteringReader final : public TapReader {
 public:
  FilteringReader(const TexelSource& source, Filter& filter) : source_(source), filter_(filter) {}

  void read(const Tap& tap) override {
    source_.fetch(tap, filter_.next_texels());
    filter_.add(tap);
  }

 private:
  const TexelSource& source_;
  Filter& filter_;
};

class GatheringReader final : public TapReader {
 public:
  GatheringReader(const TexelSource& source, unsigned component, Colors& gathered)
      : source_(source), component_(component), gathered_(gathered) {}

  void read(const Tap& tap) override {
    Colors texels;
    source_.fetch(tap, texels);
    const size_t result = std::ranges::find(kGatheredCorners, tap.corner) - kGatheredCorners.begin();
    write_lanes(gathered_[result], texels[component_], tap.lanes);
  }

 private:
  const TexelSource& source_;
  unsigned component_;
  Colors& gathered_;
};

class ImageSample final : public ImageStep {
 public:
  using ImageStep::ImageStep;

 private:
  void execute(MemoryPort& port, const BoundImage& image, LaneMask lanes,
               DataRegisters& results) const override {
    auto sampler =
        SamplerDescriptor::decode(descriptor_words<4>(port.wave(), shape_.address_registers[2].first));
    sampler.unnormalized |= instruction_.unorm;
    if (const char* reason = why_cannot_sample(image, sampler)) return port.refuse(reason);

    AddressReader reader(port.wave(), instruction_);
    SamplePoints points;
    if (operation_.image.offset) points.offsets = &reader.dword();
    const Lanes* references = operation_.image.compare ? &reader.dword() : nullptr;
    for (unsigned axis = 0; axis < image.layout.dimensions(); ++axis) points.position[axis] = &reader.real();
    if (instruction_.da && image.layout.dimensions() < 3) points.layer = &reader.real();
    if (operation_.image.lod || operation_.image.lod_clamp) points.level = &reader.real();

    AccessShape shape = shape_;
    shape.bytes = image.codec.bytes();
    shape.address_registers[0] = reader.registers();
    const TexelSource source{
        port,      shape, image.layout, sampler, sampler.degamma ? image.codec.as_srgb() : image.codec,
        references};
    const Footprint footprint{image.layout, sampler, points, lanes, simd_};
    if (operation_.memory.action == isa::Action::gather) {
      results = {};
      GatheringReader taps(source, std::countr_zero(instruction_.dmask | 0x10U) % 4, results);
      footprint.gather(taps);
    } else {
      Filter filter(sampler.reduction, simd_, results);
      FilteringReader taps(source, filter);
      footprint.sample(!image.codec.is_integer(), taps);
      filter.finish();
    }
    components_.pack(results, image.descriptor.format.number);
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
};

}  // namespace

std::unique_ptr<Step> prepare_image_sample(const isa::Instruction& instruction,
                                           const StepSettings& settings) {
  return std::make_unique<ImageSample>(instruction, settings);
}

}  // namespace gcn::emu
