#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "emu/debug/replay/call_stacks.hpp"
#include "emu/debug/replay/undo_log.hpp"
#include "emu/exec/execution.hpp"

namespace gcn::debug {

struct HistoryLimits {
  /// Wave instructions between checkpoints: what one step back has to replay.
  uint64_t interval = 100'000;
  size_t bytes = size_t{512} << 20;
  size_t checkpoints = 2048;
};

struct Checkpoint {
  uint64_t time = 0;
  std::shared_ptr<const emu::Snapshot> snapshot;
  CallStacks calls;
  /// How many of the user's interventions had taken place.
  size_t interventions = 0;
  /// From here to the next checkpoint, or to the present.
  UndoLog undo;
  size_t call_bytes = 0;
};

/// The moments that can be returned to, all in the past: going back drops the later ones, and running
/// forward makes them again. Over its limits, it thins out the distant past and at last gives it up.
class Checkpoints {
 public:
  Checkpoints(emu::Execution& execution, const HistoryLimits& limits)
      : execution_(execution), limits_(limits) {}

  void add(Checkpoint checkpoint);
  /// Restores the execution and global memory to the latest checkpoint at or before `time`.
  const Checkpoint& rewind_to(uint64_t time);

  Checkpoint& latest() { return stack_.back(); }
  uint64_t earliest_time() const { return stack_.front().time; }
  size_t count() const { return stack_.size(); }
  size_t bytes() const;

 private:
  void drop_least_missed();

  emu::Execution& execution_;
  HistoryLimits limits_;
  std::vector<Checkpoint> stack_;
};

}  // namespace gcn::debug
