#pragma once

#include <memory>
#include <mutex>
#include <span>
#include <vector>

namespace gcn::emu {

struct Dispatch;
class Observer;
class WaveRunner;

/// What earlier launches decoded and compiled. It must serve one loaded program on one device.
class CodeCache {
 public:
  CodeCache();
  ~CodeCache();

  /// Null if none of those kept can run this launch. Each `thread` of a launch gets its own back, since the
  /// first runs code that the others never do.
  std::unique_ptr<WaveRunner> take(const Dispatch& dispatch, std::span<Observer* const> observers,
                                   size_t thread);
  void keep(std::unique_ptr<WaveRunner> runner, size_t thread);

 private:
  /// A kernel takes one for each host thread.
  static constexpr size_t kMostRunners = 256;

  struct Kept {
    std::unique_ptr<WaveRunner> runner;
    size_t thread;
  };

  std::mutex mutex_;
  /// The one used last is last.
  std::vector<Kept> runners_;
};

}  // namespace gcn::emu
