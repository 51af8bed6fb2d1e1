// image_load*, image_store* and image_atomic_*.
#include <algorithm>
#include <bit>

#include <fmt/core.h>

#include "emu/semantics/memory/image/address_reader.hpp"
#include "emu/semantics/memory/image/image_step.hpp"

namespace gcn::emu {
namespace {

/// As TexelLayout::locate, where each lane names its own level.
LaneMask locate_in_levels(const TexelLayout& layout, const TexelIndices& texels, const Lanes& levels,
                          Access& access) {
  LaneMask outside = 0;
  for (LaneMask left = access.lanes; left != 0;) {
    const uint32_t level = levels[std::countr_zero(left)];
    const LaneMask same = left & mask_where([&](unsigned lane) { return levels[lane] == level; });
    std::array<uint64_t, kWaveSize> addresses;
    outside |= same & layout.locate(texels, level, addresses);
    for_each_lane(same, [&](unsigned lane) { access.address[lane] = addresses[lane]; });
    left &= ~same;
  }
  return outside;
}

class TexelAccess final : public ImageStep {
 public:
  using ImageStep::ImageStep;

 private:
  void execute(MemoryPort& port, const BoundImage& image, LaneMask lanes,
               DataRegisters& results) const override {
    Access access(shape_, lanes);
    access.bytes = image.codec.bytes();
    attach_sources(access, port.wave());
    locate(access, port.wave(), image);
    switch (access.kind) {
      case AccessKind::load: return load(port, access, image, results);
      case AccessKind::store: return store(port, access, image);
      case AccessKind::atomic: return update(port, access, results);
    }
  }

  void locate(Access& access, const Wave& wave, const BoundImage& image) const {
    AddressReader reader(wave, instruction_);
    TexelIndices texels{&kZeroLanes, &kZeroLanes, &kZeroLanes};
    for (unsigned axis = 0; axis < image.layout.dimensions(); ++axis) texels[axis] = &reader.integer();
    if (instruction_.da && image.layout.dimensions() < 3) {
      const Lanes& layers = reader.integer();
      if (image.layout.has_layers()) texels[2] = &layers;
    }
    const LaneMask outside = operation_.image.mip
                                 ? locate_in_levels(image.layout, texels, reader.integer(), access)
                                 : image.layout.locate(texels, 0, access.address);
    access.dropped.past_descriptor = access.lanes & outside;
    for_each_lane(access.dropped.past_descriptor,
                  [&](unsigned lane) { access.address[lane] = image.descriptor.base; });
    access.address_registers[0] = reader.registers();
  }

  /// The pck forms move the texel's bits as they are.
  void copy_unconverted(const Lanes* elements, unsigned bytes, Colors& colors) const {
    colors = {};
    std::copy_n(elements, (bytes + 3) / 4, colors.begin());
    const unsigned unused = operation_.memory.is_signed && bytes < 4 ? 32 - 8 * bytes : 0;
    for (uint32_t& value : colors[0]) value = static_cast<int32_t>(value << unused) >> unused;
  }

  void load(MemoryPort& port, Access& access, const BoundImage& image, Colors& colors) const {
    port.to_memory(access);
    if (operation_.image.packed) {
      copy_unconverted(port.results(), access.bytes, colors);
    } else {
      image.codec.decode(port.results(), colors);
      paint(colors, access.dropped.past_descriptor, image.codec.blank());
    }
    components_.pack(colors, image.descriptor.format.number);
  }

  void store(MemoryPort& port, Access& access, const BoundImage& image) const {
    Colors colors;
    components_.read(access.values, image.descriptor.format.number, colors);
    DataRegisters elements;
    if (!operation_.image.packed) image.codec.encode(colors, elements.data());
    access.values = operation_.image.packed ? colors.data() : elements.data();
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

}  // namespace

std::unique_ptr<Step> prepare_texel_access(const isa::Instruction& instruction,
                                           const StepSettings& settings) {
  return std::make_unique<TexelAccess>(instruction, settings);
}

}  // namespace gcn::emu
