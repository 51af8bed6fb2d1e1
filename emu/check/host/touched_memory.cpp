#include "emu/check/host/touched_memory.hpp"

#include <algorithm>
#include <iterator>

namespace gcn::check {
namespace {

std::optional<uint64_t> first_common_address(const std::map<uint64_t, uint64_t>& a,
                                             const std::map<uint64_t, uint64_t>& b) {
  if (a.size() > b.size()) return first_common_address(b, a);
  for (const auto& [begin, end] : a) {
    const auto next = b.upper_bound(begin);
    if (next != b.begin() && std::prev(next)->second > begin) return begin;
    if (next != b.end() && next->first < end) return next->first;
  }
  return std::nullopt;
}

}  // namespace

void TouchedMemory::add(emu::AccessKind kind, uint64_t address, uint64_t size) {
  if (size == 0) return;
  Ranges& ranges = by_kind_[static_cast<size_t>(kind)];
  auto next = ranges.upper_bound(address);
  const bool extends = next != ranges.begin() && std::prev(next)->second >= address;
  uint64_t& end = (extends ? std::prev(next) : ranges.emplace_hint(next, address, 0))->second;
  end = std::max(end, address + size);
  for (; next != ranges.end() && next->first <= end; next = ranges.erase(next))
    end = std::max(end, next->second);
}

std::optional<TouchedMemory::Conflict> TouchedMemory::conflict_with(const TouchedMemory& other) const {
  using enum emu::AccessKind;
  for (const emu::AccessKind mine : {store, atomic, load}) {
    for (const emu::AccessKind theirs : {store, atomic, load}) {
      if (mine != store && theirs != store) continue;
      if (const auto address = first_common_address(of(mine), other.of(theirs)))
        return Conflict{*address, mine != load, theirs != load};
    }
  }
  return std::nullopt;
}

void TouchRecorder::on_access(const emu::Running& /*now*/, const emu::Site& /*site*/,
                              const emu::Access& access) {
  if (access.space != emu::Space::global) return;
  uint64_t begin = 0;
  uint64_t end = 0;
  emu::for_each_lane(access.performed(), [&](unsigned lane) {
    const uint64_t address = access.address[lane];
    if (address < begin || address > end) {
      touched_.add(access.kind, begin, end - begin);
      begin = end = address;
    }
    end = std::max(end, address + access.bytes);
  });
  touched_.add(access.kind, begin, end - begin);
}

}  // namespace gcn::check
