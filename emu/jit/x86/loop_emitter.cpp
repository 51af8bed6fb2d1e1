#include "emu/jit/x86/loop_emitter.hpp"

#include <set>
#include <vector>

#include "emu/jit/x86/body_emitter.hpp"

namespace gcn::emu::jit {
namespace {

/// The last lane of each chunk that is still to do.
constexpr x86::Gpq kLanesLeft = x86::r14;
constexpr size_t kBriefBody = 6;
constexpr size_t kBriefUnrolledBody = 10;
constexpr size_t kLongestUnrolled = 20;

class LoopEmitter {
 public:
  LoopEmitter(x86::Assembler& assembler, ConstantPool& constants, LaneProgram& program,
              const LoopSetting& setting)
      : a_(assembler),
        constants_(constants),
        program_(program),
        setting_(setting),
        next_slot_(setting.first_free_slot) {}

  void emit(ProgramResults results) {
    const std::set<unsigned> inverted = program_.leave_out_inversions(results);
    std::vector<ProgramResults> versions = {program_.resolve_shortcuts(results, true)};
    if (versions[0].guard || program_.has_loads())
      versions.push_back(program_.resolve_shortcuts(results, false));
    for (ProgramResults& version : versions) program_.prepare_for_emission(version);
    hoist(versions);
    for (const ProgramResults& version : versions) bodies_.push_back(schedule_body(program_, version));

    a_.emit(Inst::kIdMov, kLanesLeft, setting_.exec);
    const std::span masks = std::span(kMaskRegisters).first(results.masks.size());
    for (const x86::Gpq& mask : masks) a_.xor_(mask.r32(), mask.r32());
    choose_by_exec(results);
    if (setting_.on_fault != nullptr) leave_on_fault();

    auto mask = masks.begin();
    const x86::Mem exec = scalar_register(isa::kExec, 2);
    for (const auto& [pair, node] : results.masks) {
      inverted.contains(pair) ? a_.andn(*mask, *mask, exec) : a_.and_(*mask, exec);
      ++mask;
    }
    mask = masks.begin();
    for (const auto& [pair, node] : results.masks) a_.mov(scalar_register(pair, 2), *mask++);
  }

 private:
  void choose_by_exec(const ProgramResults& results) {
    const bool unrolls = takes_unrolling();
    const auto all_chunks = [&](bool all_lanes) {
      unrolls ? unroll(all_lanes) : loop_over_all_chunks(all_lanes);
    };
    // A loop that gives only masks may run on all lanes, since EXEC is applied to them afterwards.
    if (results.vgprs.empty() && is_brief(unrolls) && !program_.has_octets()) return all_chunks(true);

    const asmjit::Label all_lanes = a_.newLabel();
    const asmjit::Label done = a_.newLabel();

    if (!setting_.is_rare) {
      a_.cmp(kLanesLeft, -1);
      a_.je(all_lanes);
    }
    if (is_brief(unrolls) && !program_.host().avx512) {
      // With no lane active, the guards have tested no address.
      a_.test(kLanesLeft, kLanesLeft);
      a_.jz(done);
      all_chunks(false);
      a_.jmp(done);
    } else {
      loop_over_active_chunks(done);
    }
    a_.bind(all_lanes);
    if (!setting_.is_rare) all_chunks(true);
    a_.bind(done);
  }

  void leave_on_fault() {
    const asmjit::Label faulted = a_.newLabel();
    a_.cmp(wave_field(offsetof(Wave, status), sizeof(WaveStatus)), WaveStatus::faulted);
    a_.je(faulted);
    constants_.emit_later([&a = a_, faulted, on_fault = setting_.on_fault] {
      a.bind(faulted);
      a.jmp(on_fault);
    });
  }

  bool takes_unrolling() const {
    const size_t cost = bodies_[0].size() * kWaveSize / program_.host().lanes();
    size_t* const left = setting_.unrolling_left;
    if (left == nullptr || bodies_.size() > 1 || bodies_[0].size() > kLongestUnrolled || cost > *left)
      return false;
    *left -= cost;
    return true;
  }

  void unroll(bool all_lanes) {
    for (unsigned lane = 0; lane < kWaveSize; lane += program_.host().lanes()) {
      if (!all_lanes) mark_inactive_lanes(lane);
      emit_body(a_, constants_, program_, bodies_[0], {all_lanes, next_slot_, {}, lane});
    }
  }

  void mark_inactive_lanes(unsigned first_lane) {
    if (first_lane % 32 == 0) {
      a_.vpbroadcastd(kInactiveBits, scalar_register(isa::kExec + first_lane / 32, 1));
      a_.vpxor(kInactiveBits, kInactiveBits, constants_.repeating(UINT64_MAX));
    }
    Workspace::Slot to_sign{};
    for (unsigned lane = 0; lane < 8; ++lane) to_sign[lane] = 31 - first_lane % 32 - lane;
    x86::Mem shifts = constants_.of(to_sign);
    shifts.setSize(kInactiveSigns.size());
    a_.vpsllvd(kInactiveSigns, kInactiveBits, shifts);
  }

