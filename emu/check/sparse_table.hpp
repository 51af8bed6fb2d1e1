#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <vector>

namespace gcn::check {

/// An array that allocates a page of elements when one of them is first used. They never move.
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

  /// Takes over the pages that only `other` has, and calls join(ours, theirs) for the elements of the rest.
  template <class Join>
  void take_in(SparseTable& other, Join join) {
    if (pages_.size() < other.pages_.size()) pages_.resize(other.pages_.size());
    for (size_t page = 0; page < other.pages_.size(); ++page) {
      if (!pages_[page]) std::swap(pages_[page], other.pages_[page]);
      for (size_t index = 0; other.pages_[page] && index < kPage; ++index)
        join((*pages_[page])[index], (*other.pages_[page])[index]);
    }
  }

  /// Of the first `count` elements.
  void clear(size_t count) {
    for (size_t page = 0; page < pages_.size() && page * kPage < count; ++page) {
      if (pages_[page]) std::fill_n(pages_[page]->begin(), std::min(kPage, count - page * kPage), T());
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
