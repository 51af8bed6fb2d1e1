#include "emu/semantics/matrix/product.hpp"

#include "emu/semantics/matrix/factor.hpp"
#include "emu/semantics/matrix/sums.hpp"
#include "emu/semantics/matrix/sweep.hpp"
#include "emu/semantics/scalar/simple_step.hpp"
#include "isa/codec/instruction_set.hpp"

namespace gcn::emu::matrix {
namespace {

using isa::Element;
using isa::MatrixSum;
using isa::Slot;

/// Room for C or D.
using ResultRegisters = std::array<Lanes, 32>;

float* as_floats(Lanes* registers) { return reinterpret_cast<float*>(registers); }
const float* as_floats(const Lanes* registers) { return reinterpret_cast<const float*>(registers); }

template <class Add>
constexpr auto on_each_element(Add) {
  return [](const auto& tile) {
    tile.update([](const auto& terms, auto sum, size_t /*element*/) { return Add{}(terms, sum); });
  };
}

constexpr auto kFused = on_each_element([](const auto& terms, auto sum) { return add_fused(terms, sum); });
constexpr auto kFusedAndFlushed =
    on_each_element([](const auto& terms, float sum) { return flushed(add_fused(terms, sum)); });
constexpr auto kExact = on_each_element([](const auto& terms, float sum) { return add_exactly(terms, sum); });
constexpr auto kPairwise =
    on_each_element([](const auto& terms, float sum) { return add_pairwise(terms, sum); });

/// In two passes, since the host cannot overlap enough of one long chain with the next.
constexpr auto kAligned = []<class AnyTile>(const AnyTile& tile) {
  alignas(64) std::array<double, AnyTile::kElements> units;
  alignas(64) std::array<int32_t, AnyTile::kElements> exponents;
  tile.compute(units.data(), [&](const auto& terms, size_t element) {
    const AlignedSum products = sum_aligned(terms);
    exponents[element] = products.exponent;
    return products.units;
  });
  tile.update([&](const auto& /*terms*/, float sum, size_t element) {
    return add_aligned<AnyTile::kCount>({units[element], exponents[element]}, sum);
  });
};

bool negates(const isa::Instruction& instruction, const isa::Target& target, unsigned source) {
  const bool has_neg =
      isa::InstructionSet::of(target).variant_of(instruction).modifiers.has(isa::Modifier::neg);
  return has_neg && (instruction.blgp >> source & 1) != 0;
}

/// Whether each element of C can be read from its register just before that of D is written.
bool can_add_in_place(const isa::Operand& addend, const isa::Operand& result, const StepSettings& settings) {
  if (!addend.is_vgpr() || !settings.has_vector_registers(addend.index, addend.dwords)) return false;
  return addend.index == result.index || std::abs(addend.index - result.index) >= result.dwords;
}

/// It works on all 64 lanes, whatever EXEC says, and reads everything before it writes.
class Product final : public Step {
 public:
  Product(const isa::Instruction& instruction, const StepSettings& settings)
      : matrix_(isa::operation(instruction.op).matrix),
        rule_(settings.target.matrix_sum),
        simd_(settings.simd),
        a_(instruction, Slot::src0, settings, negates(instruction, settings.target, 0)),
        b_(instruction, Slot::src1, settings, negates(instruction, settings.target, 1)),
        addend_(matrix_.sparse ? instruction.dst : instruction.src[2], settings),
        adds_in_place_(can_add_in_place(matrix_.sparse ? instruction.dst : instruction.src[2],
                                        instruction.dst, settings)),
        negates_addend_(negates(instruction, settings.target, 2)),
        destination_(instruction.dst),
        sweep_(instruction, settings) {}

  void run(Wave& wave, Surroundings& /*surroundings*/) const override {
    ResultRegisters spare;
    const Lanes* addends = adds_in_place_ ? &addend_.dword(wave, 0, spare[0]) : copy_addends(wave, spare);
    Lanes* results = &wave.vgpr[destination_.index];
    if (matrix_.a == Element::f64) return multiply_f64(wave, addends, results);
    if (matrix_.a == Element::i8) return multiply_i8(wave, addends, results);
    if (matrix_.a != Element::f32)
      return multiply_narrow_floats(wave, {as_floats(addends), as_floats(results)});

    const bool addends_follow_mode = rule_ != MatrixSum::aligned_groups;
    const FloatMode mode = wave.mode.f32();
    if (addends_follow_mode && mode.flush_inputs) {
      std::transform(as_floats(addends), as_floats(addends + destination_.dwords), as_floats(spare.data()),
                     [](float addend) { return flushed(addend); });
      addends = spare.data();
    }
    multiply_f32(wave, addends_follow_mode && mode.flush_outputs, {as_floats(addends), as_floats(results)});
  }