  void hoist(std::span<const ProgramResults> versions) {
    const Schedule actions = schedule_uniform_part(program_, versions, next_slot_);
    if (actions.empty()) return;
    emit_body(a_, constants_, program_, actions, {true, next_slot_});
    for (const BodyAction& action : actions) {
      if (action.verb == BodyAction::Verb::keep) program_.move_to_slot(action.node, action.target);
    }
  }

  /// Whether the body is so short that skipping idle chunks saves less than it costs to mispredict how many
  /// there are.
  bool is_brief(bool unrolls) const {
    return bodies_.size() == 1 && bodies_[0].size() <= (unrolls ? kBriefUnrolledBody : kBriefBody);
  }

  /// A chunk whose guard fails is done again by the general body, in the loop for active chunks.
  void loop_over_active_chunks(const asmjit::Label& done) {
    const unsigned lanes = program_.host().lanes();
    const asmjit::Label next = a_.newLabel();
    const asmjit::Label general = a_.newLabel();
    const LaneMask last_lanes = kAllLanes / first_lanes(lanes) << (lanes - 1);
    const auto go_on = [&] {
      a_.test(kLanesLeft, kLanesLeft);
      a_.jnz(next);
      a_.jmp(done);
    };
    // Sets the last bit of each chunk that has an active lane: an add carries the other bits into it.
    a_.mov(x86::rcx, last_lanes);
    a_.andn(x86::rax, x86::rcx, kLanesLeft);
    a_.sub(x86::rax, x86::rcx);
    a_.dec(x86::rax);
    a_.or_(kLanesLeft, x86::rax);
    a_.and_(kLanesLeft, x86::rcx);
    a_.jz(done);
    a_.bind(next);
    a_.tzcnt(kFirstLane, kLanesLeft);
    a_.and_(kFirstLane.r32(), kWaveSize - lanes);
    a_.rorx(kMaskByte.r32(), kFirstLane.r32(), 3);
    a_.lea(kChunkOfVgprs, x86::ptr(kVgprRegister, kFirstLane, 2));
    take_chunk();
    emit_body(a_, constants_, program_, bodies_[0], {false, next_slot_, general});
    go_on();
    if (bodies_.size() == 1) return;

    a_.bind(unusual_ = a_.newLabel());
    a_.mov(kLanesLeft, last_lanes);
    a_.shlx(kLanesLeft, kLanesLeft, kFirstLane);
    take_chunk();
    a_.bind(general);
    emit_body(a_, constants_, program_, bodies_[1], {false, next_slot_});
    go_on();
  }

  /// Takes the current chunk off the lanes that are left, and marks which of its lanes are active.
  void take_chunk() {
    if (program_.host().avx512) {
      a_.shrx(x86::rax, scalar_register(isa::kExec, 2), kFirstLane);
      a_.not_(x86::eax);
      a_.kmovw(kInactiveLanes, x86::eax);
    } else {
      expand_mask(a_, kActiveLanes, scalar_register(isa::kExec, 2));
    }
    a_.blsr(kLanesLeft, kLanesLeft);
  }

  void loop_over_all_chunks(bool all_lanes) {
    const HostVectors host = program_.host();
    const asmjit::Label next = a_.newLabel();
    a_.xor_(kFirstLane.r32(), kFirstLane.r32());
    a_.xor_(kMaskByte.r32(), kMaskByte.r32());
    a_.mov(kChunkOfVgprs, kVgprRegister);
    a_.bind(next);
    if (!all_lanes) expand_mask(a_, kActiveLanes, scalar_register(isa::kExec, 2));
    emit_body(a_, constants_, program_, bodies_[0], {all_lanes, next_slot_, unusual_});
    a_.add(kChunkOfVgprs, host.bytes());
    a_.add(kMaskByte.r32(), host.lanes() / 8);
    a_.add(kFirstLane.r32(), host.lanes());
    a_.cmp(kFirstLane.r32(), kWaveSize);
    a_.jb(next);
  }

  x86::Assembler& a_;
  ConstantPool& constants_;
  LaneProgram& program_;
  const LoopSetting& setting_;
  size_t next_slot_;
  /// The usual body, and the general one if they differ.
  std::vector<Schedule> bodies_;
  asmjit::Label unusual_;
};

}  // namespace

void emit_loop(x86::Assembler& assembler, ConstantPool& constants, LaneProgram& program,
               const ProgramResults& results, const LoopSetting& setting) {
  LoopEmitter(assembler, constants, program, setting).emit(results);
}

}  // namespace gcn::emu::jit
