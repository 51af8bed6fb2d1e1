#include "emu/semantics/memory/format.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include <fmt/core.h>

#include "emu/semantics/memory/small_float.hpp"
#include "emu/semantics/wave_wide.hpp"

namespace gcn::emu {
namespace {

std::array<uint8_t, 4> component_widths(DataFormat format) {
  switch (format) {
    case DataFormat::bits_8: return {8};
    case DataFormat::bits_16: return {16};
    case DataFormat::bits_8_8: return {8, 8};
    case DataFormat::bits_32: return {32};
    case DataFormat::bits_16_16: return {16, 16};
    case DataFormat::bits_10_11_11: return {11, 11, 10};
    case DataFormat::bits_11_11_10: return {10, 11, 11};
    case DataFormat::bits_10_10_10_2: return {2, 10, 10, 10};
    case DataFormat::bits_2_10_10_10: return {10, 10, 10, 2};
    case DataFormat::bits_8_8_8_8: return {8, 8, 8, 8};
    case DataFormat::bits_32_32: return {32, 32};
    case DataFormat::bits_16_16_16_16: return {16, 16, 16, 16};
    case DataFormat::bits_32_32_32: return {32, 32, 32};
    case DataFormat::bits_32_32_32_32: return {32, 32, 32, 32};
    case DataFormat::bits_5_6_5: return {5, 6, 5};
    case DataFormat::bits_1_5_5_5: return {5, 5, 5, 1};
    case DataFormat::bits_5_5_5_1: return {1, 5, 5, 5};
    case DataFormat::bits_4_4_4_4: return {4, 4, 4, 4};
    default: return {};
  }
}

constexpr unsigned kAlpha = 3;

uint32_t ones(unsigned width) { return static_cast<uint32_t>((uint64_t{1} << width) - 1); }

/// Rounds to nearest even. NaN gives 0.
uint32_t saturated(double value, double lowest, double highest) {
  const double number = std::isnan(value) ? 0 : value;
  return static_cast<int32_t>(std::nearbyint(std::min(std::max(number, lowest), highest)));
}

double linear_to_srgb(double value) {
  return value <= 0.0031308 ? value * 12.92 : 1.055 * std::pow(value, 1 / 2.4) - 0.055;
}

[[gnu::noinline]] const std::array<float, 256>& linear_of_srgb_bytes() {
  static const std::array<float, 256> kTable = [] {
    std::array<float, 256> table{};
    for (unsigned byte = 0; byte < table.size(); ++byte) {
      const double value = byte / 255.0;
      table[byte] =
          static_cast<float>(value <= 0.04045 ? value / 12.92 : std::pow((value + 0.055) / 1.055, 2.4));
    }
    return table;
  }();
  return kTable;
}

}  // namespace

ElementCodec::ElementCodec(const Format& format, HostSimd simd)
    : format_(format), simd_(simd), widths_(component_widths(format.data)) {}

Format ElementCodec::unselected(DataFormat data, NumberFormat number) {
  Format format{data, number};
  const std::array<uint8_t, 4> widths = component_widths(data);
  for (unsigned i = 0; i < 4; ++i) {
    if (widths[i] == 0) format.selectors[i] = Selector::zero;
  }
  return format;
}

bool ElementCodec::is_supported() const {
  if (widths_[0] == 0) return false;
  if (format_.number == NumberFormat::srgb) return widths_[0] == 8;
  if (format_.number != NumberFormat::floating) return format_.number < NumberFormat::floating;
  return std::all_of(widths_.begin(), widths_.end(), [](uint8_t width) { return width == 0 || width >= 10; });
}

std::string ElementCodec::why_unsupported() const {
  return fmt::format("data format {} with number format {} is reserved, compressed or only for graphics",
                     static_cast<unsigned>(format_.data), static_cast<unsigned>(format_.number));
}

ElementCodec ElementCodec::as_srgb() const {
  const bool has_unorm_bytes = format_.number == NumberFormat::unorm && widths_[0] == 8;
  return has_unorm_bytes ? ElementCodec({format_.data, NumberFormat::srgb, format_.selectors}, simd_) : *this;
}

uint8_t ElementCodec::bytes() const { return (widths_[0] + widths_[1] + widths_[2] + widths_[3]) / 8; }

uint32_t ElementCodec::one() const { return is_integer() ? 1 : std::bit_cast<uint32_t>(1.0F); }

Color ElementCodec::with_constants(Color color) const {
  for (unsigned i = 0; i < 4; ++i) {
    if (format_.selectors[i] < Selector::x) color[i] = format_.selectors[i] == Selector::one ? one() : 0;
  }
  return color;
}

Color ElementCodec::border(BorderColor color) const {
  const uint32_t rgb = color == BorderColor::opaque_white ? one() : 0;
  return with_constants({rgb, rgb, rgb, color == BorderColor::transparent_black ? 0 : one()});
}

unsigned ElementCodec::first_bit_of(unsigned component) const {
  return std::accumulate(widths_.begin(), widths_.begin() + component, 0U);
}

bool ElementCodec::is_curved(unsigned component) const {
  return format_.number == NumberFormat::srgb && component != kAlpha;
}

void ElementCodec::decode_component(const Lanes* elements, unsigned component, Lanes& values) const {
  const unsigned width = widths_[component], first = first_bit_of(component);
  const Lanes& dword = elements[first / 32];
  const unsigned above = 32 - width - first % 32, unused = 32 - width;
  const auto bits = [&](unsigned lane) { return static_cast<int32_t>(dword[lane] << above >> unused); };
  const auto extended = [&](unsigned lane) { return static_cast<int32_t>(dword[lane] << above) >> unused; };
  const auto set_floats = [&](auto field, auto convert) {
    set_lanes(values, [&](unsigned lane) {
      return std::bit_cast<uint32_t>(convert(static_cast<float>(field(lane))));
    });
  };
  const auto largest = static_cast<float>(ones(width)),
             positive = static_cast<float>(std::max(ones(width - 1), 1U));
  if (is_curved(component)) {
    const std::array<float, 256>& table = linear_of_srgb_bytes();
    return set_lanes(values, [&](unsigned lane) { return std::bit_cast<uint32_t>(table[bits(lane)]); });
  }
  switch (width == 32 ? NumberFormat::uint : format_.number) {
    case NumberFormat::uint: return set_lanes(values, bits);
    case NumberFormat::sint: return set_lanes(values, extended);
    case NumberFormat::uscaled: return set_floats(bits, [](float x) { return x; });
    case NumberFormat::sscaled: return set_floats(extended, [](float x) { return x; });
    case NumberFormat::snorm:
      return set_floats(extended, [=](float x) { return std::max(x / positive, -1.0F); });
    case NumberFormat::snorm_ogl: return set_floats(extended, [=](float x) { return (2 * x + 1) / largest; });
    case NumberFormat::floating:
      return set_lanes(values,
                       [&, small = SmallFloat(width)](unsigned lane) { return small.widen(bits(lane)); });
    default: return set_floats(bits, [=](float x) { return x / largest; });
  }
}

void ElementCodec::encode_component(const Lanes& values, unsigned component, Lanes* elements) const {
  const unsigned width = widths_[component], first = first_bit_of(component);
  const uint32_t mask = ones(width);
  Lanes& dword = elements[first / 32];
  const auto insert = [&](auto field_of) {
    set_lanes(dword,
              [&](unsigned lane) { return dword[lane] | (field_of(values[lane]) & mask) << first % 32; });
  };
  const auto insert_rounded = [&](double lowest, double highest, auto scale) {
    insert([=](uint32_t value) {
      return saturated(scale(double{std::bit_cast<float>(value)}), lowest, highest);
    });
  };
  const double largest = mask, positive = ones(width - 1);
  if (is_curved(component))
    return insert_rounded(0, largest, [=](double x) { return linear_to_srgb(x) * largest; });
  switch (width == 32 ? NumberFormat::uint : format_.number) {
    case NumberFormat::uint: return insert([=](uint32_t value) { return std::min(value, mask); });
    case NumberFormat::sint:
      return insert([most = static_cast<int32_t>(mask / 2)](int32_t value) {
        return std::min(std::max(value, -most - 1), most);
      });
    case NumberFormat::uscaled: return insert_rounded(0, largest, [](double x) { return x; });
    case NumberFormat::sscaled: return insert_rounded(-positive - 1, positive, [](double x) { return x; });
    case NumberFormat::snorm:
      return insert_rounded(-positive, positive, [=](double x) { return x * positive; });
    case NumberFormat::snorm_ogl:
      return insert_rounded(-positive - 1, positive, [=](double x) { return (x * largest - 1) / 2; });
    case NumberFormat::floating:
      return insert([small = SmallFloat(width)](uint32_t value) { return small.narrow(value); });
    default: return insert_rounded(0, largest, [=](double x) { return x * largest; });
  }
}

void ElementCodec::decode(const Lanes* elements, Colors& colors) const {
  vectorised(simd_, [&] {
    for (unsigned i = 0; i < 4; ++i) {
      const Selector selector = format_.selectors[i];
      const unsigned component = static_cast<unsigned>(selector) % 4;
      if (selector >= Selector::x && widths_[component] != 0) {
        decode_component(elements, component, colors[i]);
      } else {
        // A format without alpha is opaque.
        const uint32_t constant = selector == Selector::one || selector == Selector::w ? one() : 0;
        set_lanes(colors[i], [constant](unsigned) { return constant; });
      }
    }
  });
}

void ElementCodec::encode(const Colors& colors, Lanes* elements) const {
  std::fill_n(elements, (bytes() + 3) / 4, Lanes{});
  vectorised(simd_, [&] {
    for (unsigned component = 0; component < 4 && widths_[component] != 0; ++component) {
      const auto wanted = static_cast<Selector>(static_cast<unsigned>(Selector::x) + component);
      const size_t source = std::ranges::find(format_.selectors, wanted) - format_.selectors.begin();
      if (source < colors.size()) encode_component(colors[source], component, elements);
    }
  });
}

std::array<uint32_t, 4> ElementCodec::encode_one(const Color& color) const {
  Colors colors{}, elements{};
  paint(colors, lane_bit(0), color);
  encode(colors, elements.data());
  return {elements[0][0], elements[1][0], elements[2][0], elements[3][0]};
}

}  // namespace gcn::emu
