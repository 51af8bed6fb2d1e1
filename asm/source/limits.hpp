#pragma once

#include <cstddef>

// Far above what real programs need, and low enough that endless ones stop in seconds.
// docs/assembler.md lists them for users.
namespace gcn::as {

inline constexpr size_t kMiB = size_t{1} << 20;

// A fuzzer must reach the limits on work many times a second.
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
inline constexpr size_t kWorkDivisor = 2000;
#else
inline constexpr size_t kWorkDivisor = 1;
#endif

inline constexpr size_t kMaxLineBytes = 64 * kMiB;
inline constexpr size_t kMaxIncludeDepth = 200;
inline constexpr size_t kMaxExpansionDepth = 5000;
inline constexpr size_t kMaxExpandedLines = 12'000'000 / kWorkDivisor;
inline constexpr size_t kMaxExpandedBytes = 256 * kMiB / kWorkDivisor;
inline constexpr size_t kMaxExpressionDepth = 5000;
inline constexpr size_t kMaxEvaluationSteps = 40'000'000;
inline constexpr size_t kMaxOperands = 128;
inline constexpr size_t kMaxDeferred = 8'000'000;  // Each of: symbols, operators on them, fixups.
inline constexpr size_t kMaxKernels = 250'000;     // And as many `.lds` variables.
inline constexpr size_t kMaxRegisterNames = 2'000;
inline constexpr size_t kMaxNameScopes = 50'000;
inline constexpr size_t kMaxKernargBytes = 65'536;
inline constexpr size_t kMaxSections = 30'000;
inline constexpr size_t kMaxOutputBytes = 512 * kMiB / kWorkDivisor;
inline constexpr int kMaxAlignmentPower = 28;
inline constexpr size_t kMaxMessages = 100'000;
inline constexpr size_t kMaxRepeatedErrors = 10'000;
inline constexpr size_t kMaxPasses = 10;
inline constexpr size_t kMaxPreprocessorSeconds = 20;
inline constexpr size_t kMaxPreprocessorMemory = 2048 * kMiB;

}  // namespace gcn::as
