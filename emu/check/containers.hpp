// Containers whose elements never move, and which take memory only as they are used.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

namespace gcn::check {

/// Grows at its end, and keeps its memory when it is cleared.
template <class T, uint32_t kPage = 256>
class PagedVector {
 public:
  uint32_t size() const { return size_; }
  void clear() { size_ = 0; }
  T& operator[](uint32_t index) const { return (*pages_[index / kPage])[index % kPage]; }

  /// The new element has no value yet.
  T& add() {
    if (size_ / kPage == pages_.size()) [[unlikely]] {
      grow();
    }
    return (*this)[size_++];
  }

 private:
  [[gnu::noinline]] void grow() { pages_.push_back(std::make_unique_for_overwrite<std::array<T, kPage>>()); }

  std::vector<std::unique_ptr<std::array<T, kPage>>> pages_;
  uint32_t size_ = 0;
};

/// An array that allocates a page of elements when one of them is first used.
template <class T, size_t kPage>
class SparseTable {
 public:
  T& operator[](size_t index) {
    const size_t page = index / kPage;
    if (page >= pages_.size() || !pages_[page]) [[unlikely]] {
      make_page(page);
    }
    return (*pages_[page])[index % kPage];
  }

  /// Calls visit(index, element) for those of the pages that are in use.
  template <class Visit>
  void for_each(Visit visit) const {
    for (size_t page = 0; page < pages_.size(); ++page) {
      for (size_t index = 0; pages_[page] && index < kPage; ++index)
        visit(page * kPage + index, (*pages_[page])[index]);
    }
  }

  void clear() {
    for (const auto& page : pages_) {
      if (page) page->fill({});
    }
  }

 private:
  [[gnu::noinline]] void make_page(size_t page) {
    if (page >= pages_.size()) pages_.resize(page + 1);
    pages_[page] = std::make_unique<std::array<T, kPage>>();
  }

  std::vector<std::unique_ptr<std::array<T, kPage>>> pages_;
};

}  // namespace gcn::check
