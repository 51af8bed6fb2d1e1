#include "emu/jit/x86/load_emitter.hpp"

#include <algorithm>

#include "emu/jit/x86/address_emitter.hpp"
#include "emu/jit/x86/body_emitter.hpp"

namespace gcn::emu::jit {
namespace {

/// Far enough that memory answers in time, and mostly still in the same row of an image.
constexpr int32_t kPrefetchBytes = 1024;

x86::Mem qword_of_workspace(size_t offset) { return workspace_field(offset, sizeof(uint64_t)); }

/// For a window that ends at rax, past the `size` bytes of its memory. Loads the last window that fits
/// instead, if that still holds all active lanes.
void load_last_window(x86::Assembler& a, ConstantPool& constants, const WindowOperands& operands,
                      const x86::Mem& size, const x86::Mem& start, const asmjit::Label& general_body) {
  const x86::Vec& index = operands.spare;
  const auto bytes = static_cast<int32_t>(index.size());
  a.sub(x86::rax, size);
  a.test(x86::rax, ~(bytes - 4));
  a.jnz(general_body);
  a.cmp(size, bytes);
  a.jb(general_body);
  a.shr(x86::eax, 2);
  a.vmovd(index.xmm(), x86::eax);
  a.vpbroadcastd(index, index.xmm());
  a.vpaddd(index, index, operands.index);
  x86::Mem outside = constants.repeating(uint64_t{~(index.size() / 4 - 1)} * 0x1'0000'0001);
  if (index.isZmm()) {
    if (!operands.all_lanes) a.k(kInactiveLanes).vpxord(index, index, index);
    outside.setSize(sizeof(uint32_t));
    a.vptestmd(kTested, index, outside._1to16());
    a.kortestw(kTested, kTested);
  } else {
    if (!operands.all_lanes) a.vpand(index, index, kActiveLanes);
    a.vptest(index, outside);
  }
  a.jnz(general_body);
  a.mov(x86::rax, size);
  a.add(x86::rax, start);
  a.vpermd(operands.result, index, x86::ptr(x86::rax, -bytes));
}

void load_lds_window(x86::Assembler& a, ConstantPool& constants, const FusedLoad::Dword& dword,
                     const WindowOperands& operands, const asmjit::Label& general_body) {
  const AccessPlan& plan = dword.load->plan();
  const uint32_t displacement = plan.displacements[dword.number];
  const auto bytes = static_cast<int32_t>(operands.result.size());
  const x86::Mem size = qword_of_workspace(lds_size_field(plan.addressing.limited_by_m0));
  const x86::Mem start = qword_of_workspace(offsetof(Workspace, lds));
  emit_lane_address(a, plan.addressing, plan.offset, int64_t{displacement} + bytes);
  const asmjit::Label past_the_end = a.newLabel();
  const asmjit::Label loaded = a.newLabel();
  a.cmp(x86::rax, size);
  a.ja(past_the_end);
  a.add(x86::rax, start);
  a.vpermd(operands.result, operands.index, x86::ptr(x86::rax, -bytes));
  a.bind(loaded);
  constants.emit_later([=, &a, &constants] {
    a.bind(past_the_end);
    load_last_window(a, constants, operands, size, start, general_body);
    a.jmp(loaded);
  });
}

/// Lanes with another high dword read the wrong place in the buffer. The guard of the body finds them.
void load_global_window(x86::Assembler& a, ConstantPool& constants, const FusedLoad::Dword& dword,
                        const WindowOperands& operands, const asmjit::Label& general_body) {
  const AccessPlan& plan = dword.load->plan();
  const auto bytes = static_cast<int32_t>(operands.result.size());
  const auto recent = [&dword](size_t field) {
    return qword_of_workspace(recent_buffer_field(dword.load->recent_buffer(), field));
  };
  const x86::Mem size = recent(offsetof(RecentBuffer, size));
  const x86::Mem start = recent(offsetof(RecentBuffer, bytes));
  // Distances from the base must not wrap around.
  a.cmp(x86::eax, -bytes);
  a.ja(general_body);
  emit_test_of_descriptor(a, plan.addressing, general_body);
  emit_lane_address(a, plan.addressing, plan.offset, plan.displacements[dword.number]);
  if (plan.alignment != 0) {
    a.test(x86::al, plan.alignment);
    a.jnz(general_body);
  }
  a.sub(x86::rax, recent(offsetof(RecentBuffer, origin)));
  // Unlike in LDS, the offset may be negative. So the start of the window is tested, not its end.
  const asmjit::Label outside = a.newLabel();
  const asmjit::Label loaded = a.newLabel();
  a.cmp(x86::rax, recent(offsetof(RecentBuffer, starts)));
  a.jae(outside);
  a.add(x86::rax, start);
  a.vpermd(operands.result, operands.index, x86::ptr(x86::rax));
  if (dword.number == 0) a.prefetcht0(x86::ptr(x86::rax, kPrefetchBytes));
  a.bind(loaded);
  constants.emit_later([=, &a, &constants] {
    a.bind(outside);
    a.add(x86::rax, bytes);
    load_last_window(a, constants, operands, size, start, general_body);
    a.jmp(loaded);
  });
}

/// Null unless the bytes are in one buffer, which `recent` then remembers if there is one.
const std::byte* look_up_scalar_load(const Surroundings& surroundings, uint64_t address, uint32_t bytes,
                                     RecentBuffer* recent) {
  const Region* region = surroundings.memory->find(address, bytes);
  if (region == nullptr) return nullptr;
  if (recent != nullptr) *recent = RecentBuffer::of(*region, 0, bytes);
  return region->host(address);
}

/// From a guest address in rax to the host's. It keeps the registers of the ScalarCache.
void call_look_up(x86::Assembler& a, uint32_t bytes, std::optional<size_t> recent,
                  const asmjit::Label& bail_out) {
  static_assert(ScalarCache::kRegisters.size() % 2 == 0, "the stack must stay aligned");
  for (const x86::Gpq& saved : ScalarCache::kRegisters) a.push(saved);
  a.vzeroupper();
  a.mov(x86::rdi, qword_of_workspace(offsetof(Workspace, surroundings)));
  a.mov(x86::rsi, x86::rax);
  a.mov(x86::edx, bytes);
  recent ? a.lea(x86::rcx, qword_of_workspace(recent_buffer_field(*recent, 0))) : a.xor_(x86::ecx, x86::ecx);
  a.call(&look_up_scalar_load);
  std::for_each(ScalarCache::kRegisters.rbegin(), ScalarCache::kRegisters.rend(),
                [&](const x86::Gpq& saved) { a.pop(saved); });
  a.test(x86::rax, x86::rax);
  a.jz(bail_out);
}

void recall_or_look_up(x86::Assembler& a, ConstantPool& constants, uint32_t bytes, size_t recent,
                       const asmjit::Label& bail_out) {
  const x86::Mem origin = qword_of_workspace(recent_buffer_field(recent, offsetof(RecentBuffer, origin)));
  const asmjit::Label elsewhere = a.newLabel();
  const asmjit::Label located = a.newLabel();
  a.sub(x86::rax, origin);
  a.cmp(x86::rax, qword_of_workspace(recent_buffer_field(recent, offsetof(RecentBuffer, starts))));
  a.jae(elsewhere);
  a.add(x86::rax, qword_of_workspace(recent_buffer_field(recent, offsetof(RecentBuffer, bytes))));
  a.bind(located);
  constants.emit_later([=, &a] {
    a.bind(elsewhere);
    a.add(x86::rax, origin);
    call_look_up(a, bytes, recent, bail_out);
    a.jmp(located);
  });
}

}  // namespace

void emit_scalar_load(x86::Assembler& a, ConstantPool& constants, ScalarCache& cache, const AccessPlan& plan,
                      std::optional<size_t> recent, const asmjit::Label& bail_out) {
  a.xor_(x86::eax, x86::eax);
  emit_lane_address(a, plan.addressing, plan.offset, 0);
  a.test(x86::al, plan.alignment);
  a.jnz(bail_out);
  if (recent) {
    recall_or_look_up(a, constants, plan.extent, *recent, bail_out);
  } else {
    call_look_up(a, plan.extent, recent, bail_out);
  }
  // In pieces no wider than those that are read back, so that the CPU can forward them.
  const x86::Gp piece = plan.extent == 4 ? x86::Gp(x86::ecx) : x86::Gp(x86::rcx);
  for (uint32_t at = 0; at < plan.extent; at += piece.size()) {
    a.mov(piece, x86::ptr(x86::rax, static_cast<int32_t>(at)));
    cache.write(plan.destination + at / 4, piece);
  }
}

void emit_helper_call(x86::Assembler& a, const AccessPlan& plan, const asmjit::Label& bail_out) {
  a.mov(x86::rdi, &plan);
  a.mov(x86::rsi, kWaveRegister);
  a.mov(x86::rdx, workspace_field(offsetof(Workspace, surroundings), sizeof(void*)));
  a.call(plan.helper);
  a.test(x86::al, x86::al);
  a.jz(bail_out);
}

void emit_lds_limit(x86::Assembler& a) {
  const x86::Mem size = qword_of_workspace(offsetof(Workspace, lds_size));
  a.mov(x86::eax, scalar_register(isa::kM0, 1));
  a.and_(x86::eax, kM0LdsLimitBits);
  a.cmp(x86::rax, size);
  a.cmova(x86::rax, size);
  a.mov(qword_of_workspace(offsetof(Workspace, lds_size_under_m0)), x86::rax);
}

void emit_window_load(x86::Assembler& a, ConstantPool& constants, const FusedLoad::Dword& dword,
                      const WindowOperands& operands, const asmjit::Label& general_body) {
  a.vmovd(x86::eax, operands.base.xmm());
  const bool is_lds = dword.load->plan().space == Space::lds;
  (is_lds ? load_lds_window : load_global_window)(a, constants, dword, operands, general_body);
}

void emit_call_of_interpreter(x86::Assembler& a, HostVectors host) {
  // With the return address, an even number, which keeps the stack aligned.
  constexpr std::array<x86::Gpq, 9> kSaved = {x86::rax, x86::rcx, x86::rdx, x86::rsi, x86::rdi,
                                              x86::r8,  x86::r9,  x86::r10, x86::r11};
  const uint32_t vectors = host.avx512 ? 32 : 16;
  const auto saved = [&](uint32_t id) {
    return workspace_field(offsetof(Workspace, saved_vectors) + id * sizeof(Workspace::Slot), host.bytes());
  };
  for (const x86::Gpq& general : kSaved) a.push(general);
  for (uint32_t id = 0; id < vectors; ++id) a.vmovaps(saved(id), host.vector(id));
  if (host.avx512) a.kmovw(kSumScratch.r32(), kInactiveLanes);
  a.vzeroupper();
  a.mov(x86::rdi, x86::rax);
  a.mov(x86::rsi, kWaveRegister);
  a.mov(x86::rdx, kWorkspaceRegister);
  static_assert(kFirstLane.id() == x86::Gp::kIdCx, "the fourth argument");
  a.call(&FusedLoad::interpret);
  if (host.avx512) a.kmovw(kInactiveLanes, kSumScratch.r32());
  for (uint32_t id = 0; id < vectors; ++id) a.vmovaps(host.vector(id), saved(id));
  std::for_each(kSaved.rbegin(), kSaved.rend(), [&](const x86::Gpq& general) { a.pop(general); });
  a.ret();
}

}  // namespace gcn::emu::jit
