// The generic operations that CDNA adds, listed for a binder as in integer_operations.hpp.
#pragma once

#include <cstdint>

#include "emu/semantics/lane/half.hpp"
#include "emu/semantics/lane/narrow.hpp"
#include "isa/codec/operation.hpp"

namespace gcn::emu::lane {

/// A bit of the result is bit 4a + 2b + c of the table.
inline constexpr auto kLookUpBits = [](auto& m, auto a, auto b, auto c, auto table) {
  const auto choose = [](auto mask, auto set, auto clear) { return (mask & set) | (~mask & clear); };
  const auto entry = [&](uint32_t index) { return ~((m.shift_right(table, index) & 1U) - 1U); };
  const auto pair = [&](uint32_t first) { return choose(c, entry(first + 1), entry(first)); };
  return choose(a, choose(b, pair(6), pair(4)), choose(b, pair(2), pair(0)));
};

/// IEEE 754's minimum or maximum from the hardware's min or max: any NaN wins.
template <class Function>
constexpr auto passing_nans(Function) {
  return [](auto& m, auto a, auto b) {
    return m.select(is_nan(m, a), quieted(m, a), m.select(is_nan(m, b), quieted(m, b), Function{}(m, a, b)));
  };
}

/// Two f32 to a pair of 16-bit floats.
template <class Function>
constexpr auto packing(Function) {
  return [](auto& m, auto low, auto high) {
    const bool flush = m.mode().f32().flush_inputs;
    return Function{}(m, flush_if(m, flush, low)) |
           m.shift_left(Function{}(m, flush_if(m, flush, high)), 16U);
  };
}

inline constexpr auto kNarrowToNearestHalf = [](auto& m, auto x) {
  FloatMode mode = half_mode(m);
  mode.rounding = Rounding::nearest_even;
  return narrow_to_half(m, x, mode);
};

template <class Binder>
void bind_cdna_operations(Binder& binder) {
  using enum isa::Op;
  using Unary = uint32_t(uint32_t);
  using FloatTernary = float(float, float, float);
  using WithTable = uint32_t(uint32_t, uint32_t, uint32_t, uint32_t);

  for (isa::Op op : {v_accvgpr_read_b32, v_accvgpr_write_b32, v_accvgpr_mov_b32})
    binder.template bind<Unary>(op, kMove);
  binder.template bind<uint64_t(uint64_t)>(v_mov_b64, kMove);
  // Of the count's three bits, the values above 4 act as 0.
  binder.template bind<uint64_t(uint64_t, uint32_t, uint64_t)>(
      v_lshl_add_u64, [](auto& m, auto a, auto b, auto c) {
        return m.shift_left(a, m.select((b & 7U) > 4U, 0U, b & 7U)) + c;
      });
  binder.template bind<WithTable>(v_bitop3_b32, kLookUpBits);
  binder.template bind<WithTable>(
      v_bitop3_b16, [](auto& m, auto... sources) { return kLookUpBits(m, sources...) & 0xffffU; });
  binder.template bind<Unary>(v_prng_b32, kNextRandom);

  binder.template bind<FloatTernary>(v_minimum3_f32, of_three(passing_nans(kFloatMin)));
  binder.template bind<FloatTernary>(v_maximum3_f32, of_three(passing_nans(kFloatMax)));
  binder.template bind<float(uint32_t)>(v_cvt_f32_bf16, kWidenBf16);
  binder.template bind<uint32_t(float, float)>(v_cvt_pk_bf16_f32, packing(kNarrowToBf16));
  binder.template bind<uint32_t(float, float)>(v_cvt_pk_f16_f32, packing(kNarrowToNearestHalf));
}

}  // namespace gcn::emu::lane
