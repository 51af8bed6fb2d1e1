#include "emu/state/host_simd.hpp"

#include <array>
#include <cstdlib>

#include <fmt/core.h>

#include "isa/support/error.hpp"

namespace gcn::emu {

HostSimd widest_host_simd() {
#if defined(__x86_64__)
  // Every CPU with these three has F16C and LZCNT too.
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") || !__builtin_cpu_supports("bmi2")) {
    return HostSimd::portable;
  }
  const bool avx512 = __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
                      __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512cd");
  return avx512 ? HostSimd::avx512 : HostSimd::avx2;
#else
  return HostSimd::portable;
#endif
}

HostSimd chosen_host_simd() {
  const HostSimd widest = widest_host_simd();
  const char* wanted = std::getenv("GCN_SIMD");
  if (wanted == nullptr || *wanted == '\0') return widest;
  for (const HostSimd simd : {HostSimd::portable, HostSimd::avx2, HostSimd::avx512}) {
    if (name_of(simd) != wanted) continue;
    if (simd <= widest) return simd;
    throw InputError(fmt::format("GCN_SIMD asks for {}, but this CPU has only {}", wanted, name_of(widest)));
  }
  throw InputError(fmt::format("GCN_SIMD is '{}'; it must be portable, avx2 or avx512", wanted));
}

std::string_view name_of(HostSimd simd) {
  constexpr std::array<std::string_view, 3> kNames = {"portable", "avx2", "avx512"};
  return kNames[static_cast<size_t>(simd)];
}

}  // namespace gcn::emu
