#include "isa/codec/instruction_set.hpp"

#include <atomic>
#include <mutex>

namespace gcn::isa {

const InstructionSet& InstructionSet::of(const Target& target) {
  // Never freed: threads of an OpenCL program may still decode while it exits.
  static std::array<std::atomic<const InstructionSet*>, 256> by_elf_mach;
  static std::mutex building;
  std::atomic<const InstructionSet*>& set = by_elf_mach[target.elf_mach];
  if (!set) {
    const std::scoped_lock lock(building);
    if (!set) set = new InstructionSet(target);
  }
  return *set;
}

InstructionSet::InstructionSet(const Target& target) {
  variants_.reserve(2 * kOpCount);
  by_mnemonic_.reserve(kOpCount);
  for (const Operation& operation : all_operations()) {
    if (operation.exists_on(target)) add(target, operation);
    first_of_op_[static_cast<size_t>(operation.op) + 1] = variants_.size();
  }
  for (const Variant& variant : variants_) {
    // SDWA and DPP have no opcodes of their own.
    if (variant.encoding == Encoding::sdwa || variant.encoding == Encoding::dpp) continue;
    auto& by_opcode = by_opcode_[static_cast<size_t>(variant.encoding)];
    if (by_opcode.size() <= variant.opcode) by_opcode.resize(variant.opcode + 1);
    by_opcode[variant.opcode] = &variant;
  }
}

void InstructionSet::add(const Target& target, const Operation& operation) {
  const Form& form = operation.form(target);
  variants_.push_back(make_variant(target, operation, form.encoding));
  for (Encoding derived : {Encoding::vop3, Encoding::sdwa, Encoding::dpp}) {
    if (derived == form.encoding || !has_encoding(target, operation, derived)) continue;
    variants_.push_back(make_variant(target, operation, derived));
  }
  by_mnemonic_[form.mnemonic] = &operation;
  if (operation.alias_generations >> static_cast<int>(target.generation) & 1)
    by_mnemonic_[operation.alias] = &operation;
}

}  // namespace gcn::isa
