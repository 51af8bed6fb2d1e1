// The cases of float operations that random waves seldom have in all their active lanes, or in any.
#include <fmt/format.h>
#include <catch2/catch.hpp>

#include "tests/emu/jit/straight_code.hpp"

namespace gcn::test {
namespace {

class FloatComparison {
 public:
  FloatComparison(const std::string& text, uint32_t mode) : code_(assembled(settings_, text)) {
    start_.mode = {mode};
    start_.set_sgpr_pair(isa::kExec, emu::kAllLanes);
  }

  /// With each triple of the values in v0, v2 and v4. In v1, v3 and v5 they are the tops of doubles.
  void compare_triples_of(const std::vector<uint32_t>& values, bool are_doubles = false) {
    const size_t count = values.size();
    for (size_t first = 0; first < count * count * count; first += emu::kWaveSize) {
      for (unsigned lane = 0; lane < emu::kWaveSize; ++lane) {
        for (size_t source = 0, digits = first + lane; source < 3; ++source, digits /= count) {
          start_.vgpr[2 * source + 1][lane] = values[digits % count];
          start_.vgpr[2 * source][lane] = are_doubles ? 0 : values[digits % count];
        }
      }
      emu::Wave interpreted = start_, compiled = start_;
      code_.interpret(interpreted, surroundings_);
      REQUIRE(code_.run_compiled(compiled, surroundings_) != 0);
      const std::string difference = first_difference(interpreted, compiled);
      if (!difference.empty()) FAIL(difference);
    }
  }

 private:
  emu::StepSettings settings_ = settings_for("gfx900");
  StraightCode code_;
  Random random_{Catch::rngSeed()};
  emu::Wave start_ = draw_wave(random_, settings_);
  emu::AddressSpace memory_;
  emu::Surroundings surroundings_{.memory = &memory_};
};

TEST_CASE("compiled code flushes results at the edge of the denormals as the interpreter does") {
  const std::string text =
      GENERATE("v_mul_f32 v6, v0, v2", "v_fma_f32 v6, v0, v2, v4", "v_mad_f32 v6, v0, v2, v4",
               "v_rcp_f32 v6, v0", "v_rsq_f32 v6, v0", "v_exp_f32 v6, v0", "v_log_f32 v6, v0",
               "v_floor_f32 v6, v0\n v_mad_f32 v6, -v6, v2, |v4|\n v_mad_f32 v6, v6, v0, -v6",
               "v_or_b32 v6, 0x400000, v0\n v_xor_b32 v7, 0x800000, v2\n v_mad_f32 v6, v6, v7, v4");
  const uint32_t mode = GENERATE(0x3c0, 0x3d0, 0x3e0, 0x3f0);
  CAPTURE(text, mode);
  FloatComparison(text, mode)
      .compare_triples_of({0, 0x80000001, 0x007fffff, 0x00800000, 0x80800001, 0x00ffffff, 0x3f000000,
                           0x3f7fffff, 0xbf800000, 0xc2fc0000, 0xc2fc0001, 0x42ffffff, 0x43000000, 0x7e800000,
                           0xfe800001, 0x7f7fffff, 0xff800000, 0x7f800001});
}

TEST_CASE("shortcuts are right for ordinary numbers, then with zeros among them, and then with any") {
  const bool is_wide = GENERATE(false, true);
  const std::string form = GENERATE(
      "v_div_scale_{0} {1}, vcc, {2}, {3}, {2}", "v_div_scale_{0} {1}, vcc, {3}, {3}, {2}",
      "v_div_fixup_{0} {1}, {4}, {3}, {2}", "v_frexp_mant_{0} {1}, {2}", "v_frexp_exp_i32_{0} v6, {2}");
  const auto operand = [&](int first) {
    return is_wide ? fmt::format("v[{}:{}]", first, first + 1) : fmt::format("v{}", first);
  };
  // The denominator is never zero.
  const std::string text = fmt::format("v_or_b32 v{0}, 2.0, v{0}\n", is_wide ? 3 : 2) +
                           fmt::format(fmt::runtime(form), is_wide ? "f64" : "f32", operand(6), operand(0),
                                       operand(2), operand(4));
  CAPTURE(text);
  FloatComparison comparison(text, GENERATE(0x3c0, 0x3f0));
  comparison.compare_triples_of({0x40490fdb, 0xc1200000}, is_wide);
  comparison.compare_triples_of({0x40490fdb, 0xc1200000, 0, 0x80000000}, is_wide);
  comparison.compare_triples_of({0x40490fdb, 0x80000000, 0x00000100, 0x7ff80000}, is_wide);
}

}  // namespace
}  // namespace gcn::test
