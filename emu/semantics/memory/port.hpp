// The one way from an instruction to memory: bounds, then the listener, then the data.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "emu/semantics/memory/access.hpp"
#include "emu/semantics/memory/addressing.hpp"
#include "emu/semantics/step.hpp"

namespace gcn::emu {

/// The lanes of `lanes` that `test` accepts.
template <class Test>
LaneMask lanes_where(LaneMask lanes, Test test) {
  LaneMask accepted = 0;
  for_each_lane(lanes, [&](unsigned lane) { accepted |= LaneMask{test(lane)} << lane; });
  return accepted;
}

/// Rounds the record's addresses down to a power of two, and notes the lanes that change.
void round_down(Access& access, unsigned alignment);

/// gfx7 and gfx8 set a sticky bit of TRAPSTS when an LDS access has dropped a lane.
void note_lds_violation(Wave& wave, const Access& access, const isa::Target& target);

/// Serves one execution of one instruction. Each call takes a record with its shape, lanes, addresses and
/// values, completes it and carries it out. After a fault, calls do nothing.
class MemoryPort {
 public:
  /// What records load goes to `results`, which this fills with zeros for the lanes that are dropped.
  MemoryPort(Wave& wave, Surroundings& surroundings, std::span<Lanes> results, bool dynamic_stack = false);

  /// An access that starts at or past `m0_limit` is dropped, though it lies in the window.
  void to_lds(Access& access, uint32_t m0_limit = kNoM0Limit);
  /// Addresses count from the base in M0, and must start within `size` bytes. The caller holds the mutex.
  void to_gds(Access& access, uint32_t size);
  /// Addresses are those of the guest: of buffers, or of scratch.
  void to_memory(Access& access);
  /// Guest addresses that can mean only scratch, however far they stray.
  void to_scratch(Access& access);
  /// Private memory that starts at `base`: the wave's scratch, unless the kernel has pointed it at a buffer.
  void to_private(Access& access, uint64_t base);

  /// The same port, for records whose results come after those of others.
  MemoryPort with_results_from_dword(unsigned dword) const {
    MemoryPort port = *this;
    port.results_ += dword;
    return port;
  }

  Wave& wave() const { return wave_; }
  Lanes* results() const { return results_; }
  bool faulted() const { return wave_.status == WaveStatus::faulted; }
  /// Stops the launch at an instruction that cannot be carried out as it is set up.
  void refuse(std::string reason) const;

 private:
  void to_regions_lane_by_lane(Access& access);
  void show(const Access& access) const;
  void note_spin(const Access& access) const;

  Wave& wave_;
  Surroundings& surroundings_;
  Lanes* results_;
  bool dynamic_stack_;
};

}  // namespace gcn::emu
