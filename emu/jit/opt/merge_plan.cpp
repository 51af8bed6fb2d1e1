#include "emu/jit/opt/merge_plan.hpp"

#include <algorithm>
#include <bit>
#include <functional>
#include <tuple>

namespace gcn::emu::jit {
namespace {

/// It is worth it where the lanes leave gaps. A wide store writes lane by lane what came store by store.
bool may_widen(const Job& job, const MemoryAccess& access, const Pattern* pattern) {
  if (access.stores() && !job.may_reorder_stores) return false;
  if (pattern == nullptr || 2 * access.bytes > kWidestAccess) return false;
  const OctetShape::Kind kind = OctetShape::of(*pattern, access.element_bytes()).kind;
  return kind == OctetShape::Kind::other || kind == OctetShape::Kind::quads;
}

class IterationPlanner {
 public:
  IterationPlanner(const Region& region, const Job& job)
      : region_(region), job_(job), iterations_(job.unrolling.iterations), sample_(region, job.sample) {}

  MergePlan run() {
    for (Value value = 0; value < region_.size(); ++value) {
      if (is_to_buffer(region_[value])) series_of(region_[value]).accesses.push_back(value);
    }
    const auto stores = std::ranges::count(region_.nodes, Op::store, &Node::op);
    for (auto& [key, series] : series_) {
      if (first_of(series).op == Op::store && std::ssize(series.accesses) == stores) only_stores_ = &series;
    }
    for (auto& [key, series] : series_) find_step(series);
    for (const auto& [key, series] : series_) {
      if (series.step) add_to_plan(series);
    }
    return std::move(plan_);
  }

 private:
  /// What one guest instruction does in the iterations.
  struct Series {
    List<Value> accesses;
    /// From each to the next, in the sample wave. Nothing if they are to stay as they are.
    std::optional<uint64_t> step;
    const Pattern* pattern = nullptr;
  };

  /// Branches that are folded could bring two instructions to the same place in different iterations.
  using Key = std::tuple<uint8_t, AccessKind, uint8_t, bool>;
  Series& series_of(const Node& node) {
    const auto& access = node.pointee<MemoryAccess>();
    return series_[{node.instruction, access.shape.kind, access.bytes, access.shape.coherent}];
  }
  const Node& first_of(const Series& series) const { return region_[series.accesses.front()]; }

  std::optional<uint64_t> sampled_base_of(Value access) {
    const std::optional<Value> base = base_of(region_, region_[access].operands[0]);
    return base ? sample_.of(*base) : std::nullopt;
  }

  void find_step(Series& series) {
    const Node& first = first_of(series);
    const auto& access = first.pointee<MemoryAccess>();
    const std::optional<uint64_t> start = sampled_base_of(series.accesses.front());
    if (!start || series.accesses.size() != iterations_ || !access.is_plain()) return;
    // They come later than they did. Another store might meet them, or tell another thread that they are
    // done.
    if (first.op == Op::store && &series != only_stores_) return;
    series.pattern = as_sum(region_, first.operands[0])->pattern;
    const bool stays = first.op == Op::store && sampled_base_of(series.accesses.back()) == start;
    if (!stays && !may_widen(job_, access, series.pattern)) return;
    // The lanes of a wider store change their order, and so must not meet.
    if (!stays && first.op == Op::store && !series.pattern->are_apart(iterations_ * access.bytes, kWaveSize))
      return;
    const uint64_t step = stays ? 0 : access.bytes;
    for (size_t k = 1; k < series.accesses.size(); ++k) {
      const Node& node = region_[series.accesses[k]];
      if (sampled_base_of(series.accesses[k]) != *start + k * step ||
          as_sum(region_, node.operands[0])->pattern != series.pattern ||
          node.operands[1] != first.operands[1] || node.operands[2] != first.operands[2])
        return;
    }
    series.step = step;
  }

  bool is_updated_in_place(const Series& loads) {
    if (only_stores_ == nullptr || only_stores_ == &loads) return false;
    const Series& stores = *only_stores_;
    return stores.step == loads.step && stores.pattern == loads.pattern &&
           sampled_base_of(stores.accesses.front()) == sampled_base_of(loads.accesses.front()) &&
           std::ranges::equal(loads.accesses, stores.accesses, std::less());
  }

