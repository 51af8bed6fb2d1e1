// What a run of vector instructions does to one chunk of 8 or 16 lanes, as a list of x86 instructions.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <tuple>
#include <vector>

#include "emu/jit/frame.hpp"
#include "emu/jit/liveness.hpp"

namespace gcn::emu::jit {

/// The number of a node.
using Chunk = uint32_t;

/// The predicate of vpcmpud and vpcmpuq.
inline constexpr uint8_t kIsBelow = 1;

/// Dwords of private memory that all lanes reach alike are laid out as VGPRs are, and numbered after them.
inline constexpr unsigned kFirstPrivateRow = isa::kVectorFileSize;

/// One value of a host register.
struct ChunkNode {
  enum class Form : uint8_t {
    // These four can be read from memory at any time.
    constant,  // `detail` repeats every 64 bits.
    table,     // `detail` has a hex digit for each qword.
    vgpr,      // `detail` is the register, as it was before the program.

    slot,  // `detail` is a slot of the frame, whose value repeats every 64 bits.

    // For a program whose lanes are the leads of the rows.
    leads,      // Of the VGPR `detail`, from the KnownRows.
    exec_rows,  // The row's bits of EXEC, sign-extended.
    mask_rows,  // The same of the mask in the slot `detail`.

    frame_dword,  // `detail` is its offset in the frame.
    row_value,    // `detail` points at a RowValue.
    row_read,     // `detail` points at a RowRead.

    lane_mask,  // `detail` is a slot that holds a bit per lane.
    lane_numbers,
    lead,  // Its operand's value in the first active lane, for all lanes.
    // `detail` points at a FusedLoad::Dword.
    window_load,       // Operands: the lead of the address, and an index per lane.
    interpreted_load,  // Operands: the address, and its high dword.
    shortcut,     // Operands: a general value, a quick one, and the mask of lanes where they are the same.
    instruction,  // The last operand may be in memory, and `detail` is an immediate where it has one.
  };

  Form form = Form::constant;
  uint8_t operand_count = 0;
  bool has_immediate = false;
  /// Each dword is all ones or all zeros.
  bool is_mask = false;
  /// It depends on no VGPR, and on no lane's number or bit.
  bool is_uniform = false;
  /// For a slot: its value repeats every 32 bits.
  bool repeats_dwords = false;
  asmjit::InstId instruction = 0;
  std::array<Chunk, 3> operands{};
  uint64_t detail = 0;

  bool is_in_memory() const { return form <= Form::slot; }
  std::span<const Chunk> inputs() const { return {operands.data(), operand_count}; }
  auto key() const { return std::tuple(operands[0], detail, operands[1], operands[2], instruction, form); }
};

/// A 64-bit value of each lane, in the two registers that interleaving its dwords gives.
struct WideChunk {
  Chunk first = 0;
  Chunk second = 0;
};

/// What a program leaves behind, by register number.
struct ChunkResults {
  static constexpr size_t kMostMasks = 6;

  std::map<unsigned, Chunk> vgprs;
  /// Each goes to a pair of scalar registers, with 0 for inactive lanes.
  std::map<unsigned, Chunk> masks;
  /// Loads that can fault, and so are made even if nothing needs them.
  std::vector<Chunk> loads;
  /// By the slot of the frame that they go to.
  std::map<unsigned, Chunk> kept;
  /// If there is one, the others are right only in the lanes where it is set.
  std::optional<Chunk> guard;

  std::vector<Chunk> roots() const;
  /// Without the rows of private memory.
  VgprSet real_vgprs() const;
  /// With `replaced[node]` for each node.
  ChunkResults renumbered(std::span<const Chunk> replaced) const;
};

/// Builds the list. Equal nodes are shared, and constants and inverse shuffles are folded away.
class ChunkProgram {
 public:
  explicit ChunkProgram(HostVectors host) : host_(host) {}

