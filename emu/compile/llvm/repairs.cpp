#include "emu/compile/llvm/repairs.hpp"

#include <fmt/core.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

#include "emu/compile/llvm/address_spaces.hpp"
#include "emu/compile/llvm/kernels.hpp"
#include "emu/compile/llvm/source_marks.hpp"

namespace gcn::compiler {
namespace {

/// `generic` points where `narrow` does.
void narrow_uses(llvm::Instruction& generic, llvm::Value& narrow) {
  for (llvm::Use& use : llvm::make_early_inc_range(generic.uses())) {
    auto* user = llvm::cast<llvm::Instruction>(use.getUser());
    if (llvm::isa<llvm::LoadInst>(user) ||
        (llvm::isa<llvm::StoreInst>(user) &&
         use.getOperandNo() == llvm::StoreInst::getPointerOperandIndex())) {
      use.set(&narrow);
    } else if (llvm::isa<llvm::AddrSpaceCastInst>(user) && user->getType() == narrow.getType()) {
      user->replaceAllUsesWith(&narrow);
      user->eraseFromParent();
    } else if (auto* step = llvm::dyn_cast<llvm::GetElementPtrInst>(user)) {
      const llvm::SmallVector<llvm::Value*> indices(step->indices());
      narrow_uses(*step, *llvm::IRBuilder<>(step).CreateGEP(step->getSourceElementType(), &narrow, indices,
                                                            step->getName(), step->getNoWrapFlags()));
    }
  }
  if (generic.use_empty()) generic.eraseFromParent();
}

/// The load whose vector `store` puts back with some components changed, or null.
llvm::LoadInst* load_of_kept_components(llvm::StoreInst& store) {
  auto* change = llvm::dyn_cast<llvm::Instruction>(store.getValueOperand());
  if (!llvm::isa_and_present<llvm::InsertElementInst, llvm::ShuffleVectorInst>(change) ||
      !change->hasOneUse())
    return nullptr;
  auto* load = llvm::dyn_cast<llvm::LoadInst>(change->getOperand(0));
  if (load == nullptr || !load->hasOneUse() || load->getPointerOperand() != store.getPointerOperand() ||
      load->getType() != change->getType() || load->getParent() != store.getParent())
    return nullptr;
  const auto writes = [](const llvm::Instruction& between) { return between.mayWriteToMemory(); };
  return std::none_of(std::next(load->getIterator()), store.getIterator(), writes) ? load : nullptr;
}

void split_store(llvm::StoreInst& store, llvm::LoadInst& load) {
  llvm::IRBuilder<> builder(&store);
  auto* type = llvm::cast<llvm::FixedVectorType>(load.getType());
  const auto store_component = [&](llvm::Value* index, llvm::Value* value) {
    const auto* known = llvm::dyn_cast<llvm::ConstantInt>(index);
    const uint64_t offset = type->getScalarSizeInBits() / 8 * (known != nullptr ? known->getZExtValue() : 1);
    builder.CreateAlignedStore(
        value, builder.CreateGEP(type, store.getPointerOperand(), {builder.getInt32(0), index}),
        llvm::commonAlignment(store.getAlign(), offset), store.isVolatile());
  };
  auto* change = llvm::cast<llvm::Instruction>(store.getValueOperand());
  if (const auto* shuffle = llvm::dyn_cast<llvm::ShuffleVectorInst>(change)) {
    for (int index = 0, count = type->getNumElements(); index < count; ++index) {
      const int from = shuffle->getMaskValue(index);
      if (from >= count)
        store_component(builder.getInt32(index),
                        builder.CreateExtractElement(change->getOperand(1), from - count));
    }
  } else {
    store_component(change->getOperand(2), change->getOperand(1));
  }
  for (llvm::Instruction* replaced : std::initializer_list<llvm::Instruction*>{&store, change, &load})
    replaced->eraseFromParent();
}

/// Whether each component is either the first operand's own, or comes from the second.
bool only_replaces_components(const llvm::Value& change) {
  const auto* shuffle = llvm::dyn_cast<llvm::ShuffleVectorInst>(&change);
  return shuffle == nullptr ||
         llvm::all_of(llvm::enumerate(shuffle->getShuffleMask()), [&](const auto& component) {
           const auto from = static_cast<int64_t>(component.value());
           return from == static_cast<int64_t>(component.index()) ||
                  from >= std::ssize(shuffle->getShuffleMask());
         });
}

// The mangled names end in "ii" and "ll", or for vectors in "_iS_" and "_lS_".
bool is_wide_signed_abs_diff(const llvm::Function& function) {
  const llvm::StringRef name = function.getName();
  return source_name(function) == "abs_diff" &&
         (name.ends_with("ii") || name.ends_with("ll") || name.ends_with("_iS_") || name.ends_with("_lS_"));
}

/// The library's version overflows a signed subtraction, and LLVM then gives abs(x - y).
llvm::Value* abs_diff(llvm::CallInst& call) {
  llvm::IRBuilder<> builder(&call);
  llvm::Value* x = call.getArgOperand(0);
  llvm::Value* y = call.getArgOperand(1);
  llvm::Value* larger = builder.CreateBinaryIntrinsic(llvm::Intrinsic::smax, x, y);
  return builder.CreateSub(larger, builder.CreateBinaryIntrinsic(llvm::Intrinsic::smin, x, y));
}

bool is_aligned_half3(const llvm::Function& function) {
  return source_name(function) == "vloada_half3" || source_name(function).starts_with("vstorea_half3");
}

/// Three halves are aligned as four, and the library moves four. vload_half3 and vstore_half3 move three.
void call_unaligned_half3(llvm::CallInst& call) {
  const llvm::Function& aligned = *call.getCalledFunction();
  std::string name = aligned.getName().substr(aligned.getName().find('v')).str();
  name.erase(name.find("a_half"), 1);
  name = fmt::format("_Z{}{}", source_name(aligned).size() - 1, name);
  llvm::Use& index = call.getArgOperandUse(call.arg_size() - 2);
  llvm::Use& base = call.getArgOperandUse(call.arg_size() - 1);
  llvm::IRBuilder<> builder(&call);
  base.set(builder.CreateGEP(llvm::ArrayType::get(builder.getHalfTy(), 4), base, {index}));
  index.set(builder.getInt64(0));
  call.setCalledFunction(
      call.getModule()->getOrInsertFunction(name, call.getFunctionType(), aligned.getAttributes()));
}

}  // namespace

void narrow_private_pointers(llvm::Module& module) {
  for (llvm::Function& function : module) {
    std::vector<llvm::Instruction*> casts;
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      const auto* cast = llvm::dyn_cast<llvm::AddrSpaceCastInst>(&instruction);
      if (cast != nullptr && cast->getSrcAddressSpace() == kPrivate) casts.push_back(&instruction);
    }
    for (llvm::Instruction* cast : casts) narrow_uses(*cast, *cast->getOperand(0));
  }
}

