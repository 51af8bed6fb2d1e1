#include "emu/runtime/byte_set.hpp"

#include <algorithm>
#include <bit>

namespace gcn::emu {
namespace {

/// Calls visit(word, mask) for each word of the bitmap that the range reaches.
template <class Visit>
void for_each_bitmap_word(uint64_t offset, uint64_t count, Visit visit) {
  while (count != 0) {
    const uint64_t here = std::min(count, 64 - offset % 64);
    visit(offset / 64, (UINT64_MAX >> (64 - here)) << (offset % 64));
    offset += here;
    count -= here;
  }
}

}  // namespace

bool ByteSet::contains_all(uint64_t offset, uint64_t count) const {
  if (bits_.empty()) return is_full() || count == 0;
  bool all = true;
  for_each_bitmap_word(offset, count,
                       [&](size_t word, uint64_t mask) { all &= (bits_[word] & mask) == mask; });
  return all;
}

void ByteSet::copy_from(const ByteSet& source, uint64_t source_offset, uint64_t offset, uint64_t count) {
  if (source.is_empty()) return erase(offset, count);
  if (source.contains_all(source_offset, count)) return insert(offset, count);
  for (uint64_t first = 0, last = 0; first < count; first = last) {
    const bool present = source.contains(source_offset + first);
    while (last < count && source.contains(source_offset + last) == present) ++last;
    assign(offset + first, last - first, present);
  }
}

void ByteSet::assign(uint64_t offset, uint64_t count, bool present) {
  if (count == 0 || (present ? is_full() : is_empty())) return;
  if (count == size_) {
    count_ = present ? size_ : 0;
  } else {
    for_each_bitmap_word(offset, count, [&](size_t word, uint64_t mask) {
      flip(word, (present ? ~word_at(word) : word_at(word)) & mask);
    });
  }
  drop_needless_bits();
}

void ByteSet::flip(size_t word, uint64_t bits) {
  if (bits_.empty()) bits_.assign((size_ + 63) / 64, word_at(0));
  const uint64_t lost = bits & bits_[word];
  bits_[word] ^= bits;
  count_ += bits == UINT64_MAX && lost == 0 ? 64 : std::popcount(bits) - 2 * std::popcount(lost);
}

void ByteSet::drop_needless_bits() {
  if (is_full() || is_empty()) bits_ = std::vector<uint64_t>();
}

uint64_t ByteSetEditor::word_at(size_t index) const {
  const size_t page = index / kWordsInPage;
  return set_.word_at(index) ^
         (page < changes_.size() && changes_[page] ? (*changes_[page])[index % kWordsInPage] : 0);
}

bool ByteSetEditor::contains_all(uint64_t offset, uint64_t count) const {
  if (changes_.empty()) return set_.contains_all(offset, count);
  bool all = true;
  for_each_bitmap_word(offset, count,
                       [&](size_t word, uint64_t mask) { all &= (word_at(word) & mask) == mask; });
  return all;
}

void ByteSetEditor::assign(uint64_t offset, uint64_t count, bool present) {
  if (!is_draft_) return set_.assign(offset, count, present);
  for_each_bitmap_word(offset, count, [&](size_t word, uint64_t mask) {
    const uint64_t flipped = (present ? ~word_at(word) : word_at(word)) & mask;
    if (flipped == 0) return;
    const size_t page = word / kWordsInPage;
    if (page >= changes_.size()) changes_.resize(page + 1);
    if (!changes_[page]) changes_[page] = std::make_unique<Page>();
    (*changes_[page])[word % kWordsInPage] ^= flipped;
  });
}

void ByteSetEditor::apply() {
  for (size_t page = 0; page < changes_.size(); ++page) {
    for (size_t word = 0; changes_[page] && word < kWordsInPage; ++word) {
      if (const uint64_t flipped = (*changes_[page])[word]; flipped != 0)
        set_.flip(page * kWordsInPage + word, flipped);
    }
  }
  changes_.clear();
  set_.drop_needless_bits();
}

}  // namespace gcn::emu
