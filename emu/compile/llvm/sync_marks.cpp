#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>

#include <bit>
#include <set>

#include "emu/compile/llvm/address_spaces.hpp"
#include "emu/compile/llvm/kernels.hpp"
#include "emu/compile/llvm/source_marks.hpp"

namespace gcn::compiler {
namespace {

using emu::MarkKind;
using emu::MemoryOrder;

constexpr uint32_t kBothFences = emu::kLocalFence | emu::kGlobalFence;

bool has_visible_effect(const llvm::Instruction& instruction) {
  if (const auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction))
    return store->getPointerAddressSpace() != kPrivate;
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  return instruction.mayWriteToMemory() && !instruction.isLifetimeStartOrEnd() &&
         (call == nullptr || !call->isInlineAsm());
}

/// Whether a work-item can end without this instruction, and without anything that others do after it.
bool may_be_left_early(const llvm::Instruction& instruction, std::set<const llvm::Function*> seen = {}) {
  const llvm::Function& function = *instruction.getFunction();
  if (!seen.insert(&function).second) return false;
  if (!is_kernel(function)) {
    return llvm::any_of(function.users(), [&](const llvm::User* user) {
      return llvm::isa<llvm::CallInst>(user) && may_be_left_early(llvm::cast<llvm::Instruction>(*user), seen);
    });
  }
  if (instruction.getParent()->isEntryBlock()) return false;
  llvm::df_iterator_default_set<const llvm::BasicBlock*> closed;
  for (const llvm::BasicBlock* later : llvm::depth_first(instruction.getParent())) {
    if (llvm::any_of(*later, has_visible_effect)) closed.insert(later);
  }
  return llvm::any_of(
      llvm::depth_first_ext(&function.getEntryBlock(), closed),
      [](const llvm::BasicBlock* block) { return llvm::isa<llvm::ReturnInst>(block->getTerminator()); });
}

MemoryOrder order_of(llvm::AtomicOrdering ordering) {
  if (llvm::isAcquireOrStronger(ordering))
    return llvm::isReleaseOrStronger(ordering) ? MemoryOrder::acquire_release : MemoryOrder::acquire;
  return llvm::isReleaseOrStronger(ordering) ? MemoryOrder::release : MemoryOrder::relaxed;
}

MemoryOrder order_of(const llvm::Instruction& atomic) {
  if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(&atomic)) return order_of(load->getOrdering());
  if (const auto* store = llvm::dyn_cast<llvm::StoreInst>(&atomic)) return order_of(store->getOrdering());
  if (const auto* update = llvm::dyn_cast<llvm::AtomicRMWInst>(&atomic))
    return order_of(update->getOrdering());
  return order_of(llvm::cast<llvm::AtomicCmpXchgInst>(atomic).getMergedOrdering());
}

/// OpenCL 1.2's atomics are relaxed. Those of 2.0 take an atomic type, and are sequential unless they say
/// otherwise.
MemoryOrder order_of_call(const llvm::CallInst& call, llvm::StringRef name) {
  const llvm::StringRef mangled = call.getCalledFunction()->getName();
  if (!mangled.contains("_Atomic")) return MemoryOrder::relaxed;
  if (!name.ends_with("_explicit")) return MemoryOrder::sequential;
  const unsigned later_arguments =
      (mangled.contains("memory_scope") ? 1 : 0) + (name.contains("compare_exchange") ? 1 : 0);
  const auto* order =
      llvm::dyn_cast<llvm::ConstantInt>(call.getArgOperand(call.arg_size() - 1 - later_arguments));
  return order != nullptr ? static_cast<MemoryOrder>(order->getZExtValue()) : MemoryOrder::sequential;
}

class SyncMarker {
 public:
  SyncMarker(llvm::Instruction& instruction, MarkTable& table)
      : at_(instruction), table_(table), builder_(&instruction) {}

