// Formats, descriptors, image layouts and samplers.
#include <bit>
#include <catch2/catch.hpp>
#include <cmath>

#include "emu/semantics/memory/format.hpp"
#include "emu/semantics/memory/small_float.hpp"
#include "tests/emu/semantics/memory/random_images.hpp"
#include "tests/support/host_copies.hpp"

namespace gcn::emu::test {
namespace {

uint32_t bits(float value) { return std::bit_cast<uint32_t>(value); }
Color floats(float r, float g, float b, float a) { return {bits(r), bits(g), bits(b), bits(a)}; }

Color decoded(const ElementCodec& codec, uint32_t element) {
  Colors elements{}, colors;
  elements[0][0] = element;
  codec.decode(elements.data(), colors);
  return {colors[0][0], colors[1][0], colors[2][0], colors[3][0]};
}

/// An image of floats in which each texel holds one more than its place in memory.
class ImageMachine : public Machine {
 public:
  ImageMachine(const char* target, ImageDescriptor image, const SamplerDescriptor& sampler = {})
      : Machine(target) {
    for (unsigned i = 0; i < kBufferBytes / 4; ++i) poke(buffer, 4 * i, static_cast<float>(i + 1));
    image.base = buffer_address;
    image.format = {DataFormat::bits_32, NumberFormat::floating};
    set_sgprs(32, image.encode(settings.target));
    set_sgprs(40, sampler.encode());
  }

  float result_of(const std::string& line, std::initializer_list<uint32_t> address) {
    unsigned next = 4;
    for (const uint32_t value : address) set_vgpr(next++, value);
    run(line);
    return std::bit_cast<float>(v(24, 0));
  }

