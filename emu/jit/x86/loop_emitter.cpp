#include "emu/jit/x86/loop_emitter.hpp"

#include <algorithm>
#include <bit>

#include "emu/jit/x86/body_emitter.hpp"
#include "emu/jit/x86/mask_registers.hpp"

namespace gcn::emu::jit {
namespace {

/// In actions. For a body as brief as the first, skipping idle chunks saves less than it costs to mispredict
/// how many there are.
constexpr size_t kBriefBody = 8;
constexpr size_t kLongestUnrolled = 10;
/// An instruction may need this many registers for operands that it loads.
constexpr uint32_t kWorkingRegisters = 3;

class LoopEmitter {
 public:
  LoopEmitter(CodeBuffer& code, ScalarRegisters& scalars, LoopBody& body)
      : a_(code.a),
        scalars_(scalars),
        body_(body),
        program_(body.program),
        host_(program_.host()),
        setting_{code, body, scalars} {}

  void emit(IdleChunks& idle, size_t& unrolling_left) {
    order_actions();
    const size_t chunks = kWaveSize / host_.lanes();
    const auto writes_vgpr = [](const BodyAction& action) {
      return action.verb == Verb::store && !LanesHome::of(action.target).is_slot;
    };
    // A gather must not follow the indices that an earlier loop has left out.
    const bool gathers = !body_.gathers.empty();
    const bool skips = idle.outer_mask && (actions_.size() > kBriefBody || gathers ||
                                           (idle.were_skipped && std::ranges::any_of(actions_, writes_vgpr)));
    idle.were_skipped |= skips;
    const bool unrolls = !skips && !gathers && actions_.size() <= kLongestUnrolled &&
                         actions_.size() * chunks <= unrolling_left;
    emit_uniform_part();
    take_registers(unrolls);
    if (unrolls) {
      unrolling_left -= actions_.size() * chunks;
      for (setting_.first_lane = 0; *setting_.first_lane < kWaveSize; *setting_.first_lane += host_.lanes())
        emit_body(setting_, actions_);
    } else {
      skips ? loop_over_active_chunks(*idle.outer_mask) : loop_over_all_chunks();
    }
    for (size_t k = 0; k < body_.masks.size(); ++k) {
      if (body_.masks[k].second) a_.not_(setting_.masks[k]);
    }
  }

 private:
  using Verb = BodyAction::Verb;

  /// A result that is only moved must be read before anything overwrites the place that it comes from.
  void copy_what_is_overwritten() {
    const auto is_stored = [this](uint64_t home) {
      return std::ranges::any_of(body_.results, [&](const BodyAction& other) {
        return other.verb == Verb::store && other.target == home;
      });
    };
    for (BodyAction& result : body_.results) {
      const VectorNode& source = program_[result.inputs[0]];
      if ((source.form == VectorNode::Form::lanes && is_stored(source.detail)) ||
          source.form == VectorNode::Form::chunk)
        result.inputs[0] = program_.apply(Inst::kIdVmovaps, {result.inputs[0]});
    }
  }

  /// A value is stored as soon as what it overwrites is no longer needed. Memory is written last, in order.
  void order_actions() {
    copy_what_is_overwritten();
    List<Vector> roots;
    for (const BodyAction& result : body_.results)
      roots.insert(roots.end(), result.inputs.begin(), result.inputs.begin() + result.input_count);
    if (host_.avx512) program_.fuse_logic(roots);
    uses_ = program_.count_uses(roots);

    const auto is_computed = [this](Vector value) {
      return uses_[value] != 0 && !program_[value].is_in_memory() && !program_[value].is_uniform;
    };
    List<std::pair<uint64_t, Vector>> reads_of_homes;
    for (Vector value = 0; value < program_.size(); ++value) {
      if (!is_computed(value)) continue;
      for (const Vector input : program_[value].inputs()) {
        if (program_[input].form == VectorNode::Form::lanes)
          reads_of_homes.emplace_back(program_[input].detail, value);
      }
    }
    // The value behind which a result comes, and the result's number.
    List<std::pair<Vector, size_t>> placed;
    for (const BodyAction& result : body_.results) {
      Vector position = result.verb == Verb::write ? static_cast<Vector>(program_.size()) : result.inputs[0];
      for (const auto& [home, reader] : reads_of_homes) {
        if (result.verb == Verb::store && home == result.target) position = std::max(position, reader);
      }
      placed.emplace_back(position, placed.size());
    }
    std::ranges::sort(placed);
    actions_.reserve(program_.size() + placed.size());
    auto next = placed.begin();
    for (Vector value = 0; value <= program_.size(); ++value) {
      if (value < program_.size() && is_computed(value)) actions_.push_back({Verb::compute, 1, {value}});
      for (; next != placed.end() && next->first == value; ++next)
        actions_.push_back(body_.results[next->second]);
    }
    if (host_.avx512) assign_mask_registers(program_, actions_);
  }

  /// How many registers the body needs at once, and how often it uses each uniform value.
  uint32_t survey(List<uint32_t>& uses_in_body) const {
    for (const BodyAction& action : actions_) {
      for (const Vector input : inputs_of(program_, action)) ++uses_in_body[input];
    }
    List<uint32_t> left = uses_in_body;
    uint32_t live = 0, most = 0;
    for (const BodyAction& action : actions_) {
      for (const Vector input : inputs_of(program_, action)) {
        if (program_[input].is_uniform || program_[input].form == VectorNode::Form::digits) continue;
        if (program_[input].is_in_memory() && left[input] == uses_in_body[input])
          most = std::max(most, ++live);
        if (--left[input] == 0) --live;
      }
      if (action.verb == Verb::compute) most = std::max(most, ++live);
    }
    return most;
  }

