#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "emu/state/paged_vector.hpp"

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

  /// Borrows the pages that only `other` has, and calls join(index, ours, theirs) for the elements of the
  /// rest. It can be used only while `other` lives.
  template <class Join>
  void take_in(SparseTable& other, Join join) {
    if (pages_.size() < other.pages_.size()) pages_.resize(other.pages_.size());
    for (size_t page = 0; page < other.pages_.size(); ++page) {
      if (!pages_[page]) std::swap(pages_[page], other.pages_[page]);
      for (size_t index = 0; other.pages_[page] && index < kPage; ++index)
        join(page * kPage + index, (*pages_[page])[index], (*other.pages_[page])[index]);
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
    (pages_[page] = &storage_.add())->fill(T());
  }

  std::vector<std::array<T, kPage>*> pages_;
  /// Some at a time, since one thread frees those of a whole team.
  emu::PagedVector<std::array<T, kPage>, 8> storage_;
};

}  // namespace gcn::check
