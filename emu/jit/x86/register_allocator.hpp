// Gives the values of a loop's body their host registers.
#pragma once

#include <optional>
#include <vector>

#include "emu/jit/opt/schedule.hpp"
#include "emu/jit/x86/constant_pool.hpp"

namespace gcn::emu::jit {

/// Points at the current chunk of v0.
inline constexpr x86::Gpq kChunkOfVgprs = x86::r15;

/// When no register is free, the value that is needed last makes room.
class RegisterAllocator {
 public:
  RegisterAllocator(x86::Assembler& assembler, ConstantPool& constants, const LaneProgram& program,
                    const Schedule& actions, uint32_t usable, size_t first_free_slot,
                    std::optional<unsigned> first_lane);

  /// Keeps the action's inputs where they are until the next call.
  void begin(const BodyAction& action);

  x86::Vec in_register(Value value);
  /// A register or memory, for an instruction whose elements have that many bytes; 0 if it cannot broadcast.
  asmjit::Operand anywhere(Value value, unsigned element_bytes);
  /// Counts one use as done.
  void release(Value value);
  x86::Vec allocate(Value value);

  bool is_in_register(Value value) const { return states_[value].id.has_value(); }
  bool dies_in_register(Value value) const { return states_[value].id && states_[value].uses == 1; }
  /// A register for `result` that starts out as `input`, which it releases.
  x86::Vec overwrite(Value input, Value result);

  /// The current chunk of a VGPR, or of a private dword. For the latter it emits code that sets rax.
  x86::Mem vgpr_chunk(uint64_t vgpr);

 private:
  struct ValueState {
    std::optional<uint8_t> id;
    std::optional<uint16_t> slot;
    /// How many uses are left, and where in `use_positions_` the next one is.
    uint32_t uses = 0;
    uint32_t next_use = 0;
  };

  std::span<const Value> inputs_of(const BodyAction& action) const;
  x86::Mem home_of(Value value);
  bool needs_broadcast(Value value) const;
  void load(const x86::Vec& to, Value value);
  uint32_t evict();
  x86::Vec assign(Value value, uint32_t id);

  x86::Assembler& a_;
  ConstantPool& constants_;
  const LaneProgram& program_;
  size_t next_slot_;
  std::optional<unsigned> first_lane_;
  std::vector<ValueState> states_;
  std::vector<uint32_t> use_positions_;
  /// The value in each host register.
  std::array<Value, 32> holders_{};
  uint32_t usable_;
  uint32_t taken_ = 0;
  /// The registers that the current action needs.
  uint32_t pinned_ = 0;
};

}  // namespace gcn::emu::jit