  void add_to_plan(const Series& series) {
    const List<Value>& all = series.accesses;
    for (size_t k = 1; k < all.size(); ++k)
      plan_.distances.push_back({all.front(), all[k], k * *series.step});
    const bool overwrites = series.step == 0U, is_in_place = is_updated_in_place(series);
    if (is_in_place) plan_.distances.push_back({all.front(), only_stores_->accesses.front(), 0});
    const size_t count = overwrites ? all.size() : std::min<size_t>(all.size(), kWidestAccess / *series.step);
    for (auto first = all.begin(); first != all.end(); first += count)
      plan_.merges.push_back({{first, first + count}, overwrites, is_in_place});
  }

  const Region& region_;
  const Job& job_;
  uint32_t iterations_;
  SampleValues sample_;
  Map<Key, Series> series_;
  /// Null unless all stores and atomics of the region are in one series.
  const Series* only_stores_ = nullptr;
  MergePlan plan_;
};

/// Accesses that differ only in their offsets. Stores also share the number of their run: they come later
/// than they did, and so no other store may lie between them.
struct Kin {
  size_t run = 0;
  Value root;
  const Pattern* pattern;
  Value exec;
  Value range;
  uint8_t bytes;

  auto operator<=>(const Kin&) const = default;
};
/// By offset.
using Neighbours = List<std::pair<int64_t, Value>>;

/// Whether no two of their lanes meet, so that they leave the same bytes in any order.
bool are_all_apart(const Kin& kin, const Neighbours& stores) {
  constexpr int64_t kFarthest = 1 << 16;
  const int64_t lowest = stores.front().first, highest = stores.back().first;
  const auto meet = [&](const auto& a, const auto& b) { return b.first - a.first < kin.bytes; };
  return lowest > -kFarthest && highest < kFarthest &&
         std::ranges::adjacent_find(stores, meet) == stores.end() &&
         kin.pattern->are_apart(static_cast<uint32_t>(highest - lowest + kin.bytes), kWaveSize);
}

void add_to_plan(MergePlan& plan, const Kin& kin, const Neighbours& all) {
  // A load of three bytes would read a fourth.
  const auto can_move = [&](size_t bytes) {
    return bytes % 4 == 0 || bytes == 2 || (bytes == 3 && kin.run != 0);
  };
  for (size_t first = 0, count = 1; first < all.size(); first += std::exchange(count, 1)) {
    for (size_t k = 1; first + k < all.size() && (k + 1) * kin.bytes <= kWidestAccess &&
                       uint64_t(all[first + k].first) - uint64_t(all[first].first) == k * kin.bytes;
         ++k) {
      if (can_move((k + 1) * kin.bytes)) count = k + 1;
    }
    // Where lanes overlap, narrow loads of whole quads are quicker than a wide gather.
    if (count == 1 || !kin.pattern->are_apart(count * kin.bytes, kOctetLanes)) continue;
    List<Value>& accesses = plan.merges.emplace_back().accesses;
    for (const auto& [offset, access] : std::span(all).subspan(first, count)) accesses.push_back(access);
  }
}

}  // namespace

MergePlan plan_for_iterations(const Region& region, const Job& job) {
  return IterationPlanner(region, job).run();
}

MergePlan plan_for_neighbours(const Region& region, const Job& job) {
  Map<Kin, Neighbours> all;
  std::optional<Kin> last_store;
  size_t runs = 0;
  for (Value value = 0; value < region.size(); ++value) {
    const Node& node = region[value];
    if (node.op != Op::load && node.op != Op::store) continue;
    const auto& access = node.pointee<MemoryAccess>();
    const std::optional<Sum> address = as_sum(region, node.operands[0]);
    std::optional<Kin> kin;
    if (is_to_buffer(node) && access.is_plain() && address && address->root &&
        may_widen(job, access, address->pattern))
      kin = {0, *address->root, address->pattern, node.operands[1], node.operands[2], access.bytes};
    if (node.op == Op::store) {
      if (std::exchange(last_store, kin) != kin) ++runs;
      if (kin) kin->run = runs;
    }
    if (kin) all[*kin].emplace_back(address->offset, value);
  }
  MergePlan plan;
  for (auto& [kin, neighbours] : all) {
    std::ranges::sort(neighbours);
    if (neighbours.size() > 1 && (kin.run == 0 || are_all_apart(kin, neighbours)))
      add_to_plan(plan, kin, neighbours);
  }
  return plan;
}

}  // namespace gcn::emu::jit
