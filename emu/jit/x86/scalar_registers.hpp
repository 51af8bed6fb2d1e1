// Gives the scalars of a region their host registers. When none is free, the value that lives longest makes
// room.
#pragma once

#include <optional>

#include "emu/jit/ir/region.hpp"
#include "emu/jit/x86/workspace.hpp"

namespace gcn::emu::jit {

/// A dword in a register has its upper half clear, and a bool is 0 or 1. Nothing here changes the host's
/// flags.
class ScalarRegisters {
 public:
  /// Positions count the things that are emitted, from 1. `last_uses` has one for each node.
  ScalarRegisters(x86::Assembler& assembler, const Region& region, List<uint32_t> last_uses);

  /// Frees what is dead by then. All that is asked for until the next call stays where it is.
  void move_to(uint32_t position);

  /// Of the value's width.
  x86::Gp in_register(Value value);
  x86::Mem in_memory(Value value);
  asmjit::Operand register_or_memory(Value value);
  /// Also an immediate, if it fits one.
  asmjit::Operand anywhere(Value value);
  /// Sets all of a register that it does not hand out, and takes none of its own.
  void copy_to(const x86::Gpq& to, Value value);
  std::optional<x86::Gp> register_of(Value value) const;

  x86::Gp define(Value result);
  /// The same, for an instruction that reads its operands first: it may give the register of one that dies.
  x86::Gp define_over(Value result, Value operand);
  /// The same, and the register starts out as `operand`.
  x86::Gp define_as(Value result, Value operand);
  /// Free again at the next position.
  x86::Gpq temporary();

  /// Call before a register of the wave is written, since some value may be there and nowhere else.
  void save_from(const x86::Mem& written);
  void note_copy(Value value, const x86::Mem& home) { states_[value].home = home; }
  /// Saves what is needed afterwards, and is in a register that a function may change.
  void save_for_call();

  static x86::Mem place_of_sgpr(unsigned index, Type type);

 private:
  static constexpr int8_t kNoRegister = -1;

  struct State {
    int8_t id = kNoRegister;
    std::optional<x86::Mem> home;
  };

  x86::Gp sized(uint32_t id, Value value) const {
    return region_[value].type == Type::qword ? x86::Gp(x86::gpq(id)) : x86::Gp(x86::gpd(id));
  }
  uint32_t take_register();
  x86::Gp assign(Value value, uint32_t id);
  void spill(Value value);
  void evict(uint32_t id);

  x86::Assembler& a_;
  const Region& region_;
  List<uint32_t> last_uses_;
  List<State> states_;
  /// Those whose home is in the wave.
  List<Value> reads_;
  std::array<Value, 16> holders_{};
  uint32_t taken_ = 0;
  uint32_t pinned_ = 0;
  uint32_t position_ = 0;
  size_t spills_ = 0;
};

}  // namespace gcn::emu::jit
