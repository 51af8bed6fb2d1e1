// The f16 and mixed-precision operations. The common ones are in half_operations.hpp.
#include <algorithm>

#include "emu/semantics/lane/division.hpp"
#include "emu/semantics/vector/half_operations.hpp"
#include "emu/semantics/vector/loop_table.hpp"

namespace gcn::emu::lane {
namespace {

constexpr auto kFractHalf = [](const Arithmetic& m, uint32_t a) {
  const uint32_t fraction = in_half(kFract)(m, a);
  return fraction == Binary16::kOne ? Binary16::kOne - 1 : fraction;
};

/// Past 2^64 either way the answer no longer changes, and up to there f32 holds it exactly.
constexpr auto kLdexpHalf = [](const Arithmetic& m, uint32_t a, uint32_t exponent) {
  const auto factor = power_of_two<float>(std::clamp(sign_extend<16>(m, exponent), -64, 64));
  return narrow_to_half(m, m.multiply(widen_half(m, a), factor));
};

void bind_rare_halves(LoopTable& table) {
  using enum isa::Op;
  for (isa::Op op : {v_div_fixup_f16, v_div_fixup_legacy_f16})
    table.bind_rare<HalfTernary>(op, in_half(kDivFixup));
  table.bind_rare<HalfBinary>(v_ldexp_f16, kLdexpHalf);
  table.bind_rare<HalfTernary>(v_min3_f16, choosing_half(of_three(kFloatMin)));
  table.bind_rare<HalfTernary>(v_max3_f16, choosing_half(of_three(kFloatMax)));
  table.bind_rare<HalfTernary>(v_med3_f16, choosing_half(kFloatMedian));
  table.bind_rare<HalfUnary>(v_fract_f16, kFractHalf);
  table.bind_rare<HalfUnary>(v_frexp_mant_f16, in_half(kFrexpMantissa));
  table.bind_rare<int32_t(uint32_t)>(
      v_frexp_exp_i16_f16, [](auto& m, uint32_t a) { return kFrexpExponent(m, widen_half(m, a)) & 0xffff; });
  table.bind_rare<HalfUnary>(v_sin_f16, approximated_in_half(kSine));
  table.bind_rare<HalfUnary>(v_cos_f16, approximated_in_half(kCosine));
}

}  // namespace
}  // namespace gcn::emu::lane

void gcn::emu::add_half_loops(LoopTable& table) {
  lane::bind_half_operations(table);
  lane::bind_rare_halves(table);
}