  void visit() {
    if (const llvm::StringRef callee = library_callee(at_); !callee.empty()) return visit_call(callee);
    const auto* intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(&at_);
    const llvm::Intrinsic::ID id =
        intrinsic != nullptr ? intrinsic->getIntrinsicID() : llvm::Intrinsic::not_intrinsic;
    if (id == llvm::Intrinsic::amdgcn_s_barrier) return mark_fence(MarkKind::barrier);
    if (id == llvm::Intrinsic::amdgcn_wave_barrier) return mark_fence(MarkKind::sub_group_barrier);
    if (llvm::isa<llvm::FenceInst>(at_)) return mark_fence(MarkKind::fence);
    if (at_.isAtomic()) return enclose_atomic(order_of(at_));
    const llvm::Value* pointer = llvm::getLoadStorePointerOperand(&at_);
    const unsigned space = pointer != nullptr ? pointer->getType()->getPointerAddressSpace() : kGeneric;
    if (at_.isVolatile() && space != kPrivate) return enclose(MarkKind::volatile_access);
    // A load from local memory cannot fault, so the optimiser would also make it where the source does not.
    if (pointer != nullptr && (space == kLocal || space == kGeneric)) MarkTable::add_obstacle(builder_);
  }

 private:
  void visit_call(llvm::StringRef name) {
    if (name == "barrier" || name == "work_group_barrier")
      return mark_fence(MarkKind::barrier, at_.getOperand(0));
    if (name == "sub_group_barrier") return mark_fence(MarkKind::sub_group_barrier, at_.getOperand(0));
    if (name.ends_with("mem_fence") || name == "atomic_work_item_fence")
      return mark_fence(MarkKind::fence, at_.getOperand(0));
    if (name == "wait_group_events") return mark_wait();
    if (const std::optional<AsyncCopy> copy = AsyncCopy::of(at_)) return mark_copy(*copy);
    if (is_atomic_function(name) && name != "atomic_init")
      return enclose_atomic(order_of_call(llvm::cast<llvm::CallInst>(at_), name));
    if (!name.starts_with("work_group_")) return;
    // All must reach these too. The library exchanges their values through local memory of its own.
    mark_fence(MarkKind::barrier);
    enclose(MarkKind::volatile_access);
  }

  void mark_fence(MarkKind kind, llvm::Value* flags = nullptr) {
    table_.add(builder_,
               {.kind = kind, .may_be_left_early = kind == MarkKind::barrier && may_be_left_early(at_)},
               {flags != nullptr ? flags : builder_.getInt32(kBothFences)});
  }

  void enclose_atomic(MemoryOrder order) {
    enclose(MarkKind::atomic, {builder_.getInt32(static_cast<uint32_t>(order))});
  }

  void enclose(MarkKind kind, llvm::ArrayRef<llvm::Value*> operands = {}) {
    table_.add(builder_, {.kind = kind}, operands);
    builder_.SetInsertPoint(at_.getNextNode());
    builder_.SetCurrentDebugLocation(at_.getDebugLoc());
    table_.add(builder_, {.kind = MarkKind::end});
  }

  llvm::Value* low_dword(llvm::Value* value) {
    return value->getType()->isPointerTy() ? builder_.CreatePtrToInt(value, builder_.getInt32Ty())
                                           : builder_.CreateTrunc(value, builder_.getInt32Ty());
  }

  // The library copies at once, and gives back the event that it got. A new one here is the wave's clock.
  void mark_copy(const AsyncCopy& copy) {
    auto& call = llvm::cast<llvm::CallInst>(at_);
    llvm::Value* given = low_dword(call.getArgOperand(call.arg_size() - 1));
    llvm::Value* clock = low_dword(builder_.CreateIntrinsic(llvm::Intrinsic::readcyclecounter, {}));
    llvm::Value* event =
        builder_.CreateSelect(builder_.CreateIsNull(given), builder_.CreateOr(clock, emu::kEventBit), given);
    call.replaceAllUsesWith(builder_.CreateIntToPtr(event, call.getType()));
    llvm::Value* global = builder_.CreatePtrToInt(copy.global, builder_.getInt64Ty());
    table_.add(builder_,
               {.kind = MarkKind::copy,
                .size = copy.element_size,
                .is_store = copy.is_to_global,
                .may_be_left_early = may_be_left_early(at_)},
               {low_dword(copy.local), low_dword(global), low_dword(builder_.CreateLShr(global, 32)),
                low_dword(copy.count), copy.stride != nullptr ? low_dword(copy.stride) : builder_.getInt32(1),
                event});
    enclose(MarkKind::copy_access);
    shift_copy(call, copy);
  }

