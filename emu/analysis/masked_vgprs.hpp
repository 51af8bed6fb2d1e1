#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <vector>

#include "emu/analysis/register_effects.hpp"

namespace gcn::emu {

/// A set of VGPRs for each pair of SGPRs. Unrolled code nests dozens of saved masks, with few VGPRs under
/// each, so only the words that have a bit are kept.
class MaskedVgprs {
 public:
  void add(uint8_t pair, const VgprSet& vgprs) {
    const auto words = std::bit_cast<Words>(vgprs);
    for (size_t index = 0; index < words.size(); ++index) {
      if (words[index] != 0)
        place_for({pair, static_cast<uint8_t>(index), 0}, entries_.begin())->bits |= words[index];
    }
  }

  /// Gives whether anything was new.
  bool add(const MaskedVgprs& other) {
    bool has_grown = false;
    auto place = entries_.begin();
    for (const Entry& entry : other.entries_) {
      place = place_for(entry, place);
      has_grown |= (entry.bits & ~place->bits) != 0;
      place->bits |= entry.bits;
    }
    return has_grown;
  }

  VgprSet under_any() const {
    Words words{};
    for (const Entry& entry : entries_) words[entry.word] |= entry.bits;
    return std::bit_cast<VgprSet>(words);
  }

  /// Forgets the pairs of which a register is in `scalars`, and calls take(pair, some of its VGPRs).
  template <class Take>
  void take_out(const ScalarSet& scalars, Take take) {
    std::erase_if(entries_, [&](const Entry& entry) {
      if (!scalars[entry.pair] && !scalars[entry.pair + 1]) return false;
      Words words{};
      words[entry.word] = entry.bits;
      take(entry.pair, std::bit_cast<VgprSet>(words));
      return true;
    });
  }

  void clear() { entries_.clear(); }

 private:
  using Words = std::array<uint64_t, sizeof(VgprSet) / sizeof(uint64_t)>;

  struct Entry {
    uint8_t pair;
    uint8_t word;
    uint64_t bits;

    unsigned key() const { return pair << 8 | word; }
  };
  using Entries = std::vector<Entry>;

  /// The one with the same key, which is made if need be. It does not come before `first`.
  Entries::iterator place_for(const Entry& entry, Entries::iterator first) {
    const auto place =
        std::find_if(first, entries_.end(), [&](const Entry& own) { return own.key() >= entry.key(); });
    return place != entries_.end() && place->key() == entry.key()
               ? place
               : entries_.insert(place, {entry.pair, entry.word, 0});
  }

  /// By rising key.
  Entries entries_;
};

}  // namespace gcn::emu
