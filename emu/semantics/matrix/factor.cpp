#include "emu/semantics/matrix/factor.hpp"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <mutex>

#include "emu/semantics/lane/narrow.hpp"
#include "emu/semantics/matrix/layout.hpp"
#include "emu/semantics/memory/small_float.hpp"
#include "emu/semantics/wave_wide.hpp"

namespace gcn::emu::matrix {
namespace {

using isa::Element;

/// So many elements in a row share a scale.
constexpr unsigned kScaledRun = 32;
/// No float that takes a scale has an exponent further from 0.
constexpr int32_t kFarthestScaledExponent = 17;

std::span<const float> table_of(const NarrowFloat& format) {
  // Never freed: threads of an OpenCL program may still run while it exits.
  static auto& tables = *new std::map<const NarrowFloat*, std::vector<float>>;
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  std::vector<float>& table = tables[&format];
  while (table.size() < 1U << format.width())
    table.push_back(static_cast<float>(format.decode(table.size())));
  return table;
}

}  // namespace

Factor::Factor(const isa::Instruction& instruction, isa::Slot slot, const StepSettings& settings,
               bool negates)
    : element_(element_of(instruction, slot)),
      negates_(negates),
      simd_(settings.simd),
      registers_(instruction[slot], settings) {
  const isa::Matrix& matrix = isa::operation(instruction.op).matrix;
  const bool is_a = slot == isa::Slot::src0;
  size_ = matrix.size;
  depth_ = is_a && matrix.sparse ? matrix.depth / 2 : matrix.depth;
  const unsigned swizzle = !is_a && moves_lanes(matrix) ? instruction.blgp : 0;
  for (unsigned first = 0; first < matrix.blocks * size_; first += kStripWidth) {
    for (unsigned k = 0; k < depth_; ++k) {
      const auto [lane, element] = place_of_factor(instruction, slot, first / size_, first % size_, k);
      sources_.push_back({static_cast<uint16_t>(swizzled_lane(swizzle, lane)),
                          static_cast<uint16_t>(element * bits_of(element_))});
    }
  }
  if (element_ != Element::i8 && bits_of(element_) <= 16) {
    const NarrowFloat& format = lane::format_of(element_, settings.target.alu);
    if (format.width() <= 8) table_ = table_of(format);
    lowest_exponent_ = format.lowest_exponent();
  }
  const unsigned number = is_a ? 0 : 1;
  if (instruction.scale[number]) scales_.emplace(instruction.scale[number], settings);
  scale_byte_ = (instruction.op_sel >> number & 1U) + 2 * (instruction.op_sel_hi >> number & 1U);
}

void Factor::decode(const Wave& wave, Strips<float>& out) const {
  const auto decode_with = [&](auto value_of) {
    Strip<float>* strip = out.data();
    Lanes spare;
    for (const auto [lane, bit] : sources_) {
      const uint32_t* dwords = &registers_.dword(wave, bit / 32, spare)[lane];
      set_each<kStripWidth>((strip++)->values.data(),
                            [&, shift = bit % 32](size_t i) { return value_of(dwords[i] >> shift); });
    }
  };
  const auto as_float = [](uint32_t bits) { return std::bit_cast<float>(bits); };
  switch (element_) {
    case Element::f32: return decode_with(as_float);
    case Element::xf32: return decode_with([&](uint32_t bits) { return as_float(bits & 0xffffe000); });
    case Element::f16: return decode_with([&](uint32_t bits) { return as_float(kStoredHalf.widen(bits)); });
    case Element::bf16: return decode_with([&](uint32_t bits) { return as_float(bits << 16); });
    case Element::i8:
      return decode_with([](uint32_t bits) { return static_cast<int32_t>(bits << 24) >> 24; });
    case Element::fp6:
    case Element::bf6:
      // These may lie across two registers.
      for (size_t strip = 0; strip < sources_.size(); ++strip) {
        const auto [lane, bit] = sources_[strip];
        for (unsigned i = 0; i < kStripWidth; ++i)
          out[strip].values[i] = table_[registers_.bits(wave, lane + i, bit, 6)];
      }
      return;
    default: return decode_with([table = table_](uint32_t bits) { return table[bits & (table.size() - 1)]; });
  }
}

bool Factor::find_exponents(Strips<float>& strips) const {
  const int32_t lowest = lowest_exponent_;
  std::array<int32_t, kStripWidth> farthest{};
  for (Strip<float>& strip : std::span(strips).first(sources_.size())) {
    set_each<kStripWidth>(strip.exponents.data(), [&](size_t i) {
      const int32_t exponent = exponent_of(strip.values[i]), unless_zero = strip.values[i] != 0 ? -1 : 0;
      farthest[i] = std::max(farthest[i], std::abs(exponent) & unless_zero);
      const int32_t counts = exponent < kSpecialExponent ? unless_zero : 0;
      return (std::max(exponent, lowest) & counts) | (kNoExponent & ~counts);
    });
  }
  return std::ranges::max(farthest) <= kFarthestTameExponent;
}

template <class Real>
bool Factor::apply_scales(const Wave& wave, Strips<Real>& out) const {
  if (!scales_) return true;
  int32_t farthest = 0;
  for (unsigned first = 0; first < sources_.size(); first += kScaledRun) {
    const unsigned lane = first / depth_ * kStripWidth + size_ * (first % depth_ / kScaledRun);
    Strip<Real> scales;
    for (unsigned i = 0; i < kStripWidth; ++i) {
      const int32_t exponent = static_cast<int32_t>(scales_->bits(wave, lane + i, 8 * scale_byte_, 8)) - 127;
      scales.values[i] = exponent == kSpecialExponent ? NAN : power_of_two<Real>(exponent);
      scales.exponents[i] = exponent;
      farthest = std::max(farthest, std::abs(exponent));
    }
    for (Strip<Real>& strip : std::span(out).subspan(first, kScaledRun)) {
      set_each<kStripWidth>(strip.values.data(),
                            [&](size_t i) { return strip.values[i] * scales.values[i]; });
      set_each<kStripWidth>(strip.exponents.data(),
                            [&](size_t i) { return strip.exponents[i] + scales.exponents[i]; });
    }
  }
  return farthest + kFarthestScaledExponent <= kFarthestTameExponent;
}

void Factor::read(const Wave& wave, bool flushes, Strips<float>& out) const {
  vectorised(simd_, [&] {
    decode(wave, out);
    if (!flushes) return;
    const int32_t lowest = lowest_exponent_;
    for (Strip<float>& strip : std::span(out).first(sources_.size())) {
      set_each<kStripWidth>(strip.values.data(), [&](size_t i) { return flushed(strip.values[i], lowest); });
    }
  });
}

bool Factor::read_tame(const Wave& wave, Strips<float>& out) const {
  read(wave, false, out);
  return vectorised(simd_, [&] { return find_exponents(out) && apply_scales(wave, out); });
}

void Factor::read_any(const Wave& wave, Strips<double>& out) const {
  Strips<float> unscaled;
  read(wave, false, unscaled);
  vectorised(simd_, [&] {
    find_exponents(unscaled);
    for (size_t strip = 0; strip < sources_.size(); ++strip) {
      set_each<kStripWidth>(out[strip].values.data(), [&](size_t i) { return unscaled[strip].values[i]; });
      out[strip].exponents = unscaled[strip].exponents;
    }
    apply_scales(wave, out);
  });
}

void Factor::read_f64(const Wave& wave, Strips<double>& out) const {
  Lanes spares[2];
  const Lanes &low = registers_.dword(wave, 0, spares[0]), &high = registers_.dword(wave, 1, spares[1]);
  const uint64_t sign = uint64_t{negates_} << 63;
  for (size_t strip = 0; strip < sources_.size(); ++strip) {
    const unsigned lane = sources_[strip].lane;
    for (unsigned i = 0; i < kStripWidth; ++i) {
      out[strip].values[i] = std::bit_cast<double>((uint64_t{high[lane + i]} << 32 | low[lane + i]) ^ sign);
    }
  }
}

}  // namespace gcn::emu::matrix
