// The operations that were made for shaders: cube maps, pixel formats, interpolation.
#include <algorithm>
#include <cmath>
#include <limits>

#include "emu/semantics/lane/half.hpp"
#include "emu/semantics/vector/loop_table.hpp"

namespace gcn::emu::lane {
namespace {

struct CubeCoordinates {
  float face;
  float s;
  float t;
  float major_axis;
};

/// On a tie z wins, then y.
CubeCoordinates project_on_cube(const Arithmetic& m, float x, float y, float z) {
  const auto reaches = [&m](float a, float b) { return m.less_equal(std::fabs(b), std::fabs(a)); };
  if (reaches(z, x) && reaches(z, y)) {
    return m.less(z, 0.0F) ? CubeCoordinates{5, -x, -y, z} : CubeCoordinates{4, x, -y, z};
  }
  if (reaches(y, x)) return m.less(y, 0.0F) ? CubeCoordinates{3, x, -z, y} : CubeCoordinates{2, x, z, y};
  return m.less(x, 0.0F) ? CubeCoordinates{1, z, -y, x} : CubeCoordinates{0, -z, -y, x};
}

template <float CubeCoordinates::* Part, int Factor = 1>
constexpr auto kCubePart = [](const Arithmetic& m, float x, float y, float z) {
  return m.multiply(project_on_cube(m, x, y, z).*Part, float{Factor});
};

/// The exponent of Direct3D's specular term: a logarithm times a power, where the surface is lit.
constexpr auto kMultiplyForLighting = [](const Arithmetic& m, float a, float b, float lit) {
  constexpr float kLowest = std::numeric_limits<float>::lowest();
  return m.less(0.0F, lit) && m.less(kLowest, b) ? kLegacyMultiply(m, a, b) : kLowest;
};

/// The mean of each pair of bytes. The low bit of `rounding`'s byte rounds it up.
constexpr auto kMeanOfBytes = [](const Arithmetic&, uint32_t a, uint32_t b, uint32_t rounding) {
  return (a & b) + ((a ^ b) >> 1 & 0x7f7f7f7f) + ((a ^ b) & rounding & 0x01010101);
};

/// NaN gives 0.
int32_t nearest_between(double x, double low, double high) {
  return std::isnan(x) ? 0 : static_cast<int32_t>(std::nearbyint(std::clamp(x, low, high)));
}

constexpr auto kInsertAsByte = [](const Arithmetic&, float a, uint32_t byte, uint32_t others) {
  const uint32_t offset = 8 * (byte & 3);
  return (others & ~(0xffU << offset)) | static_cast<uint32_t>(nearest_between(a, 0, 255)) << offset;
};

constexpr auto kSignedNorm = [](const Arithmetic&, float a) {
  return static_cast<uint32_t>(nearest_between(a * 32767.0, -32767, 32767)) & 0xffff;
};
constexpr auto kUnsignedNorm = [](const Arithmetic&, float a) {
  return static_cast<uint32_t>(nearest_between(a * 65535.0, 0, 65535));
};

template <class Function>
constexpr auto from_half(Function) {
  return [](const Arithmetic& m, uint32_t a) { return Function{}(m, widen_half(m, a)); };
}
template <class Function>
constexpr auto packing_two(Function) {
  return
      [](const Arithmetic& m, auto low, auto high) { return Function{}(m, low) | Function{}(m, high) << 16; };
}

constexpr auto kSaturateWordsToBytes = [](const Arithmetic& m, uint32_t a) {
  return std::clamp(sign_extend<16>(m, a), 0, 255) | std::clamp(sign_extend<16>(m, a >> 16), 0, 255) << 8;
};

/// The shader engines whose tiles a rectangle touches. The tiles repeat after four each way. From the
/// lowest, the source has two bits each for the last column, the last row, the first column and the first
/// row.
constexpr auto kScreenPartition = [](const Arithmetic&, uint32_t a) {
  const uint32_t left = a >> 4 & 3, top = a >> 6 & 3;
  const uint32_t right = left + ((a - left) & 3), bottom = top + (((a >> 2) - top) & 3);
  uint32_t engines = 0;
  for (uint32_t y = top; y <= bottom; ++y) {
    for (uint32_t x = left; x <= right; ++x) engines |= 1U << (((x ^ y >> 1) & 1) | ((y ^ x >> 1) & 1) << 1);
  }
  return engines;
};

void bind_pixel_formats(LoopTable& table) {
  using enum isa::Op;
  using Binary = uint32_t(uint32_t, uint32_t);
  for (isa::Op op : {v_cvt_pk_u8_f32, v_cvt_pkaccum_u8_f32}) {
    table.bind_rare<uint32_t(float, uint32_t, uint32_t)>(op, kInsertAsByte);
  }
  table.bind_rare<uint32_t(float, float)>(v_cvt_pknorm_i16_f32, packing_two(kSignedNorm));
  table.bind_rare<uint32_t(float, float)>(v_cvt_pknorm_u16_f32, packing_two(kUnsignedNorm));
  table.bind_rare<Binary>(v_cvt_pknorm_i16_f16, packing_two(from_half(kSignedNorm)));
  table.bind_rare<Binary>(v_cvt_pknorm_u16_f16, packing_two(from_half(kUnsignedNorm)));
  table.bind_rare<uint32_t(uint32_t)>(v_cvt_norm_i16_f16, from_half(kSignedNorm));
  table.bind_rare<uint32_t(uint32_t)>(v_cvt_norm_u16_f16, from_half(kUnsignedNorm));
  table.bind_rare<Binary>(v_cvt_pk_u16_u32,
                          packing_two([](auto&, uint32_t a) { return std::min(a, 0xffffU); }));
  table.bind_rare<uint32_t(int32_t, int32_t)>(
      v_cvt_pk_i16_i32, packing_two([](auto&, int32_t a) {
        return static_cast<uint32_t>(std::clamp(a, INT16_MIN, INT16_MAX)) & 0xffff;
      }));
  table.bind_rare<int32_t(uint32_t)>(v_sat_pk_u8_i16, kSaturateWordsToBytes);
  table.bind_rare<float(uint32_t)>(
      v_cvt_off_f32_i4, [](auto& m, uint32_t a) { return static_cast<float>(sign_extend<4>(m, a)) / 16; });
  table.bind_rare<uint32_t(uint32_t, uint32_t, uint32_t)>(v_lerp_u8, kMeanOfBytes);
}

/// The plan has fetched the parameters from LDS, and made each an f32.
void bind_interpolation(LoopTable& table) {
  using enum isa::Op;
  table.bind_like(v_interp_mov_f32, v_mov_b32);
  for (isa::Op op : {v_interp_p1_f32, v_interp_p2_f32, v_interp_p1ll_f16, v_interp_p1lv_f16}) {
    table.bind_like(op, v_fma_f32);
  }
  for (isa::Op op : {v_interp_p2_f16, v_interp_p2_legacy_f16}) table.bind_like(op, v_fma_mixlo_f16);
}

void bind_geometry(LoopTable& table) {
  using enum isa::Op;
  using Ternary = float(float, float, float);
  table.bind_rare<Ternary>(v_cubeid_f32, kCubePart<&CubeCoordinates::face>);
  table.bind_rare<Ternary>(v_cubesc_f32, kCubePart<&CubeCoordinates::s>);
  table.bind_rare<Ternary>(v_cubetc_f32, kCubePart<&CubeCoordinates::t>);
  table.bind_rare<Ternary>(v_cubema_f32, kCubePart<&CubeCoordinates::major_axis, 2>);
  table.bind_rare<Ternary>(v_mullit_f32, kMultiplyForLighting);
  table.bind_rare<uint32_t(uint32_t)>(v_screen_partition_4se_b32, kScreenPartition);
}

}  // namespace
}  // namespace gcn::emu::lane

void gcn::emu::add_graphics_loops(LoopTable& table) {
  lane::bind_pixel_formats(table);
  lane::bind_interpolation(table);
  lane::bind_geometry(table);
}
