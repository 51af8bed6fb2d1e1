// Follows a MergePlan. A wide load stands where the first of its loads did, and a wide store where the last.
#include <algorithm>
#include <utility>

#include "emu/jit/opt/merge_plan.hpp"
#include "emu/jit/opt/passes.hpp"

namespace gcn::emu::jit {
namespace {

class Merger {
 public:
  Merger(const Region& old, const Job& job, const MergePlan& plan)
      : old_(old), job_(job), plan_(plan), rewriter_(old), ir_(rewriter_.ir()) {
    for (const Merge& merge : plan.merges) {
      for (size_t k = 0; k < merge.accesses.size(); ++k)
        pieces_[merge.accesses[k]] = {&merge, static_cast<unsigned>(k * access_of(merge.accesses[k]).bytes)};
    }
  }

  Region run() {
    return rewriter_.run(is_to_buffer, [this](const Node& node, Value old) {
      const auto piece = pieces_.find(node.op == Op::part ? old_[old].operands[0] : old);
      if (piece == pieces_.end()) return ir_.add_node(node);
      if (node.op != Op::part) return replace(node, old, piece->second);
      const unsigned offset = piece->second.offset + 4 * node.detail;
      return ir_.shift_right(ir_.part(node.operands[0], offset / 4), 8 * (offset % 4));
    });
  }

 private:
  struct Piece {
    const Merge* merge;
    /// Where its bytes begin in the wide access.
    unsigned offset;
  };

  const MemoryAccess& access_of(Value old) const { return old_[old].pointee<MemoryAccess>(); }
  Value new_base_of(Value access) const { return rewriter_[base_of(old_, old_[access].operands[0]).value()]; }

  Value replace(const Node& node, Value old, const Piece& piece) {
    for (const auto& [from, to, bytes] : plan_.distances) {
      if (to == old)
        ir_.guard(Guess::scalar_value,
                  ir_.equal(ir_.add(new_base_of(from), ir_.qword(bytes)), new_base_of(to)));
    }
    const Merge& merge = *piece.merge;
    const auto [first, last] = std::ranges::minmax(merge.accesses);
    if (node.op == Op::load && old != first) return rewriter_[first];
    if (node.op == Op::store && old != last) return ir_.boolean(false);

    MemoryAccess access = access_of(old);
    access.stores_before =
        merge.is_in_place ? 0 : access_of(node.op == Op::load ? last : first).stores_before;
    Node wide = node;
    if (!merge.overwrites) {
      const unsigned bytes = std::exchange(access.bytes, access.bytes * merge.accesses.size());
      access.shape.bytes = access.bytes;
      access.is_widened = true;
      wide.operands[0] = lowest_address(merge, old, piece.offset);
      if (node.op == Op::store) set_data(wide, merge.accesses, bytes);
    }
    wide.detail = keep(job_.details.accesses, access);
    return ir_.add_node(wide);
  }

  /// From that of the access in hand, which lies at `offset`, if the lowest is yet to come.
  Value lowest_address(const Merge& merge, Value old, unsigned offset) {
    if (merge.accesses.front() <= old) return rewriter_[old_[merge.accesses.front()].operands[0]];
    const Value table = ir_[rewriter_[old_[old].operands[0]]].operands[0];
    return ir_.add(table, ir_.add_constant(new_base_of(old), -int64_t{offset}));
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
    wide.operand_count = kFirstData + (offset + 3) / 4;
  }

  const Region& old_;
  const Job& job_;
  const MergePlan& plan_;
  Rewriter rewriter_;
  Builder& ir_;
  /// By old access.
  Map<Value, Piece> pieces_;
};

}  // namespace

Region merge_accesses(const Region& region, const Job& job) {
  // Where one has been out of range, each is to show whether it is to blame.
  const MergePlan plan = job.unrolling.iterations > 1            ? plan_for_iterations(region, job)
                         : job.distrust.has(Guess::all_in_range) ? MergePlan()
                                                                 : plan_for_neighbours(region, job);
  return plan.merges.empty() ? region : Merger(region, job, plan).run();
}

}  // namespace gcn::emu::jit
