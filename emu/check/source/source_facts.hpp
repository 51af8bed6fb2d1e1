// What the compiler's facts say about a memory instruction, found through marks, or its line and column.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>

#include "emu/check/site_facts.hpp"
#include "emu/runtime/program.hpp"

namespace gcn::check {

struct SourceFence {
  enum class Kind : uint8_t { barrier, sub_group_barrier, fence };

  Kind kind;
  bool local;
  bool global;
};

/// wait_group_events is a barrier for both spaces. So is a barrier whose flags are no constant.
std::optional<SourceFence> fence_of(const emu::Mark* mark);

/// Whether it is a mark that reports at most, and leaves nothing behind for later checks.
inline bool is_test(const emu::Mark* mark) {
  using enum emu::MarkKind;
  return mark != nullptr && (mark->kind == subscript || mark->kind == extent || mark->kind == division);
}

/// Marks come from a file, so this gives 0 for an operand that the wave does not have.
inline uint32_t operand_of(const emu::Mark& mark, size_t index, const emu::Wave& wave, unsigned lane) {
  if (index >= mark.operands.size()) return 0;
  const auto [is_constant, value] = mark.operands[index];
  return is_constant ? value : value < wave.vgpr.size() ? wave.vgpr[value][lane] : 0;
}

inline emu::LaneMask lanes_of(const emu::Mark& mark, const emu::Wave& wave) {
  return wave.exec() & (mark.lanes < wave.sgpr.size() - 1 ? wave.sgpr_pair(mark.lanes) : emu::kAllLanes);
}

class SourceFacts {
 public:
  explicit SourceFacts(const emu::Program& program);

  /// Whether the code has marks that tell its source's accesses, arrays and fences.
  bool has_marks() const { return program_.facts().is_twin; }
  /// Null if the source promises nothing there.
  const emu::AlignmentPromise* promise_at(const isa::LineRow* row, bool is_store) const;
  /// By the code object's own address.
  AccessMarks access_at(uint64_t pc) const;
  bool copies_structure(const isa::LineRow* row) const;

 private:
  /// The compiler and the line table may spell a folder differently, so a file goes by its own name.
  using Key = std::tuple<uint32_t, uint32_t, std::string>;
  Key key_of(const isa::LineRow& row) const;

  const emu::Program& program_;
  std::map<std::pair<Key, bool>, const emu::AlignmentPromise*> promises_;
  std::set<Key> atomics_;
  std::set<Key> copies_;

  struct EnclosedAccess {
    uint64_t begin;
    AccessMarks marks;
  };
  /// By the address of their end.
  std::map<uint64_t, EnclosedAccess> enclosed_;
};

}  // namespace gcn::check
