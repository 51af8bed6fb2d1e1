// Seeded image instructions of every kind, with their descriptors and each lane's own coordinates.
#pragma once

#include <fmt/core.h>

#include <bit>
#include <random>

#include "tests/emu/semantics/memory/machine.hpp"

namespace gcn::emu::test {

/// A gfx900 wave in which `line` is ready to run. The data is from v24 on.
class RandomImageMachine : public Machine {
 public:
  explicit RandomImageMachine(uint32_t seed) : Machine("gfx900"), random_(seed) {
    set_sgprs(32, random_image().encode(settings.target));
    const SamplerDescriptor sampler = random_sampler();
    set_sgprs(40, sampler.encode());
    const std::string_view name =
        one_of({"load", "load_mip", "load_pck_sgn", "store", "store_mip", "sample_lz", "sample_l", "sample_l",
                "sample_l", "sample_c_l_o", "sample_l_o", "gather4_l", "gather4_c_lz_o"});
    const bool gathers = name.starts_with("gather"), samples = gathers || name.starts_with("sample");
    const bool d16 = below(6) == 0 && name != "load_pck_sgn", a16 = below(8) == 0;
    const unsigned mask = gathers ? 1U << below(4) : below(2) == 0 ? 15 : 1 + below(15);
    const unsigned components = gathers ? 4 : std::popcount(mask),
                   dwords = d16 ? (components + 1) / 2 : components;
    line = fmt::format("image_{} v[24:{}], v[4:7], s[32:39]{} dmask:{}{}{}{}{}", name, 23 + dwords,
                       samples ? ", s[40:43]" : "", mask, samples ? "" : " unorm", a16 ? " a16" : "",
                       below(2) == 0 ? " da" : "", d16 ? " d16" : "");
    const float range = sampler.unnormalized ? 6 : 1.5F;
    for (unsigned number = 4; number < 10; ++number) {
      set_vgpr(number, [&](unsigned) {
        if (samples) return a16 ? random_half() | random_half() << 16 : random_float(range);
        return below(20) == 0 ? static_cast<uint32_t>(random_()) : below(3) | (a16 ? below(3) << 16 : 0);
      });
    }
    for (unsigned number = 24; number < 28; ++number)
      set_vgpr(number, [&](unsigned) { return random_float(1); });
    if (below(2) == 0) set_exec(LaneMask{random_()} << 32 | random_());
  }

  std::string line;

 private:
  uint32_t below(uint32_t limit) { return random_() % limit; }
  template <class Value>
  Value one_of(std::initializer_list<Value> values) {
    return values.begin()[below(values.size())];
  }
  template <class Enum>
  Enum any(uint32_t count) {
    return static_cast<Enum>(below(count));
  }

  uint32_t random_half() { return 0x3000 + below(0x1800) + (below(4) == 0 ? 0x8000 : 0); }

  /// Mostly within the range, and often on a sixteenth.
  uint32_t random_float(float range) {
    switch (below(12)) {
      case 0: return random_();
      case 1: return one_of({0U, 0x7f80'0000U, 0x7fc0'0001U, 0x5f00'0000U, 1U}) | below(2) << 31;
      default: {
        const unsigned steps = below(2) == 0 ? 16 : 1 << 20;
        return std::bit_cast<uint32_t>(
            range * (static_cast<float>(below(2 * steps)) / static_cast<float>(steps) - 0.5F));
      }
    }
  }

  ImageDescriptor random_image() {
    using enum NumberFormat;
    ImageDescriptor image{.base = buffer_address,
                          .type = one_of({ImageType::image_1d, ImageType::image_2d, ImageType::image_3d,
                                          ImageType::array_1d, ImageType::array_2d}),
                          .format = {static_cast<DataFormat>(1 + below(19)),
                                     one_of({unorm, unorm, snorm, uscaled, sscaled, uint, sint, snorm_ogl,
                                             floating, floating, srgb})},
                          .width = 1 + below(7),
                          .height = 1 + below(5),
                          .pitch = 1 + below(8),
                          .depth = 1 + below(3),
                          .first_layer = below(2),
                          .first_level = below(4) / 3,
                          .last_level = below(2) * below(3),
                          .min_lod = below(4) == 0 ? below(400) : 0};
    if (below(3) == 0) {
      for (Selector& selector : image.format.selectors) selector = any<Selector>(8);
    }
    return image;
  }

  SamplerDescriptor random_sampler() {
    return {.address_modes = {any<AddressMode>(8), any<AddressMode>(8), any<AddressMode>(8)},
            .unnormalized = below(2) == 0,
            .truncate = below(2) == 0,
            .mag_filter = any<TexelFilter>(2),
            .min_filter = any<TexelFilter>(2),
            .mip_filter = any<MipFilter>(3),
            .border = any<BorderColor>(3),
            .compare = any<DepthCompare>(8),
            .min_lod = below(4) == 0 ? below(300) : 0,
            .max_lod = below(4) == 0 ? below(500) : 0xfff,
            .lod_bias = below(4) == 0 ? static_cast<int32_t>(below(512)) - 256 : 0,
            .depth_filter = any<MipFilter>(3),
            .reduction = below(2) == 0 ? Reduction::blend : any<Reduction>(3),
            .degamma = below(4) == 0};
  }

  std::mt19937 random_;
};

}  // namespace gcn::emu::test
