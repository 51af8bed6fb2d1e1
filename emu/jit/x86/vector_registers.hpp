// Gives the values of a loop's body their host registers. When none is free, the value that is needed last
// makes room.
#pragma once

#include <functional>
#include <optional>

#include "emu/jit/x86/loop_body.hpp"

namespace gcn::emu::jit {

/// The uniform values that have a register for the whole loop, and its number.
using Pinned = List<std::pair<Vector, uint32_t>>;

std::span<const Vector> inputs_of(const VectorProgram& program, const BodyAction& action);

class VectorRegisters {
 public:
  /// Where a node is that `is_in_memory`.
  using PlaceOf = std::function<x86::Mem(const VectorNode&)>;

  VectorRegisters(x86::Assembler& assembler, const VectorProgram& program,
                  std::span<const BodyAction> actions, uint32_t usable, const Pinned& pinned,
                  size_t first_free_cell, PlaceOf place_of);

  /// Keeps the action's inputs where they are until the next call.
  void begin(const BodyAction& action);

  x86::Vec in_register(Vector value);
  /// A register or memory, for an instruction whose elements have that many bytes; 0 if it cannot broadcast.
  asmjit::Operand anywhere(Vector value, unsigned element_bytes);
  /// All its lanes.
  x86::Mem in_memory(Vector value);
  void copy(const x86::Vec& to, Vector value);
  /// Counts one use as done.
  void release(Vector value);
  x86::Vec allocate(Vector value);

  bool is_in_register(Vector value) const { return states_[value].id.has_value(); }
  bool dies_in_register(Vector value) const { return states_[value].id && states_[value].uses == 1; }
  /// A register for `result` that starts out as `input`, which it releases.
  x86::Vec overwrite(Vector input, Vector result);

  static x86::Mem cell(size_t number, uint32_t bytes) {
    return workspace_element<decltype(Workspace::cells)>(offsetof(Workspace, cells), number, bytes);
  }

 private:
  struct State {
    std::optional<uint8_t> id;
    std::optional<uint16_t> cell;
    /// How many uses are left, and where in `use_positions_` the next one is.
    uint32_t uses = 0;
    uint32_t next_use = 0;
  };

  x86::Mem home_of(Vector value);
  bool needs_broadcast(Vector value) const;
  void load(const x86::Vec& to, Vector value);
  uint32_t evict();
  x86::Vec assign(Vector value, uint32_t id);

  x86::Assembler& a_;
  const VectorProgram& program_;
  PlaceOf place_of_;
  size_t next_cell_;
  List<State> states_;
  List<uint32_t> use_positions_;
  /// The value in each host register.
  std::array<Vector, 32> holders_{};
  uint32_t usable_;
  uint32_t taken_ = 0;
  /// The registers that the current action needs.
  uint32_t in_hand_ = 0;
};

}  // namespace gcn::emu::jit
