#include "emu/state/scratch.hpp"

#include <span>

#include "emu/state/garbage.hpp"

namespace gcn::emu {

void Scratch::grow(uint64_t end) {
  // Each page has a key of its own, so that its garbage does not depend on the order of accesses.
  constexpr size_t kPageRows = 4;
  constexpr size_t kPageBytes = kPageRows * sizeof(Lanes);
  const size_t pages = (end + kPageBytes - 1) / kPageBytes;
  if (rows_.size() < pages * kPageRows) rows_.resize(pages * kPageRows);
  for (size_t page = reached_ / kPageBytes; page < pages; ++page) {
    fill_with_garbage(std::as_writable_bytes(std::span(rows_).subspan(page * kPageRows, kPageRows)),
                      derive_garbage_key(garbage_key_, page));
  }
  reached_ = static_cast<uint32_t>(pages * kPageBytes);
}

}  // namespace gcn::emu
