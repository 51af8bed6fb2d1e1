// What a run of vector instructions does to one chunk of 8 or 16 lanes: a list of nodes in SSA form, most of
// which are x86 vector instructions.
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

#include "emu/analysis/liveness.hpp"
#include "emu/jit/x86/workspace.hpp"

namespace gcn::emu::jit {

/// A value of a LaneProgram, named by the index of the node that computes it.
using Value = uint32_t;

/// The predicate of vpcmpud and vpcmpuq.
inline constexpr uint8_t kIsBelow = 1;

/// Dwords of private memory that all lanes reach alike are laid out as VGPRs are, and numbered after them.
inline constexpr unsigned kFirstPrivateDword = isa::kVectorFileSize;

/// Computes one value, which fills a host vector register.
struct Node {
  enum class Form : uint8_t {
    // These four can be read from memory at any time.
    constant,  // `detail` repeats every 64 bits.
    table,     // `detail` has a hex digit for each qword.
    vgpr,      // `detail` is the register, as it was before the program.

    slot,  // `detail` is a slot of the workspace, whose value repeats every 64 bits.

    // These three are for the program that computes bases, in which a lane stands for a whole octet.
    octet_bases,  // Of the VGPR `detail`, from the KnownStrides.
    exec_octets,  // The octet's bits of EXEC, sign-extended.
    mask_octets,  // The same of the mask in the slot `detail`.

    workspace_dword,  // `detail` is its offset in the workspace.
    strided_value,    // `detail` points at a StridedValue.
    octet_read,       // `detail` points at an OctetRead.

    lane_mask,  // `detail` is a slot that holds a bit per lane.
    lane_numbers,
    chunk_base,  // Its operand's value in the first active lane, for all lanes.
    // `detail` points at a FusedLoad::Dword.
    window_load,       // Operands: the base of the address, and an index per lane.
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
  std::array<Value, 3> operands{};
  uint64_t detail = 0;

  bool is_in_memory() const { return form <= Form::slot; }
  std::span<const Value> inputs() const { return {operands.data(), operand_count}; }
  auto key() const { return std::tuple(operands[0], detail, operands[1], operands[2], instruction, form); }
};

/// A 64-bit value of each lane, in the two registers that interleaving its dwords gives.
struct WideValue {
  Value first = 0;
  Value second = 0;
};

/// What a program leaves behind, by register number.
struct ProgramResults {
  static constexpr size_t kMostMasks = 6;

  std::map<unsigned, Value> vgprs;
  /// Each goes to a pair of scalar registers, with 0 for inactive lanes.
  std::map<unsigned, Value> masks;
  /// Loads that can fault, and so are made even if nothing needs them.
  std::vector<Value> loads;
  /// Values to store in the workspace, by slot.
  std::map<unsigned, Value> kept;
  /// A mask. If there is one, the other results are right only in the lanes where it is set.
  std::optional<Value> guard;

  std::vector<Value> roots() const;
  /// Those of `vgprs` that are no private dwords.
  VgprSet real_vgprs() const;
  /// With `replaced[node]` for each node.
  ProgramResults renumbered(std::span<const Value> replaced) const;
};

/// Builds the list. Equal nodes are shared, and constants and inverse shuffles are folded away.
class LaneProgram {
 public:
  explicit LaneProgram(HostVectors host) : host_(host) {}

  HostVectors host() const { return host_; }
  const std::vector<Node>& nodes() const { return nodes_; }
  const Node& operator[](Value value) const { return nodes_[value]; }
  /// The host instructions that run when every shortcut is taken, as `count_towards_length` has counted them.
  size_t instruction_count() const { return instruction_count_; }

  Value leaf(Node::Form form, uint64_t detail = 0);
  Value dwords(uint32_t value) { return qwords(uint64_t{value} << 32 | value); }
  Value qwords(uint64_t value) { return leaf(Node::Form::constant, value); }
  std::optional<uint32_t> constant_dword(Value value) const;
  /// For a constant or a slot.
  bool repeats_dwords(Value value) const { return nodes_[value].repeats_dwords || constant_dword(value); }

  Value apply(asmjit::InstId instruction, std::initializer_list<Value> operands,
              std::optional<uint8_t> immediate = std::nullopt);
  /// For instructions whose result is a mask.
  Value test(asmjit::InstId instruction, Value a, Value b, std::optional<uint8_t> immediate = std::nullopt);

  bool has_loads() const { return has_loads_; }
  Value base_of(Value value);
  Value load(Node::Form form, const void* dword, std::initializer_list<Value> operands);

  bool has_octets() const { return has_octets_; }
  Value octet_node(Node::Form form, const void* description);

  Value bit_and(Value a, Value b);
  Value bit_or(Value a, Value b);
  Value bit_xor(Value a, Value b);
  Value bit_not(Value a) { return bit_xor(a, dwords(UINT32_MAX)); }
  Value select(Value mask, Value if_true, Value if_false);
  Value shortcut(Value is_usual, Value quick, Value general);

  // On dwords. Shifts by 32 or more give 0, or the sign.
  Value add(Value a, Value b);
  Value subtract(Value a, Value b);
  Value shift_left(Value value, Value count);
  Value shift_right(Value value, Value count, bool arithmetic);
  Value equal(Value a, Value b);
  Value less(Value a, Value b, bool is_signed);

  WideValue join(Value low, Value high);
  Value low_of(WideValue value) { return half_of(value, 0); }
  Value high_of(WideValue value) { return half_of(value, 1); }
  /// Whether low_of and high_of cost nothing.
  bool is_split(WideValue value) const;

  /// Counts the instructions that `value` adds to the usual path, or just one.
  void count_towards_length(Value value, bool as_one = false);

  /// Adds the nodes of `other` that its results need. Where `is_replaced`, `replacement` gives a node of this
  /// program instead.
  ProgramResults copy_from(const LaneProgram& other, const ProgramResults& results,
                           const std::function<bool(Value)>& is_replaced,
                           const std::function<Value(Value)>& replacement);

  // Once all instructions are in, in this order:

  /// Takes a final "not" off the result masks, and gives the register pairs whose bits must be inverted
  /// instead. That is one scalar instruction for the wave.
  std::set<unsigned> leave_out_inversions(ProgramResults& results) const;
  /// The same results from nodes without shortcuts: all are taken, under a guard, or none is.
  ProgramResults resolve_shortcuts(ProgramResults results, bool take);
  /// Adds the copies that stores need, and joins bitwise operations where the host can.
  void prepare_for_emission(ProgramResults& results);
  void move_to_slot(Value value, size_t slot);

 private:
  Value intern(Node node);
  void fuse_logic(const ProgramResults& results);
  bool is(Value value, asmjit::InstId instruction) const;
  bool is_constant(Value value) const { return nodes_[value].form == Node::Form::constant; }
  bool is_all(Value value, uint64_t pattern) const {
    return is_constant(value) && nodes_[value].detail == pattern;
  }
  std::optional<Value> inverse_of(Value value) const;
  std::optional<Value> mask_behind_one_or_zero(Value value) const;
  Value logic(asmjit::InstId instruction, Value a, Value b);
  Value half_of(WideValue value, unsigned half);

  HostVectors host_;
  std::vector<Node> nodes_;
  std::vector<bool> counted_;
  /// Finds a node that exists already. It is a sorted vector, since a program is copied several times and a
  /// tree makes that slow.
  std::vector<std::pair<decltype(Node().key()), Value>> known_;
  size_t instruction_count_ = 0;
  bool has_loads_ = false;
  bool has_octets_ = false;
};

}  // namespace gcn::emu::jit
