#pragma once

#include <array>
#include <cstdint>
#include <unordered_map>

namespace gcn::emu {

/// A pointer for each address of code, at first null. Code is mostly visited in order, so neighbours lie
/// together, and most look-ups need no hashing.
template <class T>
class ByAddress {
 public:
  /// The pointer stays where it is.
  T*& operator[](uint64_t pc) {
    const uint64_t key = pc & ~((kPageSize - 1) * sizeof(uint32_t));
    if (recent_ == nullptr || key != recent_key_) recent_ = &pages_[recent_key_ = key];
    return (*recent_)[pc / sizeof(uint32_t) % kPageSize];
  }

  void clear() {
    pages_.clear();
    recent_ = nullptr;
  }

 private:
  static constexpr uint64_t kPageSize = 128;
  using Page = std::array<T*, kPageSize>;

  std::unordered_map<uint64_t, Page> pages_;
  Page* recent_ = nullptr;
  uint64_t recent_key_ = 0;
};

}  // namespace gcn::emu
