#include <llvm/IR/IntrinsicInst.h>

#include "emu/compile/llvm/pointer_origins.hpp"
#include "emu/compile/llvm/source_marks.hpp"

namespace gcn::compiler {
namespace {

/// One that names an element or a member, as `a[i]` and `s.m` do. `p + i` and `p[i]` of a pointer do not.
llvm::GEPOperator* selection_in(llvm::Value* pointer) {
  while (auto* cast = llvm::dyn_cast<llvm::AddrSpaceCastOperator>(pointer))
    pointer = cast->getPointerOperand();
  auto* step = llvm::dyn_cast<llvm::GEPOperator>(pointer);
  if (step == nullptr || step->getNumIndices() < 2) return nullptr;
  const auto* first = llvm::dyn_cast<llvm::ConstantInt>(step->getOperand(1));
  return first != nullptr && first->isZero() ? step : nullptr;
}

class IndexMarker {
 public:
  IndexMarker(llvm::Module& module, MarkTable& table, emu::ProgramFacts& facts)
      : layout_(module.getDataLayout()),
        table_(table),
        facts_(facts),
        origins_(module, facts),
        builder_(module.getContext()) {}

  void visit(llvm::Instruction& instruction) {
    builder_.SetInsertPoint(&instruction);
    if (llvm::isa<llvm::LoadInst, llvm::StoreInst>(instruction)) {
      mark_element(llvm::getLoadStorePointerOperand(&instruction),
                   size_of(llvm::getLoadStoreType(&instruction)), llvm::isa<llvm::StoreInst>(instruction));
    } else if (llvm::isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(instruction)) {
      mark_element(instruction.getOperand(0), size_of(instruction.getOperand(1)->getType()), true);
    } else if (auto* block = llvm::dyn_cast<llvm::MemIntrinsic>(&instruction)) {
      const auto* length = llvm::dyn_cast<llvm::ConstantInt>(block->getLength());
      if (length == nullptr || length->isZero()) return;
      if (auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(block))
        mark_element(copy->getRawSource(), length->getZExtValue(), false);
      mark_element(block->getRawDest(), length->getZExtValue(), true);
    } else if (const llvm::StringRef callee = library_callee(instruction); !callee.empty()) {
      visit_call(llvm::cast<llvm::CallInst>(instruction), callee);
    }
  }

  void finish() { origins_.finish(); }

 private:
  uint64_t size_of(llvm::Type* type) const { return layout_.getTypeStoreSize(type); }
  llvm::Value* dword(llvm::Value* number) {
    return builder_.CreateSExtOrTrunc(number, builder_.getInt32Ty());
  }

  void visit_call(llvm::CallInst& call, llvm::StringRef name) {
    if (is_atomic_function(name)) {
      mark_element(call.getArgOperand(0), call.getType()->getScalarSizeInBits() == 64 ? 8 : 4,
                   !name.starts_with("atomic_load"));
    } else if (name.starts_with("vload") || name.starts_with("vstore")) {
      const bool is_store = name.starts_with("vstore");
      llvm::Type* data = is_store ? call.getArgOperand(0)->getType() : call.getType();
      const uint32_t count =
          data->isVectorTy() ? llvm::cast<llvm::FixedVectorType>(data)->getNumElements() : 1;
      const uint32_t element = name.contains("_half") ? 2 : size_of(data->getScalarType());
      const uint32_t stride = element * (name.contains("a_half3") ? 4 : count);
      mark_extent(
          call.getArgOperand(call.arg_size() - 1),
          builder_.CreateMul(dword(call.getArgOperand(call.arg_size() - 2)), builder_.getInt32(stride)),
          builder_.getInt32(element * count), is_store, builder_.getTrue());
    } else if (const std::optional<AsyncCopy> copy = AsyncCopy::of(call)) {
      llvm::Value* bytes = builder_.CreateMul(dword(copy->count), builder_.getInt32(copy->element_size));
      mark_extent(copy->local, builder_.getInt32(0), bytes, !copy->is_to_global,
                  builder_.CreateIsNotNull(bytes));
    }
  }

