// The services that AMD's device library asks of the host: printf, assert, malloc and free.
//
// A wave takes a packet from the buffer's free stack, fills in a payload for each lane, pushes the packet on
// the ready stack, and rings a doorbell, which ends in s_sendmsg. It then waits for the packet's ready bit to
// clear.
#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "emu/exec/dispatch.hpp"
#include "emu/runtime/printf_text.hpp"
#include "emu/runtime/services/device_heap.hpp"
#include "emu/state/host_listener.hpp"

namespace gcn::emu {

struct FailedAssertion {
  std::string file;
  uint32_t line = 0;
  std::string condition;
  /// All of it, as the kernel has printed it.
  std::string text;
};

/// What is behind `hidden_hostcall_buffer`, for one launch.
class Hostcalls final : public HostListener {
 public:
  /// `malloc` gets no memory unless the dispatch has one thread.
  Hostcalls(Device& device, const Dispatch& dispatch);

  const Buffer& buffer() const { return buffer_; }
  /// For a debugger, which must be able to undo the answers.
  void notify_of_stores(StoreNotice notice) { before_store_ = std::move(notice); }

  /// So far, in the order of the calls. Assertions are not among it.
  const Printed& printed() const { return printed_; }
  /// The first that has failed in a wave, or null.
  const FailedAssertion* assertion_of(const Dim3& workgroup, uint32_t wave) const;

  std::optional<std::string> on_interrupt(const Wave& wave) override;
  std::any save() const override;
  void restore(const std::any& state) override;

 private:
  /// A printf comes in pieces of seven words.
  struct Messages {
    std::map<uint64_t, std::vector<uint64_t>> unfinished;
    uint64_t unfinished_bytes = 0;
    uint64_t last_id = 0;
    std::map<std::pair<Dim3, uint32_t>, FailedAssertion> assertions;
  };
  struct Saved;
  using Payload = std::array<uint64_t, 8>;

  template <class T>
  void store(uint64_t offset, const T& value);
  /// These throw InputError for a request that cannot be met, and give the lane's answer.
  void serve_packet(uint64_t index, const Wave& wave);
  uint64_t serve_printf(const Payload& payload, const Wave& wave);
  uint64_t serve_memory(const Payload& payload);
  uint64_t print(std::span<const uint64_t> message, const Wave& wave);

  DeviceHeap& heap_;
  bool is_on_one_thread_;
  uint64_t packets_;
  Buffer buffer_;
  StoreNotice before_store_;
  std::mutex mutex_;
  Messages messages_;
  Printed printed_;
};

}  // namespace gcn::emu
