// Which accesses happen before which: by program order, through barriers, and through atomics.
//
// Vector clocks would grow with the square of the number of waves. Instead there is one clock, and a wave
// that reads an atomic learns "all that was published until time T on these channels", where a channel is a
// class of addresses. That never denies a true order. It can assume one that does not exist, but only
// between waves that both use atomics.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <unordered_map>
#include <vector>

#include "emu/check/footprint.hpp"
#include "emu/state/workgroup.hpp"

namespace gcn::check {

using Time = uint64_t;
/// One bit per class of addresses.
using Channels = uint64_t;

/// A wave of a launch.
struct WaveId {
  uint32_t group : 28;
  uint32_t wave : 4;

  bool operator==(const WaveId&) const = default;
};

/// What a wave has learnt through atomics.
struct Knowledge {
  /// Until when it has heard from its own workgroup, and from all.
  Time of_group = 0;
  Time of_device = 0;
  Channels channels = 0;

  void join(const Knowledge& other) {
    of_group = std::max(of_group, other.of_group);
    of_device = std::max(of_device, other.of_device);
    channels |= other.channels;
  }
};

/// What has been published through the atomics of one memory.
class Noticeboard {
 public:
  void reset();
  void post(Channels channels, const Knowledge& knowledge);
  Knowledge read(Channels channels) const;

 private:
  Channels used_ = 0;
  std::array<Knowledge, 64> by_channel_;
  /// Atomics on many addresses at once, as in a histogram, share one entry.
  Channels scattered_channels_ = 0;
  Knowledge scattered_;
};

struct WaveClock {
  WaveId id{};
  /// Each is unique to the wave. `since_barrier` changes at barriers, and `now` also when it publishes.
  Time since_barrier = 0;
  Time now = 0;
  Knowledge knowledge;
};

struct GroupClock {
  Time began = 0;
  Time last_barrier = 0;
  std::vector<WaveClock> waves;
  Noticeboard lds_board;
  /// Whether the history of global memory mentions it.
  bool left_traces = false;
};

/// A barrier gives its waves the times that follow its own, in their order.
inline Time barrier_before(WaveId who, Time since_barrier) { return since_barrier - 1 - who.wave; }

/// Whether what `who` did at `time` comes before what `later` does after `barrier`, without any atomic.
inline bool is_ordered_by_barriers(WaveId who, Time time, WaveId later, Time barrier) {
  return who.group == later.group && (who.wave == later.wave || time < barrier);
}

Channels channels_of(const Footprint& footprint);

class Ordering {
 public:
  void begin(GroupClock& clock, const emu::Workgroup& group);
  void pass_barrier(GroupClock& group);
  void end(const GroupClock& group);

  void acquire(GroupClock& group, WaveClock& wave, Channels channels, bool device_wide);
  void release(GroupClock& group, WaveClock& wave, Channels channels, bool device_wide);

  /// Whether what wave `who` did at `time` happens before what `wave` does now.
  bool precedes(WaveId who, Time time, const GroupClock& group, const WaveClock& wave) const {
    if (is_ordered_by_barriers(who, time, wave.id, group.last_barrier)) return true;
    return wave.knowledge.channels != 0 && was_handed_over(who, time, wave);
  }

 private:
  struct Publication {
    Time first = 0;
    /// It covers what was done before this time.
    Time covers = 0;
    Channels channels = 0;
  };

  bool was_handed_over(WaveId who, Time time, const WaveClock& wave) const;

  Time clock_ = 0;
  Noticeboard device_board_;
  /// By workgroup: one for each wave, and a last one for what all did before a barrier.
  std::unordered_map<uint32_t, std::vector<Publication>> publications_;
};

}  // namespace gcn::check
