// Most instructions of compiled code have appeared shortly before, word for word.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>
#include <vector>

namespace gcn::listing {

class LineCache {
 public:
  struct Line {
    std::array<uint32_t, 2> words{};
    uint8_t word_count = 0;
    uint8_t length = 0;
    std::array<char, 86> letters;

    std::string_view text() const { return {letters.data(), length}; }
  };

  // For the instruction that starts with these two words, or with the first alone. Null if it is not known.
  const Line* find(std::span<const uint32_t, 2> words) const {
    const Line& line = lines_[index_of(words)];
    const bool is_same = line.words[0] == words[0] && (line.word_count == 1 || line.words[1] == words[1]);
    return is_same && line.word_count != 0 ? &line : nullptr;
  }

  void add(std::span<const uint32_t, 2> words, unsigned word_count, std::string_view text) {
    Line& line = lines_[index_of(words)];
    if (text.size() > line.letters.size()) return;
    line.words = {words[0], words[1]};
    line.word_count = word_count;
    line.length = text.size();
    std::memcpy(line.letters.data(), text.data(), text.size());
  }

 private:
  static constexpr unsigned kIndexBits = 12;

  // The encodings of two words begin with two set bits.
  static size_t index_of(std::span<const uint32_t, 2> words) {
    const uint64_t second = words[0] >> 30 == 3 ? words[1] : 0;
    return (second << 32 | words[0]) * 0x9e3779b97f4a7c15 >> (64 - kIndexBits);
  }

  std::vector<Line> lines_{size_t{1} << kIndexBits};
};

}  // namespace gcn::listing
