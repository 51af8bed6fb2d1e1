// Asynchronous copies that are used, or left, without wait_group_events. The device library copies at once,
// so such a bug shows on no GCN card, but it does on other devices.
#pragma once

#include <vector>

#include "emu/check/check.hpp"

namespace gcn::check {

struct PendingCopy {
  struct Side {
    emu::Space space;
    uint64_t begin;
    /// In bytes, from one element to the next.
    uint64_t stride;
  };

  emu::Place place;
  uint32_t event;
  uint64_t element_size;
  uint64_t count;
  Side source;
  Side destination;
  /// The wait that the wave is coming to names its event.
  bool is_awaited = false;

  bool overlaps(const Side& side, const emu::Access& access, unsigned lane) const;
};

class AsyncCopyCheck : public CheckOfInstructions {
 public:
  explicit AsyncCopyCheck(Common& common) : reporter_(common.reporter) {}

  static void group_begins(const emu::Workgroup& group, GroupState& state);
  void before(const Context& at);
  void on_access(const Context& at, const AccessEvent& event);
  void wave_ends(const emu::Running& now, GroupState& state);

  static bool vouches_for_site(const SitePlan& plan);
  static bool vouches_for_block(const BlockEntry& entry);
  static bool is_at_rest(WaveState& state);
  static bool vouches_for_loop(const LoopEntry& /*entry*/) { return true; }

 private:
  void await_event(const Context& at);

  Reporter& reporter_;
};

}  // namespace gcn::check
