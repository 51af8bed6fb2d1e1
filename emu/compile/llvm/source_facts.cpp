#include "emu/compile/llvm/source_facts.hpp"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include <map>
#include <set>

#include "emu/compile/llvm/address_spaces.hpp"
#include "emu/compile/llvm/front_end.hpp"
#include "emu/compile/llvm/kernels.hpp"

namespace gcn::compiler {
namespace {

// The IR has no unsigned types, so uint4 comes out as int4.
std::string opencl_type_name(const llvm::Type* type) {
  if (const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type))
    return opencl_type_name(vector->getElementType()) + std::to_string(vector->getNumElements());
  if (type->isPointerTy()) return "pointer";
  const uint64_t bits = type->getPrimitiveSizeInBits();
  if (type->isFloatingPointTy()) return bits == 16 ? "half" : bits == 32 ? "float" : "double";
  return !type->isIntegerTy() ? "structure"
         : bits <= 8          ? "char"
         : bits == 16         ? "short"
         : bits == 32         ? "int"
                              : "long";
}

/// For `*(float4*)(array + i)` clang gives the alignment that it can prove, and not the one that the cast
/// promises.
uint32_t promised_alignment(const llvm::Instruction& access) {
  const llvm::Value* pointer = llvm::getLoadStorePointerOperand(&access);
  for (const llvm::GEPOperator* step; (step = llvm::dyn_cast<llvm::GEPOperator>(pointer)) != nullptr;) {
    if (step->getSourceElementType()->isStructTy()) break;  // It may be packed.
    pointer = step->getPointerOperand();
  }
  const llvm::Align stated = llvm::getLoadStoreAlignment(&access);
  if (!llvm::isa<llvm::GlobalVariable>(pointer) ||
      access.getModule()->getNamedMetadata(kHasAlignedTypedef) != nullptr)
    return stated.value();
  return access.getDataLayout().getABITypeAlign(llvm::getLoadStoreType(&access)).value();
}

class AccessReader {
 public:
  void read(const llvm::Instruction& instruction) {
    const llvm::DILocation* place = instruction.getDebugLoc().get();
    if (place == nullptr) return;
    const emu::SourcePosition at{place->getFilename().str(), place->getLine(), place->getColumn()};
    if (llvm::isa<llvm::LoadInst, llvm::StoreInst>(instruction)) {
      if (llvm::getLoadStoreAddressSpace(&instruction) != kPrivate) read_access(instruction, at);
      follow_loaded(instruction, at);
    } else if (const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction)) {
      read_call(*call, at);
    }
    if (instruction.isAtomic() && !llvm::isa<llvm::FenceInst>(instruction)) atomics_.insert(at);
  }

  void add_to(emu::ProgramFacts& facts) const {
    for (const auto& [place, promise] : promises_) {
      if (promise && promise->alignment > 1) facts.promises.push_back(*promise);
    }
    facts.atomics.assign(atomics_.begin(), atomics_.end());
    facts.copies.assign(copies_.begin(), copies_.end());
  }

 private:
  // All that a macro expands to has one position. Where its accesses differ, machine code cannot tell which
  // is which, and the position promises nothing.
  void read_access(const llvm::Instruction& access, const emu::SourcePosition& at) {
    llvm::Type* type = llvm::getLoadStoreType(&access);
    const emu::AlignmentPromise promise{
        .file = at.file,
        .line = at.line,
        .column = at.column,
        .alignment = promised_alignment(access),
        .size = static_cast<uint32_t>(access.getDataLayout().getTypeAllocSize(type)),
        .is_store = llvm::isa<llvm::StoreInst>(access),
        .type = opencl_type_name(type)};
    auto& known = promises_.try_emplace({at, promise.is_store}, promise).first->second;
    if (known && (known->alignment != promise.alignment || known->size != promise.size)) known.reset();
  }

  // A load that only feeds a store may be given the store's position, which must then make its promise too.
  void follow_loaded(const llvm::Instruction& access, const emu::SourcePosition& at) {
    const bool is_private = llvm::getLoadStoreAddressSpace(&access) == kPrivate;
    const llvm::Value* pointer = llvm::getLoadStorePointerOperand(&access);
    const auto* store = llvm::dyn_cast<llvm::StoreInst>(&access);
    if (store == nullptr) {
      loaded_[&access] = is_private ? loaded_[pointer] : promises_[{at, false}];
      return;
    }
    std::optional<emu::AlignmentPromise> promise = loaded_[store->getValueOperand()];
    if (is_private) {
      loaded_[pointer] = promise;
    } else if (promise) {
      std::tie(promise->file, promise->line, promise->column) = std::tie(at.file, at.line, at.column);
      promises_.try_emplace({at, false}, promise);
    }
  }

  // A library function takes the position of its call, and may load and store through any pointer.
  void read_call(const llvm::CallInst& call, const emu::SourcePosition& at) {
    const auto is_pointer = [](const llvm::Value* argument) { return argument->getType()->isPointerTy(); };
    if (call.isLifetimeStartOrEnd() || llvm::none_of(call.args(), is_pointer)) return;
    for (const bool is_store : {false, true}) promises_[{at, is_store}].reset();
    const auto* copy = llvm::dyn_cast<llvm::MemCpyInst>(&call);
    if (copy != nullptr &&
        (copy->getDestAddressSpace() == kGlobal || copy->getDestAddressSpace() == kGeneric))
      copies_.insert(at);
    const llvm::Function* callee = call.getCalledFunction();
    const llvm::StringRef name = callee != nullptr ? source_name(*callee) : "";
    if (name.starts_with("atomic_") || name.starts_with("atom_")) atomics_.insert(at);
  }

  std::map<std::pair<emu::SourcePosition, bool>, std::optional<emu::AlignmentPromise>> promises_;
  /// By a value or a private variable: the load that it came from.
  std::map<const llvm::Value*, std::optional<emu::AlignmentPromise>> loaded_;
  std::set<emu::SourcePosition> atomics_;
  std::set<emu::SourcePosition> copies_;
};

}  // namespace

void find_access_facts(const llvm::Module& module, emu::ProgramFacts& facts) {
  AccessReader reader;
  for (const llvm::Function& function : module) {
    for (const llvm::Instruction& instruction : llvm::instructions(function)) reader.read(instruction);
  }
  reader.add_to(facts);
}

}  // namespace gcn::compiler
