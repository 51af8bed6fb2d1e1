// Which variable each pointer leads into, and how far. The program computes that beside the pointer, through
// pointer variables, choices and calls; mostly it folds to constants. No address is taken, so private arrays
// still go into registers.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include <array>
#include <map>
#include <vector>

#include "emu/compile/facts.hpp"

namespace gcn::compiler {

emu::SourceSpace source_space_of(const llvm::Value& pointer);

/// Of a variable or a member, without the digits that LLVM adds to keep names apart.
std::string name_in_source(const llvm::Value& value, const emu::ProgramFacts& facts);

class PointerOrigins {
 public:
  /// Each has 32 bits. `array` is the number of a MarkedArray; with 0 the others mean nothing.
  struct Origin {
    llvm::Value* array = nullptr;
    llvm::Value* offset = nullptr;
    /// 0 where only the launch knows it.
    llvm::Value* size = nullptr;

    std::array<llvm::Value*, 3> parts() const { return {array, offset, size}; }
  };

  /// Gives functions further parameters for the origins of their pointers. Adds to the facts' arrays.
  PointerOrigins(llvm::Module& module, emu::ProgramFacts& facts);

  Origin of(llvm::Value* pointer);
  bool is_unknown(const Origin& origin) const { return origin.array == unknown_.array; }
  /// After the last question.
  void finish();

 private:
  void add_parameters(llvm::Function& function);
  void shadow_pointer_variables(llvm::Function& function);
  Origin derive(llvm::Value* pointer);
  Origin start_of(const llvm::Value& variable, uint64_t size,
                  uint32_t argument = emu::MarkedArray::kNoArgument);
  Origin after_step(llvm::GEPOperator& step);
  Origin after_join(llvm::PHINode& join);

  llvm::Module& module_;
  emu::ProgramFacts& facts_;
  Origin unknown_;
  std::map<const llvm::Value*, Origin> known_;
  /// For a pointer variable, the variables that hold its origin.
  std::map<llvm::Value*, Origin> shadows_;
  std::vector<llvm::StoreInst*> pointer_stores_;
  /// With the number of their own arguments. The further ones are yet to be set.
  std::vector<std::pair<llvm::CallInst*, unsigned>> calls_;
};

}  // namespace gcn::compiler
