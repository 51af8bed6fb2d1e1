#pragma once

#include <array>
#include <cstdint>
#include <memory>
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
  friend class ByteSetEditor;

  /// Of 64 offsets.
  uint64_t word_at(size_t index) const { return !bits_.empty() ? bits_[index] : is_empty() ? 0 : UINT64_MAX; }
  void assign(uint64_t offset, uint64_t count, bool present);
  void flip(size_t word, uint64_t bits);
  void drop_needless_bits();

  uint64_t size_;
  uint64_t count_ = 0;
  std::vector<uint64_t> bits_;
};

/// Changes a ByteSet: at once, or as a draft that only this editor sees until it is applied.
class ByteSetEditor {
 public:
  ByteSetEditor(ByteSet& set, bool is_draft) : set_(set), is_draft_(is_draft) {}

  /// A draft may say false of a set that it has filled.
  bool is_full() const { return set_.is_full() && changes_.empty(); }
  bool contains(uint64_t offset) const { return contains_all(offset, 1); }
  bool contains_all(uint64_t offset, uint64_t count) const;

  void insert(uint64_t offset, uint64_t count) { assign(offset, count, true); }
  void erase(uint64_t offset, uint64_t count) { assign(offset, count, false); }
  /// The drafts of one set must not have changed the same offsets.
  void apply();

 private:
  static constexpr size_t kWordsInPage = 256;
  /// The bits in which the draft differs from the set as it was.
  using Page = std::array<uint64_t, kWordsInPage>;

  uint64_t word_at(size_t index) const;
  void assign(uint64_t offset, uint64_t count, bool present);

  ByteSet& set_;
  bool is_draft_;
  std::vector<std::unique_ptr<Page>> changes_;
};

}  // namespace gcn::emu
