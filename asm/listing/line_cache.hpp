// Most instructions of compiled code have appeared before, word for word.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace gcn::listing {

// A hash table from an instruction's one or two words to its text. It starts afresh when it is half full.
class LineCache {
 public:
  struct Line {
    std::string_view text;
    unsigned word_count;
  };

  explicit LineCache(size_t code_bytes)
      : slots_(std::bit_ceil(std::clamp<size_t>(code_bytes / 16, 2, kMostSlots))) {}

  // For the instruction that these words begin with. The first word alone decides its length.
  std::optional<Line> find(std::span<const uint32_t> words) const {
    const unsigned likely_count = words[0] >> 30 == 3 ? 2 : 1;
    for (const unsigned count : {likely_count, 3 - likely_count}) {
      if (count > words.size()) continue;
      const Slot& slot = slots_[index_of(words.first(count))];
      if (slot.word_count != 0) return Line{{&texts_[slot.text_begin], slot.text_size}, count};
    }
    return std::nullopt;
  }

  void add(std::span<const uint32_t> instruction, std::string_view text) {
    if (2 * ++used_ > slots_.size()) {
      std::fill(slots_.begin(), slots_.end(), Slot{});
      texts_.clear();
      used_ = 1;
    }
    slots_[index_of(instruction)] = {bits_of(instruction), static_cast<uint32_t>(texts_.size()),
                                     static_cast<uint16_t>(text.size()),
                                     static_cast<uint16_t>(instruction.size())};
    texts_ += text;
  }

 private:
  static constexpr size_t kMostSlots = size_t{1} << 16;

  struct Slot {
    uint64_t bits = 0;
    uint32_t text_begin = 0;
    uint16_t text_size = 0;
    uint16_t word_count = 0;  // 0 in a free slot.
  };

  static uint64_t bits_of(std::span<const uint32_t> words) { return uint64_t{words.back()} << 32 | words[0]; }

  // Of the slot that holds these words, or else of a free one.
  size_t index_of(std::span<const uint32_t> words) const {
    const uint64_t bits = bits_of(words);
    for (size_t index = bits * 0x9e3779b97f4a7c15 >> 48;; ++index) {
      index &= slots_.size() - 1;
      const Slot& slot = slots_[index];
      if (slot.word_count == 0 || (slot.bits == bits && slot.word_count == words.size())) return index;
    }
  }

  std::vector<Slot> slots_;
  size_t used_ = 0;
  std::string texts_;
};

}  // namespace gcn::listing
