#include "emu/compile/llvm/repairs.hpp"

#include <fmt/core.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

#include "emu/compile/llvm/address_spaces.hpp"
#include "emu/compile/llvm/kernels.hpp"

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

}  // namespace gcn::compiler
