// What one loop does to a chunk of 8 or 16 lanes: x86 vector instructions in SSA form, without registers yet.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>

#include "emu/jit/x86/workspace.hpp"

namespace gcn::emu::jit {

/// The contents of one host register, named by the index of the node that computes it.
using Vector = uint32_t;

/// The predicate of vpcmpud and vpcmpuq.
inline constexpr uint8_t kIsBelow = 1;
/// The truth table of a vpternlog that selects.
inline constexpr uint8_t kSecondIfFirstElseThird = 0xca;

struct VectorNode {
  enum class Form : uint8_t {
    // These can be operands in memory, at any time.
    constant,  // `detail` repeats every 64 bits.
    digits,    // `detail` has a hex digit for each dword.
    lanes,     // `detail` is the number of a LanesHome.
    cell,      // `detail` is a cell of the workspace, with a value that repeats every 64 bits.
    chunk,     // `detail` is one of the loop's ChunkPlaces, whose dwords are all consecutive.

    octets,       // The same for any other.
    scalar,       // `detail` is a Value, times two, plus one for its upper half.
    lane_mask,    // `detail` is a Value with a bit for each lane.
    other_chunk,  // `detail` is one of the loop's OtherChunks.
    gathered,     // `detail` is one of the loop's Gathers, and an operand has its indices.
    instruction,  // The last operand may be in memory, and `detail` is an immediate where it has one.
  };

  Form form = Form::constant;
  uint8_t operand_count = 0;
  bool has_immediate = false;
  /// Each dword is all ones or all zeros.
  bool is_mask = false;
  /// It is the same for every chunk, and repeats every 64 bits, or even every 32.
  bool is_uniform = false;
  bool repeats_dwords = false;
  /// Unless 0, the value is only in that mask register: see mask_registers.hpp.
  uint8_t mask_register = 0;
  asmjit::InstId instruction = 0;
  std::array<Vector, 3> operands{};
  uint64_t detail = 0;

  bool is_in_memory() const { return form <= Form::chunk; }
  std::span<const Vector> inputs() const { return {operands.data(), operand_count}; }
};

/// A 64-bit value of each lane, in the two registers that interleaving its dwords gives.
struct VectorPair {
  Vector first = 0;
  Vector second = 0;
};
/// Any narrower value is in both.
inline VectorPair narrow(Vector value) { return {value, value}; }

/// Builds the list. Equal nodes are shared, and constants and inverse shuffles are folded away.
class VectorProgram {
 public:
  explicit VectorProgram(HostVectors host) : host_(host) {
    nodes_.reserve(64);
    earlier_by_hash_.reserve(nodes_.capacity());
    latest_by_hash_.fill(kNone);
  }

  HostVectors host() const { return host_; }
  size_t size() const { return nodes_.size(); }
  const VectorNode& operator[](Vector value) const { return nodes_[value]; }

  Vector leaf(VectorNode::Form form, uint64_t detail, bool is_mask = false);
  Vector gathered(size_t gather, std::optional<Vector> indices) {
    return intern({.form = VectorNode::Form::gathered,
                   .operand_count = indices.has_value(),
                   .operands = {indices.value_or(0)},
                   .detail = gather});
  }
  Vector dwords(uint32_t value) { return qwords(uint64_t{value} << 32 | value); }
  Vector qwords(uint64_t value) { return leaf(VectorNode::Form::constant, value); }
  std::optional<uint32_t> constant_dword(Vector value) const;
  bool repeats_dwords(Vector value) const { return nodes_[value].repeats_dwords || constant_dword(value); }

  Vector apply(asmjit::InstId instruction, std::initializer_list<Vector> operands,
               std::optional<uint8_t> immediate = std::nullopt);
  /// For instructions whose result is a mask.
  Vector test(asmjit::InstId instruction, Vector a, Vector b,
              std::optional<uint8_t> immediate = std::nullopt);

  Vector bit_and(Vector a, Vector b);
  Vector bit_or(Vector a, Vector b);
  Vector bit_xor(Vector a, Vector b);
  Vector bit_not(Vector a) { return bit_xor(a, dwords(UINT32_MAX)); }
  Vector select(Vector mask, Vector if_true, Vector if_false);
  std::optional<Vector> inverse_of(Vector value) const;

  // On dwords. Shifts by 32 or more give 0, or the sign.
  Vector add(Vector a, Vector b);
  Vector subtract(Vector a, Vector b);
  Vector shift_left(Vector value, Vector count);
  Vector shift_right(Vector value, Vector count, bool arithmetic);
  Vector equal(Vector a, Vector b);
  Vector less(Vector a, Vector b, bool is_signed);

  VectorPair join(Vector low, Vector high);
  Vector low_of(VectorPair value) { return half_of(value, 0); }
  Vector high_of(VectorPair value) { return half_of(value, 1); }
  /// Whether low_of and high_of cost nothing.
  bool is_split(VectorPair value) const;

  /// By node: how often the roots, and the nodes that they need, use it.
  List<uint32_t> count_uses(std::span<const Vector> roots) const;
  /// For AVX-512: two bitwise operations become one vpternlog, where only the second needs the first.
  void fuse_logic(std::span<const Vector> roots);
  void set_mask_register(Vector value, uint8_t id) { nodes_[value].mask_register = id; }
  /// For a uniform value, once it has been computed.
  void move_to_cell(Vector value, size_t cell) {
    nodes_[value] = {.form = VectorNode::Form::cell,
                     .is_uniform = true,
                     .repeats_dwords = nodes_[value].repeats_dwords,
                     .detail = cell};
  }

 private:
  static constexpr Vector kNone = UINT32_MAX;

  Vector intern(VectorNode node);
  bool is(Vector value, asmjit::InstId instruction) const;
  bool is_constant(Vector value) const { return nodes_[value].form == VectorNode::Form::constant; }
  bool is_all(Vector value, uint64_t pattern) const {
    return is_constant(value) && nodes_[value].detail == pattern;
  }
  std::optional<Vector> mask_behind_one_or_zero(Vector value) const;
  Vector logic(asmjit::InstId instruction, Vector a, Vector b);
  Vector half_of(VectorPair value, unsigned half);

  HostVectors host_;
  List<VectorNode> nodes_;
  /// A hash table of the nodes, with chains.
  std::array<Vector, 64> latest_by_hash_;
  List<Vector> earlier_by_hash_;
};

}  // namespace gcn::emu::jit
