#include "emu/debug/replay/undo_log.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

namespace gcn::debug {

std::span<std::byte> UndoLog::host_bytes_of(uint64_t page) const {
  const emu::Region& region = *memory_->region_in_slot_of(page * kPageBytes);
  const uint64_t begin = std::max(page * kPageBytes, region.address);
  const uint64_t end = std::min((page + 1) * kPageBytes, region.address + region.size);
  return {region.host(begin), end - begin};
}

void UndoLog::preserve_page(uint64_t page) {
  static constexpr std::array<std::byte, kPageBytes> kZeros{};
  latest_page_ = page;
  const auto [entry, is_new] = pages_.try_emplace(page);
  if (!is_new) return;
  const std::span<std::byte> host = host_bytes_of(page);
  if (std::memcmp(host.data(), kZeros.data(), host.size()) != 0)
    entry->second.assign(host.begin(), host.end());
  bytes_ += kOverheadBytes + entry->second.size();
}

void UndoLog::undo() {
  for (const auto& [page, contents] : pages_) {
    const std::span<std::byte> host = host_bytes_of(page);
    std::fill(std::copy(contents.begin(), contents.end(), host.begin()), host.end(), std::byte{0});
  }
  *this = UndoLog(*memory_);
}

void UndoLog::absorb(UndoLog&& later) {
  for (auto& [page, contents] : later.pages_) {
    const size_t size = contents.size();
    if (pages_.try_emplace(page, std::move(contents)).second) bytes_ += kOverheadBytes + size;
  }
}

}  // namespace gcn::debug
