// A region: guest code with one way in, as a list of nodes in SSA form.
//
// Its guards all come before it changes anything that the guest may read. So when one fails, another version
// of the region, or the interpreter, can start again from its first instruction.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "emu/analysis/liveness.hpp"
#include "emu/jit/ir/arena.hpp"
#include "emu/jit/ir/details.hpp"
#include "emu/jit/ir/node.hpp"

namespace gcn::emu::jit {

/// One for each node. Bytes are quicker than the bits of a vector<bool>.
using NodeFlags = List<uint8_t>;

/// How a region ends.
struct Exit {
  enum class Kind : uint8_t {
    /// To `target`, if the exit's condition holds, and else to `next`.
    branch,
    /// The wave's turn is over, and it goes on at `next`.
    barrier,
    end,
    /// To the region's own start, if the exit's condition holds, and else out of compiled code.
    sweep,
    /// The instruction at `last_pc` is left to its Step. It is not among `instructions`.
    step,
  };

  Kind kind = Kind::branch;
  uint64_t last_pc = 0;
  uint64_t next = 0;
  uint64_t target = 0;
  /// That way is a jump backwards, which ends a turn that is used up.
  bool target_is_behind = false;
  /// What is certain, then, of EXEC on either way.
  bool target_has_no_lanes = false;
  bool next_has_no_lanes = false;
  uint32_t instructions = 0;
  /// A hash of their addresses.
  uint64_t path = 0;
  /// The last is a load that may wait for another wave: see Wave::note_possible_spin.
  bool may_spin = false;

  Context context;
  /// The VGPRs that are worth handing on as StridedVgprs, and those of them that lead to addresses.
  VgprSet may_stay_strided;
  VgprSet for_addresses;
};

struct Region {
  uint64_t pc = 0;
  Context context;
  LiveRegisters live_at_start;
  List<Node> nodes;
  Exit exit;
  /// A scalar mask, if no work on a lane outside it has any effect.
  std::optional<Value> outer_mask;
  /// MODE flushes the results of f32 somewhere in the region.
  bool mostly_flushes = false;
  /// Until the shortcuts are resolved: see lane::Arithmetic::rare_case.
  bool has_rare_cases = false;
  bool covers_rare_cases = false;

  const Node& operator[](Value value) const { return nodes[value]; }
  Value size() const { return static_cast<Value>(nodes.size()); }
  std::optional<uint64_t> constant(Value value) const {
    return nodes[value].op == Op::constant ? std::optional(nodes[value].detail) : std::nullopt;
  }
  bool is_all_ones(Value value) const { return constant(value) == all_bits_of(nodes[value].type); }
  /// Whether it is a bool made a number, as a carry is.
  bool is_one_or_zero(Value value) const {
    const Node& node = nodes[value];
    return node.op == Op::select && constant(node.operands[1]) == 1U && constant(node.operands[2]) == 0U;
  }
};

/// A value as a scalar, plus a constant, plus a table that is 0 in lane 0. Any of them may be absent.
struct Sum {
  std::optional<Value> root;
  int64_t offset = 0;
  const Pattern* pattern = nullptr;
};
/// Nothing for lanes that are not known to have fixed distances.
std::optional<Sum> as_sum(const Region& region, Value value);
/// The scalar that such a value has in lane 0, if a node has that.
std::optional<Value> base_of(const Region& region, Value value);

bool writes_memory(const Node& node);
/// Whether it must run even if nothing uses its value.
bool has_effect(const Node& node);
/// By node: whether it has an effect, or one that has needs it.
NodeFlags needed_nodes(const Region& region);

/// The nodes that are needed, one on each line.
std::string to_string(const Region& region);
/// Throws std::logic_error, with the region's text, if a node has operands that its Op does not take.
void verify(const Region& region, std::string_view after_pass);

}  // namespace gcn::emu::jit
