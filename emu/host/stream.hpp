// What an OpenCL queue and a HIP stream have in common: the edges between their commands.
#pragma once

#include <span>

#include "emu/host/scheduler.hpp"

namespace gcn::host {

/// Its commands outlive it. Every call needs the API's lock.
class Stream {
 public:
  /// How a command stands to the others of a stream that is not in order.
  struct Ordering {
    bool follows_all = false;
    bool precedes_all = false;
  };

  explicit Stream(Scheduler& scheduler, bool is_in_order = true);
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream();

  /// The command fails if one of `needed` does. It may give up the API's lock for a moment.
  CommandPointer submit(Work work, std::span<const CommandPointer> needed = {}) {
    return submit(std::move(work), needed, {});
  }
  CommandPointer submit(Work work, std::span<const CommandPointer> needed, Ordering ordering);
  /// For a command that the caller has added to the scheduler, to follow the frontier.
  void append(CommandPointer command);
  /// The commands so far have ended when these have.
  const Commands& frontier() const { return frontier_; }
  void finish() { scheduler_.wait(Commands(frontier_)); }

 private:
  int independence() const { return is_in_order_ ? 1 : 2; }

  Scheduler& scheduler_;
  bool is_in_order_;
  /// What all later commands follow: at most one.
  Commands barrier_;
  Commands frontier_;
};

}  // namespace gcn::host
