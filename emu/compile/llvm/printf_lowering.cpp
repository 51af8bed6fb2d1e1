#include "emu/compile/llvm/printf_lowering.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "emu/compile/llvm/address_spaces.hpp"
#include "emu/compile/printf_format.hpp"

namespace gcn::compiler {
namespace {

using emu::PrintfArgument;

constexpr llvm::Align kRecordAlignment = llvm::Align::Constant<4>();

struct StoredArgument {
  PrintfArgument kind;
  llvm::Value* value;
  /// In bytes, without the padding.
  llvm::Value* size;
};

class PrintfCall {
 public:
  explicit PrintfCall(llvm::CallInst& call) : call_(call), builder_(&call) {}

  void lower() {
    llvm::StringRef known_format;
    llvm::getConstantStringInfo(call_.getArgOperand(0), known_format);
    std::string_view format = known_format;
    std::string ignored;
    std::vector<StoredArgument> arguments;
    llvm::Value* size = builder_.getInt32(sizeof(emu::PrintfRecord));
    for (llvm::Value* value : llvm::drop_begin(call_.args())) {
      arguments.push_back(describe(value, emu::take_printf_conversion(format, ignored)));
      size = builder_.CreateAdd(size, room_for(arguments.back()));
    }

    llvm::Value* buffer = find_buffer();
    llvm::Value* wide_size = builder_.CreateZExt(size, builder_.getInt64Ty());
    llvm::Value* start = builder_.CreateAtomicRMW(llvm::AtomicRMWInst::Add, buffer, wide_size, llvm::Align(8),
                                                  llvm::AtomicOrdering::Monotonic,
                                                  call_.getContext().getOrInsertSyncScopeID("agent-one-as"));
    llvm::Value* capacity =
        builder_.CreateLoad(builder_.getInt64Ty(), at(buffer, offsetof(emu::PrintfBufferHeader, capacity)));
    llvm::Value* fits = builder_.CreateICmpULE(builder_.CreateAdd(start, wide_size), capacity);
    call_.replaceAllUsesWith(builder_.CreateSelect(fits, builder_.getInt32(0), builder_.getInt32(~0U)));

    continue_at(llvm::SplitBlockAndInsertIfThen(fits, &call_, false));
    write_record(builder_.CreatePtrAdd(at(buffer, sizeof(emu::PrintfBufferHeader)), start), size, arguments);
    call_.eraseFromParent();
  }

 private:
  void continue_at(llvm::Instruction* instruction) {
    builder_.SetInsertPoint(instruction);
    builder_.SetCurrentDebugLocation(call_.getDebugLoc());
  }
  llvm::Value* at(llvm::Value* base, uint32_t offset) {
    return builder_.CreatePtrAdd(base, builder_.getInt32(offset));
  }
  void store(llvm::Value* value, llvm::Value* to) {
    builder_.CreateAlignedStore(value, to, kRecordAlignment);
  }

  llvm::Value* room_for(const StoredArgument& argument) {
    return builder_.CreateAnd(builder_.CreateAdd(argument.size, builder_.getInt32(4 + 3)), ~3U);
  }

  StoredArgument describe(llvm::Value* value, const std::optional<emu::PrintfConversion>& conversion) {
    if (!value->getType()->isPointerTy()) {
      const uint64_t size = call_.getDataLayout().getTypeAllocSize(value->getType());
      return {PrintfArgument::number, value, builder_.getInt32(size)};
    }
    if (conversion && conversion->letter == 's' && value->getType()->getPointerAddressSpace() != kConstant)
      return {PrintfArgument::text, value, length_of(value, conversion->precision.value_or(UINT32_MAX))};
    return {PrintfArgument::address, builder_.CreatePtrToInt(value, builder_.getInt64Ty()),
            builder_.getInt32(8)};
  }

