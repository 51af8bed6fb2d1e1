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

InstructionSet::InstructionSet(const Target& target) : target_(target) {
  variants_.reserve(2 * kOpCount);
  for (const Operation& operation : all_operations()) {
    if (operation.exists_on(target)) add(operation);
    first_of_op_[static_cast<size_t>(operation.op) + 1] = variants_.size();
  }
  for (const Variant& variant : variants_) {
    // SDWA and DPP have no opcodes of their own.
    if (variant.encoding == Encoding::sdwa || variant.encoding == Encoding::dpp) continue;
    if (variant.operation->has(Slot::scale_a)) {
      scaled_.push_back(&variant);
      continue;
    }
    auto& by_opcode = by_opcode_[static_cast<size_t>(variant.encoding)];
    if (by_opcode.size() <= variant.opcode) by_opcode.resize(variant.opcode + 1);
    by_opcode[variant.opcode] = &variant;
  }
}

void InstructionSet::add(const Operation& operation) {
  const Form& form = operation.form(target_);
  variants_.push_back(make_variant(target_, operation, form.encoding));
  for (Encoding derived : {Encoding::vop3, Encoding::sdwa, Encoding::dpp}) {
    if (derived == form.encoding || !has_encoding(target_, operation, derived)) continue;
    variants_.push_back(make_variant(target_, operation, derived));
  }
}

const Operation* InstructionSet::find(std::string_view mnemonic) const {
  std::call_once(are_mnemonics_indexed_, [this] { index_mnemonics(); });
  const auto found = by_mnemonic_.find(mnemonic);
  return found == by_mnemonic_.end() ? nullptr : found->second;
}

void InstructionSet::index_mnemonics() const {
  by_mnemonic_.reserve(kOpCount);
  for (const Operation& operation : all_operations()) {
    if (!operation.exists_on(target_)) continue;
    by_mnemonic_[operation.form(target_).mnemonic] = &operation;
    if (operation.alias_generations >> static_cast<int>(target_.generation) & 1)
      by_mnemonic_[operation.alias] = &operation;
    if (operation.matrix && target_.generation >= Generation::gfx942) add_older_matrix_names(operation);
  }
}

// gfx942 still takes gfx90a's names, and names in their style: v_mfma_f32_32x32x4_2b_f16 is also
// v_mfma_f32_32x32x4f16. The dense products of 8-bit floats have none.
void InstructionSet::add_older_matrix_names(const Operation& operation) const {
  const Matrix& matrix = operation.matrix;
  if (const std::string_view old = operation.forms[static_cast<size_t>(Generation::gfx90a)].mnemonic;
      !old.empty()) {
    by_mnemonic_[old] = &operation;
  }
  if (matrix.a == Element::chosen || (matrix.a <= Element::bf8 && !matrix.sparse)) return;
  const size_t shape_end = operation.name.find('_', operation.name.find('x'));
  std::string formats(operation.name.substr(matrix.blocks > 1 ? operation.name.rfind('_') : shape_end));
  std::erase(formats, '_');
  by_mnemonic_[older_names_.emplace_back(std::string(operation.name.substr(0, shape_end)) + formats)] =
      &operation;
}

const Variant* InstructionSet::scaled_twin_of(const Variant& product) const {
  for (const Variant* scaled : scaled_) {
    if (scaled->opcode == product.opcode) return scaled;
  }
  return nullptr;
}

}  // namespace gcn::isa
