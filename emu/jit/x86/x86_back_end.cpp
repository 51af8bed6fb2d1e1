// Executable memory, and the routines that all regions share.
#include <xmmintrin.h>

#include <algorithm>
#include <stdexcept>
#include <string>

#include "emu/jit/x86/asmjit_messages.hpp"
#include "emu/jit/x86/exit_emitter.hpp"
#include "emu/jit/x86/region_emitter.hpp"

namespace gcn::emu::jit {
namespace {

class RaiseOnError final : public asmjit::ErrorHandler {
  void handleError(asmjit::Error error, const char* /*message*/, asmjit::BaseEmitter* /*origin*/) override {
    throw std::logic_error("the compiler to x86 went wrong, with asmjit's error " + std::to_string(error));
  }
};

/// Each list has an odd length, which with the return address leaves the stack aligned for calls.
constexpr std::array<x86::Gpq, 7> kKeptForCaller = {x86::rbx, x86::rbp, x86::r12, x86::r13,
                                                    x86::r14, x86::r15, x86::rcx};
constexpr std::array<x86::Gpq, 7> kKeptForRegion = {x86::rdx, x86::rsi, x86::rdi, x86::r8,
                                                    x86::r9,  x86::r10, x86::r11};

void push_all(x86::Assembler& a, std::span<const x86::Gpq> registers) {
  for (const x86::Gpq& kept : registers) a.push(kept);
}
void pop_all_and_return(x86::Assembler& a, std::span<const x86::Gpq> registers) {
  std::for_each(registers.rbegin(), registers.rend(), [&](const x86::Gpq& kept) { a.pop(kept); });
  a.ret();
}

void take_current_seat(x86::Assembler& a) {
  a.mov(x86::rdx, workspace_field(offsetof(Runtime, seat)));
  take_seat(a, x86::rdx);
}

/// Its first argument is the runtime.
void call_function(x86::Assembler& a, auto* function) {
  a.vzeroupper();
  a.mov(x86::rdi, kWorkspaceRegister);
  a.mov(x86::rax, reinterpret_cast<uintptr_t>(function));
  a.call(x86::rax);
}

void emit_enter(x86::Assembler& a) {
  push_all(a, kKeptForCaller);
  a.mov(x86::rax, x86::rdi);
  a.mov(kWorkspaceRegister, x86::rsi);
  take_current_seat(a);
  follow_link(a);
}

void emit_leave(x86::Assembler& a) {
  a.vzeroupper();
  pop_all_and_return(a, kKeptForCaller);
}

/// With the distance in rax and the RecentBuffer in rcx.
void emit_find_buffer(x86::Assembler& a) {
  push_all(a, kKeptForRegion);
  a.mov(x86::rsi, x86::rcx);
  a.mov(x86::rdx, x86::rax);
  call_function(a, find_buffer);
  pop_all_and_return(a, kKeptForRegion);
}

/// These two give a link in rax, perhaps of another wave. A region jumps there itself, which is predicted
/// better.
void emit_change_of_wave(x86::Assembler& a, auto* function) {
  a.push(x86::rax);
  call_function(a, function);
  take_current_seat(a);
  a.pop(x86::rcx);
  a.ret();
}

/// With the link that the wave is to go on at in rax.
void emit_pass_turn(x86::Assembler& a) {
  a.mov(x86::rdx, workspace_field(offsetof(Runtime, seat)));
  a.mov(x86::qword_ptr(x86::rdx, offsetof(Seat, resume)), x86::rax);
  emit_change_of_wave(a, pass_turn);
}

/// With the StepCall in rsi.
void emit_run_step(x86::Assembler& a) { emit_change_of_wave(a, run_step); }

class X86BackEnd final : public BackEnd {
 public:
  explicit X86BackEnd(HostSimd simd) : host_{simd >= HostSimd::avx512} {
    workspace_.runtime.float_mode = kKeepDenormals;
    const auto routine = [this](void (*write)(x86::Assembler&)) {
      const void* start = assemble(write).start;
      works_ &= start != nullptr;
      return start;
    };
    enter_ = reinterpret_cast<Enter>(const_cast<void*>(routine(emit_enter)));
    leave_ = routine(emit_leave);
    workspace_.find_buffer = routine(emit_find_buffer);
    workspace_.pass_turn = routine(emit_pass_turn);
    workspace_.run_step = routine(emit_run_step);
  }

  /// In a mapping of its own. Most of the workspace stays untouched, and from the heap it would take pages
  /// that the compiler then has to fault in anew.
  static void* operator new(size_t bytes) {
    void* start = nullptr;
    if (asmjit::VirtMem::alloc(&start, bytes, asmjit::VirtMem::MemoryFlags::kAccessRW) != asmjit::kErrorOk)
      throw std::bad_alloc();
    return start;
  }
  static void operator delete(void* start, size_t bytes) { asmjit::VirtMem::release(start, bytes); }

  bool works() const { return works_; }
  Runtime& runtime() override { return workspace_.runtime; }
  const void* leave() const override { return leave_; }
  Enter enter() const override { return enter_; }
  bool can_mask_stores() const override { return host_.avx512; }

  HostCode emit(const Region& region, const Schedule& schedule, const Wiring& wiring,
                Patterns& patterns) override {
    if (!tables_) tables_.emplace(workspace_, patterns);
    if (!tables_->has_room()) return {};
    return assemble([&](x86::Assembler& a) {
      emit_region(a, region, schedule, wiring, {host_, *tables_, unrolling_left_});
    });
  }

 private:
  template <class Write>
  HostCode assemble(Write write) {
    RaiseOnError errors;
    holder_.reset();
    holder_.init(memory_.environment());
    holder_.setErrorHandler(&errors);
    x86::Assembler assembler(&holder_);
    write(assembler);
    void* start = nullptr;
    return {memory_.add(&start, &holder_) == asmjit::kErrorOk ? start : nullptr, holder_.codeSize()};
  }

  HostVectors host_;
  asmjit::JitRuntime memory_;
  asmjit::CodeHolder holder_;
  bool works_ = true;
  Enter enter_ = nullptr;
  const void* leave_ = nullptr;
  /// The first regions to be compiled are the hottest, and more code would miss the host's cache.
  size_t unrolling_left_ = 3000;
  std::optional<Tables> tables_;
  Workspace workspace_;
};

}  // namespace

void Runtime::restore_float_mode() {
  if (float_mode != kKeepDenormals) _mm_setcsr(float_mode = kKeepDenormals);
}

std::unique_ptr<BackEnd> make_back_end(HostSimd simd) {
  if (simd < HostSimd::avx2) return nullptr;
  auto back_end = std::make_unique<X86BackEnd>(simd);
  return back_end->works() ? std::move(back_end) : nullptr;
}

}  // namespace gcn::emu::jit
