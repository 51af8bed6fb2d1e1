#include "emu/runtime/store_log.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "emu/state/lanes.hpp"

namespace gcn::emu {

StoreLog::Writer::Stretch& StoreLog::Writer::find_stretch(const Region& region, uint64_t number) {
  constexpr uint64_t kStretchBytes = kLinesInStretch * kLineBytes;
  RegionStores& stores = by_region_.of(region, [&](RegionStores& added) {
    added.address = region.address;
    added.first_stretch = region.address / kStretchBytes;
    added.stretches.resize((region.end() - 1) / kStretchBytes - added.first_stretch + 1);
    regions_.push_back(&added);
  });
  std::unique_ptr<Stretch>& stretch = stores.stretches[number - stores.first_stretch];
  if (!stretch) stretch = std::make_unique<Stretch>();
  return *stretch;
}

void StoreLog::Writer::copy_page(const Region& region, uint64_t line, Stretch& stretch) {
  static constexpr Page kZeros{};
  if (stretch.copy == nullptr) {
    const std::lock_guard lock(log_.mutex_);
    stretch.copy =
        &log_.copies_[std::max(line / kLinesInStretch * kLinesInStretch * kLineBytes, region.address)];
  }
  Copy& copy = *stretch.copy;
  const uint64_t number = line % kLinesInStretch / kLinesInPage;
  const uint32_t bit = 1U << number;
  stretch.copied_pages |= bit;
  const std::lock_guard lock(copy.mutex);
  if ((std::exchange(copy.copied_pages, copy.copied_pages | bit) & bit) != 0) return;
  const uint64_t page = line / kLinesInPage * kPageBytes;
  const uint64_t begin = std::max(page, region.address);
  const uint64_t count = std::min(page + kPageBytes, region.address + region.size) - begin;
  if (std::memcmp(region.host(begin), kZeros.data(), count) == 0) return;
  Page& old = pages_.add();
  std::copy_n(region.host(begin), count, &old[begin - page]);
  copy.pages[number] = &old;
}

void StoreLog::Writer::keep_bytes(Stretch& stretch, uint64_t line, uint64_t dwords, uint8_t bytes) {
  if (!stretch.bytes) stretch.bytes = std::make_unique<std::array<Masks, 4>>();
  for_each_lane(bytes, [&](unsigned byte) { (*stretch.bytes)[byte][line % kLinesInStretch] |= dwords; });
}

void StoreLog::Writer::undo(const Region& region, uint64_t first_line, const Stretch& stretch) {
  for_each_lane(stretch.copied_pages, [&](unsigned number) {
    const uint64_t page = (first_line + number * kLinesInPage) * kLineBytes;
    const Page* const old = stretch.copy->pages[number];
    const auto put_back = [&](uint64_t first, uint64_t count) {
      const uint64_t begin = std::max(first, region.address);
      const uint64_t end = std::min(first + count, region.address + region.size);
      if (begin >= end) return;
      old != nullptr ? std::copy_n(&(*old)[begin - page], end - begin, region.host(begin))
                     : std::fill_n(region.host(begin), end - begin, std::byte{});
    };
    for (uint64_t index = number * kLinesInPage; index < (number + 1) * kLinesInPage; ++index) {
      const uint64_t start = (first_line + index) * kLineBytes;
      for (uint64_t whole = stretch.dwords[index]; whole != 0;) {
        const unsigned first = std::countr_zero(whole);
        put_back(start + 4 * first, uint64_t{4} * std::countr_one(whole >> first));
        whole &= whole + (uint64_t{1} << first);
      }
      for (unsigned byte = 0; stretch.bytes && byte < stretch.bytes->size(); ++byte)
        for_each_lane((*stretch.bytes)[byte][index],
                      [&](unsigned dword) { put_back(start + 4 * dword + byte, 1); });
    }
  });
}

void StoreLog::Writer::undo() {
  recent_ = {};
  for (RegionStores* stores : regions_) {
    // It may have been freed since.
    const Region* region = log_.memory_.region_at(stores->address);
    for (size_t index = 0; index < stores->stretches.size(); ++index) {
      const std::unique_ptr<Stretch> stretch = std::move(stores->stretches[index]);
      if (stretch && region != nullptr && region->address == stores->address)
        undo(*region, (stores->first_stretch + index) * kLinesInStretch, *stretch);
    }
  }
}

StoreLog::StoreLog(const AddressSpace& memory) : memory_(memory) {}
StoreLog::~StoreLog() = default;

StoreLog::Writer& StoreLog::add_writer() { return *writers_.emplace_back(std::make_unique<Writer>(*this)); }

void StoreLog::undo() {
  for (const std::unique_ptr<Writer>& writer : writers_) writer->undo();
  copies_.clear();
  for (const std::unique_ptr<Writer>& writer : writers_) writer->pages_ = {};
}

}  // namespace gcn::emu
