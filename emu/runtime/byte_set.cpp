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
    if (bits_.empty()) bits_.assign((size_ + 63) / 64, present ? 0 : UINT64_MAX);
    for_each_bitmap_word(offset, count, [&](size_t word, uint64_t mask) {
      const uint64_t flipped = (present ? ~bits_[word] : bits_[word]) & mask;
      bits_[word] ^= flipped;
      count_ += present ? std::popcount(flipped) : -std::popcount(flipped);
    });
  }
  if (is_full() || is_empty()) bits_ = std::vector<uint64_t>();
}

}  // namespace gcn::emu
