#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <unordered_map>

#include "emu/state/address_space.hpp"

namespace gcn::emu {

/// What global memory held before a launch stored to it, to the byte: the host may be using the bytes beside.
class StoreLog {
 public:
  /// A line is 64 dwords.
  static constexpr uint64_t kLineBytes = 256;

  explicit StoreLog(const AddressSpace& memory) : memory_(memory) {}

  /// From now on, several threads may call `keep` at once.
  void share() { is_shared_ = true; }
  /// Before a store to the same `bytes` of some `dwords` of a line. Both are masks.
  void keep(uint64_t line, uint64_t dwords, uint8_t bytes);
  /// It is empty afterwards.
  void undo();

 private:
  static constexpr uint64_t kLinesInPage = 16;

  /// For each byte of a dword, the dwords of the line in which that is kept.
  using LineMasks = std::array<uint64_t, 4>;

  struct Page {
    std::array<LineMasks, kLinesInPage> kept{};
    /// Null while all that is kept is 0, as in most buffers for results.
    std::unique_ptr<std::array<std::byte, kLinesInPage * kLineBytes>> old;
  };

  /// Pages are spread over these, so that threads seldom wait for each other.
  struct alignas(64) Shard {
    /// It is held too briefly for a mutex to pay.
    std::atomic<bool> is_taken = false;
    std::unordered_map<uint64_t, Page> pages;
    uint64_t latest_number = 0;
    Page* latest = nullptr;
  };

  void keep(Shard& shard, uint64_t line, uint64_t dwords, uint8_t bytes);
  void undo(uint64_t number, const Page& page) const;
  /// Calls visit(bytes in the host, offset in the line, count) for the runs of bytes that `masks` has.
  template <class Visit>
  void for_each_run(uint64_t line, LineMasks masks, Visit visit) const;

  const AddressSpace& memory_;
  bool is_shared_ = false;
  std::array<Shard, 61> shards_;
};

}  // namespace gcn::emu
