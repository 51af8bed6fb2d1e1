// What the compiler's facts say about a memory instruction, found through its line and column.
#pragma once

#include <map>
#include <set>
#include <string>
#include <tuple>

#include "emu/check/site_facts.hpp"
#include "emu/runtime/program.hpp"

namespace gcn::check {

class SourceFacts {
 public:
  explicit SourceFacts(const emu::Program& program);

  /// Whether the code has marks that tell its source's accesses, arrays and fences.
  static bool has_marks() { return false; }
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
};

}  // namespace gcn::check
