#pragma once

#include <span>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "asm/syntax/statement.hpp"
#include "asm/syntax/symbols.hpp"

namespace gcn::as {

// One more than the highest register of each kind.
struct NextFree {
  unsigned vgpr = 0;
  unsigned sgpr = 0;
  unsigned agpr = 0;

  void include(const NextFree& other);
};

// Which registers the code names, label by label.
class RegisterTally {
 public:
  // Defines `.amdgcn.next_free_vgpr` and `.amdgcn.next_free_sgpr`, and keeps them up to date.
  explicit RegisterTally(SymbolTable& symbols);

  void start_stretch(const Symbol& label) { stretches_.push_back({&label}); }
  // Defines version 2's `.kernel.vgpr_count` and `.kernel.sgpr_count` anew, and keeps them up to date.
  void restart_kernel_counts(SymbolTable& symbols);
  void count(std::span<const Operand> operands);

  NextFree total() const;
  // A kernel's code runs up to the next kernel or function. The key nullptr has all other code.
  std::unordered_map<const Symbol*, NextFree> by_kernel(
      const std::unordered_set<const Symbol*>& kernels) const;

 private:
  struct Stretch {
    const Symbol* label;
    NextFree registers;
  };

  Symbol& next_free_vgpr_;
  Symbol& next_free_sgpr_;
  Symbol* kernel_vgprs_ = nullptr;
  Symbol* kernel_sgprs_ = nullptr;
  std::vector<Stretch> stretches_{1};
};

}  // namespace gcn::as
