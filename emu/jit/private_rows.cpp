#include "emu/jit/private_rows.hpp"

#include "emu/jit/transfer_spaces.hpp"

namespace gcn::emu::jit {
namespace {

// All comes in registers: in a long kernel, a Transfer would have left the host's cache.
bool open_scratch(Wave& wave, Frame& frame, const uint32_t* descriptor, uint32_t scalar_offset, uint32_t rows,
                  std::array<uint32_t, 2> usual) {
  const auto bytes = reinterpret_cast<uintptr_t>(
      InScratch::share_up_to(uint64_t{rows} * sizeof(Lanes), descriptor, usual, scalar_offset, wave));
  if (bytes == 0 || bytes % alignof(Lanes) != 0) return false;
  frame.to_scratch = static_cast<ptrdiff_t>(bytes - reinterpret_cast<uintptr_t>(wave.vgpr.data()));
  return true;
}

}  // namespace

void emit_opening_of_scratch(x86::Assembler& a, const Transfer& transfer, uint32_t rows,
                             const asmjit::Label& declined) {
  const ScalarSource& offset = transfer.scalar_offset;
  a.mov(x86::rdi, kWaveRegister);
  a.mov(x86::rsi, kFrameRegister);
  a.lea(x86::rdx, scalar_register(transfer.base, 0));
  if (offset.kind == ScalarSource::Kind::constant) {
    a.mov(x86::ecx, static_cast<uint32_t>(offset.constant));
  } else {
    a.mov(x86::ecx, scalar_register(offset.index, 1));
  }
  a.mov(x86::r8d, rows);
  a.mov(x86::r9, std::bit_cast<uint64_t>(transfer.scratch_descriptor));
  a.call(&open_scratch);
  a.test(x86::al, x86::al);
  a.jz(declined);
}

}  // namespace gcn::emu::jit
