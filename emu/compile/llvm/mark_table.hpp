// Carries marks from unoptimised IR to the code object, as inline assembly.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include <span>
#include <vector>

#include "emu/compile/facts.hpp"

namespace gcn::compiler {

class MarkTable {
 public:
  /// Adds a mark where the builder stands, for the lanes in which `condition` holds, or for all.
  /// The operands have 32 bits.
  void add(llvm::IRBuilder<>& builder, emu::Mark mark, llvm::ArrayRef<llvm::Value*> operands = {},
           llvm::Value* condition = nullptr);
  /// Gives a dword that the optimiser knows nothing of, and may drop if nothing uses it.
  llvm::Value* add_unset(llvm::IRBuilder<>& builder, std::string variable);
  /// Leaves no instruction, but keeps the optimiser from moving an access to memory past this place.
  static void add_obstacle(llvm::IRBuilder<>& builder);

  /// Whether it is what one of those three has added.
  static bool is_placeholder(const llvm::CallInst& call);

  /// After optimising: drops the marks that concern no lane, and gives the others their assembly.
  void settle(llvm::Module& module);
  /// By address.
  std::vector<emu::Mark> read(std::span<const uint8_t> code_object) const;

 private:
  llvm::CallInst* add_placeholder(llvm::IRBuilder<>& builder, emu::Mark mark, llvm::Type* result,
                                  llvm::ArrayRef<llvm::Value*> arguments);
  void settle(llvm::CallInst& placeholder, emu::Mark mark);

  std::vector<emu::Mark> added_;
  /// With their constant operands. The others' registers are in the code object.
  std::vector<emu::Mark> settled_;
};

}  // namespace gcn::compiler
