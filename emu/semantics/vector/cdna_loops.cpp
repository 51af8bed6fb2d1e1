// The operations that CDNA adds and that work lane by lane. The common ones are in cdna_operations.hpp.
#include <algorithm>
#include <bit>
#include <limits>

#include "emu/semantics/vector/cdna_operations.hpp"
#include "emu/semantics/vector/loop_table.hpp"

namespace gcn::emu::lane {
namespace {

template <isa::Element From>
constexpr auto kWidenByte =
    [](const Arithmetic& m, uint32_t a) { return static_cast<float>(format_of(From, m.facts()).decode(a)); };

template <isa::Element From>
constexpr auto kWidenTwoBytes = [](const Arithmetic& m, uint32_t a) {
  return bits_of(m, kWidenByte<From>(m, a)) | uint64_t{bits_of(m, kWidenByte<From>(m, a >> 8))} << 32;
};

template <class Byte>
constexpr auto kShiftAndPack = [](const Arithmetic& m, int32_t low, int32_t high, uint32_t count) {
  const auto byte = [&](int32_t value) {
    using Limits = std::numeric_limits<Byte>;
    return static_cast<uint32_t>(
        std::clamp<int32_t>(m.shift_right(value, count), Limits::min(), Limits::max()) & 0xff);
  };
  return byte(low) | byte(high) << 8;
};

/// Like the dot product of f16, it knows no f32 denormals.
constexpr auto kDotOfBf16 = [](const Arithmetic& m, uint32_t a, uint32_t b, float c) {
  const Arithmetic flushed = flushing(m);
  const float low = flushed.multiply(kWidenBf16(m, a), kWidenBf16(m, b));
  const float high = flushed.multiply(kWidenBf16(m, a >> 16), kWidenBf16(m, b >> 16));
  return flushed.add(flushed.add(low, high), c);
};

void bind_rare_cdna_operations(LoopTable& table) {
  using enum isa::Op;
  using isa::Element;
  table.bind_rare<float(uint32_t)>(v_cvt_f32_fp8, kWidenByte<Element::fp8>);
  table.bind_rare<float(uint32_t)>(v_cvt_f32_bf8, kWidenByte<Element::bf8>);
  table.bind_rare<uint64_t(uint32_t)>(v_cvt_pk_f32_fp8, kWidenTwoBytes<Element::fp8>);
  table.bind_rare<uint64_t(uint32_t)>(v_cvt_pk_f32_bf8, kWidenTwoBytes<Element::bf8>);
  table.bind_rare<uint32_t(int32_t, int32_t, uint32_t)>(v_ashr_pk_i8_i32, kShiftAndPack<int8_t>);
  table.bind_rare<uint32_t(int32_t, int32_t, uint32_t)>(v_ashr_pk_u8_i32, kShiftAndPack<uint8_t>);
  using OfThreePairs = uint32_t(uint32_t, uint32_t, uint32_t);
  table.bind_rare<OfThreePairs>(v_pk_minimum3_f16,
                                on_both_halves(choosing_half(of_three(passing_nans(kFloatMin)))));
  table.bind_rare<OfThreePairs>(v_pk_maximum3_f16,
                                on_both_halves(choosing_half(of_three(passing_nans(kFloatMax)))));
  for (isa::Op op : {v_dot2_f32_bf16, v_dot2c_f32_bf16})
    table.bind_rare<float(uint32_t, uint32_t, float)>(op, kDotOfBf16);
}

}  // namespace
}  // namespace gcn::emu::lane

void gcn::emu::add_cdna_loops(LoopTable& table) {
  lane::bind_cdna_operations(table);
  lane::bind_rare_cdna_operations(table);
}
