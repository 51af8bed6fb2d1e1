#include "emu/jit/x86/register_allocator.hpp"

#include <bit>
#include <stdexcept>

namespace gcn::emu::jit {

RegisterAllocator::RegisterAllocator(x86::Assembler& assembler, ConstantPool& constants,
                                     const LaneProgram& program, const Schedule& actions, uint32_t usable,
                                     size_t first_free_slot, std::optional<unsigned> first_lane)
    : a_(assembler),
      constants_(constants),
      program_(program),
      next_slot_(first_free_slot),
      first_lane_(first_lane),
      states_(program.nodes().size()),
      usable_(usable) {
  for (const BodyAction& action : actions) {
    for (const Value input : inputs_of(action)) ++states_[input].uses;
  }
  uint32_t end = 0;
  for (ValueState& state : states_) state.next_use = end += state.uses;
  use_positions_.resize(end);
  for (auto position = static_cast<uint32_t>(actions.size()); position-- > 0;) {
    for (const Value input : inputs_of(actions[position]))
      use_positions_[--states_[input].next_use] = position;
  }
}

std::span<const Value> RegisterAllocator::inputs_of(const BodyAction& action) const {
  return action.verb == BodyAction::Verb::compute ? program_[action.node].inputs()
                                                  : std::span(&action.node, 1);
}

void RegisterAllocator::begin(const BodyAction& action) {
  pinned_ = 0;
  for (const Value input : inputs_of(action)) {
    if (states_[input].id) pinned_ |= 1U << *states_[input].id;
  }
}

x86::Mem RegisterAllocator::vgpr_chunk(uint64_t vgpr) {
  const uint64_t index = vgpr < kFirstPrivateDword ? vgpr : vgpr - kFirstPrivateDword;
  const auto offset =
      static_cast<int32_t>(index * sizeof(Lanes) + first_lane_.value_or(0) * sizeof(uint32_t));
  x86::Mem lanes = x86::ptr(first_lane_ ? kVgprRegister : kChunkOfVgprs, offset, program_.host().bytes());
  if (vgpr < kFirstPrivateDword) return lanes;
  a_.mov(x86::rax, workspace_field(offsetof(Workspace, to_scratch), sizeof(ptrdiff_t)));
  lanes.setIndex(x86::rax);
  return lanes;
}

x86::Mem RegisterAllocator::home_of(Value value) {
  const Node& node = program_[value];
  switch (node.form) {
    case Node::Form::constant: return constants_.repeating(node.detail);
    case Node::Form::table: return constants_.small_qwords(node.detail);
    case Node::Form::vgpr: return vgpr_chunk(node.detail);
    case Node::Form::slot: return workspace_slot(node.detail, kRepeatingBytes);
    default: return workspace_slot(*states_[value].slot, program_.host().bytes());
  }
}

bool RegisterAllocator::needs_broadcast(Value value) const {
  return program_.host().avx512 && program_[value].is_in_memory() && program_[value].is_uniform;
}

void RegisterAllocator::load(const x86::Vec& to, Value value) {
  x86::Mem home = home_of(value);
  if (needs_broadcast(value)) home.setSize(sizeof(uint64_t));
  a_.emit(needs_broadcast(value) ? Inst::kIdVpbroadcastq : Inst::kIdVmovaps, to, home);
}

uint32_t RegisterAllocator::evict() {
  const auto distance = [this](uint32_t id) {
    return std::pair(program_[holders_[id]].is_in_memory(), use_positions_[states_[holders_[id]].next_use]);
  };
  std::optional<uint32_t> victim;
  for (uint32_t left = usable_ & ~pinned_; left != 0; left &= left - 1) {
    const auto id = static_cast<uint32_t>(std::countr_zero(left));
    if (!victim || distance(id) > distance(*victim)) victim = id;
  }
  const Value value = holders_[*victim];
  if (!program_[value].is_in_memory() && !states_[value].slot) {
    if (next_slot_ == Workspace::kSlots)
      throw std::logic_error("a loop spills more than the workspace holds");
    states_[value].slot = static_cast<uint16_t>(next_slot_++);
    a_.vmovaps(home_of(value), program_.host().vector(*victim));
  }
  states_[value].id.reset();
  return *victim;
}

x86::Vec RegisterAllocator::assign(Value value, uint32_t id) {
  holders_[id] = value;
  states_[value].id = static_cast<uint8_t>(id);
  taken_ |= 1U << id;
  pinned_ |= 1U << id;
  return program_.host().vector(id);
}

x86::Vec RegisterAllocator::allocate(Value value) {
  const uint32_t free = usable_ & ~taken_;
  return assign(value, free != 0 ? static_cast<uint32_t>(std::countr_zero(free)) : evict());
}

x86::Vec RegisterAllocator::in_register(Value value) {
  if (states_[value].id) return program_.host().vector(*states_[value].id);
  const x86::Vec loaded = allocate(value);
  load(loaded, value);
  return loaded;
}

asmjit::Operand RegisterAllocator::anywhere(Value value, unsigned element_bytes) {
  const Node& node = program_[value];
  const bool needs_rax = node.form == Node::Form::vgpr && node.detail >= kFirstPrivateDword;
  if (needs_rax || states_[value].id || (states_[value].uses > 1 && taken_ != usable_))
    return in_register(value);
  if (!needs_broadcast(value)) return home_of(value);
  if (element_bytes == 0 || (element_bytes == 4 && !program_.repeats_dwords(value)))
    return in_register(value);
  x86::Mem element = home_of(value);
  element.setSize(element_bytes);
  return element_bytes == 4 ? element._1to16() : element._1to8();
}

void RegisterAllocator::release(Value value) {
  ValueState& state = states_[value];
  ++state.next_use;
  if (--state.uses != 0 || !state.id) return;
  taken_ &= ~(1U << *state.id);
  state.id.reset();
}

x86::Vec RegisterAllocator::overwrite(Value input, Value result) {
  const std::optional<uint8_t> id = states_[input].id;
  if (dies_in_register(input)) {
    release(input);
    return assign(result, *id);
  }
  const x86::Vec copy = allocate(result);
  if (id) {
    a_.vmovaps(copy, program_.host().vector(*id));
  } else {
    load(copy, input);
  }
  release(input);
  return copy;
}

}  // namespace gcn::emu::jit
