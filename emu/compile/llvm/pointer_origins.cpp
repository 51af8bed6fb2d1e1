#include "emu/compile/llvm/pointer_origins.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/Utils/Local.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/ValueSymbolTable.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "emu/compile/llvm/address_spaces.hpp"
#include "emu/compile/llvm/kernels.hpp"

namespace gcn::compiler {
namespace {

using Origin = PointerOrigins::Origin;

/// Global pointers lead into buffers, whose ends the emulator knows by itself.
bool has_origin(const llvm::Type* type) {
  return type->isPointerTy() && type->getPointerAddressSpace() != kGlobal;
}

/// `make(part)` gives each part. A braced list is evaluated in order.
template <class Make>
Origin origin_from(Make make) {
  return {make(0), make(1), make(2)};
}

bool is_only_called(const llvm::Function& function) {
  return !function.isDeclaration() && !is_kernel(function) && !function.isVarArg() &&
         !function.hasAddressTaken();
}

}  // namespace

emu::SourceSpace source_space_of(const llvm::Value& pointer) {
  const unsigned space = pointer.getType()->getPointerAddressSpace();
  return space == kLocal     ? emu::SourceSpace::local
         : space == kPrivate ? emu::SourceSpace::own
                             : emu::SourceSpace::global;
}

std::string name_in_source(const llvm::Value& value, const emu::ProgramFacts& facts) {
  // clang calls a kernel's variable "kernel.name", and the copy of a parameter "name.addr".
  const auto [first, second] = value.getName().split('.');
  if (llvm::isa<llvm::GlobalValue>(value))
    return first.empty() ? "the string" : (second.empty() ? first : second.split('.').first).str();
  const auto* instruction = llvm::dyn_cast<llvm::Instruction>(&value);
  const auto is_written = [name = first](const emu::SourceText& source) {
    return llvm::StringRef(source.text).contains(name);
  };
  if (instruction == nullptr || llvm::any_of(facts.sources, is_written)) return first.str();
  for (llvm::StringRef name = first; !name.empty() && llvm::isDigit(name.back());) {
    name = name.drop_back();
    if (instruction->getFunction()->getValueSymbolTable()->lookup(name) != nullptr) return name.str();
  }
  return first.str();
}

PointerOrigins::PointerOrigins(llvm::Module& module, emu::ProgramFacts& facts)
    : module_(module), facts_(facts) {
  unknown_ = origin_from([&](int) { return llvm::IRBuilder<>(module.getContext()).getInt32(0); });
  std::vector<llvm::Function*> called;
  for (llvm::Function& function : llvm::make_filter_range(module, is_only_called))
    called.push_back(&function);
  for (llvm::Function* function : called) add_parameters(*function);
  for (llvm::Function& function : module) {
    if (!function.isDeclaration()) shadow_pointer_variables(function);
  }
}

void PointerOrigins::add_parameters(llvm::Function& function) {
  llvm::SmallVector<llvm::Type*> types(function.getFunctionType()->params());
  const size_t own = types.size();
  types.append(unknown_.parts().size() * llvm::count_if(types, has_origin), unknown_.array->getType());
  if (types.size() == own) return;
  llvm::Function* wider =
      llvm::Function::Create(llvm::FunctionType::get(function.getReturnType(), types, false),
                             function.getLinkage(), function.getAddressSpace());
  module_.getFunctionList().insert(function.getIterator(), wider);
  wider->copyAttributesFrom(&function);
  wider->copyMetadata(&function, 0);
  wider->takeName(&function);
  wider->splice(wider->begin(), &function);
  llvm::Argument* further = wider->getArg(own);
  for (auto [parameter, replacement] : llvm::zip(function.args(), wider->args())) {
    parameter.replaceAllUsesWith(&replacement);
    replacement.takeName(&parameter);
    if (has_origin(parameter.getType())) known_[&replacement] = origin_from([&](int) { return further++; });
  }
  for (llvm::User* user : llvm::make_early_inc_range(function.users())) {
    auto* call = llvm::cast<llvm::CallInst>(user);
    llvm::SmallVector<llvm::Value*> arguments(call->args());
    arguments.resize(types.size(), unknown_.array);
    llvm::CallInst* replacement = llvm::IRBuilder<>(call).CreateCall(wider, arguments);
    replacement->setAttributes(call->getAttributes());
    replacement->setCallingConv(call->getCallingConv());
    call->replaceAllUsesWith(replacement);
    call->eraseFromParent();
    calls_.emplace_back(replacement, own);
  }
  function.eraseFromParent();
}

void PointerOrigins::shadow_pointer_variables(llvm::Function& function) {
  for (llvm::Instruction& instruction : function.getEntryBlock()) {
    auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
    if (variable == nullptr || !has_origin(variable->getAllocatedType()) ||
        !llvm::isAllocaPromotable(variable))
      continue;
    const auto is_other_type = [&](const llvm::User* user) {
      return llvm::isa<llvm::LoadInst, llvm::StoreInst>(user) &&
             llvm::getLoadStoreType(user) != variable->getAllocatedType();
    };
    if (llvm::any_of(variable->users(), is_other_type)) continue;
    llvm::IRBuilder<> builder(variable);
    shadows_[variable] =
        origin_from([&](int) { return builder.CreateAlloca(builder.getInt32Ty(), kPrivate); });
    for (llvm::User* user : variable->users()) {
      if (auto* store = llvm::dyn_cast<llvm::StoreInst>(user)) pointer_stores_.push_back(store);
    }
  }
}

Origin PointerOrigins::start_of(const llvm::Value& variable, uint64_t size, uint32_t argument) {
  if (size > INT32_MAX) return unknown_;
  facts_.arrays.push_back(
      {name_in_source(variable, facts_), source_space_of(variable), static_cast<uint32_t>(size), argument});
  llvm::IRBuilder<> builder(module_.getContext());
  return {builder.getInt32(facts_.arrays.size()), builder.getInt32(0), builder.getInt32(size)};
}

Origin PointerOrigins::after_step(llvm::GEPOperator& step) {
  Origin origin = of(step.getPointerOperand());
  if (is_unknown(origin)) return origin;
  llvm::IRBuilder<> builder(module_.getContext());
  if (auto* instruction = llvm::dyn_cast<llvm::Instruction>(&step)) {
    builder.SetInsertPoint(instruction);
  } else if (!step.hasAllConstantIndices()) {
    return unknown_;
  }
  llvm::Value* distance =
      llvm::emitGEPOffset(&builder, module_.getDataLayout(), &step, /*NoAssumptions=*/true);
  origin.offset = builder.CreateAdd(origin.offset, builder.CreateTrunc(distance, builder.getInt32Ty()));
  return origin;
}

Origin PointerOrigins::after_join(llvm::PHINode& join) {
  llvm::IRBuilder<> builder(&join);
  // Known before its inputs are, since a loop may lead back here.
  const Origin origin = known_[&join] =
      origin_from([&](int) { return builder.CreatePHI(builder.getInt32Ty(), 2); });
  for (unsigned way = 0; way < join.getNumIncomingValues(); ++way) {
    for (const auto& [part, incoming] : llvm::zip(origin.parts(), of(join.getIncomingValue(way)).parts()))
      llvm::cast<llvm::PHINode>(part)->addIncoming(incoming, join.getIncomingBlock(way));
  }
  return origin;
}

Origin PointerOrigins::derive(llvm::Value* pointer) {
  const llvm::DataLayout& layout = module_.getDataLayout();
  if (const auto* variable = llvm::dyn_cast<llvm::AllocaInst>(pointer);
      variable != nullptr && variable->isStaticAlloca())
    return start_of(*variable, *variable->getAllocationSize(layout));
  if (const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(pointer);
      variable != nullptr && !variable->isDeclaration())
    return start_of(*variable, layout.getTypeAllocSize(variable->getValueType()));
  if (const auto* argument = llvm::dyn_cast<llvm::Argument>(pointer)) {
    const bool is_local =
        is_kernel(*argument->getParent()) && source_space_of(*argument) == emu::SourceSpace::local;
    return is_local ? start_of(*argument, 0, argument->getArgNo()) : unknown_;
  }
  if (auto* step = llvm::dyn_cast<llvm::GEPOperator>(pointer)) return after_step(*step);
  if (auto* cast = llvm::dyn_cast<llvm::AddrSpaceCastOperator>(pointer)) return of(cast->getPointerOperand());
  if (auto* join = llvm::dyn_cast<llvm::PHINode>(pointer)) return after_join(*join);
  if (auto* choice = llvm::dyn_cast<llvm::SelectInst>(pointer)) {
    const auto yes = of(choice->getTrueValue()).parts();
    const auto no = of(choice->getFalseValue()).parts();
    llvm::IRBuilder<> builder(choice);
    return origin_from(
        [&](int part) { return builder.CreateSelect(choice->getCondition(), yes[part], no[part]); });
  }
  auto* load = llvm::dyn_cast<llvm::LoadInst>(pointer);
  if (load == nullptr || !shadows_.contains(load->getPointerOperand())) return unknown_;
  llvm::IRBuilder<> builder(load);
  const auto shadows = shadows_[load->getPointerOperand()].parts();
  return origin_from([&](int part) { return builder.CreateLoad(builder.getInt32Ty(), shadows[part]); });
}

Origin PointerOrigins::of(llvm::Value* pointer) {
  if (const auto found = known_.find(pointer); found != known_.end()) return found->second;
  const Origin origin = derive(pointer);
  return known_[pointer] = origin;
}

void PointerOrigins::finish() {
  for (const auto& [call, own] : calls_) {
    for (unsigned index = 0, further = own; index < own; ++index) {
      if (!has_origin(call->getArgOperand(index)->getType())) continue;
      for (llvm::Value* part : of(call->getArgOperand(index)).parts()) call->setArgOperand(further++, part);
    }
  }
  for (llvm::StoreInst* store : pointer_stores_) {
    for (const auto& [part, shadow] :
         llvm::zip(of(store->getValueOperand()).parts(), shadows_[store->getPointerOperand()].parts()))
      llvm::IRBuilder<>(store).CreateStore(part, shadow);
  }
  // Here, since nothing else would do it for -O0.
  for (llvm::Function& function : module_) {
    if (function.isDeclaration()) continue;
    std::vector<llvm::AllocaInst*> shadows;
    for (llvm::Instruction& variable : function.getEntryBlock()) {
      if (!shadows_.contains(&variable)) continue;
      for (llvm::Value* shadow : shadows_[&variable].parts())
        shadows.push_back(llvm::cast<llvm::AllocaInst>(shadow));
    }
    llvm::DominatorTree dominators(function);
    llvm::PromoteMemToReg(shadows, dominators);
  }
}

}  // namespace gcn::compiler
