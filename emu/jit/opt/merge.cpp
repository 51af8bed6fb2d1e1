// In an unrolled loop, each guest access is made once for each iteration. Where a lane walks through its own
// stretch of a buffer, these become one wider access. Of stores to one address, only the last is left.
#include <algorithm>
#include <functional>
#include <tuple>
#include <utility>

#include "emu/jit/opt/passes.hpp"

namespace gcn::emu::jit {
namespace {

constexpr unsigned kWidestAccess = 16;

bool is_access(const Node& node) {
  return (node.op == Op::load || node.op == Op::store) && node.pointee<MemoryAccess>().space == Space::global;
}

class Merger {
 public:
  Merger(const Region& old, const Job& job)
      : old_(old), job_(job), rewriter_(old), ir_(rewriter_.ir()), sample_(old, job.sample) {}

  Region run() {
    for (Value value = 0; value < old_.size(); ++value) {
      if (is_access(old_[value])) series_of(old_[value]).accesses.push_back(value);
    }
    const auto stores = std::ranges::count(old_.nodes, Op::store, &Node::op);
    for (auto& [key, series] : series_) {
      if (first_of(series).op == Op::store && std::ssize(series.accesses) == stores) only_stores_ = &series;
    }
    for (auto& [key, series] : series_) plan(series);
    return rewriter_.run(is_access, [this](const Node& node, Value old) {
      if (is_access(node)) return replace(node, old);
      const auto loaded = node.op == Op::part ? pieces_.find(old_[old].operands[0]) : pieces_.end();
      if (loaded == pieces_.end()) return ir_.add_node(node);
      const unsigned offset = loaded->second + 4 * node.detail;
      return ir_.shift_right(ir_.part(node.operands[0], offset / 4), 8 * (offset % 4));
    });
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
  const Node& first_of(const Series& series) const { return old_[series.accesses.front()]; }

  /// The scalar that the address of an old access has in lane 0.
  std::optional<Value> base_of(Value access) const {
    const Value address = old_[access].operands[0];
    if (!old_[address].varies) return address;
    return as_sum(old_, address) && old_[address].op == Op::add ? std::optional(old_[address].operands[1])
                                                                : std::nullopt;
  }
  std::optional<uint64_t> sampled_base_of(Value access) {
    const std::optional<Value> base = base_of(access);
    return base ? sample_.of(*base) : std::nullopt;
  }

  void plan(Series& series) {
    const Node& first = first_of(series);
    const auto& access = first.pointee<MemoryAccess>();
    const std::optional<uint64_t> start = sampled_base_of(series.accesses.front());
    if (!start || series.accesses.size() != job_.unrolling.iterations || access.shape.coherent ||
        access.shape.kind == AccessKind::atomic)
      return;
    // They come later than they did. Another store might meet them, or tell another thread that they are
    // done.
    if (first.op == Op::store && &series != only_stores_) return;
    series.pattern = as_sum(old_, first.operands[0])->pattern;
    const bool stays = first.op == Op::store && sampled_base_of(series.accesses.back()) == start;
    if (!stays && !may_widen(first, series.pattern)) return;
    const uint64_t step = stays ? 0 : access.bytes;
    for (size_t k = 1; k < series.accesses.size(); ++k) {
      const Node& node = old_[series.accesses[k]];
      if (sampled_base_of(series.accesses[k]) != *start + k * step ||
          as_sum(old_, node.operands[0])->pattern != series.pattern ||
          node.operands[1] != first.operands[1] || node.operands[2] != first.operands[2])
        return;
    }
    series.step = step;
  }

  /// The lanes of a store then change their order, and so must not meet.
  bool may_widen(const Node& first, const Pattern* pattern) const {
    const unsigned bytes = first.pointee<MemoryAccess>().bytes;
    if (pattern == nullptr || 2 * bytes > kWidestAccess ||
        OctetShape::of(*pattern, std::min(bytes, 4U)).kind != OctetShape::Kind::other)
      return false;
    return first.op == Op::load || pattern->are_apart(job_.unrolling.iterations * bytes, kWaveSize);
  }

  /// Whether each lane only stores over what it has just loaded, as in `a[k] *= 2`. It guards that.
  bool is_updated_in_place(const Series& loads) {
    if (only_stores_ == nullptr) return false;
    const Series& stores = *only_stores_;
    const Value load = loads.accesses.front(), store = stores.accesses.front();
    if (stores.step != loads.step || stores.pattern != loads.pattern ||
        sampled_base_of(store) != sampled_base_of(load) ||
        !std::ranges::equal(loads.accesses, stores.accesses, std::less()))
      return false;
    in_place_.push_back(load);
    return true;
  }

  void guard_distance(Value from, Value to, uint64_t distance) {
    const Value first = rewriter_[*base_of(from)], second = rewriter_[*base_of(to)];
    ir_.guard(Guess::scalar_value, ir_.equal(ir_.add(first, ir_.qword(distance)), second));
  }

  Value replace(const Node& node, Value old) {
    const Series& series = series_of(node);
    if (!series.step) return ir_.add_node(node);
    const size_t iteration = std::ranges::find(series.accesses, old) - series.accesses.begin();
    guard_distance(series.accesses.front(), old, iteration * *series.step);
    if (series.step == 0U) return old == series.accesses.back() ? ir_.add_node(node) : ir_.boolean(false);

    MemoryAccess access = node.pointee<MemoryAccess>();
    const size_t count = std::min<size_t>(series.accesses.size(), kWidestAccess / access.bytes);
    const std::span merged = std::span(series.accesses).subspan(iteration / count * count, count);
    const unsigned bytes = std::exchange(access.bytes, access.bytes * count);
    access.shape.bytes = access.bytes;
    access.walks = true;
    Node wide = node;
    if (node.op == Op::load) {
      pieces_[old] = iteration % count * bytes;
      if (old != merged.front()) return rewriter_[merged.front()];
      access.passes_stores =
          old_[merged.back()].pointee<MemoryAccess>().passes_stores && !is_updated_in_place(series);
    } else {
      for (const Value load : in_place_) guard_distance(load, series.accesses.front(), 0);
      if (old != merged.back()) return ir_.boolean(false);
      wide.operands[0] = rewriter_[old_[merged.front()].operands[0]];
      set_data(wide, merged, bytes);
    }
    wide.detail = keep(job_.details.accesses, access);
    return ir_.add_node(wide);
  }

  /// That of the old `stores`, each of so many bytes, one behind the other.
  void set_data(Node& wide, std::span<const Value> stores, unsigned bytes) {
    constexpr size_t kFirstData = 3;
    const unsigned piece = std::min(bytes, 4U);
    unsigned offset = 0;
    for (const Value store : stores) {
      for (const Value old : old_[store].used().subspan(kFirstData)) {
        const Value bits =
            ir_.shift_left(ir_.masked(rewriter_[old], UINT32_MAX >> (32 - 8 * piece)), 8 * (offset % 4));
        Value& dword = wide.operands[kFirstData + offset / 4];
        dword = offset % 4 == 0 ? bits : ir_.bit_or(dword, bits);
        offset += piece;
      }
    }
    wide.operand_count = kFirstData + offset / 4;
  }

  const Region& old_;
  const Job& job_;
  Rewriter rewriter_;
  Builder& ir_;
  SampleValues sample_;
  Map<Key, Series> series_;
  /// Null unless all stores and atomics of the region are in one series.
  const Series* only_stores_ = nullptr;
  /// By old load: where its bytes begin in the wide one.
  Map<Value, unsigned> pieces_;
  /// The first loads of the series that are updated in place.
  List<Value> in_place_;
};

}  // namespace

Region merge_accesses(const Region& region, const Job& job) { return Merger(region, job).run(); }

}  // namespace gcn::emu::jit