  /// The values that are used most get the registers that the body leaves free. The others are read from
  /// memory.
  void emit_uniform_part() {
    List<uint32_t> uses_in_body(program_.size());
    const uint32_t needed = std::max(survey(uses_in_body) + 1, kWorkingRegisters + 1);
    List<Vector> uniform;
    for (Vector value = 0; value < program_.size(); ++value) {
      if (uses_in_body[value] != 0 &&
          (program_[value].is_uniform || program_[value].form == VectorNode::Form::digits))
        uniform.push_back(value);
    }
    std::ranges::sort(uniform, {}, [&](Vector value) { return std::pair(~uses_in_body[value], value); });
    const bool has_spare = host_.avx512 || !body_.gathers.empty() ||
                           std::ranges::any_of(body_.results, [this](const BodyAction& result) {
                             return result.verb == Verb::write &&
                                    (result.input_count == 2 || body_.places[result.target].bytes < 4);
                           });
    uint32_t free = host_.registers() - (has_spare ? 1 : 0);
    Pinned pinned;
    for (size_t k = 0; k < uniform.size() && free > needed; ++k) pinned.emplace_back(uniform[k], --free);
    setting_.usable = static_cast<uint32_t>(first_lanes(free));

    List<BodyAction> actions;
    for (Vector value = 0; value < program_.size(); ++value) {
      const bool is_computed =
          uses_[value] != 0 && program_[value].is_uniform && !program_[value].is_in_memory();
      if (is_computed) actions.push_back({Verb::compute, 1, {value}});
      const auto pin = std::ranges::find(pinned, value, &Pinned::value_type::first);
      if (pin != pinned.end()) actions.push_back({Verb::pin, 1, {value}, pin->second});
      if (pin == pinned.end() && is_computed && uses_in_body[value] != 0)
        actions.push_back({Verb::keep, 1, {value}, setting_.first_free_cell++});
    }
    if (!actions.empty()) emit_body(setting_, actions);
    for (const BodyAction& action : actions) {
      if (action.verb == Verb::keep) program_.move_to_cell(action.inputs[0], action.target);
    }
    setting_.pinned = std::move(pinned);
  }

  /// Within the loop, nothing may be spilled or loaded into the registers of scalars.
  void take_registers(bool unrolls) {
    for (Vector value = 0; value < program_.size(); ++value) {
      if (uses_[value] != 0 && program_[value].form == VectorNode::Form::lane_mask)
        scalars_.in_memory(static_cast<Value>(program_[value].detail));
    }
    for (const LoopPointer& pointer : body_.pointers) {
      if (!unrolls && !pointer.scale) scalars_.in_memory(pointer.pointer);
      setting_.pointers.push_back(unrolls || pointer.scale ? scalars_.in_register(pointer.pointer).r64()
                                                           : scalars_.temporary());
    }
    if (!body_.gathers.empty()) setting_.index = scalars_.temporary();
    for (const auto& [mask, is_inverted] : body_.masks) {
      const x86::Gpq bits = setting_.masks.emplace_back(scalars_.define(mask).r64());
      if (!unrolls) a_.xor_(bits.r32(), bits.r32());
    }
  }

  void emit_rolled_body() {
    for (size_t k = 0; k < body_.pointers.size(); ++k) {
      const LoopPointer& pointer = body_.pointers[k];
      if (pointer.scale) continue;
      x86::Mem distance = pointer.table.address().cloneResized(4);
      distance.setIndex(kFirstLane, 2);
      a_.movsxd(setting_.pointers[k], distance);
      a_.add(setting_.pointers[k], scalars_.in_memory(pointer.pointer));
    }
    emit_body(setting_, actions_);
  }

  void loop_over_all_chunks() {
    const asmjit::Label next = a_.newLabel();
    a_.xor_(kFirstLane.r32(), kFirstLane.r32());
    a_.bind(next);
    emit_rolled_body();
    a_.add(kFirstLane.r32(), host_.lanes());
    a_.cmp(kFirstLane.r32(), kWaveSize);
    a_.jb(next);
  }

  void loop_over_active_chunks(Value mask) {
    const asmjit::Label next = a_.newLabel(), done = a_.newLabel();
    const x86::Gpq left = scalars_.temporary();
    // Sets the last bit of each chunk that has an active lane: an add carries the other bits into it.
    scalars_.copy_to(left, mask);
    a_.mov(x86::rcx, kAllLanes / first_lanes(host_.lanes()) << (host_.lanes() - 1));
    a_.andn(x86::rax, x86::rcx, left);
    a_.sub(x86::rax, x86::rcx);
    a_.dec(x86::rax);
    a_.or_(left, x86::rax);
    a_.and_(left, x86::rcx);
    a_.jz(done);
    a_.bind(next);
    a_.tzcnt(kFirstLane, left);
    a_.and_(kFirstLane.r32(), kWaveSize - host_.lanes());
    emit_rolled_body();
    a_.blsr(left, left);
    a_.jnz(next);
    a_.bind(done);
  }

  x86::Assembler& a_;
  ScalarRegisters& scalars_;
  LoopBody& body_;
  VectorProgram& program_;
  HostVectors host_;
  BodySetting setting_;
  List<BodyAction> actions_;
  /// By node, in the body and before it.
  List<uint32_t> uses_;
};

}  // namespace

void emit_loop(CodeBuffer& code, ScalarRegisters& scalars, LoopBody& body, IdleChunks& idle,
               size_t& unrolling_left) {
  LoopEmitter(code, scalars, body).emit(idle, unrolling_left);
}

}  // namespace gcn::emu::jit
