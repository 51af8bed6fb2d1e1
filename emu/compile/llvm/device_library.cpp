#include "emu/compile/llvm/device_library.hpp"

#include <llvm/ADT/StringSet.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/TargetParser/TargetParser.h>

#include "emu/compile/llvm/kernels.hpp"

namespace gcn::compiler {
namespace {

constexpr llvm::StringLiteral kDenormalAttribute = "denormal-fp-math-f32";

/// Those on which all the program's functions agree. LLVM inlines only between functions that are alike.
llvm::AttrBuilder shared_attributes(const llvm::Module& module) {
  llvm::AttrBuilder shared(module.getContext());
  auto defined =
      llvm::make_filter_range(module, [](const llvm::Function& each) { return !each.isDeclaration(); });
  if (defined.empty()) return shared;
  for (const llvm::StringRef name :
       {kDenormalAttribute.data(), "denormal-fp-math", "no-trapping-math", "no-infs-fp-math",
        "no-nans-fp-math", "no-signed-zeros-fp-math", "less-precise-fpmad", "target-cpu"}) {
    const llvm::Attribute first = defined.begin()->getFnAttribute(name);
    const auto agrees = [&](const llvm::Function& each) { return each.getFnAttribute(name) == first; };
    if (first.isValid() && llvm::all_of(defined, agrees)) shared.addAttribute(first);
  }
  return shared;
}

bool is_wanted(const llvm::Function& function) {
  return function.isDeclaration() && !function.isIntrinsic() && !function.use_empty();
}

/// The library's names give generic pointers the address space 0, and ours give them none.
void match_generic_pointers(llvm::Module& module, const llvm::Module& library) {
  for (llvm::Function& wanted : llvm::make_filter_range(module, is_wanted)) {
    if (!wanted.getName().starts_with("_Z") || library.getNamedValue(wanted.getName()) != nullptr) continue;
    const llvm::StringRef name = source_name(wanted);
    const llvm::StringRef start = wanted.getName().take_front(name.end() - wanted.getName().begin());
    const std::string signature = llvm::demangle(wanted.getName());
    for (const llvm::GlobalValue& offered : library.global_values()) {
      if (!offered.getName().starts_with(start)) continue;
      std::string plain = llvm::demangle(offered.getName());
      for (size_t at = 0; (at = plain.find(" AS0")) != std::string::npos;) plain.erase(at, 4);
      if (plain != signature) continue;
      wanted.setName(offered.getName());
      break;
    }
  }
}

/// The library's event_t is a private pointer, and ours a generic one. No call of that kind can be inlined.
void match_pointer_types(llvm::CallInst& call, llvm::Function& callee) {
  llvm::IRBuilder<> builder(&call);
  const auto convert = [&](llvm::Value* value, llvm::Type* type) {
    if (value->getType() == type) return value;
    return builder.CreateIntToPtr(builder.CreatePtrToInt(value, builder.getInt32Ty()), type);
  };
  const auto converts = [](llvm::Type* a, llvm::Type* b) {
    return a == b || (a->isPointerTy() && b->isPointerTy());
  };
  if (!llvm::equal(call.getFunctionType()->subtypes(), callee.getFunctionType()->subtypes(), converts))
    return;
  llvm::SmallVector<llvm::Value*> arguments;
  for (const llvm::Argument& parameter : callee.args())
    arguments.push_back(convert(call.getArgOperand(parameter.getArgNo()), parameter.getType()));
  call.replaceAllUsesWith(convert(builder.CreateCall(&callee, arguments), call.getType()));
  call.eraseFromParent();
}

void match_calls(llvm::Module& module) {
  for (llvm::GlobalAlias& alias : llvm::make_early_inc_range(module.aliases())) {
    if (!alias.hasLocalLinkage()) continue;
    alias.replaceAllUsesWith(alias.getAliasee());
    alias.eraseFromParent();
  }
  for (llvm::Function& callee : module) {
    for (llvm::User* user : llvm::make_early_inc_range(callee.users())) {
      auto* call = llvm::dyn_cast<llvm::CallInst>(user);
      if (call != nullptr && call->getCalledOperand() == &callee &&
          call->getFunctionType() != callee.getFunctionType())
        match_pointer_types(*call, callee);
    }
  }
}

void link_library(llvm::Module& module, const std::string& path, const llvm::AttrBuilder& attributes,
                  BuildLog& log) {
  auto file = llvm::MemoryBuffer::getFile(path, false, /*RequiresNullTerminator=*/false);
  if (!file) log.fail("cannot read " + path + ": " + file.getError().message());
  auto library = llvm::getOwningLazyBitcodeModule(std::move(*file), module.getContext());
  if (!library) log.fail("cannot read " + path + ": " + llvm::toString(library.takeError()));
  (*library)->setDataLayout(module.getDataLayout());
  match_generic_pointers(module, **library);
  const auto adopt = [&](llvm::Module& joined, const llvm::StringSet<>& added) {
    for (const auto& entry : added) {
      llvm::GlobalValue* global = joined.getNamedValue(entry.getKey());
      if (global == nullptr || global->isDeclaration()) continue;
      global->setLinkage(llvm::GlobalValue::InternalLinkage);
      if (auto* function = llvm::dyn_cast<llvm::Function>(global)) function->addFnAttrs(attributes);
    }
  };
  if (llvm::Linker::linkModules(module, std::move(*library), llvm::Linker::LinkOnlyNeeded, adopt))
    throw BuildFailure{};
}

/// ROCm ships a file for each value of each switch, but none for chips newer than itself.
void set_switch(llvm::Module& module, llvm::StringRef name, unsigned value) {
  llvm::GlobalVariable* variable = module.getNamedGlobal(name);
  if (variable == nullptr) return;
  variable->setInitializer(llvm::ConstantInt::get(variable->getValueType(), value));
  variable->setConstant(true);
  variable->setLinkage(llvm::GlobalValue::InternalLinkage);
}

}  // namespace

std::vector<std::string> device_library_files(const std::string& folder) {
  return {folder + "/opencl.bc", folder + "/ocml.bc", folder + "/ockl.bc"};
}

void link_device_library(llvm::Module& module, const std::string& folder, const CodeSettings& settings,
                         BuildLog& log) {
  const llvm::AttrBuilder attributes = shared_attributes(module);
  for (const std::string& path : device_library_files(folder)) {
    if (llvm::any_of(module, is_wanted)) link_library(module, path, attributes, log);
  }
  match_calls(module);

  const llvm::AMDGPU::IsaVersion version = llvm::AMDGPU::getIsaVersion(settings.processor);
  set_switch(module, "__oclc_ISA_version", 1000 * version.Major + 100 * version.Minor + version.Stepping);
  set_switch(module, "__oclc_wavefrontsize64", 1);
  set_switch(module, "__oclc_daz_opt", attributes.contains(kDenormalAttribute));
  set_switch(module, "__oclc_unsafe_math_opt", settings.unsafe_math);
  set_switch(module, "__oclc_finite_only_opt", settings.finite_only);
  set_switch(module, "__oclc_correctly_rounded_sqrt32", settings.correctly_rounded_sqrt);
}

void set_object_version(llvm::Module& module, unsigned version) {
  set_switch(module, "__oclc_ABI_version", 100 * version);
  module.setModuleFlag(llvm::Module::Error, "amdhsa_code_object_version", 100 * version);
}

}  // namespace gcn::compiler
