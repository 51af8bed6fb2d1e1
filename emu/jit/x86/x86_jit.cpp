#include <xmmintrin.h>

#include <algorithm>
#include <stdexcept>
#include <string>

#include "emu/jit/frontend/block_compiler.hpp"
#include "emu/jit/jit.hpp"
#include "emu/jit/x86/asmjit_messages.hpp"
#include "emu/jit/x86/load_emitter.hpp"
#include "emu/jit/x86/octet_emitter.hpp"
#include "emu/jit/x86/turn_emitter.hpp"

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
    workspace_.surroundings = &surroundings;
    const HostVectors host = HostVectors::of(settings);
    const auto routine = [this](auto emit, auto... arguments) {
      void* start = assemble([&](x86::Assembler& assembler) {
        emit(assembler, arguments...);
        return true;
      });
      works_ &= start != nullptr;
      return start;
    };
    enter_ = reinterpret_cast<Enter>(routine(emit_enter));
    context_.routines = {routine(emit_leave), routine(emit_base_reader, false),
                         routine(emit_base_reader, true), routine(emit_release_of_barrier)};
    context_.links.set_way_to_interpreter(context_.routines.leave);
    workspace_.call_interpreter = routine(emit_call_of_interpreter, host);
  }

  /// False where the system gives no executable memory.
  bool works() const { return works_; }

  bool compile(EntryPoint& point, const Wave& wave) override {
    const Mode mode = wave.mode;
    std::vector<Mode>& tried = point.modes_tried;
    if (tried.size() == kMostModesPerBlock || std::find(tried.begin(), tried.end(), mode) != tried.end())
      return false;
    tried.push_back(mode);
    restore_float_mode();
    const void* code = assemble([&](x86::Assembler& assembler) {
      return emit_block(assembler, context_, point, {wave, *workspace_.surroundings, context_.settings});
    });
    if (code != nullptr) context_.links.set_code(point, code);
    return code != nullptr;
  }

  EntryPoint& run(EntryPoint& point, Wave& wave) override {
    workspace_.turns.last = nullptr;
    workspace_.known = workspace_.known_strides.data();
    wave.vgprs_with_known_strides = 0;
    return enter(point, wave);
  }

  EntryPoint& run(EntryPoint& point, Workgroup& group) override {
    Turns& turns = workspace_.turns;
    turns.first = &group.waves.front();
    turns.last = &group.waves.back();
    turns.resume_point = point.link;
    turns.group_turn_left = group.turn_left;
    turns.barriers_passed = group.barriers_passed;
    for (Wave& wave : group.waves) {
      turns.vgprs[wave.index] = wave.vgpr.data();
      wave.vgprs_with_known_strides = 0;
    }
    workspace_.known = &workspace_.known_strides[group.current_wave];
    EntryPoint& stopped_at = enter(point, group.waves[group.current_wave]);
    group.turn_left = turns.group_turn_left;
    group.barriers_passed = turns.barriers_passed;
    group.current_wave = turns.current->index;
    return stopped_at;
  }

  void restore_float_mode() override {
    if (workspace_.float_mode == HostFloatMode::keep_denormals) return;
    workspace_.float_mode = HostFloatMode::keep_denormals;
    _mm_setcsr(static_cast<uint32_t>(workspace_.float_mode));
  }

 private:
  using Enter = Link* (*)(Link*, Wave*, Lanes*, Workspace*);

  /// An odd number, which leaves the stack aligned for calls.
  static constexpr std::array<x86::Gpq, 7> kSaved = {x86::rbx, x86::rbp, x86::r12, x86::r13,
                                                     x86::r14, x86::r15, x86::rcx};

  EntryPoint& enter(EntryPoint& point, Wave& first) {
    const Surroundings& surroundings = *workspace_.surroundings;
    workspace_.lds = surroundings.lds.data();
    workspace_.lds_size = surroundings.lds.size();
    if (memory_version_ != surroundings.memory->version()) [[unlikely]] {
      forget_buffers(*surroundings.memory);
    }
    const Link* link = enter_(point.link, &first, first.vgpr.data(), &workspace_);
    Wave& wave = *workspace_.turns.current;
    EntryPoint* stopped_at = wave.status == WaveStatus::faulted ? set_up_fault(wave) : link->point;
    wave.pc = stopped_at->pc;
    return *stopped_at;
  }

  [[gnu::noinline]] void forget_buffers(const AddressSpace& memory) {
    memory_version_ = memory.version();
    std::fill_n(workspace_.recent_buffers.begin(), context_.recent_buffers, RecentBuffer());
  }

  /// After a fault in a fused loop: rewinds the wave to the first load in which lanes have faulted, for the
  /// interpreter to raise the fault.
  [[gnu::noinline]] EntryPoint* set_up_fault(Wave& wave) {
    EntryPoint* first = nullptr;
    for (FusedLoad& load : context_.fused_loads) {
      if (const std::optional<uint64_t> pc = load.set_up_fault(wave)) first = &context_.code.entry_point(*pc);
    }
    return first;
  }

  static void emit_enter(x86::Assembler& a) {
    for (const x86::Gpq& saved : kSaved) a.push(saved);
    a.mov(x86::rax, x86::rdi);
    a.mov(kWaveRegister, x86::rsi);
    a.mov(kVgprRegister, x86::rdx);
    a.mov(kWorkspaceRegister, x86::rcx);
    a.jmp(x86::qword_ptr(x86::rax, offsetof(Link, code)));
  }

  static void emit_leave(x86::Assembler& a) {
    a.mov(workspace_field(offsetof(Workspace, turns) + offsetof(Turns, current), sizeof(void*)),
          kWaveRegister);
    a.vzeroupper();
    std::for_each(kSaved.rbegin(), kSaved.rend(), [&](const x86::Gpq& saved) { a.pop(saved); });
    a.ret();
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
  bool works_ = true;
  Enter enter_ = nullptr;
  uint64_t memory_version_ = 0;
  Workspace workspace_;
};

}  // namespace

std::unique_ptr<Jit> make_jit(const StepSettings& settings, GuestCode& code,
                              const Surroundings& surroundings) {
  if (settings.simd < HostSimd::avx2) return nullptr;
  auto jit = std::make_unique<X86Jit>(settings, code, surroundings);
  return jit->works() ? std::move(jit) : nullptr;
}

}  // namespace gcn::emu::jit
