#pragma once

#include <functional>
#include <vector>

#include "asm/source/source_error.hpp"
#include "asm/source/source_stack.hpp"

namespace gcn::as {

// The `.if` blocks that are open. A test is run only if its branch could be taken. If it throws, no
// branch of that block is.
class Conditions {
 public:
  using Test = std::function<bool()>;

  bool is_skipping() const { return !open_.empty() && !open_.back().is_active; }
  size_t depth() const { return open_.size(); }
  SourceLine innermost_start() const { return open_.back().start; }

  void open(SourceLine start, const Test& test) {
    open_.push_back({.start = start, .is_decided = is_skipping()});
    try_branch(test);
  }
  // An empty test is the `.else`.
  void next_branch(const Test& test) {
    if (innermost().had_else) fail({}, "this '.if' has had its '.else' already");
    open_.back().had_else = !test;
    try_branch(test);
  }
  void close() {
    innermost();
    open_.pop_back();
  }
  void unwind_to(size_t depth) {
    if (depth < open_.size()) open_.resize(depth);
  }

 private:
  struct Condition {
    SourceLine start;
    bool is_decided = false;
    bool is_active = false;
    bool had_else = false;
  };

  Condition& innermost() {
    if (open_.empty()) fail({}, "there is no '.if' for this to belong to");
    return open_.back();
  }
  void try_branch(const Test& test) {
    Condition& block = open_.back();
    block.is_active = false;
    if (block.is_decided) return;
    block.is_decided = true;
    block.is_decided = block.is_active = !test || test();
  }

  std::vector<Condition> open_;
};

}  // namespace gcn::as
