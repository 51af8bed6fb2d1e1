// What a run of vector instructions does to one chunk of eight lanes, as a list of AVX2 instructions.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <tuple>
#include <vector>

#include "emu/jit/frame.hpp"

namespace gcn::emu::jit {

/// The number of a node.
using Chunk = uint32_t;

/// One value of 256 bits.
struct ChunkNode {
  enum class Form : uint8_t {
    // These three can be read from memory at any time.
    constant,  // `detail` repeats every 64 bits.
    vgpr,      // `detail` is the register, as it was before the program.
    slot,      // `detail` is a slot of the frame.

    lane_mask,  // `detail` is a slot that holds a bit per lane.
    lane_numbers,
    instruction,  // The last operand may be in memory, and `detail` is an immediate where it has one.
  };

  Form form = Form::constant;
  uint8_t operand_count = 0;
  bool has_immediate = false;
  /// Each dword is all ones or all zeros.
  bool is_mask = false;
  asmjit::InstId instruction = 0;
  std::array<Chunk, 3> operands{};
  uint64_t detail = 0;

  bool is_in_memory() const { return form <= Form::slot; }
  auto key() const { return std::tuple(form, instruction, operands, detail); }
};

/// A 64-bit value of each lane, in the two registers that interleaving its dwords gives.
struct WideChunk {
  Chunk first = 0;
  Chunk second = 0;
};

/// Builds the list. Equal nodes are shared, and constants and inverse shuffles are folded away.
class ChunkProgram {
 public:
  const std::vector<ChunkNode>& nodes() const { return nodes_; }
  const ChunkNode& operator[](Chunk chunk) const { return nodes_[chunk]; }
  size_t instruction_count() const { return instruction_count_; }

  Chunk leaf(ChunkNode::Form form, uint64_t detail = 0);
  Chunk dwords(uint32_t value) { return qwords(uint64_t{value} << 32 | value); }
  Chunk qwords(uint64_t value) { return leaf(ChunkNode::Form::constant, value); }
  std::optional<uint32_t> constant_dword(Chunk chunk) const;

  Chunk apply(asmjit::InstId instruction, std::initializer_list<Chunk> operands,
              std::optional<uint8_t> immediate = std::nullopt);
  /// For instructions whose result is a mask.
  Chunk test(asmjit::InstId instruction, Chunk a, Chunk b, std::optional<uint8_t> immediate = std::nullopt);

  Chunk bit_and(Chunk a, Chunk b);
  Chunk bit_or(Chunk a, Chunk b);
  Chunk bit_xor(Chunk a, Chunk b);
  Chunk bit_not(Chunk a) { return bit_xor(a, dwords(UINT32_MAX)); }
  Chunk select(Chunk mask, Chunk if_true, Chunk if_false);

  // On dwords. Shifts by 32 or more give 0, or the sign.
  Chunk add(Chunk a, Chunk b);
  Chunk subtract(Chunk a, Chunk b);
  Chunk shift_left(Chunk value, Chunk count);
  Chunk shift_right(Chunk value, Chunk count, bool arithmetic);
  Chunk equal(Chunk a, Chunk b);
  Chunk less(Chunk a, Chunk b, bool is_signed);

  WideChunk join(Chunk low, Chunk high);
  Chunk low_of(WideChunk value) { return half_of(value, 0); }
  Chunk high_of(WideChunk value) { return half_of(value, 1); }
  /// Whether low_of and high_of cost nothing.
  bool is_split(WideChunk value) const;

 private:
  Chunk intern(const ChunkNode& node);
  bool is(Chunk chunk, asmjit::InstId instruction) const;
  bool is_constant(Chunk chunk) const { return nodes_[chunk].form == ChunkNode::Form::constant; }
  bool is_all(Chunk chunk, uint64_t pattern) const {
    return is_constant(chunk) && nodes_[chunk].detail == pattern;
  }
  std::optional<Chunk> inverse_of(Chunk chunk) const;
  std::optional<Chunk> mask_behind_one_or_zero(Chunk chunk) const;
  Chunk logic(asmjit::InstId instruction, Chunk a, Chunk b);
  Chunk half_of(WideChunk value, unsigned half);

  std::vector<ChunkNode> nodes_;
  std::map<decltype(ChunkNode().key()), Chunk> known_;
  size_t instruction_count_ = 0;
};

}  // namespace gcn::emu::jit
