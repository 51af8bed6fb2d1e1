#include "emu/semantics/memory/movement.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstring>

#include "emu/semantics/memory/atomics.hpp"
#include "emu/semantics/wave_wide.hpp"

namespace gcn::emu {
namespace {

/// Where byte `offset` of a lane's value lies, in storage that is laid out like registers.
template <class Registers>
auto* value_byte(Registers* registers, unsigned lane, unsigned offset) {
  using Byte = std::conditional_t<std::is_const_v<Registers>, const std::byte, std::byte>;
  return reinterpret_cast<Byte*>(&registers[offset / 4][lane]) + offset % 4;
}

// A record of more than a dword starts at a dword of the value, and a smaller one stays within one.
template <class Size>
[[gnu::always_inline]] inline void copy_to_lane(const std::byte* from, Size bytes, Lanes* registers,
                                                unsigned lane, unsigned offset) {
  const unsigned dwords = bytes / 4;
#pragma GCC unroll 4
  for (unsigned k = 0; k < dwords; ++k) std::memcpy(value_byte(registers + k, lane, offset), from + 4 * k, 4);
  if (bytes % 4 != 0) std::memcpy(value_byte(registers + dwords, lane, offset), from + 4 * dwords, bytes % 4);
}

template <class Size>
[[gnu::always_inline]] inline void copy_from_lane(std::byte* to, Size bytes, const Lanes* registers,
                                                  unsigned lane, unsigned offset) {
  const unsigned dwords = bytes / 4;
#pragma GCC unroll 4
  for (unsigned k = 0; k < dwords; ++k) std::memcpy(to + 4 * k, value_byte(registers + k, lane, offset), 4);
  if (bytes % 4 != 0) std::memcpy(to + 4 * dwords, value_byte(registers + dwords, lane, offset), bytes % 4);
}

template <class Word>
Word lane_word(const Lanes* registers, unsigned lane, unsigned offset) {
  Word word = 0;
  if (registers != nullptr)
    copy_from_lane(reinterpret_cast<std::byte*>(&word), sizeof word, registers, lane, offset);
  return word;
}

template <class Word>
void set_lane_word(Lanes* registers, unsigned lane, unsigned offset, Word word) {
  copy_to_lane(reinterpret_cast<const std::byte*>(&word), sizeof word, registers, lane, offset);
}

template <class Word>
std::atomic_ref<Word> shared_word(std::byte* bytes) {
  return std::atomic_ref(*reinterpret_cast<Word*>(bytes));
}

class Movement {
 public:
  Movement(const Access& access, LaneMask lanes, const HostBytes& host, Mode mode, Lanes* results)
      : access_(access),
        lanes_(lanes),
        host_(host),
        rules_(access.kind == AccessKind::atomic ? float_rules_of(access, mode) : FloatAtomicRules()),
        results_(results) {}

  void run() const {
    if (access_.kind == AccessKind::atomic)
      return access_.bytes == 4 ? update<uint32_t>() : update<uint64_t>();
    if (is_run_of_dwords()) return copy_run();
    // A constant size turns each lane's copy into single moves.
    switch (access_.bytes) {
      case 1: return copy_words<uint8_t>();
      case 2: return copy_words<uint16_t>();
      case 4: return copy_words<uint32_t>();
      case 8: return copy_words<uint64_t>();
      case 16: return copy_lanes(std::integral_constant<unsigned, 16>());
      default: return copy_lanes(access_.bytes);
    }
  }

 private:
  std::byte* memory_of(unsigned lane) const { return host_.at(access_.address[lane]); }
  unsigned first_lane() const { return std::countr_zero(lanes_); }

  /// Whether the access may be how waves on different host threads signal to each other. Compilers mark
  /// the loads as coherent, but not the stores, which are nearly always to one address.
  bool may_synchronise() const {
    return host_.shared &&
           (access_.coherent || (access_.writes() && access_.pattern == AddressPattern::uniform));
  }

  bool is_run_of_dwords() const {
    return access_.pattern == AddressPattern::consecutive && access_.bytes == 4 && !may_synchronise() &&
           lanes_ >> first_lane() == first_lanes(std::popcount(lanes_));
  }