  /// Such as "tile[]" or "nodes[].key".
  std::string name_of(llvm::Value* pointer) const {
    if (auto* cast = llvm::dyn_cast<llvm::AddrSpaceCastOperator>(pointer))
      return name_of(cast->getPointerOperand());
    if (auto* load = llvm::dyn_cast<llvm::LoadInst>(pointer)) return name_of(load->getPointerOperand());
    auto* step = llvm::dyn_cast<llvm::GEPOperator>(pointer);
    if (step == nullptr) return name_in_source(*pointer, facts_);
    const bool is_member = step->getSourceElementType()->isStructTy() && step->getNumIndices() == 2;
    return name_of(step->getPointerOperand()) + (is_member ? "." + name_in_source(*step, facts_) : "[]");
  }

  /// Gives the condition that the index lies in its array.
  llvm::Value* mark_subscript(llvm::GEPOperator& step, llvm::Value* index, uint64_t count, bool is_store) {
    // C's old way to say that a structure ends in an array of any size.
    const bool is_open = count <= 1 && source_space_of(step) == emu::SourceSpace::global;
    if (is_open || count > UINT32_MAX) return builder_.getTrue();
    llvm::Value* strays = builder_.CreateICmpUGE(index, llvm::ConstantInt::get(index->getType(), count));
    if (strays == builder_.getFalse()) return builder_.getTrue();
    table_.add(builder_,
               {.kind = emu::MarkKind::subscript,
                .name = name_of(step.getPointerOperand()),
                .size = static_cast<uint32_t>(count),
                .space = source_space_of(step),
                .is_store = is_store},
               {dword(index), origins_.of(&step).array}, strays);
    return builder_.CreateNot(strays);
  }

  void mark_element(llvm::Value* pointer, uint64_t bytes, bool is_store) {
    llvm::Value* fits = builder_.getTrue();
    llvm::Value* whole = pointer;
    // While each part is no larger than what it is a part of, the subscripts tell all.
    bool is_nested = true;
    uint64_t part_bytes = bytes;
    for (llvm::GEPOperator* step; (step = selection_in(whole)) != nullptr;
         whole = step->getPointerOperand()) {
      llvm::Type* outer = step->getSourceElementType();
      for (llvm::Value* index : llvm::drop_begin(step->indices())) {
        if (outer->isArrayTy())
          fits =
              builder_.CreateAnd(mark_subscript(*step, index, outer->getArrayNumElements(), is_store), fits);
        outer = llvm::GetElementPtrInst::getTypeAtIndex(outer, index);
      }
      is_nested &= part_bytes <= layout_.getTypeAllocSize(outer);
      part_bytes = layout_.getTypeAllocSize(step->getSourceElementType());
    }
    const PointerOrigins::Origin origin = origins_.of(whole);
    const auto* size = llvm::dyn_cast<llvm::ConstantInt>(origin.size);
    if (is_nested && origin.offset == builder_.getInt32(0) && size != nullptr &&
        part_bytes <= size->getZExtValue())
      return;
    mark_extent(pointer, builder_.getInt32(0), builder_.getInt32(bytes), is_store, fits);
  }

  void mark_extent(llvm::Value* pointer, llvm::Value* distance, llvm::Value* bytes, bool is_store,
                   llvm::Value* condition) {
    const PointerOrigins::Origin origin = origins_.of(pointer);
    if (origins_.is_unknown(origin)) return;
    llvm::Value* offset = builder_.CreateAdd(origin.offset, distance);
    llvm::Value* ends_outside = builder_.CreateICmpUGT(offset, builder_.CreateSub(origin.size, bytes));
    llvm::Value* strays = builder_.CreateOr(ends_outside, builder_.CreateICmpUGT(bytes, origin.size));
    strays = builder_.CreateAnd(strays, builder_.CreateIsNotNull(origin.array));
    table_.add(builder_, {.kind = emu::MarkKind::extent, .is_store = is_store}, {offset, origin.array, bytes},
               builder_.CreateAnd(strays, condition));
  }

  const llvm::DataLayout& layout_;
  MarkTable& table_;
  const emu::ProgramFacts& facts_;
  PointerOrigins origins_;
  llvm::IRBuilder<> builder_;
};

}  // namespace

void mark_indices(llvm::Module& module, MarkTable& table, emu::ProgramFacts& facts) {
  IndexMarker marker(module, table, facts);
  for (llvm::Instruction* instruction : instructions_of(module)) marker.visit(*instruction);
  marker.finish();
}

}  // namespace gcn::compiler
