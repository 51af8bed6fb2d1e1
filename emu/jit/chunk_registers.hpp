// Gives the values of a loop's body their host registers.
#pragma once

#include <optional>
#include <vector>

#include "emu/jit/chunk_schedule.hpp"
#include "emu/jit/frame.hpp"

namespace gcn::emu::jit {

/// Points at the current chunk of v0.
inline constexpr x86::Gpq kChunkOfVgprs = x86::r15;

/// When no register is free, the value that is needed last makes room.
class ChunkRegisters {
 public:
  ChunkRegisters(x86::Assembler& assembler, ConstantPool& constants, const ChunkProgram& program,
                 const ChunkSchedule& actions, uint32_t usable, size_t first_free_slot,
                 std::optional<unsigned> first_lane);

  /// Keeps the action's inputs where they are until the next call.
  void begin(const ChunkAction& action);

  x86::Vec in_register(Chunk chunk);
  /// A register or memory, for an instruction whose elements have that many bytes; 0 if it cannot broadcast.
  asmjit::Operand anywhere(Chunk chunk, unsigned element_bytes);
  /// Counts one use as done.
  void release(Chunk chunk);
  x86::Vec allocate(Chunk chunk);

  bool is_in_register(Chunk chunk) const { return values_[chunk].id.has_value(); }
  bool dies_in_register(Chunk chunk) const { return values_[chunk].id && values_[chunk].uses == 1; }
  /// A register for `result` that starts out as `input`, which it releases.
  x86::Vec overwrite(Chunk input, Chunk result);

  /// Also for a row of private memory, for which it sets rax.
  x86::Mem vgpr_chunk(uint64_t vgpr);

 private:
  struct Value {
    std::optional<uint8_t> id;
    std::optional<uint16_t> slot;
    /// How many are left, and where in `use_positions_` the next one is.
    uint32_t uses = 0;
    uint32_t next_use = 0;
  };

  std::span<const Chunk> inputs_of(const ChunkAction& action) const;
  x86::Mem home_of(Chunk chunk);
  bool needs_broadcast(Chunk chunk) const;
  void load(const x86::Vec& to, Chunk chunk);
  uint32_t evict();
  x86::Vec assign(Chunk chunk, uint32_t id);

  x86::Assembler& a_;
  ConstantPool& constants_;
  const ChunkProgram& program_;
  size_t next_slot_;
  std::optional<unsigned> first_lane_;
  std::vector<Value> values_;
  std::vector<uint32_t> use_positions_;
  /// By register.
  std::array<Chunk, 32> holders_{};
  uint32_t usable_;
  uint32_t taken_ = 0;
  /// The registers that the current action needs.
  uint32_t pinned_ = 0;
};

}  // namespace gcn::emu::jit
