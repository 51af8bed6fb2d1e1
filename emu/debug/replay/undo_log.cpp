#include "emu/debug/replay/undo_log.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

namespace gcn::debug {

std::span<std::byte> UndoLog::host_bytes_of(const emu::Region& region, uint64_t page_address) {
  return {region.host(page_address), std::min(kPageBytes, region.end() - page_address)};
}

void UndoLog::preserve_page(const emu::Region& region, uint64_t address) {
  static constexpr std::array<std::byte, kPageBytes> kZeros{};
  latest_page_ = address;
  const auto [entry, is_new] = pages_.try_emplace(address, Page{.region = region.id});
  if (!is_new) return;
  std::vector<std::byte>& contents = entry->second.contents;
  const std::span<std::byte> host = host_bytes_of(region, address);
  if (std::memcmp(host.data(), kZeros.data(), host.size()) != 0) contents.assign(host.begin(), host.end());
  bytes_ += kOverheadBytes + contents.size();
}

void UndoLog::undo() {
  for (const auto& [address, page] : pages_) {
    const emu::Region* region = memory_->region_at(address);
    if (region == nullptr || region->id != page.region) continue;
    const std::span<std::byte> host = host_bytes_of(*region, address);
    std::fill(std::copy(page.contents.begin(), page.contents.end(), host.begin()), host.end(), std::byte{0});
  }
  *this = UndoLog(*memory_);
}

void UndoLog::absorb(UndoLog&& later) {
  for (auto& [address, page] : later.pages_) {
    const size_t size = page.contents.size();
    if (pages_.try_emplace(address, std::move(page)).second) bytes_ += kOverheadBytes + size;
  }
}

}  // namespace gcn::debug