  void copy_run() const {
    const unsigned lane = first_lane();
    const size_t bytes = sizeof(uint32_t) * std::popcount(lanes_);
    if (access_.writes()) {
      std::memcpy(memory_of(lane), value_byte(access_.values, lane, access_.value_offset), bytes);
    } else {
      std::memcpy(value_byte(results_, lane, access_.value_offset), memory_of(lane), bytes);
    }
  }

  template <class Size>
  void copy_lanes(Size bytes) const {
    // Copies, which the bytes that are stored cannot alias.
    const unsigned offset = access_.value_offset;
    const auto memory = [host = host_, addresses = access_.address.data()](unsigned lane) {
      return host.at(addresses[lane]);
    };
    if (access_.writes()) {
      for_each_lane_densely(lanes_, [=, values = access_.values](unsigned lane) {
        copy_from_lane(memory(lane), bytes, values, lane, offset);
      });
    } else {
      for_each_lane_densely(lanes_, [=, results = results_](unsigned lane) {
        copy_to_lane(memory(lane), bytes, results, lane, offset);
      });
    }
  }

  template <class Word>
  bool is_aligned_on_host() const {
    uintptr_t bits = 0;
    for_each_lane(lanes_, [&](unsigned lane) { bits |= reinterpret_cast<uintptr_t>(memory_of(lane)); });
    return bits % sizeof(Word) == 0;
  }

  template <class Word>
  void copy_words() const {
    if (!may_synchronise() || !is_aligned_on_host<Word>()) {
      return copy_lanes(std::integral_constant<unsigned, sizeof(Word)>());
    }
    for_each_lane(lanes_, [&](unsigned lane) {
      const std::atomic_ref<Word> word = shared_word<Word>(memory_of(lane));
      if (access_.writes()) {
        word.store(lane_word<Word>(access_.values, lane, access_.value_offset), std::memory_order_release);
      } else {
        set_lane_word(results_, lane, access_.value_offset, word.load(std::memory_order_acquire));
      }
    });
  }

  /// Gives the lane the old value, and returns the new one.
  template <class Word>
  Word apply(unsigned lane, Word old) const {
    const unsigned offset = access_.value_offset;
    set_lane_word(results_, lane, offset, old);
    return atomic_result(access_.atomic, old, lane_word<Word>(access_.values, lane, offset),
                         lane_word<Word>(access_.second_values, lane, offset), rules_);
  }

  /// Applies lanes that share an address in one host operation.
  template <class Word>
  void update_shared(LaneMask lanes) const {
    update_shared_word(shared_word<Word>(memory_of(std::countr_zero(lanes))), [&](Word word) {
      for_each_lane(lanes, [&](unsigned lane) { word = apply(lane, word); });
      return word;
    });
  }

  /// Histograms are common enough to deserve the host's own instruction.
  template <class Word>
  void add_shared() const {
    const unsigned offset = access_.value_offset;
    for_each_lane(lanes_, [&](unsigned lane) {
      const Word addend = lane_word<Word>(access_.values, lane, offset);
      set_lane_word(results_, lane, offset, shared_word<Word>(memory_of(lane)).fetch_add(addend));
    });
  }

  template <class Word>
  void update() const {
    if (host_.shared && access_.pattern == AddressPattern::uniform) return update_shared<Word>(lanes_);
    if (host_.shared && access_.atomic == isa::Atomic::add) return add_shared<Word>();
    if (host_.shared)
      return for_each_lane(lanes_, [&](unsigned lane) { update_shared<Word>(lane_bit(lane)); });
    for_each_lane(lanes_, [&](unsigned lane) {
      Word word = 0;
      std::memcpy(&word, memory_of(lane), sizeof word);
      word = apply(lane, word);
      std::memcpy(memory_of(lane), &word, sizeof word);
    });
  }

  const Access& access_;
  LaneMask lanes_;
  HostBytes host_;
  FloatAtomicRules rules_;
  Lanes* results_;
};

}  // namespace

void move_data(const Access& access, LaneMask lanes, const HostBytes& host, Mode mode, Lanes* results) {
  if (lanes != 0) Movement(access, lanes, host, mode, results).run();
}

}  // namespace gcn::emu
