#pragma once

#include <cstdint>
#include <string_view>

namespace gcn::emu {

/// The copies of the lane loops. Each one needs all that the one before it needs.
enum class HostSimd : uint8_t { portable, avx2, avx512 };

/// The widest copy that this CPU can run.
HostSimd widest_host_simd();

/// The copy that the environment variable GCN_SIMD names, or else the widest.
/// Throws InputError for an unknown name, or a copy that this CPU cannot run.
HostSimd chosen_host_simd();

std::string_view name_of(HostSimd simd);

}  // namespace gcn::emu

// Put on a function, these compile it and all that it calls for one copy. Nothing shared is emitted with
// the wider instructions, so the linker cannot hand them to a CPU that lacks them.
#if defined(__x86_64__)
#define GCN_FOR_AVX2 __attribute__((target("avx2,fma,f16c,bmi,bmi2,lzcnt,popcnt"), flatten))
#define GCN_FOR_AVX512                                                                                      \
  __attribute__((target("avx512f,avx512bw,avx512dq,avx512vl,avx512cd,avx2,fma,f16c,bmi,bmi2,lzcnt,popcnt"), \
                 flatten))
#else
#define GCN_FOR_AVX2
#define GCN_FOR_AVX512
#endif
