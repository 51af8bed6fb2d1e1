// The integer operations that `clamp` saturates. Each is written as its exact result, in a wider type.
// The common ones are in narrow_operations.hpp.
#include <algorithm>
#include <limits>

#include "emu/semantics/lane/distance.hpp"
#include "emu/semantics/vector/loop_table.hpp"
#include "emu/semantics/vector/narrow_operations.hpp"

namespace gcn::emu::lane {
namespace {

/// The bits of the nearest value of type T.
template <class T, class Exact>
std::make_unsigned_t<T> nearest_of(Exact exact) {
  return static_cast<T>(
      std::clamp<Exact>(exact, std::numeric_limits<T>::min(), std::numeric_limits<T>::max()));
}

/// `Exact` gets its sources as numbers of type T too.
template <class T, class Exact>
constexpr auto saturated(Exact) {
  return [](const Arithmetic& m, auto... sources) -> uint32_t {
    return nearest_of<T>(Exact{}(m, int64_t{static_cast<T>(sources)}...));
  };
}
template <class Exact>
constexpr auto wrapped(Exact) {
  return [](const Arithmetic& m, auto... sources) { return static_cast<uint32_t>(Exact{}(m, sources...)); };
}

/// The carry is that of the operation without `clamp`.
template <class Function, uint32_t Limit>
constexpr auto kLimitOnCarry = [](const Arithmetic& m, auto... sources) {
  const Flagged<uint32_t> result = Function{}(m, sources...);
  return flagged(result.flag ? Limit : result.value, result.flag);
};

/// For kAddProducts, with or without an addend.
template <class Function>
constexpr auto exactly(Function) {
  return [](const Arithmetic& m, int64_t a, int64_t b, auto... addend) {
    return Function{}(m, static_cast<uint32_t>(a), static_cast<uint32_t>(b), (int64_t{0} + ... + addend));
  };
}

template <uint32_t Width, uint32_t Shift = 0, bool Masked = false>
constexpr auto kAddDistance = [](const Arithmetic&, auto a, auto b, int64_t sum) {
  return sum + (int64_t{distance_of_elements(a, b, Width, Masked)} << Shift);
};

/// Four sums of 16 bits: the reference against the four bytes at each of the window's first positions.
template <bool Masked, bool Saturates>
constexpr auto kSlidingDistances = [](const Arithmetic&, uint64_t window, uint32_t reference, uint64_t sums) {
  uint64_t result = 0;
  for (uint32_t position = 0; position < 4; ++position) {
    const uint32_t sum = static_cast<uint16_t>(sums >> 16 * position) +
                         distance_of_elements(window >> 8 * position, reference, 8, Masked);
    result |= uint64_t{Saturates ? std::min(sum, 0xffffU) : sum & 0xffff} << 16 * position;
  }
  return result;
};

constexpr auto kExactMad = [](const Arithmetic&, int64_t a, int64_t b, int64_t c) { return a * b + c; };

template <class Narrow, class Wide>
constexpr auto kSaturatedWideMad = [](const Arithmetic&, Narrow a, Narrow b, Wide c) {
  const __int128_t exact = __int128_t{a} * b + c;
  return flagged(nearest_of<Wide>(exact), (exact >> 64 & 1) != 0);
};

void bind_rare_saturated_sums(LoopTable& table) {
  using enum isa::Op;
  using CarryOut = Flagged<uint32_t>(uint32_t, uint32_t);
  using WithCarry = Flagged<uint32_t>(uint32_t, uint32_t, bool);
  constexpr auto subtract = kLimitOnCarry<decltype(kSubtractBorrowOut), 0>;
  constexpr auto subtract_with_borrow = kLimitOnCarry<decltype(kSubtractWithBorrow), 0>;
  table.bind_rare<CarryOut>(v_add_co_u32, kLimitOnCarry<decltype(kAddCarryOut), UINT32_MAX>);
  table.bind_rare<CarryOut>(v_sub_co_u32, subtract);
  table.bind_rare<CarryOut>(v_subrev_co_u32, reversed(subtract));
  table.bind_rare<WithCarry>(v_addc_co_u32, kLimitOnCarry<decltype(kAddWithCarry), UINT32_MAX>);
  table.bind_rare<WithCarry>(v_subb_co_u32, subtract_with_borrow);
  table.bind_rare<WithCarry>(v_subbrev_co_u32, reversed(subtract_with_borrow));
}

void bind_saturated_16_bit(LoopTable& table) {
  using enum isa::Op;
  table.bind_rare<WordBinary>(v_mul_lo_u16, saturated<uint16_t>(exactly(kAddProducts<uint32_t, 16, 1>)));

  const auto bind_mads = [&table](isa::Op single, isa::Op legacy, isa::Op packed, auto function) {
    table.bind_rare<WordTernary>(single, function);
    table.bind_like(legacy, single);
    table.bind_rare<WordTernary>(packed, on_both_halves(function));
  };
  bind_mads(v_mad_u16, v_mad_legacy_u16, v_pk_mad_u16, saturated<uint16_t>(kExactMad));
  bind_mads(v_mad_i16, v_mad_legacy_i16, v_pk_mad_i16, saturated<int16_t>(kExactMad));
}

void bind_saturated_products(LoopTable& table) {
  using enum isa::Op;
  constexpr auto unsigned_24 = saturated<uint32_t>(exactly(kAddProducts<uint32_t, 24>));
  constexpr auto signed_24 = saturated<int32_t>(exactly(kAddProducts<int32_t, 24>));
  table.bind_rare<WordBinary>(v_mul_u32_u24, unsigned_24);
  table.bind_rare<WordBinary>(v_mul_i32_i24, signed_24);
  table.bind_rare<WordTernary>(v_mad_u32_u24, unsigned_24);
  table.bind_rare<WordTernary>(v_mad_i32_i24, signed_24);
  table.bind_rare<Flagged<uint64_t>(uint32_t, uint32_t, uint64_t)>(v_mad_u64_u32,
                                                                   kSaturatedWideMad<uint32_t, uint64_t>);
  table.bind_rare<Flagged<uint64_t>(int32_t, int32_t, int64_t)>(v_mad_i64_i32,
                                                                kSaturatedWideMad<int32_t, int64_t>);
}

/// These have no wrapping form elsewhere. T is the type of the accumulator.
template <class T, class Exact>
void bind_accumulation(LoopTable& wrapping, LoopTable& saturating, isa::Op op, Exact exact) {
  wrapping.bind_rare<WordTernary>(op, wrapped(exact));
  saturating.bind_rare<WordTernary>(op, saturated<T>(exact));
}

void bind_accumulations(LoopTable& wrapping, LoopTable& saturating) {
  using enum isa::Op;
  for_each_dot_product([&](isa::Op op, auto accumulator, auto function) {
    saturating.bind_rare<WordTernary>(op, saturated<decltype(accumulator)>(exactly(function)));
  });

  bind_accumulation<uint32_t>(wrapping, saturating, v_sad_u8, kAddDistance<8>);
  bind_accumulation<uint32_t>(wrapping, saturating, v_sad_hi_u8, kAddDistance<8, 16>);
  bind_accumulation<uint32_t>(wrapping, saturating, v_msad_u8, kAddDistance<8, 0, true>);
  bind_accumulation<uint32_t>(wrapping, saturating, v_sad_u16, kAddDistance<16>);

  using Sliding = uint64_t(uint64_t, uint32_t, uint64_t);
  wrapping.bind_rare<Sliding>(v_qsad_pk_u16_u8, kSlidingDistances<false, false>);
  saturating.bind_rare<Sliding>(v_qsad_pk_u16_u8, kSlidingDistances<false, true>);
  wrapping.bind_rare<Sliding>(v_mqsad_pk_u16_u8, kSlidingDistances<true, false>);
  saturating.bind_rare<Sliding>(v_mqsad_pk_u16_u8, kSlidingDistances<true, true>);
}

}  // namespace
}  // namespace gcn::emu::lane

void gcn::emu::add_saturating_loops(LoopTable& wrapping, LoopTable& saturating) {
  lane::bind_dot_products(wrapping);
  lane::bind_saturated_sums(saturating);
  lane::bind_rare_saturated_sums(saturating);
  lane::bind_saturated_16_bit(saturating);
  lane::bind_saturated_products(saturating);
  lane::bind_accumulations(wrapping, saturating);
}
