#include "emu/jit/x86/vector_registers.hpp"

#include <bit>

namespace gcn::emu::jit {

std::span<const Vector> inputs_of(const VectorProgram& program, const BodyAction& action) {
  return action.verb == BodyAction::Verb::compute ? program[action.inputs[0]].inputs()
                                                  : std::span(action.inputs).first(action.input_count);
}

VectorRegisters::VectorRegisters(x86::Assembler& assembler, const VectorProgram& program,
                                 std::span<const BodyAction> actions, uint32_t usable, const Pinned& pinned,
                                 size_t first_free_cell, PlaceOf place_of)
    : a_(assembler),
      program_(program),
      place_of_(std::move(place_of)),
      next_cell_(first_free_cell),
      states_(program.size()),
      usable_(usable) {
  for (const BodyAction& action : actions) {
    for (const Vector input : inputs_of(program, action)) ++states_[input].uses;
  }
  uint32_t end = 0;
  for (State& state : states_) state.next_use = end += state.uses;
  use_positions_.resize(end);
  for (auto position = static_cast<uint32_t>(actions.size()); position-- > 0;) {
    for (const Vector input : inputs_of(program, actions[position]))
      use_positions_[--states_[input].next_use] = position;
  }
  // The next chunk is one more use.
  for (const auto& [value, id] : pinned)
    states_[value] = {.id = static_cast<uint8_t>(id), .uses = states_[value].uses + 1};
}

void VectorRegisters::begin(const BodyAction& action) {
  in_hand_ = 0;
  for (const Vector input : inputs_of(program_, action)) {
    if (states_[input].id) in_hand_ |= 1U << *states_[input].id;
  }
}

x86::Mem VectorRegisters::home_of(Vector value) {
  return program_[value].is_in_memory() ? place_of_(program_[value])
                                        : cell(*states_[value].cell, program_.host().bytes());
}

bool VectorRegisters::needs_broadcast(Vector value) const {
  return program_.host().avx512 && program_[value].is_in_memory() && program_[value].is_uniform;
}

void VectorRegisters::load(const x86::Vec& to, Vector value) {
  x86::Mem home = home_of(value);
  if (needs_broadcast(value)) home.setSize(sizeof(uint64_t));
  a_.emit(needs_broadcast(value) ? Inst::kIdVpbroadcastq : Inst::kIdVmovups, to, home);
}

void VectorRegisters::copy(const x86::Vec& to, Vector value) {
  if (!states_[value].id) return load(to, value);
  a_.vmovaps(to, program_.host().vector(*states_[value].id));
}

uint32_t VectorRegisters::evict() {
  const auto distance = [this](uint32_t id) {
    return std::pair(program_[holders_[id]].is_in_memory(), use_positions_[states_[holders_[id]].next_use]);
  };
  std::optional<uint32_t> victim;
  for (uint32_t left = usable_ & ~in_hand_; left != 0; left &= left - 1) {
    const auto id = static_cast<uint32_t>(std::countr_zero(left));
    if (!victim || distance(id) > distance(*victim)) victim = id;
  }
  const Vector value = holders_[victim.value()];
  if (!program_[value].is_in_memory() && !states_[value].cell) {
    states_[value].cell = static_cast<uint16_t>(next_cell_++);
    a_.vmovaps(home_of(value), program_.host().vector(*victim));
  }
  states_[value].id.reset();
  return *victim;
}

x86::Vec VectorRegisters::assign(Vector value, uint32_t id) {
  holders_[id] = value;
  states_[value].id = static_cast<uint8_t>(id);
  taken_ |= 1U << id;
  in_hand_ |= 1U << id;
  return program_.host().vector(id);
}

x86::Vec VectorRegisters::allocate(Vector value) {
  const uint32_t free = usable_ & ~taken_;
  return assign(value, free != 0 ? static_cast<uint32_t>(std::countr_zero(free)) : evict());
}

x86::Vec VectorRegisters::in_register(Vector value) {
  if (states_[value].id) return program_.host().vector(*states_[value].id);
  const x86::Vec loaded = allocate(value);
  load(loaded, value);
  return loaded;
}

asmjit::Operand VectorRegisters::anywhere(Vector value, unsigned element_bytes) {
  if (states_[value].id || (states_[value].uses > 1 && taken_ != usable_)) return in_register(value);
  if (!needs_broadcast(value)) return home_of(value);
  if (element_bytes == 0 || (element_bytes == 4 && !program_.repeats_dwords(value)))
    return in_register(value);
  x86::Mem element = home_of(value);
  element.setSize(element_bytes);
  return element_bytes == 4 ? element._1to16() : element._1to8();
}

x86::Mem VectorRegisters::in_memory(Vector value) {
  if (program_[value].form == VectorNode::Form::lanes || states_[value].cell) return home_of(value);
  const x86::Vec held = in_register(value);
  const auto number = static_cast<uint16_t>(next_cell_++);
  if (!program_[value].is_in_memory()) states_[value].cell = number;
  a_.vmovaps(cell(number, held.size()), held);
  return cell(number, held.size());
}

void VectorRegisters::release(Vector value) {
  State& state = states_[value];
  ++state.next_use;
  if (--state.uses != 0 || !state.id) return;
  taken_ &= ~(1U << *state.id);
  state.id.reset();
}

x86::Vec VectorRegisters::overwrite(Vector input, Vector result) {
  if (dies_in_register(input)) {
    const uint8_t id = states_[input].id.value();
    release(input);
    return assign(result, id);
  }
  const x86::Vec own = allocate(result);
  copy(own, input);
  release(input);
  return own;
}

}  // namespace gcn::emu::jit
