#include "asm/emit/register_tally.hpp"

#include <elf.h>

#include <algorithm>

namespace gcn::as {

void NextFree::include(const NextFree& other) {
  vgpr = std::max(vgpr, other.vgpr);
  sgpr = std::max(sgpr, other.sgpr);
  agpr = std::max(agpr, other.agpr);
}

RegisterTally::RegisterTally(SymbolTable& symbols)
    : next_free_vgpr_(symbols.predefine(".amdgcn.next_free_vgpr", 0)),
      next_free_sgpr_(symbols.predefine(".amdgcn.next_free_sgpr", 0)) {}

void RegisterTally::restart_kernel_counts(SymbolTable& symbols) {
  kernel_vgprs_ = &symbols.predefine(".kernel.vgpr_count", 0);
  kernel_sgprs_ = &symbols.predefine(".kernel.sgpr_count", 0);
}

void RegisterTally::count(std::span<const Operand> operands) {
  NextFree& registers = stretches_.back().registers;
  for (const Operand& operand : operands) {
    if (operand.kind == Operand::Kind::call) count(operand.children);
    if (operand.kind != Operand::Kind::reg) continue;
    const unsigned end = operand.reg.first + operand.reg.count;
    if (operand.reg.file == RegisterFile::agpr) registers.agpr = std::max(registers.agpr, end);
    if (operand.reg.file > RegisterFile::sgpr) continue;
    const bool is_vgpr = operand.reg.file == RegisterFile::vgpr;
    unsigned& next_free = is_vgpr ? registers.vgpr : registers.sgpr;
    next_free = std::max(next_free, end);
    for (Symbol* symbol :
         {is_vgpr ? &next_free_vgpr_ : &next_free_sgpr_, is_vgpr ? kernel_vgprs_ : kernel_sgprs_}) {
      if (symbol != nullptr && symbol->state == Symbol::State::constant)
        symbol->value = std::max<int64_t>(symbol->value, end);
    }
  }
}

NextFree RegisterTally::total() const { return by_kernel({})[nullptr]; }

std::unordered_map<const Symbol*, NextFree> RegisterTally::by_kernel(
    const std::unordered_set<const Symbol*>& kernels) const {
  std::unordered_map<const Symbol*, NextFree> counts;
  const Symbol* owner = nullptr;
  for (const Stretch& stretch : stretches_) {
    if (kernels.contains(stretch.label)) {
      owner = stretch.label;
    } else if (stretch.label != nullptr && stretch.label->type == STT_FUNC) {
      owner = nullptr;
    }
    counts[owner].include(stretch.registers);
  }
  return counts;
}

}  // namespace gcn::as
