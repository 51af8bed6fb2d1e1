// The conversions to and from narrow floats that need more than a lane loop. Their names say what they do,
// as in v_cvt_scalef32_sr_pk32_fp6_f16: scaled, by random rounding, 32 values, to fp6, from f16.
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "emu/semantics/lane/narrow.hpp"
#include "emu/semantics/vector/steps.hpp"
#include "emu/semantics/wide_operand.hpp"
#include "isa/codec/variant.hpp"
#include "isa/support/text.hpp"

namespace gcn::emu {
namespace {

using isa::Element;

constexpr unsigned kMostConverted = 32;

struct Conversion {
  Element from = Element::f32;
  Element to = Element::f32;
  unsigned count = 1;
  bool is_scaled = false;
  bool is_stochastic = false;
};

std::optional<Element> element_named(std::string_view name) {
  constexpr std::array<std::pair<std::string_view, Element>, 8> kNames = {{{"f32", Element::f32},
                                                                           {"f16", Element::f16},
                                                                           {"bf16", Element::bf16},
                                                                           {"fp8", Element::fp8},
                                                                           {"bf8", Element::bf8},
                                                                           {"fp6", Element::fp6},
                                                                           {"bf6", Element::bf6},
                                                                           {"fp4", Element::fp4}}};
  for (const auto& [text, element] : kNames) {
    if (text == name) return element;
  }
  return std::nullopt;
}

std::optional<Conversion> conversion_named(std::string_view name) {
  if (!name.starts_with("v_cvt_")) return std::nullopt;
  const std::vector<std::string_view> words = split(name, '_');
  const auto has = [&](std::string_view word) { return std::ranges::count(words, word) != 0; };
  const std::optional<Element> from = element_named(words.back()),
                               to = element_named(words[words.size() - 2]);
  if (!from || !to) return std::nullopt;
  const unsigned count = has("pk32") || has("2xpk16") ? kMostConverted : has("pk") ? 2 : 1;
  return Conversion{*from, *to, count, has("scalef32"), has("sr")};
}

/// The sources are the values, in one operand or dealt out over two; then the random bits; then the scale.
class ConversionStep final : public Step {
 public:
  ConversionStep(const Conversion& conversion, const isa::Instruction& instruction,
                 const StepSettings& settings)
      : conversion_(conversion),
        operands_(instruction.src),
        sources_{{{operands_[0], settings}, {operands_[1], settings}, {operands_[2], settings}}},
        value_sources_(isa::source_count(isa::operation(instruction.op)) - conversion.is_scaled -
                       conversion.is_stochastic),
        facts_(settings.target.alu),
        destination_(instruction.dst.index),
        has_destination_(settings.has_vector_registers(instruction.dst.index, instruction.dst.dwords)) {
    // op_sel picks the byte or the word, where the values take less than a dword.
    const unsigned read = conversion.count * bits_of(conversion.from),
                   written = conversion.count * bits_of(conversion.to);
    read_at_ = read == 8 ? 8 * (instruction.op_sel & 3U) : read == 16 ? 16 * (instruction.op_sel & 1U) : 0;
    write_at_ = written == 8    ? 8 * (instruction.op_sel >> 2U)
                : written == 16 ? 16 * (instruction.op_sel >> 3U)
                                : 0;
  }

  void run(Wave& wave, Surroundings& /*surroundings*/) const override {
    if (has_destination_) for_each_lane(wave.exec(), [&](unsigned lane) { convert(wave, lane); });
  }

 private:
  void convert(Wave& wave, unsigned lane) const {
    const lane::Arithmetic m(wave.mode, facts_);
    const double factor = conversion_.is_scaled ? factor_in(wave, lane) : 1;
    auto random = static_cast<uint32_t>(
        conversion_.is_stochastic ? sources_[value_sources_].bits(wave, lane, 0, 32) : 0);
    std::array<uint32_t, kMostConverted> results{};
    for (unsigned index = 0; index < conversion_.count; ++index) {
      results[index] = encode(value_in(wave, lane, index) * factor, random, wave.mode);
      random = lane::kNextRandom(m, random);
    }
    for (unsigned index = 0; index < conversion_.count; ++index) write(wave, lane, index, results[index]);
  }

  /// Only the exponent of the scale counts. Widening multiplies by it, and narrowing divides.
  double factor_in(const Wave& wave, unsigned lane) const {
    const auto field =
        static_cast<int>(sources_[value_sources_ + conversion_.is_stochastic].bits(wave, lane, 23, 8));
    if (field == 255) return NAN;
    return std::ldexp(1.0, bits_of(conversion_.to) > bits_of(conversion_.from) ? field - 127 : 127 - field);
  }

  double value_in(const Wave& wave, unsigned lane, unsigned index) const {
    const unsigned number = index % value_sources_, width = bits_of(conversion_.from);
    const auto bits = static_cast<uint32_t>(
        sources_[number].bits(wave, lane, read_at_ + index / value_sources_ * width, width));
    const lane::Arithmetic m(wave.mode, facts_);
    double value = conversion_.from == Element::f32
                       ? lane::flush_if(m, wave.mode.f32().flush_inputs, std::bit_cast<float>(bits))
                       : lane::format_of(conversion_.from, facts_).decode(bits);
    if (operands_[number].abs) value = std::fabs(value);
    return operands_[number].neg ? -value : value;
  }

  uint32_t encode(double value, uint32_t random, Mode mode) const {
    if (conversion_.to == Element::f32) return std::bit_cast<uint32_t>(static_cast<float>(value));
    const NarrowFloat& format = lane::format_of(conversion_.to, facts_);
    const bool may_saturate = format.width() == 8 || (conversion_.to == Element::f16 && std::isfinite(value));
    const bool saturates = may_saturate && mode.has(Mode::kFp16Overflow);
    return conversion_.is_stochastic ? format.encode_stochastically(value, random, saturates)
                                     : format.encode(value, saturates);
  }

  void write(Wave& wave, unsigned lane, unsigned index, uint32_t bits) const {
    const unsigned width = bits_of(conversion_.to), position = write_at_ + index * width;
    uint64_t mask = (uint64_t{UINT32_MAX} >> (32 - width)) << position % 32,
             placed = uint64_t{bits} << position % 32;
    for (unsigned number = destination_ + position / 32; mask != 0; ++number, mask >>= 32, placed >>= 32) {
      uint32_t& dword = wave.vgpr[number][lane];
      dword = static_cast<uint32_t>((dword & ~mask) | placed);
    }
  }

  Conversion conversion_;
  std::array<isa::Operand, 3> operands_;
  std::array<WideSource, 3> sources_;
  unsigned value_sources_;
  isa::AluFacts facts_;
  uint16_t destination_;
  bool has_destination_;
  /// In bits.
  unsigned read_at_ = 0;
  unsigned write_at_ = 0;
};

}  // namespace

std::unique_ptr<Step> prepare_conversion(const isa::Instruction& instruction, const StepSettings& settings) {
  const std::optional<Conversion> conversion = conversion_named(isa::operation(instruction.op).name);
  return conversion ? std::make_unique<ConversionStep>(*conversion, instruction, settings) : nullptr;
}

}  // namespace gcn::emu
