// Division and square roots as LLVM expands them, and the hardware's approximations, against the host.
#include <fmt/format.h>

#include <catch2/catch.hpp>
#include <cmath>
#include <numbers>

#include "tests/emu/semantics/proof/ieee.hpp"

namespace gcn::test {
namespace {

constexpr const char* kQuotientKernels = R"(
  #pragma OPENCL EXTENSION cl_khr_fp16 : enable
  #define QUOTIENT_AND_ROOT(F, U) \
    kernel void of_##F(global const ulong4* inputs, global ulong2* results) { \
      const ulong4 input = inputs[get_global_id(0)]; \
      const F a = as_##F((U)input.x), b = as_##F((U)input.y); \
      results[get_global_id(0)] = (ulong2)(as_##U(a / b), as_##U(sqrt(a))); \
    }
  QUOTIENT_AND_ROOT(half, ushort)
  QUOTIENT_AND_ROOT(float, uint)
  QUOTIENT_AND_ROOT(double, ulong)
)";

/// For halves, LLVM 19 multiplies by the f32 reciprocal and does not refine the product. In exact arithmetic
/// too, that can miss a quotient that lies just halfway between two denormals.
bool is_inexact_tie(const IeeeFormat& format, double a, double b, uint64_t found) {
  return format == kF16 && std::fabs(a / b - format.value(found)) == format.value(1) / 2 &&
         found == format.bits(static_cast<float>(a) * (1 / static_cast<float>(b)));
}

/// f64 has over twice the precision of the others, so that rounding twice does no harm.
void expect_ieee_results(const ItemKernel& kernel, const IeeeFormat& format, size_t count, bool flushes) {
  const std::vector<ItemInput> inputs = format.operands(count);
  const std::vector<uint64_t> results = run_on_every_engine(kernel, inputs);
  const auto seen = [&](uint64_t bits) { return flushes ? format.flushed(bits) : bits; };
  size_t wrong = 0;
  for (size_t item = 0; item < count; ++item) {
    const double a = format.value(seen(inputs[item].a)), b = format.value(seen(inputs[item].b));
    const uint64_t quotient = seen(format.bits(a / b)), root = format.bits(std::sqrt(a));
    const bool is_right =
        format.are_alike(results[2 * item], quotient) || is_inexact_tie(format, a, b, results[2 * item]);
    if (is_right && format.are_alike(results[2 * item + 1], root)) continue;
    if (++wrong > 5) continue;
    UNSCOPED_INFO(fmt::format("{}({:#x}, {:#x}) gives {:#x} and {:#x}, not {:#x} and {:#x}", kernel.name,
                              inputs[item].a, inputs[item].b, results[2 * item], results[2 * item + 1],
                              quotient, root));
  }
  CHECK(wrong == 0);
}

TEST_CASE("LLVM's division and square root give the IEEE result") {
  // gfx6 and gfx8 have sequences of their own. Before gfx9, f32 denormals are flushed around them.
  const std::string target = GENERATE("gfx600", "gfx803", "gfx900");
  INFO(target);
  const bool is_gfx9 = target == "gfx900";
  const size_t count = is_gfx9 ? 1 << 20 : 1 << 16;
  const SharedProgram program = build_for(target, kQuotientKernels, "quotients.cl",
                                          {.cl_options = "-cl-fp32-correctly-rounded-divide-sqrt"});
  expect_ieee_results({program, "of_half", 2}, kF16, count, false);
  expect_ieee_results({program, "of_float", 2}, kF32, count, !is_gfx9);
  expect_ieee_results({program, "of_double", 2}, kF64, count, false);
}

long double exact_reciprocal(long double x) { return 1 / x; }
long double exact_reciprocal_root(long double x) { return 1 / std::sqrt(x); }
/// Each is brought near its nearest zero first, where an error in the angle would count most.
long double exact_sine(long double turns) {
  const long double angle = std::remainder(turns, 1.0L);
  const long double mirrored = std::fabs(angle) > 0.25L ? std::copysign(0.5L, angle) - angle : angle;
  return std::sin(2 * std::numbers::pi_v<long double> * mirrored);
}
long double exact_cosine(long double turns) {
  return exact_sine(0.25L - std::fabs(std::remainder(turns, 1.0L)));
}

struct Approximation {
  const char* stem;
  long double (*exact)(long double);
  bool has_f64 = false;
};

void expect_within(const Approximation& function, const IeeeFormat& format, const std::string& suffix,
                   double ulps) {
  // All halves. Of the wider formats, every other number lies between 2^-8 and 2^8.
  std::vector<ItemInput> inputs = format.operands(1 << 16);
  for (size_t item = 0; item < inputs.size(); ++item) {
    uint64_t& a = inputs[item].a;
    if (format == kF16) {
      a = item;
    } else if (item % 2 == 1) {
      a = (a & ~format.infinity()) | (format.bias() - 8 + item / 2 % 16) * format.smallest_normal();
    }
  }
  const std::string instruction = fmt::format("v_{}_{}", function.stem, suffix);
  const std::string body =
      "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 4), 15\n" + instruction + "\nstore_result";
  const std::vector<uint64_t> results = run_on_every_engine(assembly_kernel("gfx900", body, 1), inputs);
  const bool flushes = format == kF32 && function.exact != exact_sine && function.exact != exact_cosine;
  long double worst = 0;
  std::string where;
  for (size_t item = 0; item < inputs.size(); ++item) {
    long double exact =
        function.exact(format.value(flushes ? format.flushed(inputs[item].a) : inputs[item].a));
    if (flushes && format.magnitude(format.bits(exact)) < format.smallest_normal())
      exact = std::copysign(0, exact);
    const long double error = format.error_of(results[item], exact);
    if (error <= worst) continue;
    worst = error;
    where = fmt::format("{} of {:#x} gives {:#x}", instruction, inputs[item].a, results[item]);
  }
  INFO(where);
  CHECK(worst <= ulps);
}

TEST_CASE("Approximations stay within the error that the manual states") {
  for (const Approximation& function : std::vector<Approximation>{{"rcp", exact_reciprocal, true},
                                                                  {"rsq", exact_reciprocal_root, true},
                                                                  {"sqrt", sqrtl, true},
                                                                  {"exp", exp2l},
                                                                  {"log", log2l},
                                                                  {"sin", exact_sine},
                                                                  {"cos", exact_cosine}}) {
    expect_within(function, kF16, "f16 v8, v2", 0.51);
    expect_within(function, kF32, "f32 v8, v2", 1);
    // The manual allows 2^29.
    if (function.has_f64) expect_within(function, kF64, "f64 v[8:9], v[2:3]", 2);
  }
}

}  // namespace
}  // namespace gcn::test
