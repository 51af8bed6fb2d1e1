// Moves the bytes of an access record whose addresses are known to be good.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "emu/semantics/memory/access.hpp"
#include "emu/state/mode.hpp"

namespace gcn::emu {

/// The host bytes behind a range of a record's addresses.
struct HostBytes {
  std::byte* bytes = nullptr;
  uint64_t first_address = 0;
  /// Other host threads may reach them meanwhile.
  bool shared = false;

  std::byte* at(uint64_t address) const { return bytes + (address - first_address); }
};

/// Replaces a word that other threads may change by what `change` makes of it, and gives its old value. With
/// `may_only_read`, one that would stay the same is not written, which orders nothing.
template <class Word, class Change>
Word update_shared_word(std::atomic_ref<Word> word, Change change, bool may_only_read = false) {
  for (Word old = word.load();;) {
    const Word updated = change(old);
    if ((may_only_read && updated == old) || word.compare_exchange_weak(old, updated)) return old;
  }
}

/// Carries out the record for `lanes`, lowest lane first. Loaded and old values go to `results`, which
/// is laid out like registers; its other bytes stay as they are.
void move_data(const Access& access, LaneMask lanes, const HostBytes& host, Mode mode, Lanes* results);

}  // namespace gcn::emu
