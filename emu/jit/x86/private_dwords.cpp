#include "emu/jit/x86/private_dwords.hpp"

#include "emu/jit/helpers/access_bounds.hpp"
#include "emu/jit/x86/address_emitter.hpp"

namespace gcn::emu::jit {
namespace {

bool open_private_frame(const PrivateFrame& opened, uint32_t dwords, Wave& wave, Workspace& workspace) {
  const auto bytes =
      reinterpret_cast<uintptr_t>(InScratch::reach(opened, uint64_t{dwords} * sizeof(Lanes), wave));
  if (bytes == 0 || bytes % alignof(Lanes) != 0) return false;
  workspace.to_scratch = static_cast<ptrdiff_t>(bytes - reinterpret_cast<uintptr_t>(wave.vgpr.data()));
  return true;
}

// These two get all in registers: in a long kernel, a LaneAddressing would have left the host's cache.

bool open_by_descriptor(Wave& wave, Workspace& workspace, uint32_t dwords, uint32_t scalar_offset,
                        unsigned descriptor, ScratchDescriptorBits expected) {
  return open_private_frame(PrivateFrame::of_descriptor(wave, descriptor, scalar_offset, expected), dwords,
                            wave, workspace);
}

bool open_by_flat_scratch(Wave& wave, Workspace& workspace, uint32_t dwords, uint32_t private_address) {
  return open_private_frame(PrivateFrame::of_flat_scratch(wave, private_address), dwords, wave, workspace);
}

}  // namespace

void emit_open_private_frame(x86::Assembler& a, const LaneAddressing& addressing, uint32_t dwords,
                             const asmjit::Label& bail_out) {
  const SumMachine machine;
  a.xor_(x86::eax, x86::eax);
  emit_sum(a, addressing.has_descriptor() ? SumMachine::scalar(addressing.scalar_offset)
                                          : scalar_part(machine, addressing));
  a.mov(x86::rdi, kWaveRegister);
  a.mov(x86::rsi, kWorkspaceRegister);
  a.mov(x86::edx, dwords);
  a.mov(x86::ecx, x86::eax);
  if (addressing.has_descriptor()) {
    a.mov(x86::r8d, addressing.base);
    a.mov(x86::r9, std::bit_cast<uint64_t>(addressing.scratch_descriptor));
    a.call(&open_by_descriptor);
  } else {
    a.call(&open_by_flat_scratch);
  }
  a.test(x86::al, x86::al);
  a.jz(bail_out);
}

}  // namespace gcn::emu::jit
