#include "emu/jit/x86/address_emitter.hpp"

namespace gcn::emu::jit {

void emit_sum(x86::Assembler& a, const PendingSum& sum, int64_t further) {
  for (const x86::Mem& term : sum.registers) {
    if (term.size() == sizeof(uint64_t)) {
      a.add(x86::rax, term);
    } else {
      a.mov(kSumScratch.r32(), term);
      a.add(x86::rax, kSumScratch);
    }
  }
  int64_t constant = further;
  if (!sum.wraps_as_dword) {
    constant += sum.constant;
  } else if (sum.constant != 0 || !sum.registers.empty()) {
    a.add(x86::eax, static_cast<int32_t>(sum.constant));
  }
  if (constant != static_cast<int32_t>(constant)) {
    a.mov(kSumScratch, constant);
    a.add(x86::rax, kSumScratch);
  } else if (constant != 0) {
    a.add(x86::rax, constant);
  }
}

void emit_test_of_descriptor(x86::Assembler& a, const LaneAddressing& addressing,
                             const asmjit::Label& otherwise) {
  if (!addressing.has_descriptor()) return;
  for (const DescriptorTest& test : kLinearDescriptor) {
    a.test(scalar_register(addressing.base + test.dword, 1), test.bits);
    a.j(test.any_set ? x86::CondCode::kZero : x86::CondCode::kNotZero, otherwise);
  }
}

}  // namespace gcn::emu::jit
