// Which accesses happen before which: by program order, through barriers, and by release and acquire.
//
// Vector clocks would grow with the square of the number of waves. Instead there is one clock, and a wave
// that acquires at an address where another has released learns "all that was released until time T on these
// channels", where a channel is a class of addresses. That never denies a true order. It can assume one that
// does not exist, but only for a wave that has acquired from some other.
#pragma once

#include <algorithm>
#include <cstdint>
#include <unordered_map>
#include <vector>

#include "emu/check/footprint.hpp"
#include "emu/state/workgroup.hpp"

namespace gcn::check {

using Time = uint64_t;
/// One bit per class of addresses.
using Channels = uint64_t;

/// Barriers and fences order LDS and global memory separately. GDS goes with global memory.
template <class T>
struct BySpace {
  T lds{};
  T global{};

  T& operator[](emu::Space space) { return space == emu::Space::lds ? lds : global; }
  const T& operator[](emu::Space space) const { return space == emu::Space::lds ? lds : global; }
};
inline constexpr std::array kOrderedSpaces{emu::Space::lds, emu::Space::global};

/// The spaces that a barrier or a fence covers.
using Fences = BySpace<bool>;
inline constexpr Fences kAllFences{true, true};

/// A wave of a launch.
struct WaveId {
  uint32_t group : 28;
  uint32_t wave : 4;

  bool operator==(const WaveId&) const = default;
};

/// What a wave has acquired.
struct Knowledge {
  /// The latest release that it knows of: in its own workgroup's LDS, and in memory that all share.
  Time of_group = 0;
  Time of_device = 0;
  Channels channels = 0;

  void join(const Knowledge& other) {
    of_group = std::max(of_group, other.of_group);
    of_device = std::max(of_device, other.of_device);
    channels |= other.channels;
  }
};

/// What has been released at the addresses of one memory.
class ReleaseTable {
 public:
  void clear() {
    if (!lines_.empty()) forget();
  }
  void release(std::span<const Piece> pieces, WaveId who, const Knowledge& knowledge);
  /// Nothing comes from addresses at which only `who` has released.
  Knowledge acquire(std::span<const Piece> pieces, WaveId who) const;

 private:
  struct Line {
    uint64_t dwords = 0;
    /// Those that had a release before `latest` came.
    uint64_t earlier_dwords = 0;
    WaveId latest{};
    Knowledge knowledge;
  };

  [[gnu::noinline]] void forget() { lines_.clear(); }

  std::unordered_map<uint64_t, Line> lines_;
};

/// The times of one wave in one space. Each is unique to the wave.
struct Epoch {
  Time since_barrier = 0;
  /// What its accesses are stamped with. It also changes at a fence and at a release.
  Time now = 0;
  Time latest_fence = 0;
};

struct WaveClock {
  WaveId id{};
  BySpace<Epoch> epochs;
  Knowledge knowledge;
};

struct GroupClock {
  Time began = 0;
  BySpace<Time> last_barrier;
  std::vector<WaveClock> waves;
  ReleaseTable lds_releases;
  /// Whether the history of global memory mentions it.
  bool left_records = false;
};

/// A barrier gives its waves the times that follow its own, in their order.
inline Time barrier_before(WaveId who, Time since_barrier) { return since_barrier - 1 - who.wave; }

/// Whether what `who` did at `time` comes before what `later` does after `barrier`, without any release.
inline bool is_ordered_by_barriers(WaveId who, Time time, WaveId later, Time barrier) {
  return who.group == later.group && (who.wave == later.wave || time < barrier);
}

/// An access that may happen before another.
struct Event {
  WaveId who;
  Time time;
  emu::Space space;
  bool is_atomic;
};

class Ordering {
 public:
  void begin(GroupClock& clock, const emu::Workgroup& group);
  void pass_barrier(GroupClock& group, Fences fences);
  void pass_fence(WaveClock& wave, Fences fences);
  void end(const GroupClock& group);

  void acquire(GroupClock& group, WaveClock& wave, emu::Space space, std::span<const Piece> pieces);
  /// A relaxed one hands over only the wave's atomics, and what it did before a fence or a barrier.
  void release(GroupClock& group, WaveClock& wave, emu::Space space, std::span<const Piece> pieces,
               bool is_relaxed);

  // Any plain store may set a flag. It counts as a release only once a wave has read it as one.

  /// Gives the wave's next accesses a time of their own. Call it before such a store, and after.
  void separate_store(const GroupClock& group, WaveClock& wave);
  void acquire_from_store(WaveClock& wave, const Event& store, const Piece& flag);

  /// Whether `earlier` happens before what `wave` does now.
  bool precedes(const Event& earlier, const GroupClock& group, const WaveClock& wave) const {
    if (is_ordered_by_barriers(earlier.who, earlier.time, wave.id, group.last_barrier[earlier.space]))
      return true;
    return wave.knowledge.channels != 0 && was_handed_over(earlier, wave);
  }

 private:
  /// The sum of the releases of one wave.
  struct Releases {
    Time first = 0;
    Time latest = 0;
    /// They hand over what was done before this time.
    BySpace<Time> covers;
    Channels channels = 0;
    /// As they were at its latest plain store.
    Knowledge knowledge;
    BySpace<Time> last_barrier;

    void add(Time time, BySpace<Time> covered, Channels on);
  };

  ReleaseTable& table_of(GroupClock& group, emu::Space space) {
    return space == emu::Space::lds   ? group.lds_releases
           : space == emu::Space::gds ? gds_releases_
                                      : global_releases_;
  }
  bool was_handed_over(const Event& earlier, const WaveClock& wave) const;

  Time clock_ = 0;
  ReleaseTable global_releases_;
  ReleaseTable gds_releases_;
  /// By workgroup: one for each wave, and a last one for what all did before a barrier.
  std::unordered_map<uint32_t, std::vector<Releases>> releases_;
};

}  // namespace gcn::check
