#pragma once

#include "emu/exec/observer.hpp"

namespace gcn::emu {

/// Observers that watch one launch in the place of a single one, each on a host thread of its own.
///
/// A member sees the turns of some compute units, in the order that they have on one thread. If the members'
/// workgroups do not affect each other, their results add up to exactly the single observer's. That shows
/// only afterwards, so the run is a trial: where it fails, it is undone, and the single observer watches the
/// launch from its start.
class Team {
 public:
  /// Thrown by a member to end the trial at once, before the instruction has any effect.
  struct GivesUp {};

  virtual ~Team() = default;

  /// On the thread that is to run it, one at a time. Others may be running meanwhile.
  virtual Observer& add_member() = 0;
  /// On the thread of a member, once its last workgroup has ended; but not in a launch too small to share.
  virtual void member_ends(Observer& member) = 0;
  /// After the last has ended: whether the trial has succeeded.
  virtual bool succeeded() = 0;
  /// Puts global memory back, and forgets all that the members have seen.
  virtual void undo() = 0;
};

}  // namespace gcn::emu
