#pragma once

#include <cstdint>
#include <string_view>

namespace gcn::emu {

/// The host instruction sets that the loops over lanes are compiled for. Each includes those before it.
enum class HostSimd : uint8_t { portable, avx2, avx512 };

/// The widest that this CPU has.
HostSimd widest_host_simd();

/// The one that the environment variable GCN_SIMD names, or else the widest.
/// Throws InputError for an unknown name, or one that this CPU lacks.
HostSimd chosen_host_simd();

std::string_view name_of(HostSimd simd);

}  // namespace gcn::emu

// These compile a function, with all that it calls inlined, for one instruction set. No shared inline
// function is emitted with the wider instructions, so the linker cannot hand them to a CPU that lacks them.
#if defined(__x86_64__)
#define GCN_FOR_AVX2 __attribute__((target("avx2,fma,f16c,bmi,bmi2,lzcnt,popcnt"), flatten))
#define GCN_FOR_AVX512                                                                                      \
  __attribute__((target("avx512f,avx512bw,avx512dq,avx512vl,avx512cd,avx2,fma,f16c,bmi,bmi2,lzcnt,popcnt"), \
                 flatten))
#else
#define GCN_FOR_AVX2
#define GCN_FOR_AVX512
#endif
