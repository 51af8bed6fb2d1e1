// The narrow floats against their definitions, and every conversion on numbers whose codes are worked out by
// hand.
#include <fmt/core.h>

#include <catch2/catch.hpp>
#include <cmath>
#include <map>

#include "isa/codec/variant.hpp"
#include "isa/support/narrow_float.hpp"
#include "isa/support/text.hpp"
#include "tests/emu/semantics/alu/wide_wave.hpp"

namespace gcn::emu::test {
namespace {

TEST_CASE("each narrow float has its range, and rounds to the nearest even code") {
  struct Range {
    NarrowFloat format;
    double smallest;
    double largest;
    uint32_t overflow;
  };
  for (const auto& [format, smallest, largest, overflow] : {Range{kFp8Ocp, 0x1p-9, 448, 0x7f},
                                                            {kBf8Ocp, 0x1p-16, 57344, 0x7c},
                                                            {kFp8Fnuz, 0x1p-10, 240, 0x80},
                                                            {kBf8Fnuz, 0x1p-17, 57344, 0x80},
                                                            {kFp6, 0.125, 7.5, 0x1f},
                                                            {kBf6, 0.0625, 28, 0x1f},
                                                            {kFp4, 0.5, 6, 7},
                                                            {kF16, 0x1p-24, 65504, 0x7c00},
                                                            {kBf16, 0x1p-133, 0x1.fep127, 0x7f80}}) {
    CAPTURE(largest);
    CHECK(format.decode(1) == smallest);
    const uint32_t sign = 1U << (format.width() - 1);
    uint32_t code = 0, wrong = 0;
    for (; format.decode(code) < largest; ++code) {
      const double low = format.decode(code), high = format.decode(code + 1), middle = (low + high) / 2;
      wrong += !(low < high) || format.encode(low) != code || format.encode(-high) != (sign | (code + 1)) ||
               format.encode(middle) != code + code % 2 ||
               format.encode(std::nextafter(middle, 0.0)) != code ||
               format.encode(std::nextafter(middle, high)) != code + 1 ||
               format.encode_stochastically(middle, 0x7fffffff, false) != code ||
               format.encode_stochastically(middle, 0x80000000, false) != code + 1;
    }
    CHECK(wrong == 0);
    CHECK(format.decode(code) == largest);
    CHECK(format.encode(2 * largest) == overflow);
    CHECK(format.encode(2 * largest, true) == code);
  }
  CHECK(kFp8Fnuz.encode(-1e-9) == 0);
  CHECK(kBf8Ocp.encode(NAN, true) == 0x7e);
}

struct Codes {
  unsigned width;
  /// Of 1.5, -3 and 6.
  std::array<uint32_t, 3> plain;
  /// Of four times as much, for the wide side of a conversion with a scale of 4.
  std::array<uint32_t, 3> scaled;
};

Codes codes_of(std::string_view format, const isa::Target& target) {
  static const std::map<std::string_view, Codes> kCodes = {
      {"f32", {32, {0x3fc00000, 0xc0400000, 0x40c00000}, {0x40c00000, 0xc1400000, 0x41c00000}}},
      {"f16", {16, {0x3e00, 0xc200, 0x4600}, {0x4600, 0xca00, 0x4e00}}},
      {"bf16", {16, {0x3fc0, 0xc040, 0x40c0}, {0x40c0, 0xc140, 0x41c0}}},
      {"fp8", {8, {0x3c, 0xc4, 0x4c}}},
      {"bf8", {8, {0x3e, 0xc2, 0x46}}},
      {"fp8 fnuz", {8, {0x44, 0xcc, 0x54}}},
      {"bf8 fnuz", {8, {0x42, 0xc6, 0x4a}}},
      {"fp6", {6, {0x0c, 0x34, 0x1c}}},
      {"bf6", {6, {0x0e, 0x32, 0x16}}},
      {"fp4", {4, {0x3, 0xd, 0x7}}}};
  return kCodes.at(format.ends_with('8') && target.name == "gfx942" ? std::string(format) + " fnuz"
                                                                    : std::string(format));
}

void check_conversion(const isa::Target& target, const isa::Operation& operation) {
  constexpr unsigned kLane = 37, kResult = 200, kApart = 40;
  const std::vector<std::string_view> words = split(operation.name, '_');
  const Codes from = codes_of(words.back(), target), to = codes_of(words[words.size() - 2], target);
  const bool is_scaled = words[2] == "scalef32", is_random = matches("*_sr_*", operation.name);
  const unsigned count = matches("*pk@(32|16)_*", operation.name) ? 32
                         : matches("*_pk_*", operation.name)      ? 2
                                                                  : 1;
  const unsigned sources = source_count(operation), with_values = sources - is_scaled - is_random;
  const auto code = [&](const Codes& codes, unsigned index) {
    return (is_scaled && codes.width >= 16 ? codes.scaled : codes.plain)[index % 3];
  };

  WideWave wide;
  wide.wave.set_sgpr_pair(isa::kExec, lane_bit(kLane));
  for (unsigned index = 0; index < count; ++index)
    wide.put(kApart * (index % with_values), kLane, index / with_values, from.width, code(from, index));
  if (is_random)
    wide.put(kApart * with_values, kLane, 0, 32, 0xfedcba98);  // It must not move an exact value.
  if (is_scaled) wide.put(kApart * (sources - 1), kLane, 0, 32, 0x40fedcba);  // Only its exponent counts.
  std::string line =
      fmt::format("{} {}", operation.name, registers(kResult, dwords_of(operation.type(isa::Slot::dst))));
  for (unsigned number = 0; number < sources; ++number)
    line += ", " + registers(kApart * number, dwords_of(operation.type(isa::source_slot(number))));
  wide.run(target, line);
  for (unsigned index = 0; index <= count; ++index) {
    CAPTURE(line, target.name, index);
    CHECK(wide.get(kResult, kLane, index, to.width) == (index < count ? code(to, index) : 0));
  }
}

TEST_CASE("every narrow conversion gives its values") {
  unsigned checked = 0;
  for (const isa::Target* target : cdna_targets()) {
    for (const isa::Operation& operation : isa::all_operations()) {
      if (!operation.exists_on(*target) || !matches(kNarrowConversions, operation.name)) continue;
      check_conversion(*target, operation);
      ++checked;
    }
  }
  CHECK(checked == 4 + 6 + 49);
}

}  // namespace
}  // namespace gcn::emu::test
