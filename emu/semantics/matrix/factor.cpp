#include "emu/semantics/matrix/factor.hpp"

#include <map>
#include <mutex>

#include "emu/semantics/lane/narrow.hpp"
#include "emu/semantics/matrix/layout.hpp"

namespace gcn::emu::matrix {
namespace {

using isa::Element;

/// So many elements in a row share a scale.
constexpr unsigned kScaledRun = 32;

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
    : element_(element_of(instruction, slot)), negates_(negates), source_(instruction[slot], settings) {
  const isa::Matrix& matrix = isa::operation(instruction.op).matrix;
  const bool is_a = slot == isa::Slot::src0;
  size_ = matrix.size;
  depth_ = is_a && matrix.sparse ? matrix.depth / 2 : matrix.depth;
  // In the others, cbsz and blgp mean something else.
  const bool moves = matrix.a != Element::chosen && matrix.a != Element::f64 && !matrix.sparse;
  for (unsigned block = 0; block < matrix.blocks; ++block) {
    const unsigned from = moves && is_a ? broadcast_block(matrix, instruction, block) : block;
    for (unsigned k = 0; k < depth_; ++k) {
      for (unsigned index = 0; index < size_; ++index) {
        const auto [lane, element] = place_of_factor(instruction, slot, from, index, k);
        places_.push_back(
            {static_cast<uint8_t>(moves && !is_a ? swizzled_lane(instruction.blgp, lane) : lane),
             static_cast<uint8_t>(element)});
      }
    }
  }
  if (element_ != Element::i8 && bits_of(element_) <= 16) {
    const NarrowFloat& format = lane::format_of(element_, settings.target.alu);
    table_ = table_of(format);
    lowest_normal_ = std::ldexp(1.0, format.lowest_exponent());
  }
  const unsigned number = is_a ? 0 : 1;
  if (instruction.scale[number]) scales_.emplace(instruction.scale[number], settings);
  scale_byte_ = (instruction.op_sel >> number & 1U) + 2 * (instruction.op_sel_hi >> number & 1U);
}

template <class Decode>
void Factor::read_with(const Wave& wave, FactorValues& out, Decode decode) const {
  const unsigned width = bits_of(element_);
  const Place* place = places_.data();
  for (size_t row = 0; row < places_.size() / size_; ++row) {
    for (unsigned index = 0; index < size_; ++index, ++place)
      out.values[row][index] = decode(source_.bits(wave, place->lane, place->element * width, width));
  }
}

void Factor::read(const Wave& wave, bool flushes, FactorValues& out) const {
  if (!table_.empty()) {
    read_with(wave, out, [this](uint64_t bits) { return table_[bits]; });
  } else if (element_ == Element::i8) {
    read_with(wave, out, [](uint64_t bits) { return static_cast<int8_t>(bits); });
  } else if (element_ == Element::f64) {
    return read_with(wave, out, [sign = uint64_t{negates_} << 63](uint64_t bits) {
      return std::bit_cast<double>(bits ^ sign);
    });
  } else {
    const uint32_t kept = element_ == Element::xf32 ? 0xffffe000 : UINT32_MAX;
    read_with(wave, out,
              [kept](uint64_t bits) { return std::bit_cast<float>(static_cast<uint32_t>(bits) & kept); });
  }
  const double smallest = flushes ? lowest_normal_ : 0, lowest = lowest_normal_;
  for (size_t row = 0; row < places_.size() / size_; ++row) {
    for (unsigned index = 0; index < size_; ++index) {
      const double value = zero_below(out.values[row][index], smallest);
      out.values[row][index] = value;
      out.weights[row][index] = weight_of(value, lowest);
    }
  }
  if (scales_) apply_scales(wave, out);
}

void Factor::apply_scales(const Wave& wave, FactorValues& out) const {
  for (unsigned run = 0; run < depth_ / kScaledRun; ++run) {
    for (unsigned index = 0; index < size_; ++index) {
      const auto field = static_cast<int>(scales_->bits(wave, index + size_ * run, 8 * scale_byte_, 8));
      const double scale = std::ldexp(1.0, field - 127);
      for (unsigned k = run * kScaledRun; k < (run + 1) * kScaledRun; ++k) {
        out.values[k][index] *= field == 255 ? NAN : scale;
        out.weights[k][index] *= scale;
      }
    }
  }
}

}  // namespace gcn::emu::matrix
