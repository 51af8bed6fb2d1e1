// omod and clamp on float results.
#include "emu/semantics/lane/half.hpp"
#include "emu/semantics/lane/narrow.hpp"
#include "emu/semantics/vector/loop_table.hpp"

namespace gcn::emu {
namespace {

/// A function of one f32, for each of a pair of f32 or of bf16.
template <class Function>
LaneLoops loops_on_pair(isa::Type result, Function /*function*/) {
  constexpr auto on_dwords = [](auto& m, uint64_t x) {
    const auto part = [&](uint64_t bits) -> uint64_t {
      return lane::bits_of(m, Function{}(m, lane::as<float>(m, static_cast<uint32_t>(bits))));
    };
    return part(x) | part(x >> 32) << 32;
  };
  constexpr auto on_bf16 = [](auto& m, uint32_t x) {
    return lane::kNarrowToBf16(m, Function{}(m, lane::kWidenBf16(m, x)));
  };
  if (result == isa::Type::pk_f32) return LoopOf<uint64_t(uint64_t), decltype(on_dwords)>::lane_at_a_time();
  return LoopOf<uint32_t(uint32_t), decltype(lane::on_both_halves(on_bf16))>::lane_at_a_time();
}

template <int Exponent>
LaneLoops scaling_by_power_of_two(isa::Type result) {
  constexpr auto scale = [](auto& m, auto x) {
    return lane::kScaleOutput(m, x, lane::power_of_two<decltype(x)>(Exponent));
  };
  constexpr auto scale_half = [](auto& m, uint32_t x) {
    if (!lane::scales_output(m.mode(), m.mode().f64_f16())) return x;
    const uint32_t scaled =
        lane::narrow_to_half(m, lane::widen_half(m, x) * lane::power_of_two<float>(Exponent));
    return scaled == lane::Binary16::kSign ? 0 : scaled;
  };
  switch (result) {
    case isa::Type::f32: return LoopOf<float(float), decltype(scale)>::lane_at_a_time();
    case isa::Type::pk_f32:
    case isa::Type::pk_bf16: return loops_on_pair(result, scale);
    case isa::Type::f64: return LoopOf<double(double), decltype(scale)>::lane_at_a_time();
    case isa::Type::f16:
    case isa::Type::pk_f16: {
      constexpr auto scale_halves = lane::on_both_halves(scale_half);
      return LoopOf<uint32_t(uint32_t), decltype(scale_halves)>::lane_at_a_time();
    }
    default: return {};
  }
}

/// Positive halves sort as their bits do.
constexpr auto kClampHalf = [](auto& m, uint32_t dword) {
  using lane::Binary16;
  const uint32_t x = dword & 0xffff;
  if ((x & Binary16::kMagnitude) > Binary16::kInfinity) return m.mode().has(Mode::kDx10Clamp) ? 0 : x;
  return x >= Binary16::kSign ? 0 : m.min(x, Binary16::kOne);
};

}  // namespace

LaneLoops scaling_loops(isa::Type result, isa::OutputModifier omod) {
  switch (omod) {
    case isa::OutputModifier::mul2: return scaling_by_power_of_two<1>(result);
    case isa::OutputModifier::mul4: return scaling_by_power_of_two<2>(result);
    case isa::OutputModifier::div2: return scaling_by_power_of_two<-1>(result);
    default: return {};
  }
}

LaneLoops clamping_loops(isa::Type result) {
  switch (result) {
    case isa::Type::f32: return LoopOf<float(float), decltype(lane::kClampOutput)>::for_each_host();
    case isa::Type::pk_f32:
    case isa::Type::pk_bf16: return loops_on_pair(result, lane::kClampOutput);
    case isa::Type::f64: return LoopOf<double(double), decltype(lane::kClampOutput)>::lane_at_a_time();
    case isa::Type::f16:
    case isa::Type::pk_f16:
      return LoopOf<uint32_t(uint32_t), decltype(lane::on_both_halves(kClampHalf))>::lane_at_a_time();
    default: return {};
  }
}

}  // namespace gcn::emu
