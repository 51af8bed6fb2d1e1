#include "emu/compile/llvm/mark_table.hpp"

#include <fmt/format.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <llvm/Object/ObjectFile.h>

#include <map>

#include "isa/codec/registers.hpp"
#include "isa/support/bytes.hpp"

namespace gcn::compiler {
namespace {

// Before optimising, the text of a mark is this and its number. An obstacle has no number.
constexpr llvm::StringLiteral kPlaceholder = "; gcnemu mark ";
constexpr const char* kMarkSection = ".gcnemu.marks";

llvm::CallInst* call_assembly(llvm::IRBuilder<>& builder, const std::string& text, llvm::Type* result,
                              llvm::ArrayRef<llvm::Value*> arguments) {
  std::vector<llvm::Type*> types;
  std::vector<std::string_view> constraints(result->isVoidTy() ? 0 : 1, "=v");
  for (const llvm::Value* argument : arguments) {
    types.push_back(argument->getType());
    constraints.push_back(argument->getType()->isIntegerTy(64) ? "s" : "v");
  }
  llvm::CallInst* call =
      builder.CreateCall(llvm::InlineAsm::get(llvm::FunctionType::get(result, types, false), text,
                                              fmt::format("{}", fmt::join(constraints, ",")),
                                              /*hasSideEffects=*/result->isVoidTy()),
                         arguments);
  call->setDoesNotThrow();
  return call;
}

/// It writes an entry of the section: its address, its index, and the names of its registers.
std::string assembly_for(emu::MarkKind kind, size_t index, size_t registers) {
  std::string names;
  for (size_t operand = 0; operand < registers; ++operand) names += fmt::format("${} ", operand);
  return fmt::format(
      ".Lmark${{:uid}}: {}\n.pushsection {},\"\",@progbits\n.long .Lmark${{:uid}}, {}\n.asciz "
      "\"{}\"\n.popsection",
      is_label(kind) ? "" : "s_nop 0", kMarkSection, index, names);
}

/// Of "v7" or "s[4:5]".
uint32_t register_number(llvm::StringRef name) {
  if (name == "vcc") return isa::kVcc;
  if (name == "exec") return isa::kExec;
  uint32_t number = 0;
  name.ltrim("vs[").consumeInteger(10, number);
  return number;
}

/// Whether it is a mark with a condition. Those only report, and leave no state behind.
bool is_test(const llvm::CallInst& call) {
  return MarkTable::is_placeholder(call) && call.arg_size() > 0 && call.onlyAccessesInaccessibleMemory();
}

/// Unrolling repeats the test of an index that the loop does not change, and each mark slows the checker.
void drop_repeated_tests(llvm::Function& function) {
  if (function.isDeclaration()) return;
  const llvm::DominatorTree dominators(function);
  std::map<std::vector<llvm::Value*>, llvm::CallInst*> latest;
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    if (call == nullptr || !is_test(*call)) continue;
    llvm::CallInst*& earlier = latest[{call->value_op_begin(), call->value_op_end()}];
    if (earlier != nullptr && dominators.dominates(earlier, call)) {
      call->eraseFromParent();
    } else {
      earlier = call;
    }
  }
}

}  // namespace

llvm::CallInst* MarkTable::add_placeholder(llvm::IRBuilder<>& builder, emu::Mark mark, llvm::Type* result,
                                           llvm::ArrayRef<llvm::Value*> arguments) {
  mark.number = added_.size();
  added_.push_back(std::move(mark));
  return call_assembly(builder, kPlaceholder.str() + std::to_string(added_.back().number), result, arguments);
}

// It is not known to return, so the optimiser cannot reason back to it from the undefined behaviour that
// follows.
void MarkTable::add(llvm::IRBuilder<>& builder, emu::Mark mark, llvm::ArrayRef<llvm::Value*> operands,
                    llvm::Value* condition) {
  if (condition == builder.getFalse()) return;
  llvm::SmallVector<llvm::Value*> arguments{condition != nullptr ? condition : builder.getTrue()};
  llvm::append_range(arguments, operands);
  llvm::CallInst* call = add_placeholder(builder, std::move(mark), builder.getVoidTy(), arguments);
  condition != nullptr ? call->setOnlyAccessesInaccessibleMemory() : call->setConvergent();
}

