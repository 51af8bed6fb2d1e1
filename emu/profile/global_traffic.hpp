// Which bytes of global memory an instruction touches, and which a whole workgroup does.
#pragma once

#include <cstdint>
#include <map>
#include <unordered_map>
#include <vector>

#include "emu/profile/kernel_profile.hpp"
#include "emu/runtime/module.hpp"
#include "emu/semantics/memory/access.hpp"

namespace gcn::profile {

/// The lines of one execution of one instruction. They are those of the older chips, or halves of the newer
/// ones'.
class TouchedLines {
 public:
  static constexpr uint32_t kBytes = 64;

  struct Line {
    uint64_t number;
    /// One bit for each byte.
    uint64_t bytes;
  };

  void add(const emu::Access& access);
  void clear() { lines_.clear(); }
  const std::vector<Line>& lines() const { return lines_; }
  /// In lines of the chip: how many it touches, and the fewest that could hold as many bytes.
  uint64_t count(uint32_t line_bytes) const;
  uint64_t least(uint32_t line_bytes) const;

 private:
  void add(uint64_t number, uint64_t bytes);

  std::vector<Line> lines_;
};

/// Tells the buffers apart. Each variable of the program, such as a `__constant` table, is one of its own.
class BufferMap {
 public:
  explicit BufferMap(const emu::Module& module);

  /// It may have been freed since the kernel touched it. Null if that was long ago.
  const emu::Region* region_at(uint64_t address) const;
  /// The address at which the variable, or else the region, begins.
  uint64_t start_of(uint64_t address) const;
  /// Null if `address` is in none.
  const isa::Symbol* variable_at(uint64_t address) const;
  bool may_hold_variables(uint64_t address) const { return module_.holds(address); }

 private:
  const emu::Module& module_;
  std::map<uint64_t, const isa::Symbol*> variables_by_end_;
};

/// What one workgroup has done to global memory so far.
class GroupTraffic {
 public:
  explicit GroupTraffic(const BufferMap& map) : map_(map) {}

  void count_bytes(const emu::Access& access);
  void mark(const TouchedLines& touched, bool read);

  /// As the profiles of one workgroup, by the start of each buffer.
  std::map<uint64_t, BufferProfile> by_buffer() const;

 private:
  struct LineUse {
    uint64_t touched = 0;
    uint64_t read = 0;
  };

  const BufferMap& map_;
  std::unordered_map<uint64_t, LineUse> lines_;
  std::map<uint64_t, BufferProfile> buffers_;
};

}  // namespace gcn::profile
