#include "emu/host/callback_thread.hpp"

#include <chrono>
#include <memory>
#include <utility>

#include "emu/host/threads.hpp"

namespace gcn::host {
namespace {

constexpr std::chrono::milliseconds kCallbackGrace{200};
thread_local bool is_callback_thread = false;

}  // namespace

void CallbackThread::post(std::function<void()> callback) {
  const std::lock_guard lock(mutex_);
  if (!has_started_) start_background_thread([this] { run(); });
  has_started_ = true;
  due_.push_back(std::move(callback));
  ++posted_;
  changed_.notify_all();
}

void CallbackThread::run() {
  is_callback_thread = true;
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [this] { return !due_.empty() && !is_stopped_; });
    std::function<void()> callback = std::move(due_.front());
    due_.pop_front();
    lock.unlock();
    std::exchange(callback, {})();
    lock.lock();
    ++finished_;
    changed_.notify_all();
  }
}

void CallbackThread::let_catch_up() {
  std::unique_lock lock(mutex_);
  const uint64_t goal = posted_;
  if (finished_ == goal || is_callback_thread || is_stopped_ || has_lagged_) return;
  without_api_lock([&] {
    has_lagged_ |= !changed_.wait_for(lock, kCallbackGrace, [&] { return finished_ >= goal; });
    lock.unlock();
  });
}

void CallbackThread::stop() {
  const std::lock_guard lock(mutex_);
  is_stopped_ = true;
}

// The old state may be locked by a thread that is gone, and its callbacks are the parent's to call.
void CallbackThread::restart_after_fork() { std::construct_at(this); }

}  // namespace gcn::host
