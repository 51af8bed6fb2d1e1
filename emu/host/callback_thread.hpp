// Calls the host back from a thread that does nothing else. So a callback may enqueue, wait, or take a lock
// that a waiting caller holds, and a chain of callbacks needs no stack.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <mutex>

namespace gcn::host {

class CallbackThread {
 public:
  /// From any thread. Callbacks run in this order, without the API's lock.
  void post(std::function<void()> callback);
  /// Gives the callbacks so far a moment to end: many programs count on that after a wait, though no API
  /// promises it. Call it with the API's lock held.
  void let_catch_up();
  /// No more are called: the host's own objects are being destroyed.
  void stop();
  /// In the child, which has none of its parent's threads.
  void restart_after_fork();

 private:
  void run();

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> due_;
  uint64_t posted_ = 0;
  uint64_t finished_ = 0;
  bool has_started_ = false;
  bool is_stopped_ = false;
  /// A callback took too long, perhaps on a lock that the waiting thread holds. It would do so again.
  bool has_lagged_ = false;
};

}  // namespace gcn::host
