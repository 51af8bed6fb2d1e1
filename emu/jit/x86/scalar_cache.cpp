#include "emu/jit/x86/scalar_cache.hpp"

#include <algorithm>

namespace gcn::emu::jit {

asmjit::Operand ScalarCache::read(unsigned first, unsigned dwords) const {
  for (size_t index = 0; index < copies_.size(); ++index) {
    if (!copies_[index] || copies_[index]->first != first || copies_[index]->dwords < dwords) continue;
    return dwords == 2 ? x86::Gp(kRegisters[index]) : x86::Gp(kRegisters[index].r32());
  }
  return first == kScc ? scc_field() : scalar_register(first, dwords);
}

void ScalarCache::write(unsigned first, const x86::Gp& value) {
  if (first == kScc) {
    a_.mov(scc_field(), value.r8());
  } else {
    a_.mov(scalar_register(first, value.size() / sizeof(uint32_t)), value);
  }
  remember(first, value);
}

void ScalarCache::remember(unsigned first, const x86::Gp& value) {
  const unsigned dwords = value.size() / sizeof(uint32_t);
  for (unsigned index = first; index < first + dwords; ++index) written_as_dwords_[index] = dwords == 1;
  for (std::optional<Copy>& copy : copies_) {
    if (copy && copy->first < first + dwords && first < copy->first + copy->dwords) copy.reset();
  }
  const auto free = std::ranges::find_if(copies_, [](const std::optional<Copy>& copy) { return !copy; });
  const size_t index = free != copies_.end() ? free - copies_.begin() : writes_++ % copies_.size();
  copies_[index] = {first, dwords};
  a_.mov(kRegisters[index].cloneAs(value), value);
}

}  // namespace gcn::emu::jit
