#include "emu/semantics/matrix/product.hpp"

#include "emu/semantics/lane/float_format.hpp"
#include "emu/semantics/matrix/factor.hpp"
#include "emu/semantics/matrix/layout.hpp"
#include "emu/semantics/scalar/simple_step.hpp"
#include "emu/semantics/simd_step.hpp"
#include "isa/codec/instruction_set.hpp"

namespace gcn::emu::matrix {
namespace {

using isa::Element;
using isa::MatrixSum;
using isa::Slot;

/// The most rows of D, in all blocks together.
constexpr unsigned kMostRows = 64;

bool negates(const isa::Instruction& instruction, const isa::Target& target, unsigned source) {
  const bool has_neg =
      isa::InstructionSet::of(target).variant_of(instruction).modifiers.has(isa::Modifier::neg);
  return has_neg && (instruction.blgp >> source & 1) != 0;
}

/// It works on all 64 lanes, whatever EXEC says, and reads everything before it writes.
class Product {
 public:
  Product(const isa::Instruction& instruction, const StepSettings& settings)
      : matrix_(isa::operation(instruction.op).matrix),
        rule_(settings.target.matrix_sum),
        a_(instruction, Slot::src0, settings, negates(instruction, settings.target, 0)),
        b_(instruction, Slot::src1, settings, negates(instruction, settings.target, 1)),
        addend_(matrix_.sparse ? instruction.dst : instruction.src[2], settings),
        negates_addend_(negates(instruction, settings.target, 2)),
        indices_(instruction.src[2], settings),
        destination_(instruction.dst.index) {
    for (unsigned row = 0; row < matrix_.blocks * matrix_.size; ++row)
      row_starts_.push_back(place_of_result(matrix_, row / matrix_.size, row % matrix_.size, 0));
    if (!matrix_.sparse) return;
    // A set has two bits for each stored element of a lane. abid picks one of the sets in the register.
    const unsigned set = instruction.cbsz == 0 ? instruction.abid * 2 * matrix_.a_per_lane() % 32 : 0;
    for (unsigned k = 0; k < a_.depth(); ++k) {
      const ElementPlace place = place_of_factor(instruction, Slot::src0, 0, 0, k);
      index_places_.push_back({place.lane, set + 2 * place.element});
    }
  }

  void operator()(Wave& wave, Surroundings& /*surroundings*/) const {
    const bool flushes = matrix_.a == Element::f32 ? wave.mode.f32().flush_inputs
                                                   : rule_ == MatrixSum::pairwise && bits_of(matrix_.a) == 16;
    FactorValues a, b;
    a_.read(wave, flushes, a);
    b_.read(wave, flushes, b);
    std::array<Row, kMostRows> sums;
    std::array<Term, kMostDepth> terms;
    for (unsigned row = 0; row < row_starts_.size(); ++row) {
      const unsigned block = row / matrix_.size, i = row % matrix_.size;
      for (unsigned k = 0; k < a_.depth(); ++k) {
        const unsigned of_a = block * a_.depth() + k, of_b = matrix_.sparse ? row_met_by(wave, i, k) : of_a;
        terms[k] = {a.values[of_a][i], a.weights[of_a][i], &b.values[of_b], &b.weights[of_b]};
      }
      read_addend(wave, row_starts_[row], sums[row]);
      add(Terms(terms).first(a_.depth()), wave.mode, sums[row]);
    }
    for (unsigned row = 0; row < row_starts_.size(); ++row) write(wave, row_starts_[row], sums[row]);
  }

 private:
  /// The row of B for stored element `k` of row `i` of a sparse A.
  unsigned row_met_by(const Wave& wave, unsigned i, unsigned k) const {
    const auto [lane, position] = index_places_[k];
    return 4 * (k / 2) + static_cast<unsigned>(indices_.bits(wave, lane + i, position, 2));
  }

