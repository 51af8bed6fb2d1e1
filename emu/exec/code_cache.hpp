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

  /// Null if none of those kept can run this launch.
  std::unique_ptr<WaveRunner> take(const Dispatch& dispatch, std::span<Observer* const> observers);
  /// The last to be kept is the first to be taken. So a launch gives them back in reverse, and the next finds
  /// each in its old place: the first thread runs code that the others never do.
  void keep(std::unique_ptr<WaveRunner> runner);

 private:
  /// A kernel takes one for each host thread.
  static constexpr size_t kMostRunners = 256;

  std::mutex mutex_;
  /// The one used last is last.
  std::vector<std::unique_ptr<WaveRunner>> runners_;
};

}  // namespace gcn::emu
