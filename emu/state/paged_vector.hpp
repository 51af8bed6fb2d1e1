#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

namespace gcn::emu {

/// Grows at its end, and keeps its memory when it is cleared. Its elements never move.
template <class T, uint32_t kPage = 256>
class PagedVector {
 public:
  uint32_t size() const { return size_; }
  void clear() {
    size_ = 0;
    next_ = first_page_;
    page_end_ = first_page_ != nullptr ? first_page_ + kPage : nullptr;
  }
  T& operator[](uint32_t index) const { return (*pages_[index / kPage])[index % kPage]; }

  /// The new element is as its type leaves it by default, or as it was before a `clear`.
  T& add() {
    if (next_ == page_end_) [[unlikely]] {
      turn_page();
    }
    ++size_;
    return *next_++;
  }

 private:
  [[gnu::noinline]] void turn_page() {
    if (size_ / kPage == pages_.size())
      pages_.push_back(std::make_unique_for_overwrite<std::array<T, kPage>>());
    first_page_ = pages_.front()->data();
    next_ = pages_[size_ / kPage]->data();
    page_end_ = next_ + kPage;
  }

  T* next_ = nullptr;
  T* page_end_ = nullptr;
  T* first_page_ = nullptr;
  uint32_t size_ = 0;
  std::vector<std::unique_ptr<std::array<T, kPage>>> pages_;
};

}  // namespace gcn::emu