  void add(Terms terms, Mode mode, Row& sums) const {
    const unsigned columns = matrix_.size;
    if (matrix_.a == Element::f64 || matrix_.a == Element::i8)
      return add_fused<double>(terms, columns, 0, sums);
    if (matrix_.a == Element::f32) {
      const bool follows_mode = rule_ != MatrixSum::aligned_groups;
      if (follows_mode && mode.f32().flush_inputs) {
        for (unsigned j = 0; j < columns; ++j) sums[j] = zero_below(sums[j], kLowestNormalSingle);
      }
      return add_fused<float>(terms, columns,
                              follows_mode && mode.f32().flush_outputs ? kLowestNormalSingle : 0, sums);
    }
    const unsigned width = std::max(bits_of(a_.element()), 8U);
    const size_t group = std::min<size_t>(
        terms.size(), rule_ == MatrixSum::aligned_groups ? 128 / width : matrix_.a_per_lane());
    for (; !terms.empty(); terms = terms.subspan(group)) {
      switch (rule_) {
        case MatrixSum::exact_groups: add_exactly(terms.first(group), columns, sums); break;
        case MatrixSum::pairwise: add_pairwise(terms.first(group), columns, sums); break;
        default: add_aligned(terms.first(group), columns, width == 8, sums);
      }
    }
  }

  /// A row's columns are in consecutive lanes. A constant stands for every element.
  void read_addend(const Wave& wave, ElementPlace start, Row& sums) const {
    const unsigned width = matrix_.a == Element::f64 ? 64 : 32;
    const unsigned position = addend_.is_vector() ? start.element * width : 0;
    for (unsigned j = 0; j < matrix_.size; ++j) {
      const uint64_t bits = addend_.bits(wave, start.lane + j, position, width);
      if (matrix_.a == Element::f64) {
        sums[j] = std::bit_cast<double>(bits ^ uint64_t{negates_addend_} << 63);
      } else if (matrix_.a == Element::i8) {
        sums[j] = static_cast<int32_t>(bits);
      } else {
        sums[j] = std::bit_cast<float>(static_cast<uint32_t>(bits));
      }
    }
  }

  /// Every NaN becomes the one that an invalid operation gives.
  void write(Wave& wave, ElementPlace start, const Row& sums) const {
    const bool is_wide = matrix_.a == Element::f64;
    Lanes* const registers = &wave.vgpr[destination_ + start.element * (is_wide ? 2 : 1)];
    for (unsigned j = 0; j < matrix_.size; ++j) {
      uint32_t& dword = registers[0][start.lane + j];
      if (is_wide) {
        const uint64_t bits =
            std::isnan(sums[j]) ? lane::Binary64::kInvalid : std::bit_cast<uint64_t>(sums[j]);
        dword = static_cast<uint32_t>(bits);
        registers[1][start.lane + j] = static_cast<uint32_t>(bits >> 32);
      } else if (matrix_.a == Element::i8) {
        const auto sum = static_cast<int64_t>(sums[j]);
        dword = static_cast<uint32_t>(
            wave.mode.has(Mode::kFp16Overflow) ? std::clamp<int64_t>(sum, INT32_MIN, INT32_MAX) : sum);
      } else {
        dword = std::isnan(sums[j]) ? lane::Binary32::kInvalid
                                    : std::bit_cast<uint32_t>(static_cast<float>(sums[j]));
      }
    }
  }

  isa::Matrix matrix_;
  MatrixSum rule_;
  Factor a_;
  Factor b_;
  WideSource addend_;
  bool negates_addend_;
  WideSource indices_;
  uint16_t destination_;
  /// Of the first column of each row of D, block after block.
  std::vector<ElementPlace> row_starts_;
  /// For each stored element of row 0 of a sparse A: the lane and the bit of its index.
  std::vector<ElementPlace> index_places_;
};

}  // namespace
}  // namespace gcn::emu::matrix

std::unique_ptr<gcn::emu::Step> gcn::emu::prepare_matrix_product(const isa::Instruction& instruction,
                                                                 const StepSettings& settings) {
  for (const isa::Operand& scale : instruction.scale) {
    if (scale && !scale.is_vgpr())
      return make_faulting_step(FaultKind::illegal_instruction,
                                "the scales of v_mfma_scale_* must be in VGPRs");
  }
  if (!settings.has_vector_registers(instruction.dst.index, instruction.dst.dwords)) return make_idle_step();
  return make_step_for(settings.simd, matrix::Product(instruction, settings));
}