llvm::Value* MarkTable::add_unset(llvm::IRBuilder<>& builder, std::string variable) {
  llvm::CallInst* call = add_placeholder(builder, {.kind = emu::MarkKind::unset, .name = std::move(variable)},
                                         builder.getInt32Ty(), {});
  call->setDoesNotAccessMemory();
  call->addFnAttr(llvm::Attribute::WillReturn);
  return call;
}

bool MarkTable::is_placeholder(const llvm::CallInst& call) {
  const auto* assembly = llvm::dyn_cast<llvm::InlineAsm>(call.getCalledOperand());
  return assembly != nullptr && assembly->getAsmString().starts_with(kPlaceholder);
}

void MarkTable::add_obstacle(llvm::IRBuilder<>& builder) {
  call_assembly(builder, kPlaceholder.str(), builder.getVoidTy(), {});
}

void MarkTable::settle(llvm::CallInst& placeholder, emu::Mark mark) {
  llvm::IRBuilder<> builder(&placeholder);
  llvm::SmallVector<llvm::Value*> in_registers;
  if (mark.kind == emu::MarkKind::unset) {
    mark.operands.push_back({.is_constant = false});
  } else {
    llvm::Value* condition = placeholder.getArgOperand(0);
    if (llvm::isa<llvm::ConstantData>(condition) && condition != builder.getTrue()) return;
    for (llvm::Value* operand : llvm::drop_begin(placeholder.args())) {
      const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(operand);
      mark.operands.push_back({llvm::isa<llvm::ConstantData>(operand),
                               constant != nullptr ? static_cast<uint32_t>(constant->getZExtValue()) : 0});
      if (!mark.operands.back().is_constant) in_registers.push_back(operand);
    }
    if (condition != builder.getTrue())
      in_registers.push_back(
          builder.CreateIntrinsic(builder.getInt64Ty(), llvm::Intrinsic::amdgcn_ballot, {condition}));
  }
  const size_t registers = in_registers.size() + (placeholder.getType()->isVoidTy() ? 0 : 1);
  llvm::CallInst* call = call_assembly(builder, assembly_for(mark.kind, settled_.size(), registers),
                                       placeholder.getType(), in_registers);
  call->setAttributes(placeholder.getAttributes());
  call->setConvergent();
  placeholder.replaceAllUsesWith(call);
  settled_.push_back(std::move(mark));
}

void MarkTable::settle(llvm::Module& module) {
  for (llvm::Function& function : module) {
    drop_repeated_tests(function);
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
      auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
      if (call == nullptr || !call->isInlineAsm()) continue;
      llvm::StringRef text = llvm::cast<llvm::InlineAsm>(call->getCalledOperand())->getAsmString();
      if (!text.consume_front(kPlaceholder)) continue;
      if (size_t number = 0; !text.getAsInteger(10, number)) settle(*call, added_.at(number));
      call->eraseFromParent();
    }
  }
}

std::vector<emu::Mark> MarkTable::read(std::span<const uint8_t> code_object) const {
  const llvm::StringRef bytes(reinterpret_cast<const char*>(code_object.data()), code_object.size());
  const auto file = llvm::cantFail(llvm::object::ObjectFile::createELFObjectFile({bytes, ""}));
  std::vector<emu::Mark> marks;
  for (const llvm::object::SectionRef& section : file->sections()) {
    if (llvm::cantFail(section.getName()) != kMarkSection) continue;
    for (llvm::StringRef rest = llvm::cantFail(section.getContents()); !rest.empty();) {
      const auto [address, index] = load_bytes<std::array<uint32_t, 2>>(rest.data());
      llvm::StringRef names;
      std::tie(names, rest) = rest.drop_front(2 * sizeof(uint32_t)).split('\0');
      emu::Mark& mark = marks.emplace_back(settled_.at(index));
      mark.address = address;
      for (emu::MarkOperand& operand : mark.operands) {
        if (operand.is_constant) continue;
        operand.value = register_number(names);
        names = names.split(' ').second;
      }
      if (!names.empty()) mark.lanes = register_number(names.trim());
    }
  }
  llvm::stable_sort(marks, [](const emu::Mark& a, const emu::Mark& b) { return a.address < b.address; });
  return marks;
}

}  // namespace gcn::compiler
