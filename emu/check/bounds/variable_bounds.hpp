// Machine code does not say which variable an access means. But where evenly spaced lanes lie in one and run
// on out of it, an index has strayed.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "emu/runtime/launch.hpp"
#include "emu/semantics/memory/access.hpp"

namespace gcn::check {

/// The variables of one address space.
class VariableBounds {
 public:
  struct Variable {
    uint64_t begin;
    uint64_t end;
    std::string name;
  };
  struct Overrun {
    const Variable* variable;
    /// The lane next to the last one inside, and all that go on from there.
    unsigned lane;
    emu::LaneMask lanes;
  };

  static VariableBounds of_lds(const emu::Launch& launch);
  /// The program's own variables and constants.
  static VariableBounds of_module(const emu::Module& module);

  /// Whether a variable begins or ends within (begin, end).
  bool has_border_in(uint64_t begin, uint64_t end) const {
    if (borders_.empty() || begin >= borders_.back() || end <= borders_.front()) return false;
    return *std::ranges::upper_bound(borders_, begin) < end;
  }
  std::optional<Overrun> find_overrun(const emu::Access& access) const;

 private:
  void add(Variable variable);
  const Variable* holder_of(uint64_t address, unsigned bytes) const;

  /// Both are sorted.
  std::vector<Variable> variables_;
  std::vector<uint64_t> borders_;
};

}  // namespace gcn::check
