// Asks the host for the cache lines that later waves or iterations will need, where it would not see that
// itself.
#pragma once

#include <set>

#include "emu/jit/frontend/frontend.hpp"
#include "emu/jit/ir/builder.hpp"

namespace gcn::emu::jit {

/// The cache lines that some accesses touch, as offsets from one scalar. It stops counting at too many.
class CacheLines {
 public:
  void add(const Pattern& pattern, int64_t offset);
  const std::set<int64_t>& offsets() const { return offsets_; }
  bool empty() const { return offsets_.empty(); }

 private:
  std::set<int64_t> offsets_;
};

/// For the guest's address in the sample wave. The host's caches hold a smaller buffer.
bool is_worth_prefetching(const Job& job, uint64_t address);

/// For accesses that reach from `begin` to `end`. `pointer` is the host's address of the first.
void prefetch_stream(Builder& ir, const Job& job, Value pointer, const CacheLines& lines, int64_t begin,
                     int64_t end);
/// For an access that `walks`, by so many bytes at a time.
void prefetch_walk(Builder& ir, const Job& job, Value pointer, const Pattern& pattern, int32_t step);

}  // namespace gcn::emu::jit
