#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "emu/state/address_space.hpp"
#include "emu/state/paged_vector.hpp"
#include "emu/state/region_table.hpp"

namespace gcn::emu {

/// What global memory held before a launch stored to it. It is copied by the page, but put back to the byte:
/// the host may be using the bytes beside.
class StoreLog {
 public:
  /// A line is 64 dwords.
  static constexpr uint64_t kLineBytes = 256;

  class Writer;

  explicit StoreLog(const AddressSpace& memory);
  ~StoreLog();

  /// It lasts as long as the log. One thread at a time may add one.
  Writer& add_writer();
  /// It is empty afterwards.
  void undo();

 private:
  static constexpr uint64_t kLinesInPage = 16;
  static constexpr uint64_t kPagesInStretch = 16;
  static constexpr uint64_t kLinesInStretch = kPagesInStretch * kLinesInPage;
  static constexpr uint64_t kPageBytes = kLinesInPage * kLineBytes;
  using Page = std::array<std::byte, kPageBytes>;

  /// The old contents of a stretch, as far as it lies in one region.
  struct Copy {
    std::mutex mutex;
    /// A bit for each page.
    uint32_t copied_pages = 0;
    /// Null for one of zeros, as in most buffers for results.
    std::array<const Page*, kPagesInStretch> pages{};
  };

  const AddressSpace& memory_;
  std::mutex mutex_;
  /// By the first address that their region has in them.
  std::unordered_map<uint64_t, Copy> copies_;
  std::vector<std::unique_ptr<Writer>> writers_;
};

/// Notes the stores of one thread.
class alignas(64) StoreLog::Writer {
 public:
  explicit Writer(StoreLog& log) : log_(log) {}

  /// Before a store to the same `bytes` of some `dwords` of a line. Both are masks. What lies outside the
  /// region is left out.
  void keep(const Region& region, uint64_t line, uint64_t dwords, uint8_t bytes) {
    Stretch& stretch = stretch_of(region, line);
    uint64_t& whole = stretch.dwords[line % kLinesInStretch];
    if (whole == 0) {
      if (((stretch.copied_pages >> (line % kLinesInStretch / kLinesInPage)) & 1) == 0) [[unlikely]] {
        copy_page(region, line, stretch);
      }
      prefetch_for_copy(region, line + kLinesInPage);
    }
    if (bytes != 0xf) return keep_bytes(stretch, line, dwords, bytes);
    whole |= dwords;
  }
  /// Whether it has kept the whole of these dwords.
  bool has_kept(const Region& region, uint64_t line, uint64_t dwords) {
    return (dwords & ~stretch_of(region, line).dwords[line % kLinesInStretch]) == 0;
  }

 private:
  friend class StoreLog;

  using Masks = std::array<uint64_t, kLinesInStretch>;

  struct Stretch {
    /// By line, those that were stored to whole.
    Masks dwords{};
    /// The same for each byte of a dword. Null until one is stored to by itself.
    std::unique_ptr<std::array<Masks, 4>> bytes;
    Copy* copy = nullptr;
    /// Those that are known to be in that.
    uint32_t copied_pages = 0;
  };
  struct RegionStores {
    uint64_t address = 0;
    uint64_t first_stretch = 0;
    std::vector<std::unique_ptr<Stretch>> stretches;
  };

  struct Recent {
    RegionId region = 0;
    uint64_t number = 0;
    Stretch* stretch = nullptr;
  };

  Stretch& stretch_of(const Region& region, uint64_t line) {
    const uint64_t number = line / kLinesInStretch;
    Recent& recent = recent_[(number + region.id) % recent_.size()];
    if (recent.number != number || recent.region != region.id) [[unlikely]] {
      recent = {region.id, number, &find_stretch(region, number)};
    }
    return *recent.stretch;
  }
  Stretch& find_stretch(const Region& region, uint64_t number);
  /// Stores mostly go on to the next page, which else would be waited for all at once.
  static void prefetch_for_copy(const Region& region, uint64_t line) {
    constexpr uint64_t kHostLineBytes = 64;
    if ((line + 1) * kLineBytes > region.address + region.size) return;
    const std::byte* const bytes = region.host(line * kLineBytes);
    for (uint64_t at = 0; at < kLineBytes; at += kHostLineBytes) __builtin_prefetch(bytes + at, 0, 2);
  }
  void copy_page(const Region& region, uint64_t line, Stretch& stretch);
  static void keep_bytes(Stretch& stretch, uint64_t line, uint64_t dwords, uint8_t bytes);
  void undo();
  void undo(const Region& region, uint64_t first_line, const Stretch& stretch);

  StoreLog& log_;
  std::array<Recent, 16> recent_{};
  RegionTable<RegionStores> by_region_;
  std::vector<RegionStores*> regions_;
  /// The pages that it has copied, some at a time: one thread frees those of all.
  PagedVector<Page, kPagesInStretch> pages_;
};

}  // namespace gcn::emu
