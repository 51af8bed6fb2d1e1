#pragma once

#include <array>
#include <unordered_map>

#include "emu/state/region.hpp"

namespace gcn::emu {

/// What a tool keeps for each region that it has met. Its size does not depend on how many regions exist.
template <class T>
class RegionTable {
 public:
  /// The entry stays where it is. A new one is given to `set_up(T&)` first.
  template <class SetUp>
  [[gnu::always_inline]] T& of(const Region& region, SetUp set_up) {
    Recent& recent = recent_[region.id % recent_.size()];
    if (recent.id != region.id) [[unlikely]] {
      recent = {region.id, &look_up(region.id, set_up)};
    }
    return *recent.entry;
  }

 private:
  struct Recent {
    RegionId id = 0;
    T* entry = nullptr;
  };

  template <class SetUp>
  [[gnu::noinline]] T& look_up(RegionId id, SetUp set_up) {
    const auto [found, is_new] = entries_.try_emplace(id);
    if (is_new) set_up(found->second);
    return found->second;
  }

  std::array<Recent, 64> recent_{};
  std::unordered_map<RegionId, T> entries_;
};

}  // namespace gcn::emu
