#include "emu/jit/x86/scalar_registers.hpp"

#include <bit>

namespace gcn::emu::jit {
namespace {

/// rdx, rsi, rdi and r8 to r11; and r13 to r15, which a function keeps.
constexpr uint32_t kLostInCalls = 0b0000'1111'1100'0100;
constexpr uint32_t kScalarRegisters = 0b1110'0000'0000'0000 | kLostInCalls;

uint32_t bytes_of(Type type) { return type == Type::boolean ? 1 : width_of(type) / 8; }

std::optional<x86::Mem> place_in_wave(const Node& node) {
  switch (node.op) {
    case Op::read_sgpr: return ScalarRegisters::place_of_sgpr(node.detail, node.type);
    case Op::read_base:
      return x86::dword_ptr(kVgprRegister, static_cast<int32_t>(node.detail * sizeof(Lanes)));
    case Op::lds_start: return workspace_field(offsetof(Runtime, lds_start));
    case Op::lds_size: return workspace_field(offsetof(Runtime, lds_size));
    case Op::wave_index: return wave_field(offsetof(Wave, index), sizeof(uint32_t));
    case Op::turn_left: return wave_field(offsetof(Wave, turn_left), sizeof(int64_t));
    default: return std::nullopt;
  }
}

}  // namespace

x86::Mem ScalarRegisters::place_of_sgpr(unsigned index, Type type) {
  return wave_field(index == kScc ? offsetof(Wave, scc) : offsetof(Wave, sgpr) + index * sizeof(uint32_t),
                    bytes_of(type));
}

ScalarRegisters::ScalarRegisters(x86::Assembler& assembler, const Region& region, List<uint32_t> last_uses)
    : a_(assembler), region_(region), last_uses_(std::move(last_uses)), states_(region.size()) {
  for (Value value = 0; value < region.size(); ++value) {
    if (last_uses_[value] != 0 && (states_[value].home = place_in_wave(region[value])))
      reads_.push_back(value);
  }
}

void ScalarRegisters::move_to(uint32_t position) {
  position_ = position;
  pinned_ = 0;
  for (uint32_t left = taken_; left != 0; left &= left - 1) {
    const int id = std::countr_zero(left);
    if (last_uses_[holders_[id]] >= position) continue;
    states_[holders_[id]].id = kNoRegister;
    taken_ &= ~(1U << id);
  }
}

void ScalarRegisters::spill(Value value) {
  State& state = states_[value];
  x86::Mem home = workspace_element<decltype(Workspace::qwords)>(offsetof(Workspace, qwords), spills_++,
                                                                 sizeof(uint64_t));
  if (state.id == kNoRegister) copy_to(x86::rax, value);
  a_.mov(home, state.id == kNoRegister ? x86::rax : x86::gpq(state.id));
  home.setSize(bytes_of(region_[value].type));
  state.home = home;
}

void ScalarRegisters::evict(uint32_t id) {
  const Value value = holders_[id];
  if (!states_[value].home && !region_.constant(value)) spill(value);
  states_[value].id = kNoRegister;
  taken_ &= ~(1U << id);
}

uint32_t ScalarRegisters::take_register() {
  uint32_t free = kScalarRegisters & ~taken_ & ~pinned_;
  if (free == 0) {
    const auto cheapness = [this](int id) {
      return std::pair(states_[holders_[id]].home || region_.constant(holders_[id]),
                       last_uses_[holders_[id]]);
    };
    std::optional<int> victim;
    for (uint32_t left = taken_ & ~pinned_; left != 0; left &= left - 1) {
      if (!victim || cheapness(std::countr_zero(left)) > cheapness(*victim)) victim = std::countr_zero(left);
    }
    evict(victim.value());
    free = 1U << *victim;
  }
  const auto id = static_cast<uint32_t>(std::countr_zero(free));
  pinned_ |= 1U << id;
  return id;
}

x86::Gp ScalarRegisters::assign(Value value, uint32_t id) {
  holders_[id] = value;
  states_[value].id = static_cast<int8_t>(id);
  taken_ |= 1U << id;
  pinned_ |= 1U << id;
  return sized(id, value);
}

void ScalarRegisters::copy_to(const x86::Gpq& to, Value value) {
  const State& state = states_[value];
  if (state.id != kNoRegister) {
    a_.mov(to, x86::gpq(state.id));
  } else if (const std::optional<uint64_t> bits = region_.constant(value)) {
    a_.mov(*bits <= UINT32_MAX ? x86::Gp(to.r32()) : x86::Gp(to), *bits);
  } else {
    a_.emit(state.home.value().size() == 1 ? Inst::kIdMovzx : Inst::kIdMov, sized(to.id(), value),
            *state.home);
  }
}

std::optional<x86::Gp> ScalarRegisters::register_of(Value value) const {
  return states_[value].id != kNoRegister ? std::optional(sized(states_[value].id, value)) : std::nullopt;
}

x86::Gp ScalarRegisters::in_register(Value value) {
  if (states_[value].id != kNoRegister) return assign(value, states_[value].id);
  const uint32_t id = take_register();
  copy_to(x86::gpq(id), value);
  return assign(value, id);
}

x86::Mem ScalarRegisters::in_memory(Value value) {
  if (!states_[value].home) spill(value);
  return *states_[value].home;
}

asmjit::Operand ScalarRegisters::register_or_memory(Value value) {
  const State& state = states_[value];
  const bool is_loaded = state.id != kNoRegister || !state.home || region_[value].type == Type::boolean;
  return is_loaded ? asmjit::Operand(in_register(value)) : asmjit::Operand(*state.home);
}

asmjit::Operand ScalarRegisters::anywhere(Value value) {
  const std::optional<uint64_t> bits = region_.constant(value);
  const bool fits = bits && (region_[value].type != Type::qword || int64_t(*bits) == int32_t(*bits));
  return fits ? asmjit::Operand(asmjit::Imm(int32_t(*bits))) : register_or_memory(value);
}

x86::Gp ScalarRegisters::define(Value result) { return assign(result, take_register()); }

x86::Gp ScalarRegisters::define_over(Value result, Value operand) {
  State& state = states_[operand];
  if (state.id == kNoRegister || last_uses_[operand] > position_) return define(result);
  return assign(result, std::exchange(state.id, kNoRegister));
}

x86::Gp ScalarRegisters::define_as(Value result, Value operand) {
  if (states_[operand].id != kNoRegister) {
    if (last_uses_[operand] <= position_) return define_over(result, operand);
    pinned_ |= 1U << states_[operand].id;
  }
  const x86::Gp copy = define(result);
  copy_to(copy.r64(), operand);
  return copy;
}

x86::Gpq ScalarRegisters::temporary() { return x86::gpq(take_register()); }

void ScalarRegisters::save_from(const x86::Mem& written) {
  std::erase_if(reads_, [&](Value value) {
    const x86::Mem home = *states_[value].home;
    const bool overlaps = home.baseId() == written.baseId() &&
                          home.offset() < written.offset() + written.size() &&
                          written.offset() < home.offset() + home.size();
    if (!overlaps || last_uses_[value] < position_) return overlaps;
    if (states_[value].id == kNoRegister) spill(value);
    if (states_[value].id != kNoRegister) states_[value].home.reset();
    return true;
  });
}

void ScalarRegisters::save_for_call() {
  move_to(position_ + 1);
  for (uint32_t left = taken_ & kLostInCalls; left != 0; left &= left - 1) evict(std::countr_zero(left));
}

}  // namespace gcn::emu::jit
