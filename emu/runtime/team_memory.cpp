#include "emu/runtime/team_memory.hpp"

namespace gcn::emu {

bool Territory::annex(Territory& other) {
  // This leaves behind the pages that both have.
  pages_.merge(other.pages_);
  other.latest_ = nullptr;
  uint64_t shared = 0;
  for (const auto& [number, theirs] : other.pages_) {
    Page& ours = pages_.at(number);
    for (size_t line = 0; line < kLinesInPage; ++line) {
      auto& [loaded, stored, updated] = ours[line];
      const auto& [they_loaded, they_stored, they_updated] = theirs[line];
      shared |= (they_loaded & (stored | updated)) | (they_updated & (loaded | stored)) |
                (they_stored & (loaded | stored | updated));
      loaded |= they_loaded;
      stored |= they_stored;
      updated |= they_updated;
    }
  }
  return shared == 0;
}

TeamLog::TeamLog(const Launch& launch)
    : own_(launch.store_log() == nullptr ? std::make_unique<StoreLog>(launch.device().memory()) : nullptr),
      stores_(own_ ? *own_ : *launch.store_log()) {
  stores_.share();
}

}  // namespace gcn::emu
