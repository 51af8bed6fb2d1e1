// Puts an operation on one lane into a loop over the wave.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "emu/semantics/lane/generic.hpp"
#include "emu/state/host_simd.hpp"
#include "emu/state/lanes.hpp"

namespace gcn::emu {

inline constexpr size_t kMaxLaneParameters = 4;

/// A 64-bit parameter goes on in the next Lanes, as in the register file. A bool one is true where not 0.
using LaneParameters = std::array<const Lanes*, kMaxLaneParameters>;

struct LaneResults {
  std::array<Lanes, 2> dwords;
  /// All ones where the flag is set.
  Lanes flags;
};

/// Computes every lane, active or not.
using LaneLoop = void (*)(lane::Arithmetic m, const LaneParameters& parameters, LaneResults& results);

/// The copies of one loop, by HostSimd.
struct LaneLoops {
  std::array<LaneLoop, 3> copies{};

  explicit operator bool() const { return copies[0] != nullptr; }
  LaneLoop operator[](HostSimd simd) const { return copies[static_cast<size_t>(simd)]; }
};

template <class T>
T load_lane(const Lanes* dwords, unsigned lane) {
  if constexpr (sizeof(T) == 8) {
    return std::bit_cast<T>(uint64_t{dwords[1][lane]} << 32 | dwords[0][lane]);
  } else if constexpr (std::is_same_v<T, float>) {
    return std::bit_cast<float>(dwords[0][lane]);
  } else {
    return static_cast<T>(dwords[0][lane]);
  }
}

template <class T>
void store_lane(LaneResults& results, unsigned lane, T value) {
  if constexpr (std::is_same_v<T, bool>) {
    results.flags[lane] = value ? UINT32_MAX : 0;
  } else if constexpr (std::is_class_v<T>) {
    store_lane(results, lane, value.value);
    store_lane(results, lane, value.flag);
  } else if constexpr (sizeof(T) == 8) {
    results.dwords[0][lane] = static_cast<uint32_t>(std::bit_cast<uint64_t>(value));
    results.dwords[1][lane] = static_cast<uint32_t>(std::bit_cast<uint64_t>(value) >> 32);
  } else {
    results.dwords[0][lane] = std::bit_cast<uint32_t>(value);
  }
}

template <class Signature, class Function>
class LoopOf;

template <class Result, class... Parameters, class Function>
class LoopOf<Result(Parameters...), Function> {
 public:
  static constexpr LaneLoops for_each_host() { return {{portable, avx2, avx512}}; }
  /// Rare operations are not worth the time that it takes to vectorise them three times.
  static constexpr LaneLoops lane_at_a_time() { return {{scalar, scalar, scalar}}; }

 private:
  using Indices = std::index_sequence_for<Parameters...>;

  struct NotInlined {
    [[gnu::noinline]] Result operator()(const lane::Arithmetic& m, Parameters... parameters) const {
      return Function{}(m, parameters...);
    }
  };

  template <class Body = Function, size_t... Index>
  static void loop(lane::Arithmetic wave, LaneParameters in, LaneResults& out,
                   std::index_sequence<Index...>) {
    for (unsigned lane = 0; lane < kWaveSize; ++lane) {
      const lane::Arithmetic m(wave.mode(), wave.facts(), lane);
      static_assert(std::is_same_v<decltype(Function{}(m, Parameters{}...)), Result>);
      store_lane(out, lane, Body{}(m, load_lane<Parameters>(in[Index], lane)...));
    }
  }

  static void scalar(lane::Arithmetic m, const LaneParameters& in, LaneResults& out) {
    loop<NotInlined>(m, in, out, Indices{});
  }
  static void portable(lane::Arithmetic m, const LaneParameters& in, LaneResults& __restrict out) {
    loop(m, in, out, Indices{});
  }
  GCN_FOR_AVX2 static void avx2(lane::Arithmetic m, const LaneParameters& in, LaneResults& __restrict out) {
    loop(m, in, out, Indices{});
  }
  GCN_FOR_AVX512 static void avx512(lane::Arithmetic m, const LaneParameters& in,
                                    LaneResults& __restrict out) {
    loop(m, in, out, Indices{});
  }
};

}  // namespace gcn::emu
