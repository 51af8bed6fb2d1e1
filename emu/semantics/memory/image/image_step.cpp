#include "emu/semantics/memory/image/image_step.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "emu/semantics/memory/families.hpp"
#include "emu/semantics/memory/image/address_reader.hpp"
#include "emu/semantics/scalar/simple_step.hpp"

namespace gcn::emu {
namespace {

class ImageSizeQuery final : public ImageStep {
 public:
  using ImageStep::ImageStep;

 private:
  void execute(MemoryPort& port, const BoundImage& image, LaneMask lanes,
               DataRegisters& results) const override {
    AddressReader reader(port.wave(), instruction_);
    const Lanes& levels = reader.integer();
    results = {};
    for_each_lane(lanes, [&](unsigned lane) {
      Extent size = image.layout.extent(levels[lane]);
      if (image.descriptor.type == ImageType::array_1d) std::swap(size[1], size[2]);
      paint(results, lane_bit(lane), {size[0], size[1], size[2], image.layout.levels()});
    });
    components_.pack(results, NumberFormat::uint);
  }
};

}  // namespace

ImageStep::ImageStep(const isa::Instruction& instruction, const StepSettings& settings)
    : instruction_(instruction),
      operation_(isa::operation(instruction.op)),
      shape_(shape_of(instruction, settings)),
      components_(instruction, settings),
      simd_(settings.simd),
      delivery_(instruction, settings),
      target_(settings.target) {}

void ImageStep::run(Wave& wave, Surroundings& surroundings) const {
  const LaneMask lanes = wave.exec();
  if (lanes == 0) return;
  const BoundImage image(descriptor(wave), simd_);
  const ImageType type = image.descriptor.type;
  DataRegisters loaded;
  MemoryPort port(wave, surroundings, std::span(loaded).first((image.codec.bytes() + 3) / 4));
  DataRegisters results;
  if (type < ImageType::image_1d || image.descriptor.format.data == DataFormat::invalid) {
    // An unbound image reads as 0 and takes no stores.
    results = {};
  } else if (type >= ImageType::multisample_2d) {
    port.refuse("multisample images need a graphics pipeline");
  } else if (!image.codec.is_supported()) {
    port.refuse(image.codec.why_unsupported());
  } else {
    execute(port, image, lanes, results);
  }
  if (instruction_.dst && !port.faulted()) delivery_.deliver(wave, results.data(), lanes);
}

ImageDescriptor ImageStep::descriptor(const Wave& wave) const {
  std::array<uint32_t, 8> words{};
  const unsigned first = shape_.address_registers[1].first;
  std::copy_n(&wave.sgpr[first], std::min<size_t>(instruction_.r128 ? 4 : 8, wave.sgpr.size() - first),
              words.begin());
  return ImageDescriptor::decode(target_, words);
}

std::unique_ptr<Step> prepare_image(const isa::Instruction& instruction, const StepSettings& settings) {
  const isa::Operation& operation = isa::operation(instruction.op);
  if (operation.image.bias || operation.image.derivatives || instruction.op == isa::Op::image_get_lod ||
      instruction.op == isa::Op::image_gather4h) {
    return make_faulting_step(FaultKind::illegal_instruction,
                              fmt::format("{} needs a graphics pipeline", operation.name));
  }
  if (instruction.op == isa::Op::image_get_resinfo)
    return std::make_unique<ImageSizeQuery>(instruction, settings);
  return instruction.sampler ? prepare_image_sample(instruction, settings)
                             : prepare_texel_access(instruction, settings);
}

}  // namespace gcn::emu
