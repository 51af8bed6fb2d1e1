// Puts marks into unoptimised IR, before the device library is linked.
#pragma once

#include <optional>

#include "emu/compile/llvm/mark_table.hpp"

namespace gcn::compiler {

/// Indices that may leave their array. Adds to the facts' arrays.
void mark_indices(llvm::Module& module, MarkTable& table, emu::ProgramFacts& facts);
/// Barriers, fences, asynchronous copies, atomics and volatile accesses.
void mark_synchronisation(llvm::Module& module, MarkTable& table);
/// Divisions, and the first values of private variables.
void mark_values(llvm::Module& module, MarkTable& table, const emu::ProgramFacts& facts);

/// This one is for optimised IR. It gives the access qualifier `read_only`, which buffers have in no source,
/// to the arguments from which no pointer that the kernel writes through can come.
void mark_unwritten_arguments(llvm::Module& module);

/// Those that it has now, so that a caller may add more as it goes through them.
std::vector<llvm::Instruction*> instructions_of(llvm::Module& module);

/// The name of the library function that this calls, or "".
llvm::StringRef library_callee(const llvm::Instruction& instruction);
inline bool is_atomic_function(llvm::StringRef name) {
  return (name.starts_with("atomic_") || name.starts_with("atom_")) && name != "atomic_work_item_fence";
}

/// A call of async_work_group_copy or async_work_group_strided_copy.
struct AsyncCopy {
  static std::optional<AsyncCopy> of(llvm::Instruction& instruction);

  llvm::Value* local;
  llvm::Value* global;
  bool is_to_global;
  uint32_t element_size;
  llvm::Value* count;
  /// Null if there is none.
  llvm::Value* stride;
};

}  // namespace gcn::compiler