void store_only_named_components(llvm::Module& module) {
  for (llvm::Function& function : module) {
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
      auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction);
      if (store == nullptr || store->getPointerAddressSpace() == kPrivate) continue;
      llvm::LoadInst* load = load_of_kept_components(*store);
      if (load != nullptr && only_replaces_components(*store->getValueOperand())) split_store(*store, *load);
    }
  }
}

void replace_faulty_library_functions(llvm::Module& module) {
  for (llvm::Function& function : module) {
    if (!function.isDeclaration() || !(is_wide_signed_abs_diff(function) || is_aligned_half3(function)))
      continue;
    for (llvm::User* user : llvm::make_early_inc_range(function.users())) {
      auto& call = llvm::cast<llvm::CallInst>(*user);
      if (is_aligned_half3(function)) {
        call_unaligned_half3(call);
      } else {
        call.replaceAllUsesWith(abs_diff(call));
        call.eraseFromParent();
      }
    }
  }
}

void allow_library_overflows(llvm::Module& module) {
  for (llvm::Function& function : module) {
    if (source_name(function) != "mad_sat") continue;
    for (llvm::Instruction& instruction : llvm::instructions(function))
      instruction.dropPoisonGeneratingFlags();
  }
}

void keep_library_atomics_native(llvm::Module& module) {
  llvm::MDNode* const present = llvm::MDNode::get(module.getContext(), {});
  for (llvm::Function& function : module) {
    if (!is_atomic_function(source_name(function))) continue;
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      if (!llvm::isa<llvm::AtomicRMWInst>(instruction) || !instruction.getType()->isIntegerTy()) continue;
      instruction.setMetadata("amdgpu.no.remote.memory", present);
      instruction.setMetadata("amdgpu.no.fine.grained.memory", present);
    }
  }
}

}  // namespace gcn::compiler
