#include "emu/debug/replay/checkpoints.hpp"

#include <limits>
#include <utility>

namespace gcn::debug {

void Checkpoints::add(Checkpoint checkpoint) {
  checkpoint.call_bytes = checkpoint.calls.bytes();
  stack_.push_back(std::move(checkpoint));
  while (stack_.size() > 2 && (stack_.size() > limits_.checkpoints || bytes() > limits_.bytes)) {
    // The earliest checkpoint comes to hold every page that was stored to. It must leave room for recent
    // ones, or a step back would replay most of the run.
    if (stack_.size() > 4 && stack_.front().undo.bytes() <= limits_.bytes / 2) {
      drop_least_missed();
    } else {
      stack_.erase(stack_.begin());
    }
  }
}

/// Drops the checkpoint that leaves the smallest gap for its age, so that gaps grow in step with their
/// distance.
void Checkpoints::drop_least_missed() {
  const uint64_t present = stack_.back().time;
  size_t chosen = 1;
  double least = std::numeric_limits<double>::max();
  for (size_t i = 1; i + 1 < stack_.size(); ++i) {
    const uint64_t gap_begin = stack_[i - 1].time;
    const double loss =
        static_cast<double>(stack_[i + 1].time - gap_begin) / static_cast<double>(present - gap_begin);
    if (loss < least) {
      least = loss;
      chosen = i;
    }
  }
  stack_[chosen - 1].undo.absorb(std::move(stack_[chosen].undo));
  stack_.erase(stack_.begin() + static_cast<ptrdiff_t>(chosen));
}

const Checkpoint& Checkpoints::rewind_to(uint64_t time) {
  for (; stack_.size() > 1 && latest().time > time; stack_.pop_back()) latest().undo.undo();
  latest().undo.undo();
  execution_.restore(*latest().snapshot);
  return latest();
}

size_t Checkpoints::bytes() const {
  size_t total = execution_.snapshot_bytes();
  for (const Checkpoint& checkpoint : stack_) total += checkpoint.undo.bytes() + checkpoint.call_bytes;
  return total;
}

}  // namespace gcn::debug
