#include <xmmintrin.h>

#include <algorithm>
#include <stdexcept>
#include <string>

#include "emu/jit/asmjit_messages.hpp"
#include "emu/jit/block_compiler.hpp"
#include "emu/jit/jit.hpp"
#include "emu/jit/load_emitter.hpp"

namespace gcn::emu::jit {
namespace {

/// A kernel that tries every value of MODE gets the interpreter for the rest.
constexpr size_t kMostModesPerBlock = 8;

class RaiseOnError final : public asmjit::ErrorHandler {
  void handleError(asmjit::Error /*error*/, const char* message, asmjit::BaseEmitter* /*origin*/) override {
    throw std::logic_error(std::string("the compiler to x86 went wrong: ") + message);
  }
};

class X86Jit final : public Jit {
 public:
  X86Jit(const StepSettings& settings, GuestCode& code, const Surroundings& surroundings)
      : context_{settings, code, Liveness(settings, code)} {
    frame_.surroundings = &surroundings;
    enter_ = reinterpret_cast<Enter>(assemble(emit_enter));
    context_.leave = assemble(emit_leave);
    frame_.call_interpreter = assemble([&](x86::Assembler& assembler) {
      emit_call_of_interpreter(assembler, HostVectors::of(settings));
      return true;
    });
  }

  /// False where the system gives no executable memory.
  bool works() const {
    return enter_ != nullptr && context_.leave != nullptr && frame_.call_interpreter != nullptr;
  }

  bool compile(EntryPoint& point, Mode mode) override {
    std::vector<Mode>& tried = point.modes_tried;
    if (tried.size() == kMostModesPerBlock || std::find(tried.begin(), tried.end(), mode) != tried.end())
      return false;
    tried.push_back(mode);
    const void* code =
        assemble([&](x86::Assembler& assembler) { return emit_block(assembler, context_, point, mode); });
    if (code != nullptr) point.code = code;
    return code != nullptr;
  }

  EntryPoint& run(EntryPoint& point, Wave& wave) override {
    const Surroundings& surroundings = *frame_.surroundings;
    frame_.lds = surroundings.lds.data();
    frame_.lds_size = surroundings.lds.size();
    if (memory_version_ != surroundings.memory->version()) [[unlikely]] {
      take_in(*surroundings.memory);
    }
    EntryPoint* stopped_at = enter_(&point, &wave, wave.vgpr.data(), &frame_);
    if (wave.status == WaveStatus::faulted) [[unlikely]] {
      stopped_at = set_up_fault(wave);
    }
    wave.pc = stopped_at->pc;
    return *stopped_at;
  }

  void restore_float_mode() override {
    if (frame_.float_mode == HostFloatMode::keep_denormals) return;
    frame_.float_mode = HostFloatMode::keep_denormals;
    _mm_setcsr(static_cast<uint32_t>(frame_.float_mode));
  }

 private:
  using Enter = EntryPoint* (*)(EntryPoint*, Wave*, Lanes*, Frame*);

  /// An odd number, which leaves the stack aligned for calls.
  static constexpr std::array<x86::Gpq, 7> kSaved = {x86::rbx, x86::rbp, x86::r12, x86::r13,
                                                     x86::r14, x86::r15, x86::rcx};

  [[gnu::noinline]] void take_in(const GlobalMemory& memory) {
    memory_version_ = memory.version();
    frame_.regions = memory.slots().data();
    frame_.region_count = memory.slots().size();
    std::fill_n(frame_.recent_buffers.begin(), context_.recent_buffers, RecentBuffer());
  }

  /// Gives the first fused load in which lanes have faulted.
  [[gnu::noinline]] EntryPoint* set_up_fault(Wave& wave) {
    EntryPoint* first = nullptr;
    for (FusedLoad& load : context_.fused_loads) {
      if (const std::optional<uint64_t> pc = load.set_up_fault(wave)) first = &context_.code.entry_point(*pc);
    }
    return first;
  }

  static bool emit_enter(x86::Assembler& a) {
    for (const x86::Gpq& saved : kSaved) a.push(saved);
    a.mov(x86::rax, x86::rdi);
    a.mov(kWaveRegister, x86::rsi);
    a.mov(kVgprRegister, x86::rdx);
    a.mov(kFrameRegister, x86::rcx);
    a.jmp(x86::qword_ptr(x86::rax, offsetof(EntryPoint, code)));
    return true;
  }

  static bool emit_leave(x86::Assembler& a) {
    a.vzeroupper();
    std::for_each(kSaved.rbegin(), kSaved.rend(), [&](const x86::Gpq& saved) { a.pop(saved); });
    a.ret();
    return true;
  }

  template <class Emit>
  void* assemble(Emit emit) {
    RaiseOnError errors;
    asmjit::CodeHolder holder;
    holder.init(runtime_.environment());
    holder.setErrorHandler(&errors);
    x86::Assembler assembler(&holder);
    void* code = nullptr;
    return emit(assembler) && runtime_.add(&code, &holder) == asmjit::kErrorOk ? code : nullptr;
  }

  asmjit::JitRuntime runtime_;
  BlockContext context_;
  Enter enter_ = nullptr;
  uint64_t memory_version_ = 0;
  Frame frame_;
};

}  // namespace

std::unique_ptr<Jit> make_jit(const StepSettings& settings, GuestCode& code,
                              const Surroundings& surroundings) {
  if (settings.simd < HostSimd::avx2) return nullptr;
  auto jit = std::make_unique<X86Jit>(settings, code, surroundings);
  return jit->works() ? std::move(jit) : nullptr;
}

}  // namespace gcn::emu::jit
