#include "emu/state/scratch.hpp"

#include <span>

#include "emu/state/garbage.hpp"

namespace gcn::emu {

void Scratch::grow(uint64_t end) {
  // Each page has a key of its own, so that its garbage does not depend on the order of accesses.
  constexpr size_t kPageDwords = 4;
  constexpr size_t kPageBytes = kPageDwords * sizeof(Lanes);
  const size_t pages = (end + kPageBytes - 1) / kPageBytes;
  if (dwords_.size() < pages * kPageDwords) dwords_.resize(pages * kPageDwords);
  for (size_t page = reached_ / kPageBytes; page < pages; ++page) {
    fill_with_garbage(std::as_writable_bytes(std::span(dwords_).subspan(page * kPageDwords, kPageDwords)),
                      derive_garbage_key(garbage_key_, page));
  }
  reached_ = static_cast<uint32_t>(pages * kPageBytes);
}

}  // namespace gcn::emu