  HostVectors host() const { return host_; }
  const std::vector<ChunkNode>& nodes() const { return nodes_; }
  const ChunkNode& operator[](Chunk chunk) const { return nodes_[chunk]; }
  /// Of those that run when every shortcut is taken, leaving out what repeats earlier work.
  size_t instruction_count() const { return instruction_count_; }

  Chunk leaf(ChunkNode::Form form, uint64_t detail = 0);
  Chunk dwords(uint32_t value) { return qwords(uint64_t{value} << 32 | value); }
  Chunk qwords(uint64_t value) { return leaf(ChunkNode::Form::constant, value); }
  std::optional<uint32_t> constant_dword(Chunk chunk) const;
  /// For a constant or a slot.
  bool repeats_dwords(Chunk chunk) const { return nodes_[chunk].repeats_dwords || constant_dword(chunk); }

  Chunk apply(asmjit::InstId instruction, std::initializer_list<Chunk> operands,
              std::optional<uint8_t> immediate = std::nullopt);
  /// For instructions whose result is a mask.
  Chunk test(asmjit::InstId instruction, Chunk a, Chunk b, std::optional<uint8_t> immediate = std::nullopt);

  bool has_loads() const { return has_loads_; }
  Chunk lead_of(Chunk value);
  Chunk load(ChunkNode::Form form, const void* dword, std::initializer_list<Chunk> operands);

  bool has_rows() const { return has_rows_; }
  Chunk row_node(ChunkNode::Form form, const void* description);

  Chunk bit_and(Chunk a, Chunk b);
  Chunk bit_or(Chunk a, Chunk b);
  Chunk bit_xor(Chunk a, Chunk b);
  Chunk bit_not(Chunk a) { return bit_xor(a, dwords(UINT32_MAX)); }
  Chunk select(Chunk mask, Chunk if_true, Chunk if_false);
  Chunk shortcut(Chunk is_usual, Chunk quick, Chunk general);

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

  /// Counts the instructions that `chunk` adds to the usual path.
  void count_towards_length(Chunk chunk, bool as_one = false);

  /// Adds the nodes of `other` that its results need. Where `is_replaced`, `replacement` gives a node of this
  /// program instead.
  ChunkResults take_over(const ChunkProgram& other, const ChunkResults& results,
                         const std::function<bool(Chunk)>& is_replaced,
                         const std::function<Chunk(Chunk)>& replacement);

  // Once all instructions are in, in this order:

  /// Gives the masks that must now be inverted, which takes no time once they are collected.
  std::set<unsigned> leave_out_inversions(ChunkResults& results) const;
  /// The same results from nodes without shortcuts: all are taken, under a guard, or none is.
  ChunkResults resolve_shortcuts(ChunkResults results, bool take);
  /// Adds the copies that stores need, and joins bitwise operations where the host can.
  void prepare_for_emission(ChunkResults& results);
  void move_to_slot(Chunk chunk, size_t slot);

 private:
  Chunk intern(ChunkNode node);
  void fuse_logic(const ChunkResults& results);
  bool is(Chunk chunk, asmjit::InstId instruction) const;
  bool is_constant(Chunk chunk) const { return nodes_[chunk].form == ChunkNode::Form::constant; }
  bool is_all(Chunk chunk, uint64_t pattern) const {
    return is_constant(chunk) && nodes_[chunk].detail == pattern;
  }
  std::optional<Chunk> inverse_of(Chunk chunk) const;
  std::optional<Chunk> mask_behind_one_or_zero(Chunk chunk) const;
  Chunk logic(asmjit::InstId instruction, Chunk a, Chunk b);
  Chunk half_of(WideChunk value, unsigned half);

  HostVectors host_;
  std::vector<ChunkNode> nodes_;
  std::vector<bool> counted_;
  /// Sorted. A program is copied several times, which a tree makes slow.
  std::vector<std::pair<decltype(ChunkNode().key()), Chunk>> known_;
  size_t instruction_count_ = 0;
  bool has_loads_ = false;
  bool has_rows_ = false;
};

}  // namespace gcn::emu::jit
