// What `malloc` in a kernel gets from the host. The device library takes slabs of 2 MiB, which it divides by
// itself, and asks for each large block on its own.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>

#include "emu/runtime/buffer.hpp"

namespace gcn::emu {

/// Called before the host stores to global memory during a launch.
using StoreNotice = std::function<void(uint64_t address, uint64_t count)>;

/// It lasts as long as its device. Each block is a buffer, whose bounds the tools know. Addresses depend only
/// on the requests and on the root, so a saved launch gets those that its program got.
class DeviceHeap {
 public:
  static constexpr uint64_t kMaxBytes = uint64_t{8} << 30;

  /// Sizes by address.
  using Blocks = std::map<uint64_t, uint64_t>;
  struct State {
    Blocks live;
    /// Freed during this launch.
    Blocks freed;
    uint64_t live_bytes = 0;
    uint64_t freed_bytes = 0;
  };

  explicit DeviceHeap(Device& device) : device_(device) {}

  /// What `hidden_heap_v1` points to: the device library's own tables. It is made at the first call.
  Buffer& root();
  /// Null if no kernel has needed one.
  const Buffer* find_root() const;

  /// These two are for a launch that runs on one thread. 0 if there is no room.
  uint64_t allocate(uint64_t size, const StoreNotice& before_store);
  /// False if no block begins there.
  bool release(uint64_t address);
  /// Freed blocks go only now, as compiled code may point into them.
  void end_launch();

  const State& state() const { return state_; }
  void restore(const State& state) { state_ = state; }

 private:
  uint64_t reuse_freed(uint64_t size);
  uint64_t next_address(uint64_t size, const StoreNotice& before_store);

  Device& device_;
  State state_;
  std::unique_ptr<Buffer> root_;
  /// By address. After a debugger has gone back, it has more than `state_` knows.
  std::map<uint64_t, std::unique_ptr<Buffer>> buffers_;
};

}  // namespace gcn::emu
