#include "emu/profile/global_traffic.hpp"

#include <algorithm>
#include <bit>

#include "emu/state/global_memory.hpp"

namespace gcn::profile {

void TouchedLines::add(const emu::Access& access) {
  const uint64_t bytes = emu::first_lanes(access.bytes);
  emu::for_each_lane(access.performed(), [&](unsigned lane) {
    const uint64_t number = access.address[lane] / kCacheLineBytes;
    const unsigned first = access.address[lane] % kCacheLineBytes;
    add(number, bytes << first);
    if (first + access.bytes > kCacheLineBytes) add(number + 1, bytes >> (kCacheLineBytes - first));
  });
}

void TouchedLines::add(uint64_t number, uint64_t bytes) {
  // Backwards, since a lane mostly shares its neighbour's line.
  const auto known =
      std::find_if(lines_.rbegin(), lines_.rend(), [&](const Line& line) { return line.number == number; });
  if (known == lines_.rend()) return lines_.push_back({number, bytes});
  known->bytes |= bytes;
}

uint64_t TouchedLines::least() const {
  uint64_t bytes = 0;
  for (const Line& line : lines_) bytes += std::popcount(line.bytes);
  return (bytes + kCacheLineBytes - 1) / kCacheLineBytes;
}

void GroupTraffic::count_bytes(const emu::Access& access) {
  size_t slot = 0;
  BufferProfile* region = nullptr;
  emu::for_each_lane(access.performed(), [&](unsigned lane) {
    if (region == nullptr || slot != emu::GlobalMemory::slot_of(access.address[lane])) {
      slot = emu::GlobalMemory::slot_of(access.address[lane]);
      region = &regions_[slot];
    }
    if (access.reads()) region->bytes_read += access.bytes;
    if (access.writes()) region->bytes_written += access.bytes;
  });
}

void GroupTraffic::mark(const TouchedLines& touched, bool read) {
  for (const TouchedLines::Line& line : touched.lines()) {
    LineUse& use = lines_[line.number];
    use.touched |= line.bytes;
    if (read) use.read |= line.bytes;
  }
}

std::map<size_t, BufferProfile> GroupTraffic::by_slot() const {
  std::map<size_t, BufferProfile> regions = regions_;
  for (const auto& [number, use] : lines_) {
    BufferProfile& region = regions[emu::GlobalMemory::slot_of(number * kCacheLineBytes)];
    region.group_bytes += std::popcount(use.touched);
    region.distinct_bytes_read += std::popcount(use.read);
  }
  return regions;
}

}  // namespace gcn::profile
