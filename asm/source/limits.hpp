#pragma once

#include <cstddef>

// Far above what real programs need, and low enough that endless ones stop in seconds.
// docs/assembler.md lists them for users.
namespace gcn::as {

inline constexpr size_t kMiB = size_t{1} << 20;

inline constexpr size_t kMaxLineBytes = 64 * kMiB;
inline constexpr size_t kMaxIncludeDepth = 200;
inline constexpr size_t kMaxExpansionDepth = 5000;
inline constexpr size_t kMaxExpandedLines = 20'000'000;
inline constexpr size_t kMaxExpandedBytes = 512 * kMiB;
inline constexpr size_t kMaxExpressionDepth = 5000;
inline constexpr size_t kMaxOperands = 128;
inline constexpr size_t kMaxDeferred = 8'000'000;  // Each of: symbols, operators on them, fixups.
inline constexpr size_t kMaxSections = 30'000;
inline constexpr size_t kMaxOutputBytes = 512 * kMiB;
inline constexpr size_t kMaxMessages = 100'000;
inline constexpr size_t kMaxPasses = 10;

}  // namespace gcn::as
