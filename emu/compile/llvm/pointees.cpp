#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/DerivedTypes.h>

#include "emu/compile/llvm/kernels.hpp"
#include "emu/compile/llvm/source_facts.hpp"

namespace gcn::compiler {
namespace {

using emu::NamedPointee;

constexpr uint64_t kLargestLayout = 1 << 16;

std::string layout_of(const llvm::DataLayout& sizes, llvm::Type* type) {
  auto* structure = llvm::dyn_cast<llvm::StructType>(type);
  std::string layout;
  // Where an alignment was asked for, clang fills the gap with an array of bytes.
  if ((structure != nullptr && structure->getName().starts_with("union.")) ||
      (type->isArrayTy() && type->getArrayElementType()->isIntegerTy(8))) {
    layout.assign(sizes.getTypeAllocSize(type), NamedPointee::kEither);
  } else if (type->isArrayTy()) {
    const std::string element = layout_of(sizes, type->getArrayElementType());
    for (uint64_t index = 0; index < type->getArrayNumElements(); ++index) layout += element;
  } else if (structure != nullptr) {
    for (unsigned index = 0; index < structure->getNumElements(); ++index) {
      layout.resize(sizes.getStructLayout(structure)->getElementOffset(index), NamedPointee::kPadding);
      layout += layout_of(sizes, structure->getElementType(index));
    }
  } else {
    layout.assign(sizes.getTypeStoreSize(type), NamedPointee::kValue);
  }
  layout.resize(sizes.getTypeAllocSize(type), NamedPointee::kPadding);
  return layout;
}

/// `base` is as clang gives it: "struct node*", "Node*" or "float __attribute__((ext_vector_type(4)))*".
NamedPointee describe_pointee(const llvm::Module& module, llvm::StringRef name, llvm::StringRef base) {
  base.consume_front("struct ");
  const std::string word = base.substr(0, base.find_first_of(" *")).str();
  llvm::StructType* structure = llvm::StructType::getTypeByName(module.getContext(), "struct." + word);
  if (structure != nullptr && structure->isSized()) {
    const bool is_small = module.getDataLayout().getTypeAllocSize(structure) <= kLargestLayout;
    return {name.str(), word + '*', is_small ? layout_of(module.getDataLayout(), structure) : ""};
  }
  return {name.str(), word + base.split("ext_vector_type(").second.take_while(llvm::isDigit).str() + '*', ""};
}

}  // namespace

void find_pointees(const llvm::Module& module, emu::ProgramFacts& facts) {
  for (const llvm::Function& kernel : llvm::make_filter_range(module, is_kernel)) {
    const llvm::MDNode* names = kernel.getMetadata("kernel_arg_type");
    const llvm::MDNode* bases = kernel.getMetadata("kernel_arg_base_type");
    if (names == nullptr || bases == nullptr) continue;
    for (const auto& [name_node, base_node] : llvm::zip(names->operands(), bases->operands())) {
      const llvm::StringRef name = llvm::cast<llvm::MDString>(name_node)->getString();
      if (!name.ends_with('*') || facts.find_pointee(name) != nullptr) continue;
      NamedPointee pointee =
          describe_pointee(module, name, llvm::cast<llvm::MDString>(base_node)->getString());
      if (pointee.base != pointee.name || !pointee.layout.empty())
        facts.pointees.push_back(std::move(pointee));
    }
  }
}

}  // namespace gcn::compiler
