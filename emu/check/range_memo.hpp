#pragma once

#include <algorithm>
#include <cstdint>

#include "emu/check/footprint.hpp"

namespace gcn::check {

/// Remembers a small range of memory whose dwords have all passed a test, as the bins of a histogram soon do.
/// A scattered access within it then needs no footprint.
class RangeMemo {
 public:
  /// For when a dword that has passed may now fail.
  void forget() { begin_ = end_ = 0; }

  /// Whether all dwords of the range are known to pass test(line, dwords).
  template <class Test>
  bool holds(uint64_t begin, uint64_t end, Test test) {
    // Beyond that, the lanes' own dwords are tested sooner.
    constexpr uint64_t kMostBytes = uint64_t{1024} * kLineBytes;
    constexpr uint32_t kPauseAfterFailure = 16;
    if (begin_ <= begin && end <= end_) return true;
    if (end - begin > kMostBytes || (pause_ != 0 && --pause_ != 0)) return false;
    const uint64_t last = (end - 1) / kLineBytes;
    uint64_t dwords = ~uint64_t{0} << (begin / 4 % 64);
    for (uint64_t line = begin / kLineBytes; line <= last; ++line, dwords = ~uint64_t{0}) {
      if (test(line, line != last ? dwords : dwords & emu::first_lanes((end - 1) / 4 % 64 + 1))) continue;
      pause_ = kPauseAfterFailure;
      return false;
    }
    const bool touches = begin <= end_ && begin_ <= end;
    begin_ = touches ? std::min(begin_, begin) : begin;
    end_ = touches ? std::max(end_, end) : end;
    return true;
  }

 private:
  uint64_t begin_ = 0;
  uint64_t end_ = 0;
  uint32_t pause_ = 0;
};

}  // namespace gcn::check
