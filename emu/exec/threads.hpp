#pragma once

#include <atomic>
#include <cstddef>
#include <future>
#include <vector>

namespace gcn::emu {

/// Calls work(index) for each index below `count`: for 0 on this thread, and for each other on one of its
/// own. Where one throws, or cannot be started, it sets `stop` for the others, waits for them, and throws
/// that.
template <class Work>
void run_on_threads(size_t count, std::atomic<bool>& stop, Work work) {
  const auto stop_on_failure = [&stop](auto action) {
    try {
      action();
    } catch (...) {
      stop = true;
      throw;
    }
  };
  std::vector<std::future<void>> others;
  stop_on_failure([&] {
    for (size_t index = 1; index < count; ++index)
      others.push_back(std::async(std::launch::async, stop_on_failure, [&work, index] { work(index); }));
    work(0);
  });
  for (std::future<void>& other : others) other.get();
}

}  // namespace gcn::emu
