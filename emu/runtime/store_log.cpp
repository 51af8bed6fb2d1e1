#include "emu/runtime/store_log.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <thread>

namespace gcn::emu {

template <class Visit>
void StoreLog::for_each_run(uint64_t line, LineMasks masks, Visit visit) const {
  const uint64_t start = line * kLineBytes;
  // Two buffers of the host's own memory can share a line.
  if (const Region* region = memory_.find(start, kLineBytes)) {
    for (uint64_t whole = masks[0] & masks[1] & masks[2] & masks[3]; whole != 0;) {
      const unsigned first = std::countr_zero(whole);
      visit(region->host(start + 4 * first), 4 * first, 4 * std::countr_one(whole >> first));
      whole &= whole + (uint64_t{1} << first);
    }
    const uint64_t done = masks[0] & masks[1] & masks[2] & masks[3];
    for (uint64_t& mask : masks) mask &= ~done;
  }
  for (unsigned byte = 0; byte < masks.size(); ++byte) {
    for (uint64_t rest = masks[byte]; rest != 0; rest &= rest - 1) {
      const unsigned offset = 4 * std::countr_zero(rest) + byte;
      if (const Region* region = memory_.region_at(start + offset))
        visit(region->host(start + offset), offset, 1);
    }
  }
}

void StoreLog::keep(uint64_t line, uint64_t dwords, uint8_t bytes) {
  Shard& shard = shards_[line / kLinesInPage % shards_.size()];
  if (!is_shared_) return keep(shard, line, dwords, bytes);
  while (shard.is_taken.exchange(true, std::memory_order_acquire)) std::this_thread::yield();
  const auto release = [](Shard* taken) { taken->is_taken.store(false, std::memory_order_release); };
  const std::unique_ptr<Shard, decltype(release)> lock(&shard);
  keep(shard, line, dwords, bytes);
}

void StoreLog::keep(Shard& shard, uint64_t line, uint64_t dwords, uint8_t bytes) {
  const uint64_t number = line / kLinesInPage;
  if (shard.latest == nullptr || shard.latest_number != number) {
    shard.latest_number = number;
    shard.latest = &shard.pages[number];
  }
  Page& page = *shard.latest;
  LineMasks& kept = page.kept[line % kLinesInPage];
  LineMasks fresh{};
  for (unsigned byte = 0; byte < fresh.size(); ++byte) {
    if (((bytes >> byte) & 1) != 0) fresh[byte] = dwords & ~kept[byte];
    kept[byte] |= fresh[byte];
  }
  if (fresh == LineMasks{}) return;
  for_each_run(line, fresh, [&](const std::byte* now, size_t offset, size_t count) {
    static constexpr std::array<std::byte, kLineBytes> kZeros{};
    if (!page.old && std::memcmp(now, kZeros.data(), count) == 0) return;
    if (!page.old) page.old = std::make_unique<decltype(Page::old)::element_type>();
    std::copy_n(now, count, &(*page.old)[line % kLinesInPage * kLineBytes + offset]);
  });
}

void StoreLog::undo(uint64_t number, const Page& page) const {
  for (uint64_t line = 0; line < kLinesInPage; ++line) {
    if (page.kept[line] == LineMasks{}) continue;
    const std::byte* old = page.old ? &(*page.old)[line * kLineBytes] : nullptr;
    for_each_run(
        number * kLinesInPage + line, page.kept[line], [old](std::byte* now, size_t offset, size_t count) {
          old != nullptr ? std::copy_n(old + offset, count, now) : std::fill_n(now, count, std::byte{});
        });
  }
}

void StoreLog::undo() {
  for (Shard& shard : shards_) {
    for (const auto& [number, page] : shard.pages) undo(number, page);
    shard.pages.clear();
    shard.latest = nullptr;
  }
}

}  // namespace gcn::emu
