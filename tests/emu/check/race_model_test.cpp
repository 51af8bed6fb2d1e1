// Random programs of accesses and barriers, against a model that compares every pair of accesses.
#include <fmt/core.h>

#include <catch2/catch.hpp>
#include <map>
#include <random>

#include "emu/check/checker.hpp"
#include "tests/support/kernel_run.hpp"

namespace gcn::test {
namespace {

constexpr unsigned kGroups = 3;
constexpr unsigned kWavesPerGroup = 3;
constexpr unsigned kMemoryBytes = 2048;

enum class Deed { load, store, atomic, barrier };

/// Lane n of `lanes`, in wave w of `waves`, touches (start + n * stride + w * wave_stride) mod `wrap`.
struct RandomStep {
  Deed deed;
  unsigned width;
  unsigned waves;
  uint64_t lanes;
  unsigned start;
  unsigned stride;
  unsigned wave_stride;
  unsigned wrap;
  unsigned value;

  unsigned address(unsigned wave, unsigned lane) const {
    return (start + lane * stride + wave * wave_stride) % wrap;
  }
};

RandomStep random_step(std::mt19937& random) {
  const auto pick = [&random](std::initializer_list<unsigned> choices) {
    return choices.begin()[random() % choices.size()];
  };
  const auto deed = static_cast<Deed>(pick({0, 0, 0, 1, 1, 1, 2, 3, 3}));
  const unsigned width = deed == Deed::atomic ? 4 : pick({1, 2, 4, 4, 4, 8});
  const unsigned unit = deed == Deed::atomic || random() % 4 != 0 ? width : 1;
  const unsigned one_wave = 1U << (random() % (kGroups * kWavesPerGroup));
  const uint64_t some_lanes = uint64_t{random()} << 32 | random();
  return {.deed = deed,
          .width = width,
          .waves = pick({one_wave, one_wave, one_wave, 7, static_cast<unsigned>(random()), ~0U}),
          .lanes = std::array{~uint64_t{0}, uint64_t{0xff} << (random() % 56), some_lanes,
                              uint64_t{1}}[random() % 4],
          .start = unit * static_cast<unsigned>(random() % 32),
          .stride = pick({0, width, width, 2 * width, 37 * unit}),
          .wave_stride = pick({0, 0, 64 * width, 64 * width, width, 128}),
          .wrap = pick({1024, 1024, 256}),
          .value = pick({1, 1, 2})};
}

std::string source_of(const std::vector<RandomStep>& steps, bool in_lds) {
  const std::map<unsigned, std::string> lds_loads{
      {1, "u8 v4"}, {2, "u16 v4"}, {4, "b32 v4"}, {8, "b64 v[4:5]"}};
  const std::map<unsigned, std::string> loads{
      {1, "ubyte v4"}, {2, "ushort v4"}, {4, "dword v4"}, {8, "dwordx2 v[4:5]"}};
  const std::map<unsigned, std::string> stores{{1, "byte"}, {2, "short"}, {4, "dword"}, {8, "dwordx2"}};
  std::string text = fmt::format(
      "s_load_dwordx2 s[8:9], s[0:1], 0\nv_readfirstlane_b32 s10, v0\ns_lshr_b32 s10, s10, 6\n"
      "s_mul_i32 s11, s2, {}\ns_add_u32 s10, s10, s11\nv_and_b32 v1, 63, v0\ns_waitcnt 0\n",
      kWavesPerGroup);
  for (const RandomStep& step : steps) {
    if (step.deed == Deed::barrier) {
      text += "s_barrier\n";
      continue;
    }
    text += fmt::format(
        "s_mov_b32 exec_lo, {}\ns_mov_b32 exec_hi, {}\ns_bitcmp1_b32 {}, s10\ns_cselect_b64 exec, exec, 0\n"
        "s_mul_i32 s11, s10, {}\nv_mul_u32_u24 v2, {}, v1\nv_add_u32 v2, s11, v2\nv_add_u32 v2, {}, v2\n"
        "v_and_b32 v2, {}, v2\nv_mov_b32 v6, {}\nv_mov_b32 v7, v6\n",
        step.lanes & 0xffffffff, step.lanes >> 32, step.waves, step.wave_stride, step.stride, step.start,
        step.wrap - 1, step.value * 0x01010101);
    const char* data = step.width == 8 ? "v[6:7]" : "v6";
    if (step.deed == Deed::load) {
      text += in_lds ? fmt::format("ds_read_{}, v2", lds_loads.at(step.width))
                     : fmt::format("global_load_{}, v2, s[8:9]", loads.at(step.width));
    } else if (step.deed == Deed::store) {
      text += in_lds ? fmt::format("ds_write_b{} v2, {}", 8 * step.width, data)
                     : fmt::format("global_store_{} v2, {}, s[8:9]", stores.at(step.width), data);
    } else {
      text += in_lds ? "ds_add_u32 v2, v6" : "global_atomic_add v2, v6, s[8:9]";
    }
    // A load whose value nothing uses would not count.
    text += step.deed == Deed::load ? "\ns_waitcnt 0\nv_readfirstlane_b32 s14, v4\n" : "\ns_waitcnt 0\n";
  }
  return text;
}

struct Touch {
  unsigned wave;
  unsigned barriers;
  const RandomStep* step;
};

bool touches_conflict(const Touch& a, const Touch& b, bool in_lds) {
  const bool same_group = a.wave / kWavesPerGroup == b.wave / kWavesPerGroup;
  if (a.wave == b.wave || (same_group ? a.barriers != b.barriers : in_lds)) return false;
  return a.step->deed != b.step->deed || (a.step->deed == Deed::store && a.step->value != b.step->value);
}

bool model_has_race(const std::vector<RandomStep>& steps, bool in_lds) {
  std::vector<std::vector<Touch>> by_byte(kMemoryBytes);
  bool race = false;
  unsigned barriers = 0;
  const auto add = [&](std::vector<Touch>& earlier, const Touch& touch) {
    // A wave that loads what it stored itself since the last barrier adds no race to those of that store.
    for (const Touch& own : earlier) {
      if (own.wave == touch.wave && own.barriers == barriers && own.step->deed == Deed::store &&
          touch.step->deed == Deed::load)
        return;
    }
    for (const Touch& other : earlier) race |= touches_conflict(other, touch, in_lds);
    if (earlier.empty() || earlier.back().step != touch.step || earlier.back().wave != touch.wave)
      earlier.push_back(touch);
  };
  for (const RandomStep& step : steps) {
    barriers += step.deed == Deed::barrier;
    for (unsigned wave = 0; wave < kGroups * kWavesPerGroup && step.deed != Deed::barrier && !race; ++wave) {
      emu::for_each_lane((step.waves >> wave & 1) != 0 ? step.lanes : 0, [&](unsigned lane) {
        for (unsigned byte = 0; byte < step.width; ++byte)
          add(by_byte[step.address(wave, lane) + byte], {wave, barriers, &step});
      });
    }
  }
  return race;
}

}  // namespace

TEST_CASE("races are found exactly where the model has one") {
  constexpr unsigned kPrograms = 400;
  const bool in_lds = GENERATE(true, false);
  check::CheckOptions options;
  options.switch_off("lds-uninitialized");
  std::mt19937 random(1);
  unsigned racy = 0;
  for (unsigned number = 0; number < kPrograms; ++number) {
    // Most programs are built up to have no race, but perhaps for one step that may go anywhere.
    std::vector<RandomStep> steps;
    for (unsigned attempt = 0; attempt < 10; ++attempt) {
      steps.push_back(random_step(random));
      if (model_has_race(steps, in_lds)) steps.pop_back();
    }
    steps.insert(steps.begin() + random() % (steps.size() + 1), random_step(random));

    check::Checker checker(options);
    const std::string source = source_of(steps, in_lds);
    const KernelRun run = run_assembly(source, {.target = "gfx900",
                                                .global = {kGroups * kWavesPerGroup * 64},
                                                .local = {kWavesPerGroup * 64},
                                                .lds = kMemoryBytes,
                                                .arguments = {fmt::format("buf:u8:{}", kMemoryBytes)},
                                                .tools = {&checker}});
    const bool expected = model_has_race(steps, in_lds);
    racy += expected;
    INFO(source << run.messages());
    REQUIRE(run.kinds().empty() == !expected);
    for (const std::string& kind : run.kinds()) REQUIRE(kind == (in_lds ? "lds-race" : "global-race"));
  }
  CHECK(racy > kPrograms / 10);
  CHECK(racy < kPrograms * 9 / 10);
}

}  // namespace gcn::test