 private:
  /// A constant stands for every element.
  const Lanes* copy_addends(const Wave& wave, ResultRegisters& copies) const {
    const unsigned period = addend_.is_vector() ? destination_.dwords : matrix_.a == Element::f64 ? 2 : 1;
    for (unsigned dword = 0; dword < destination_.dwords; ++dword) {
      copies[dword] = addend_.dword(wave, dword % period, copies[dword]);
    }
    return copies.data();
  }

  Factors<float> read_factors(const Wave& wave, bool flushes) const {
    Factors<float> factors;
    a_.read(wave, flushes, factors.a);
    b_.read(wave, flushes, factors.b);
    return factors;
  }

  void multiply_f32(const Wave& wave, bool flushes_sums, Sums<float> sums) const {
    const Factors<float> factors = read_factors(wave, wave.mode.f32().flush_inputs);
    if (flushes_sums) return sweep_.add<1>(1, wave, factors, sums, kFusedAndFlushed);
    sweep_.add<1, 2, 4>(matrix_.depth, wave, factors, sums, kFused);
  }

  void multiply_narrow_floats(const Wave& wave, Sums<float> sums) const {
    if (rule_ == MatrixSum::exact_groups) {
      return sweep_.add<2, 4>(matrix_.a_per_lane(), wave, read_factors(wave, false), sums, kExact);
    }
    if (rule_ == MatrixSum::pairwise) {
      return sweep_.add<2, 4>(matrix_.a_per_lane(), wave, read_factors(wave, true), sums, kPairwise);
    }
    if (!multiply_aligned_if_tame(wave, sums)) multiply_aligned(wave, sums);
  }

  unsigned aligned_group() const { return std::min(a_.depth(), 128 / std::max(bits_of(a_.element()), 8U)); }

  bool multiply_aligned_if_tame(const Wave& wave, Sums<float> sums) const {
    Factors<float> factors;
    if (!a_.read_tame(wave, factors.a) || !b_.read_tame(wave, factors.b)) return false;
    sweep_.add<4, 8, 16>(aligned_group(), wave, factors, sums, kAligned);
    return true;
  }

  void multiply_aligned(const Wave& wave, Sums<float> sums) const {
    Factors<double> factors;
    a_.read_any(wave, factors.a);
    b_.read_any(wave, factors.b);
    sweep_.add<4, 8, 16>(aligned_group(), wave, factors, sums, kAligned);
  }

  /// The products add up to less than 2^24, so floats hold their sum exactly.
  void multiply_i8(const Wave& wave, const Lanes* addends, Lanes* results) const {
    static constexpr ResultRegisters kZeros{};
    ResultRegisters products;
    sweep_.add<4>(4, wave, read_factors(wave, false),
                  Sums<float>{as_floats(kZeros.data()), as_floats(products.data())}, kFused);
    const bool saturates = wave.mode.has(Mode::kFp16Overflow);
    vectorised(simd_, [&] {
      for (unsigned dword = 0; dword < destination_.dwords; ++dword) {
        set_lanes(results[dword], [&](unsigned lane) {
          const auto product = static_cast<int32_t>(std::bit_cast<float>(products[dword][lane]));
          const int64_t sum = int64_t{static_cast<int32_t>(addends[dword][lane])} + product;
          return static_cast<uint32_t>(saturates ? std::clamp<int64_t>(sum, INT32_MIN, INT32_MAX) : sum);
        });
      }
    });
  }

  void multiply_f64(const Wave& wave, const Lanes* addends, Lanes* results) const {
    Factors<double> factors;
    a_.read_f64(wave, factors.a);
    b_.read_f64(wave, factors.b);
    std::array<PerLane<double>, 4> sums;
    const uint64_t sign = uint64_t{negates_addend_} << 63;
    for (unsigned element = 0; element < matrix_.d_per_lane(); ++element) {
      const Lanes &low = addends[2 * element], &high = addends[2 * element + 1];
      set_lanes(sums[element], [&](unsigned lane) {
        return std::bit_cast<double>((uint64_t{high[lane]} << 32 | low[lane]) ^ sign);
      });
    }
    auto* const first = reinterpret_cast<double*>(sums.data());
    sweep_.add<4>(4, wave, factors, Sums<double>{first, first}, kFused);
    for (unsigned element = 0; element < matrix_.d_per_lane(); ++element) {
      const auto bits = [&](unsigned lane) { return std::bit_cast<uint64_t>(sums[element][lane]); };
      set_lanes(results[2 * element], [&](unsigned lane) { return static_cast<uint32_t>(bits(lane)); });
      set_lanes(results[2 * element + 1],
                [&](unsigned lane) { return static_cast<uint32_t>(bits(lane) >> 32); });
    }
  }

  isa::Matrix matrix_;
  MatrixSum rule_;
  HostSimd simd_;
  Factor a_;
  Factor b_;
  WideSource addend_;
  bool adds_in_place_;
  bool negates_addend_;
  isa::Operand destination_;
  Sweep sweep_;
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
  return std::make_unique<matrix::Product>(instruction, settings);
}
