#include "emu/jit/chunk_loop.hpp"

#include <vector>

#include "emu/jit/chunk_body.hpp"

namespace gcn::emu::jit {
namespace {

constexpr x86::Gpq kLanesLeft = x86::r14;
constexpr size_t kBriefBody = 6;

class LoopEmitter {
 public:
  LoopEmitter(x86::Assembler& assembler, ConstantPool& constants, ChunkProgram& program,
              size_t first_free_slot)
      : a_(assembler), constants_(constants), program_(program), next_slot_(first_free_slot) {}

  void emit(const ChunkResults& results, const void* on_fault) {
    std::vector<ChunkResults> versions = {program_.resolve_shortcuts(results, true)};
    if (versions[0].guard || program_.has_loads())
      versions.push_back(program_.resolve_shortcuts(results, false));
    for (ChunkResults& version : versions) program_.prepare_for_emission(version);

    const asmjit::Label all_lanes = a_.newLabel();
    const asmjit::Label done = a_.newLabel();
    const x86::Mem exec = scalar_register(isa::kExec, 2);
    hoist(versions);
    for (const ChunkResults& version : versions) bodies_.push_back(schedule_body(program_, version));

    const std::span masks = std::span(kMaskRegisters).first(results.masks.size());
    for (const x86::Gpq& mask : masks) a_.xor_(mask.r32(), mask.r32());
    a_.mov(kLanesLeft, exec);
    a_.cmp(kLanesLeft, -1);
    a_.je(all_lanes);
    if (is_brief()) {
      loop_over_all_chunks(false);
      a_.jmp(done);
    } else {
      loop_over_active_chunks(done);
    }
    a_.bind(all_lanes);
    loop_over_all_chunks(true);
    a_.bind(done);
    if (on_fault != nullptr) {
      a_.cmp(wave_field(offsetof(Wave, status), sizeof(WaveStatus)), WaveStatus::faulted);
      const asmjit::Label faulted = a_.newLabel();
      a_.je(faulted);
      constants_.emit_later([&a = a_, faulted, on_fault] {
        a.bind(faulted);
        a.jmp(on_fault);
      });
    }

    for (const x86::Gpq& mask : masks) a_.and_(mask, exec);
    auto mask = masks.begin();
    for (const auto& [pair, node] : results.masks) a_.mov(scalar_register(pair, 2), *mask++);
  }

 private:
  void hoist(std::span<const ChunkResults> versions) {
    const ChunkSchedule actions = schedule_uniform_part(program_, versions, next_slot_);
    if (actions.empty()) return;
    emit_chunk_body(a_, constants_, program_, actions, {true, next_slot_});
    for (const ChunkAction& action : actions) {
      if (action.verb == ChunkAction::Verb::keep) program_.move_to_slot(action.node, action.target);
    }
  }

  /// Skipping idle chunks then saves less than it costs to mispredict how many there are.
  bool is_brief() const {
    return bodies_.size() == 1 && bodies_[0].size() <= kBriefBody && !program_.host().avx512;
  }

  /// A chunk whose guard fails is done again by the general body, in the loop for active chunks.
  void loop_over_active_chunks(const asmjit::Label& done) {
    const unsigned lanes = program_.host().lanes();
    const asmjit::Label next = a_.newLabel();
    const asmjit::Label general = a_.newLabel();
    a_.bind(next);
    a_.test(kLanesLeft, kLanesLeft);
    a_.jz(done);
    a_.tzcnt(kFirstLane, kLanesLeft);
    a_.and_(kFirstLane.r32(), kWaveSize - lanes);
    a_.rorx(kMaskByte.r32(), kFirstLane.r32(), 3);
    a_.lea(kChunkOfVgprs, x86::ptr(kVgprRegister, kFirstLane, 2));
    take_chunk();
    emit_chunk_body(a_, constants_, program_, bodies_[0], {false, next_slot_, general});
    a_.jmp(next);
    if (bodies_.size() == 1) return;

    a_.bind(unusual_ = a_.newLabel());
    a_.shlx(kLanesLeft, kLanesLeft, kFirstLane);
    take_chunk();
    a_.bind(general);
    emit_chunk_body(a_, constants_, program_, bodies_[1], {false, next_slot_});
    a_.jmp(next);
  }

  /// Takes the current chunk off the lanes that are left, and marks which of its lanes are active.
  void take_chunk() {
    if (program_.host().avx512) {
      a_.shrx(x86::rax, kLanesLeft, kFirstLane);
      a_.not_(x86::eax);
      a_.kmovw(kInactiveLanes, x86::eax);
    } else {
      expand_mask(a_, kActiveLanes, scalar_register(isa::kExec, 2));
    }
    a_.mov(x86::eax, (1U << program_.host().lanes()) - 1);
    a_.shlx(x86::rax, x86::rax, kFirstLane);
    a_.andn(kLanesLeft, x86::rax, kLanesLeft);
  }

  void loop_over_all_chunks(bool all_lanes) {
    const HostVectors host = program_.host();
    const asmjit::Label next = a_.newLabel();
    a_.xor_(kFirstLane.r32(), kFirstLane.r32());
    a_.xor_(kMaskByte.r32(), kMaskByte.r32());
    a_.mov(kChunkOfVgprs, kVgprRegister);
    a_.bind(next);
    if (!all_lanes) expand_mask(a_, kActiveLanes, scalar_register(isa::kExec, 2));
    emit_chunk_body(a_, constants_, program_, bodies_[0], {all_lanes, next_slot_, unusual_});
    a_.add(kChunkOfVgprs, host.bytes());
    a_.add(kMaskByte.r32(), host.lanes() / 8);
    a_.add(kFirstLane.r32(), host.lanes());
    a_.cmp(kFirstLane.r32(), kWaveSize);
    a_.jb(next);
  }

  x86::Assembler& a_;
  ConstantPool& constants_;
  ChunkProgram& program_;
  size_t next_slot_;
  /// The usual body, and the general one if they differ.
  std::vector<ChunkSchedule> bodies_;
  asmjit::Label unusual_;
};

}  // namespace

void emit_chunk_loop(x86::Assembler& assembler, ConstantPool& constants, ChunkProgram& program,
                     const ChunkResults& results, size_t first_free_slot, const void* on_fault) {
  LoopEmitter(assembler, constants, program, first_free_slot).emit(results, on_fault);
}

}  // namespace gcn::emu::jit
