#pragma once

#include <cstdint>
#include <vector>

namespace gcn::emu {

/// A subset of the offsets [0, size). It takes no memory while it is empty or full.
class ByteSet {
 public:
  explicit ByteSet(uint64_t size = 0) : size_(size) {}

  bool is_full() const { return count_ == size_; }
  bool is_empty() const { return count_ == 0; }
  bool contains(uint64_t offset) const {
    return bits_.empty() ? !is_empty() : ((bits_[offset / 64] >> (offset % 64)) & 1) != 0;
  }
  bool contains_all(uint64_t offset, uint64_t count) const;

  void insert(uint64_t offset, uint64_t count) { assign(offset, count, true); }
  void erase(uint64_t offset, uint64_t count) { assign(offset, count, false); }
  /// Makes a range like one of `source`, as a copy of the bytes would. The two must not overlap.
  void copy_from(const ByteSet& source, uint64_t source_offset, uint64_t offset, uint64_t count);

 private:
  void assign(uint64_t offset, uint64_t count, bool present);

  uint64_t size_;
  uint64_t count_ = 0;
  std::vector<uint64_t> bits_;
};

}  // namespace gcn::emu
