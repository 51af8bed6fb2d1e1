#pragma once

#include <cstddef>
#include <vector>

#include "emu/debug/session/breakpoint.hpp"
#include "emu/debug/session/stop.hpp"
#include "emu/semantics/memory/access.hpp"

namespace gcn::debug {

/// Tests the instructions of one run against the breakpoints and watchpoints.
class Triggers {
 public:
  Triggers(const Debuggee& debuggee, const std::vector<Breakpoint>& breakpoints, TypeTable& types);

  /// Call it whenever the breakpoints may have changed.
  void refresh();

  /// The fast test that every instruction takes.
  bool has_breakpoint_at(const emu::Site& site) const {
    const uint64_t word = (site.pc - load_address_) / sizeof(uint32_t);
    return word < has_breakpoint_.size() && has_breakpoint_[word] != 0;
  }
  std::vector<Hit> breakpoints_hit(const emu::Running& now, const emu::Site& site) const;

  /// For watchpoints, call these three around each instruction.
  bool has_watchpoints() const { return !watchpoints_.empty(); }
  void before(const emu::Running& now);
  void on_access(const emu::Running& now, const emu::Access& access);
  std::vector<Hit> watchpoints_hit(const emu::Running& now, const emu::Site& site);

 private:
  /// A watchpoint, and what the present instruction has done to it.
  struct Watchpoint {
    const Breakpoint* breakpoint = nullptr;
    /// Registers and private memory, lane after lane, before the instruction.
    std::vector<std::byte> old_bytes;
    std::optional<Hit> hit;
  };

  std::vector<std::byte> contents_of(const Watched& watched, const WaveView& view) const;
  Hit hit_of_access(const Breakpoint& breakpoint, const WaveView& view, const emu::Access& access,
                    emu::LaneMask lanes) const;
  std::optional<Hit> hit_of_change(const Watchpoint& watchpoint, const WaveView& view) const;
  Value loaded(Value value, const WaveView& view) const;
  bool meets_condition(const Breakpoint& breakpoint, const WaveView& view, emu::LaneMask lanes,
                       Hit& hit) const;

  const Debuggee& debuggee_;
  const std::vector<Breakpoint>& breakpoints_;
  TypeTable& types_;
  uint64_t load_address_;
  /// One flag per dword of the code object.
  std::vector<uint8_t> has_breakpoint_;
  std::vector<Watchpoint> watchpoints_;
};

}  // namespace gcn::debug
