// The instructions that a kernel can reach, and the ways between them, found without running it.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>

#include "isa/codec/instruction.hpp"
#include "isa/codec/target.hpp"

namespace gcn::emu {

struct FlowNode {
  uint64_t pc = 0;
  isa::Instruction instruction;
  /// Where it falls through to, and where a call returns to. Null if it does not, or no code is there.
  const FlowNode* next = nullptr;
  /// Where it branches, jumps or calls to. Null for a return, and for any address that is not a constant.
  const FlowNode* target = nullptr;
  /// Control may go on in code that the graph does not link it to.
  bool escapes = false;

  /// Either may be null.
  std::array<const FlowNode*, 2> successors() const { return {next, target}; }
};

class FlowGraph {
 public:
  /// Gives nothing for an address that holds no instruction.
  using Decoder = std::function<std::optional<isa::Instruction>(uint64_t pc)>;

  FlowGraph(const isa::Target& target, const Decoder& decode, uint64_t entry);
  FlowGraph(const FlowGraph&) = delete;
  FlowGraph& operator=(const FlowGraph&) = delete;

  /// Null for an instruction that is not known to be reachable.
  const FlowNode* find(uint64_t pc) const;
  /// By address.
  const std::map<uint64_t, FlowNode>& nodes() const { return nodes_; }
  /// Whether the kernel calls through a pointer, so that it may run code that the graph lacks.
  bool has_indirect_calls() const { return has_indirect_calls_; }
  /// Whether it jumps through a pointer other than to return, as only hand-written code does.
  bool has_computed_jumps() const;

 private:
  std::map<uint64_t, FlowNode> nodes_;
  bool has_indirect_calls_ = false;
};

}  // namespace gcn::emu