  float sample(float x, float y = 0, float z = 0, float w = 0, const std::string& modifiers = "") {
    return result_of("image_sample_l v24, v[4:7], s[32:39], s[40:43] dmask:1" + modifiers,
                     {bits(x), bits(y), bits(z), bits(w)});
  }
};

}  // namespace

TEST_CASE("Descriptors have the hardware's bits") {
  CHECK(BufferDescriptor{.base = 0x1234'0000'0100, .stride = 16, .num_records = 7}.encode(
            *isa::find_target("gfx701")) == std::array<uint32_t, 4>{0x100, 0x0010'1234, 7, 0x000a'4fac});
  const ImageDescriptor image{.base = 0x12'3456'789a'00,
                              .type = ImageType::array_2d,
                              .format = {DataFormat::bits_8_8_8_8, NumberFormat::uint},
                              .width = 3,
                              .height = 2,
                              .pitch = 4,
                              .depth = 6};
  const auto words = image.encode(*isa::find_target("gfx803"));
  CHECK(words ==
        std::array<uint32_t, 8>{0x3456'789a, 0x10a0'0012, 0x4002, 0xd000'0fac, 0x6005, 0xa000, 0, 0});
  CHECK(ImageDescriptor::decode(*isa::find_target("gfx803"), words) == image);
}

TEST_CASE("Formats convert both ways") {
  using D = DataFormat;
  using N = NumberFormat;
  const auto [format, element, color] = GENERATE(table<Format, uint32_t, Color>({
      {{D::bits_8_8, N::snorm}, 0x7f81, floats(-1, 1, 0, 1)},
      {{D::bits_8, N::snorm_ogl}, 0x80, floats(-1, 0, 0, 1)},
      {{D::bits_16_16, N::uscaled}, 0xffff'0003, floats(3, 65535, 0, 1)},
      {{D::bits_16, N::sscaled}, 0xfffd, floats(-3, 0, 0, 1)},
      {{D::bits_16_16, N::floating}, 0x0001'c100, floats(-2.5F, 0x1p-24F, 0, 1)},
      {{D::bits_10_11_11, N::floating}, 0x200U << 22 | 0x3e0 << 11 | 0x3c0, floats(1, 1.5F, 2, 1)},
      {{D::bits_2_10_10_10, N::uint}, 2U << 30 | 3 << 20 | 4 << 10 | 5, {5, 4, 3, 2}},
      {{D::bits_10_10_10_2, N::sint}, 1 << 22 | 0x3ff << 2 | 2, {-2U, -1U, 0, 1}},
      {{D::bits_32, N::unorm}, 0x4040'0000, floats(3, 0, 0, 1)},
      {{D::bits_32, N::sscaled}, 0xbfc0'0000, floats(-1.5F, 0, 0, 1)},
      {{D::bits_5_6_5, N::unorm}, 0x07e0, floats(0, 1, 0, 1)},
      {{D::bits_8_8_8_8, N::srgb}, 0x33'00'ff'00, floats(0, 1, 0, 0.2F)},
      {{D::bits_8_8_8_8, N::uint, {Selector::z, Selector::y, Selector::x, Selector::w}},
       0x0403'0201,
       {3, 2, 1, 4}},
      {{D::bits_8, N::uint, {Selector::zero, Selector::one, Selector::zero, Selector::x}}, 9, {0, 1, 0, 9}},
  }));
  const ElementCodec codec(format);
  CAPTURE(element);
  CHECK(decoded(codec, element) == color);
  CHECK(codec.encode_one(color)[0] == element);
}

TEST_CASE("Stores saturate and round to nearest even") {
  const auto encoded = [](NumberFormat number, const Color& color) {
    return ElementCodec({DataFormat::bits_8_8_8_8, number}).encode_one(color)[0];
  };
  CHECK(encoded(NumberFormat::unorm, {bits(-1), bits(2), bits(0.5F), 0x7fc0'0000}) == 0x0080'ff00);
  CHECK(encoded(NumberFormat::sint, {200, -200U, 5, -5U}) == 0xfb05'807f);
  CHECK(SmallFloat(11).narrow(bits(-1)) == 0);
  CHECK(SmallFloat(10).narrow(bits(0x1.8p-19F)) == 2);
  CHECK(SmallFloat(11).narrow(bits(65280)) == 0x7c0);
}

TEST_CASE("Halves convert as the host's do, at each number and around each tie") {
  unsigned wrong = 0;
  for (uint32_t code = 0; code < 0x10000; ++code) {
    const float value = std::bit_cast<_Float16>(static_cast<uint16_t>(code));
    if (std::isnan(value)) {
      wrong += kStoredHalf.narrow(kStoredHalf.widen(code)) != ((code & 0x8000) | 0x7e00);
      continue;
    }
    wrong += kStoredHalf.widen(code) != bits(value);
    if (std::isinf(value)) continue;
    const float step = std::ldexp(1.0F, std::max<int>(code >> 10 & 31, 1) - 25);
    const uint32_t tie = bits(value + std::copysign(step / 2, value));
    for (const uint32_t given : {bits(value), tie - 1, tie, tie + 1}) {
      wrong += kStoredHalf.narrow(given) !=
               std::bit_cast<uint16_t>(static_cast<_Float16>(std::bit_cast<float>(given)));
    }
  }
  CHECK(wrong == 0);
}

TEST_CASE("Every normalised short gives the nearest float, which gives it back") {
  const HostSimd simd = GENERATE(from_range(runnable_copies()));
  const bool is_signed = GENERATE(false, true);
  const ElementCodec codec({DataFormat::bits_16, is_signed ? NumberFormat::snorm : NumberFormat::unorm},
                           simd);
  unsigned wrong = 0;
  for (uint32_t first = 0; first < 0x10000; first += kWaveSize) {
    Lanes codes, again;
    for (unsigned lane = 0; lane < kWaveSize; ++lane) codes[lane] = first + lane;
    Colors colors;
    codec.decode(&codes, colors);
    codec.encode(colors, &again);
    for (unsigned lane = 0; lane < kWaveSize; ++lane) {
      const uint32_t code = is_signed && codes[lane] == 0x8000 ? 0x8001 : codes[lane];
      const double exact = is_signed ? static_cast<int16_t>(code) / 32767.0 : code / 65535.0;
      wrong += colors[0][lane] != bits(static_cast<float>(exact)) || again[lane] != code;
    }
  }
  CHECK(wrong == 0);
}

TEST_CASE("A format load out of range gives 0, but 1 where a selector says so") {
  Machine machine("gfx900");
  machine.describe_buffer({.base = machine.buffer_address,
                           .format = {GENERATE(DataFormat::bits_32, DataFormat::invalid),
                                      NumberFormat::floating,
                                      {Selector::x, Selector::one, Selector::z, Selector::w}}});
  machine.run("buffer_load_format_xyzw v[4:7], off, s[8:11], 0");
  CHECK(Color{machine.v(4, 0), machine.v(5, 0), machine.v(6, 0), machine.v(7, 0)} == floats(0, 1, 0, 0));
}

TEST_CASE("Texels lie row by row, slice by slice and level by level") {
  const char* const target = GENERATE("gfx600", "gfx900");
  const std::string load = "image_load_mip v24, v[4:7], s[32:39] dmask:1 unorm";
  ImageMachine volume(
      target,
      {.type = ImageType::image_3d, .width = 4, .height = 2, .pitch = 8, .depth = 2, .last_level = 1});
  CHECK(volume.result_of(load, {3, 1, 1, 0}) == 1 + 16 + 8 + 3);
  CHECK(volume.result_of(load, {1, 0, 0, 1}) == 1 + 32 + 1);
  CHECK(volume.result_of(load, {4, 0, 0, 0}) == 0);
  CHECK(volume.result_of(load, {0, 0, 0, 2}) == 0);
  CHECK(volume.records.at(0).dropped.past_descriptor == kAllLanes);
  ImageMachine rows(target,
                    {.type = ImageType::array_1d, .width = 4, .pitch = 4, .depth = 5, .first_layer = 1});
  CHECK(rows.result_of(load + " da", {2, 3, 0}) == 1 + 16 + 2);
  CHECK(rows.result_of(load + " da", {2, 4, 0}) == 0);
  CHECK(rows.sample(0.3F, 1.5F, 0, 0, " da") == 1 + 12 + 1);
}

TEST_CASE("An image without layers ignores the layer of an address") {
  ImageMachine plane(GENERATE("gfx600", "gfx900"),
                     {.type = ImageType::image_2d, .width = 4, .height = 2, .pitch = 4});
  CHECK(plane.result_of("image_load_mip v24, v[4:7], s[32:39] dmask:1 unorm da", {3, 1, 5, 0}) == 1 + 4 + 3);
}

TEST_CASE("image_get_resinfo gives the size of a level and the number of levels") {
  ImageMachine machine(
      GENERATE("gfx701", "gfx900"),
      {.type = ImageType::array_2d, .width = 8, .height = 2, .pitch = 8, .depth = 5, .last_level = 2});
  machine.result_of("image_get_resinfo v[24:27], v4, s[32:39] dmask:0xf da", {2});
  CHECK(Color{machine.v(24, 0), machine.v(25, 0), machine.v(26, 0), machine.v(27, 0)} == Color{2, 1, 5, 3});
}

TEST_CASE("Address modes") {
  // The texels of a row of 1 2 3 4, nearest to -1.5 and 5.5; and filtered at 4.25.
  const auto [mode, expected] = GENERATE(table<AddressMode, std::array<float, 3>>({
      {AddressMode::repeat, {3, 2, 1.75F}},
      {AddressMode::mirror, {2, 3, 4}},
      {AddressMode::clamp_to_edge, {1, 4, 4}},
      {AddressMode::mirror_once_to_edge, {2, 4, 4}},
      {AddressMode::clamp_to_half_border, {1, 4, 2}},
      {AddressMode::mirror_once_to_half_border, {2, 4, 2}},
      {AddressMode::clamp_to_border, {0, 0, 1}},
      {AddressMode::mirror_once_to_border, {2, 0, 1}},
  }));
  const ImageDescriptor row{.type = ImageType::image_1d, .width = 4, .pitch = 4};
  ImageMachine nearest("gfx803", row, {.address_modes = {mode}});
  ImageMachine linear("gfx803", row,
                      {.address_modes = {mode}, .unnormalized = true, .mag_filter = TexelFilter::linear});
  CHECK(std::array{nearest.sample(-1.5F / 4), nearest.sample(5.5F / 4), linear.sample(4.25F)} == expected);
}

TEST_CASE("A coordinate a hair below a texel's edge picks that texel, as ROCm's library expects") {
  ImageMachine machine("gfx803", {.type = ImageType::image_1d, .width = 4, .pitch = 4});
  CHECK(machine.sample(0.49999997F) == 3);
  CHECK(machine.sample(0.499F) == 2);
}

TEST_CASE("At a texel's centre a linear filter gives its neighbours no weight") {
  constexpr unsigned kWidth = 167;
  const AddressMode mode = GENERATE(AddressMode::clamp_to_edge, AddressMode::repeat, AddressMode::mirror);
  ImageMachine machine("gfx900", {.type = ImageType::image_1d, .width = kWidth, .pitch = kWidth},
                       {.address_modes = {mode}, .mag_filter = TexelFilter::linear});
  for (unsigned texel = 1; texel < kWidth; texel += 2) poke(machine.buffer, 4 * texel, 1e30F);
  for (unsigned texel = 0; texel < kWidth; texel += 2) {
    const float centre = static_cast<float>(texel) + 0.5F;
    const float coordinate = centre / kWidth;
    if (coordinate * kWidth == centre) CHECK(machine.sample(coordinate) == static_cast<float>(texel + 1));
  }
}

TEST_CASE("Linear filters blend in three dimensions and between levels") {
  const SamplerDescriptor sampler{
      .mag_filter = TexelFilter::linear, .min_filter = TexelFilter::linear, .mip_filter = MipFilter::linear};
  ImageMachine machine(
      "gfx900",
      {.type = ImageType::image_3d, .width = 2, .height = 2, .pitch = 2, .depth = 2, .last_level = 1},
      sampler);
  CHECK(machine.sample(0.5F, 0.5F, 0.375F) == 3.5F);
  CHECK(machine.records.size() == 8);
  CHECK(machine.sample(0.25F, 0.25F, 0.25F, 0.25F) == 0.75F * 1 + 0.25F * 9);
  CHECK(machine.sample(0.25F, 0.25F, 0.25F, 7) == 9);
  machine.run("image_sample v24, v[4:6], s[32:39], s[40:43] dmask:1");
  CHECK_THAT(machine.surroundings.fault.value().message, Catch::Contains("_lz"));
}

TEST_CASE("d16 and a16 pack halves, but d16 takes a register each on gfx803") {
  const ImageDescriptor image{.width = 4, .height = 4, .pitch = 4};
  ImageMachine packed("gfx900", image);
  packed.result_of("image_load v24, v4, s[32:39] dmask:9 unorm a16 d16", {1 << 16 | 3});
  CHECK(packed.v(24, 0) == 0x3c00'4800);
  ImageMachine unpacked("gfx803", image);
  unpacked.result_of("image_load v[24:25], v[4:5], s[32:39] dmask:9 unorm d16", {3, 1});
  CHECK(std::pair(unpacked.v(24, 0), unpacked.v(25, 0)) == std::pair(0x4800U, 0x3c00U));
}

TEST_CASE("A lane's result depends neither on the other lanes nor on the host's vectors") {
  const std::vector<HostSimd> copies = runnable_copies();
  unsigned compared = 0;
  for (uint32_t seed = 0; seed < 600; ++seed) {
    RandomImageMachine together(seed), apart(seed);
    together.settings.simd = copies[seed % copies.size()];
    together.run(together.line);
    if (together.surroundings.fault) continue;
    const std::unique_ptr<Step> step = prepare_memory(apart.assemble(apart.line), apart.settings);
    for_each_lane(apart.wave.exec(), [&](unsigned lane) {
      apart.set_exec(lane_bit(lane));
      step->run(apart.wave, apart.surroundings);
    });
    CAPTURE(seed, together.line);
    CHECK((together.wave.vgpr == apart.wave.vgpr && together.buffer == apart.buffer));
    ++compared;
  }
  CHECK(compared > 300);
}

TEST_CASE("An image larger than its buffer faults") {
  ImageMachine machine("gfx900", {.width = 1024, .height = 2, .pitch = 1024});
  machine.result_of("image_load v24, v[4:5], s[32:39] dmask:1 unorm", {0, 1});
  CHECK(machine.surroundings.fault.value().kind == FaultKind::global_out_of_range);
}

}  // namespace gcn::emu::test