  // The library has work-item n copy element n, which hides a race with what that work-item does itself. So
  // the first element gets a call of its own, and each other one is copied by the neighbour.
  void shift_copy(llvm::CallInst& call, const AsyncCopy& copy) {
    builder_.SetInsertPoint(&call);
    llvm::Value* first = builder_.CreateZExt(builder_.CreateIsNotNull(copy.count), copy.count->getType());
    builder_.Insert(call.clone())->setOperand(2, first);
    call.setArgOperand(2, builder_.CreateSub(copy.count, first));
    llvm::Type* element = llvm::ArrayType::get(builder_.getInt8Ty(), copy.element_size);
    call.setArgOperand(copy.is_to_global ? 1 : 0, builder_.CreateGEP(element, copy.local, first));
    call.setArgOperand(
        copy.is_to_global ? 0 : 1,
        builder_.CreateGEP(element, copy.global, copy.stride != nullptr ? copy.stride : first));
  }

  /// A pointer, whose width depends on the version of the language.
  llvm::Type* event_type() const {
    for (const llvm::Function& function : *at_.getModule()) {
      if (source_name(function).starts_with("async_work_group_")) return function.getReturnType();
    }
    return at_.getOperand(1)->getType();
  }

  void mark_wait() {
    constexpr uint64_t kMostEvents = 32;
    const auto* count = llvm::dyn_cast<llvm::ConstantInt>(at_.getOperand(0));
    if (count == nullptr || count->getZExtValue() > kMostEvents) {
      table_.add(builder_, {.kind = MarkKind::awaited_event});
    } else {
      for (uint64_t index = 0; index < count->getZExtValue(); ++index) {
        llvm::Value* place = builder_.CreateConstGEP1_64(event_type(), at_.getOperand(1), index);
        table_.add(builder_, {.kind = MarkKind::awaited_event},
                   {low_dword(builder_.CreateLoad(event_type(), place))});
      }
    }
    table_.add(builder_, {.kind = MarkKind::wait, .may_be_left_early = may_be_left_early(at_)});
  }

  llvm::Instruction& at_;
  MarkTable& table_;
  llvm::IRBuilder<> builder_;
};

/// Pointers have no types in IR, so it is read from the name: "f(unsigned int vector[4] AS3*, ...)".
uint32_t first_pointee_size(const llvm::Function& function) {
  const std::string signature = llvm::demangle(function.getName());
  llvm::StringRef type = llvm::StringRef(signature).split('(').second.split(',').first;
  type.consume_front("unsigned ");
  uint32_t components = 1;
  type.split("vector[").second.consumeInteger(10, components);
  const uint32_t scalar = llvm::StringSwitch<uint32_t>(type.split(' ').first)
                              .Case("char", 1)
                              .Case("short", 2)
                              .Case("half", 2)
                              .Case("long", 8)
                              .Case("double", 8)
                              .Default(4);
  return scalar * std::bit_ceil(components);
}

}  // namespace

std::optional<AsyncCopy> AsyncCopy::of(llvm::Instruction& instruction) {
  const llvm::StringRef name = library_callee(instruction);
  if (!name.starts_with("async_work_group_")) return std::nullopt;
  const bool is_to_global = instruction.getOperand(0)->getType()->getPointerAddressSpace() == kGlobal;
  return AsyncCopy{
      .local = instruction.getOperand(is_to_global ? 1 : 0),
      .global = instruction.getOperand(is_to_global ? 0 : 1),
      .is_to_global = is_to_global,
      .element_size = first_pointee_size(*llvm::cast<llvm::CallInst>(instruction).getCalledFunction()),
      .count = instruction.getOperand(2),
      .stride = name.contains("strided") ? instruction.getOperand(3) : nullptr};
}

void mark_synchronisation(llvm::Module& module, MarkTable& table) {
  for (llvm::Instruction* instruction : instructions_of(module)) SyncMarker(*instruction, table).visit();
}

}  // namespace gcn::compiler
