// Which bytes of global memory an instruction touches, and which a whole workgroup does.
#pragma once

#include <cstdint>
#include <map>
#include <unordered_map>
#include <vector>

#include "emu/profile/kernel_profile.hpp"
#include "emu/semantics/memory/access.hpp"

namespace gcn::profile {

/// The cache lines of one execution of one instruction.
class TouchedLines {
 public:
  struct Line {
    uint64_t number;
    /// One bit for each byte.
    uint64_t bytes;
  };

  void add(const emu::Access& access);
  void clear() { lines_.clear(); }
  const std::vector<Line>& lines() const { return lines_; }
  /// The fewest lines that could hold as many bytes.
  uint64_t least() const;

 private:
  void add(uint64_t number, uint64_t bytes);

  std::vector<Line> lines_;
};

/// What one workgroup has done to global memory so far.
class GroupTraffic {
 public:
  void count_bytes(const emu::Access& access);
  void mark(const TouchedLines& touched, bool read);

  /// As the profiles of one workgroup, by the slot of each region.
  std::map<size_t, BufferProfile> by_slot() const;

 private:
  struct LineUse {
    uint64_t touched = 0;
    uint64_t read = 0;
  };

  std::unordered_map<uint64_t, LineUse> lines_;
  std::map<size_t, BufferProfile> regions_;
};

}  // namespace gcn::profile