  /// Adds a loop that is strnlen.
  llvm::Value* length_of(llvm::Value* text, uint32_t most) {
    llvm::BasicBlock* before = call_.getParent();
    llvm::BasicBlock* count = before->splitBasicBlock(&call_);
    llvm::BasicBlock* look = count->splitBasicBlock(&call_);
    llvm::BasicBlock* after = look->splitBasicBlock(&call_);
    count->getTerminator()->eraseFromParent();
    look->getTerminator()->eraseFromParent();

    builder_.SetInsertPoint(count);
    llvm::PHINode* length = builder_.CreatePHI(builder_.getInt32Ty(), 2);
    length->addIncoming(builder_.getInt32(0), before);
    builder_.CreateCondBr(builder_.CreateICmpULT(length, builder_.getInt32(most)), look, after);
    builder_.SetInsertPoint(look);
    llvm::Value* byte = builder_.CreateLoad(builder_.getInt8Ty(), builder_.CreatePtrAdd(text, length));
    length->addIncoming(builder_.CreateAdd(length, builder_.getInt32(1)), look);
    builder_.CreateCondBr(builder_.CreateIsNotNull(byte), count, after);
    continue_at(&call_);
    return length;
  }

  /// It is a hidden argument, whose place depends on the version of the code object.
  llvm::Value* find_buffer() {
    constexpr uint32_t kOffsetInV4 = 24, kOffsetFromV5 = 72;
    llvm::Module& module = *call_.getModule();
    llvm::Value* version_switch = module.getOrInsertGlobal("__oclc_ABI_version", builder_.getInt32Ty(), [&] {
      return new llvm::GlobalVariable(module, builder_.getInt32Ty(), true, llvm::GlobalValue::ExternalLinkage,
                                      nullptr, "__oclc_ABI_version", nullptr,
                                      llvm::GlobalValue::NotThreadLocal, kConstant);
    });
    llvm::Value* is_v4 = builder_.CreateICmpULT(builder_.CreateLoad(builder_.getInt32Ty(), version_switch),
                                                builder_.getInt32(500));
    llvm::Value* offset =
        builder_.CreateSelect(is_v4, builder_.getInt32(kOffsetInV4), builder_.getInt32(kOffsetFromV5));
    llvm::Value* hidden = builder_.CreateIntrinsic(llvm::Intrinsic::amdgcn_implicitarg_ptr, {});
    return builder_.CreateLoad(builder_.getPtrTy(kGlobal), builder_.CreatePtrAdd(hidden, offset));
  }

  void write_record(llvm::Value* record, llvm::Value* size, const std::vector<StoredArgument>& arguments) {
    store(size, record);
    uint32_t offset = offsetof(emu::PrintfRecord, workgroup);
    for (const auto id : {llvm::Intrinsic::amdgcn_workgroup_id_x, llvm::Intrinsic::amdgcn_workgroup_id_y,
                          llvm::Intrinsic::amdgcn_workgroup_id_z}) {
      store(builder_.CreateIntrinsic(id, {}), at(record, offset));
      offset += sizeof(uint32_t);
    }
    llvm::Value* next = at(record, sizeof(emu::PrintfRecord));
    for (const StoredArgument& argument : arguments) {
      store(builder_.CreateOr(argument.size, static_cast<uint32_t>(argument.kind) << emu::kPrintfKindShift),
            next);
      if (argument.kind == PrintfArgument::text) {
        builder_.CreateMemCpy(at(next, 4), llvm::Align(1), argument.value, llvm::Align(1), argument.size);
      } else {
        store(argument.value, at(next, 4));
      }
      next = builder_.CreatePtrAdd(next, room_for(argument));
    }
    store(builder_.CreatePtrToInt(call_.getArgOperand(0), builder_.getInt64Ty()),
          at(record, offsetof(emu::PrintfRecord, format)));
  }

  llvm::CallInst& call_;
  llvm::IRBuilder<> builder_;
};

}  // namespace

void lower_printf(llvm::Module& module) {
  llvm::Function* function = module.getFunction("printf");
  if (function == nullptr || !function->isDeclaration()) return;
  for (llvm::User* user : llvm::make_early_inc_range(function->users()))
    PrintfCall(llvm::cast<llvm::CallInst>(*user)).lower();
  function->eraseFromParent();
  // With an entry here, the back end gives kernels the hidden argument.
  llvm::LLVMContext& context = module.getContext();
  module.getOrInsertNamedMetadata("llvm.printf.fmts")
      ->addOperand(llvm::MDNode::get(context, llvm::MDString::get(context, emu::kPrintfRecordsEntry)));
}

}  // namespace gcn::compiler
