#include "emu/analysis/flow_graph.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "emu/analysis/call_stack.hpp"
#include "isa/codec/register_use.hpp"

namespace gcn::emu {
namespace {

/// The SGPR pairs that hold a known code address. Compilers make those of far jumps and of calls with
/// s_getpc_b64, an addition to the low half, and its carry into the high half.
class CodePointers {
 public:
  std::optional<uint64_t> in(const isa::Operand& pair) const {
    const auto found = pair.is_scalar() ? by_sgpr_.find(pair.index) : by_sgpr_.end();
    return found != by_sgpr_.end() ? std::optional(found->second) : std::nullopt;
  }

  bool has_just_made_one(uint64_t pc) const {
    constexpr uint64_t kFarJumpBytes = 24;
    return pc - latest_getpc_ <= kFarJumpBytes;
  }

  void follow(const isa::Target& target, const isa::Instruction& instruction, uint64_t pc) {
    if (by_sgpr_.empty() && instruction.op != isa::Op::s_getpc_b64) return;
    if (instruction.op == isa::Op::s_getpc_b64) latest_getpc_ = pc;
    const bool carries = instruction.op == isa::Op::s_addc_u32 || instruction.op == isa::Op::s_subb_u32;
    if (carries && updates_by_constant(instruction) && instruction.dst.index % 2 != 0) return;

    const std::optional<uint64_t> result = result_of(instruction, pc);
    for (const isa::RegisterRange& written : register_use(target, instruction).writes) {
      std::erase_if(by_sgpr_, [&](const auto& pair) {
        return written.overlaps({isa::RegisterFile::scalar, pair.first, 2});
      });
    }
    if (result) by_sgpr_[instruction.dst.index] = *result;
  }

 private:
  static bool updates_by_constant(const isa::Instruction& instruction) {
    return instruction.src[0].is_scalar() && instruction.src[0].index == instruction.dst.index &&
           instruction.src[1].is_constant();
  }

  std::optional<uint64_t> result_of(const isa::Instruction& instruction, uint64_t pc) const {
    if (instruction.op == isa::Op::s_getpc_b64) return pc + instruction.size;
    const std::optional<uint64_t> source = in(instruction.src[0]);
    if (!source || instruction.op == isa::Op::s_mov_b64) return source;
    if (!updates_by_constant(instruction)) return std::nullopt;
    const int64_t amount = static_cast<int32_t>(constant_value(instruction.src[1]));
    if (instruction.op == isa::Op::s_add_u32) return *source + amount;
    return instruction.op == isa::Op::s_sub_u32 ? std::optional(*source - amount) : std::nullopt;
  }

  std::map<uint16_t, uint64_t> by_sgpr_;
  uint64_t latest_getpc_ = 0;
};

bool jumps_through_register(isa::Op op) {
  using enum isa::Op;
  return op == s_setpc_b64 || op == s_swappc_b64 || op == s_rfe_b64 || op == s_rfe_restore_b64 ||
         op == s_cbranch_g_fork || op == s_cbranch_join;
}

bool falls_through(isa::Op op) {
  using enum isa::Op;
  return op != s_branch && op != s_setpc_b64 && op != s_rfe_b64 && op != s_rfe_restore_b64 &&
         op != s_endpgm && op != s_endpgm_saved && op != s_endpgm_ordered_ps_done;
}

}  // namespace

FlowGraph::FlowGraph(const isa::Target& target, const Decoder& decode, uint64_t entry) {
  struct Edge {
    const FlowNode** link;
    uint64_t pc;
    CodePointers pointers;
  };
  const FlowNode* first = nullptr;
  std::vector<Edge> unvisited{{&first, entry, {}}};
  while (!unvisited.empty()) {
    auto [link, pc, pointers] = std::move(unvisited.back());
    unvisited.pop_back();
    *link = find(pc);
    const std::optional<isa::Instruction> instruction = *link == nullptr ? decode(pc) : std::nullopt;
    if (!instruction) continue;
    FlowNode& node = nodes_[pc] = {pc, *instruction};
    *link = &node;

    std::optional<uint64_t> destination;
    if (isa::operation(instruction->op).immediate == isa::Immediate::branch) {
      destination = isa::branch_target(*instruction, pc);
    } else if (jumps_through_register(instruction->op)) {
      // Code that keeps addresses to jump to in registers mostly chooses among several.
      const bool is_far_jump = instruction->op == isa::Op::s_setpc_b64 && pointers.has_just_made_one(pc);
      if (is_far_jump || is_call(instruction->op)) destination = pointers.in(instruction->src[0]);
      node.escapes = !destination;
      has_indirect_calls_ |= node.escapes && is_call(instruction->op);
    }
    pointers.follow(target, *instruction, pc);
    if (destination) unvisited.push_back({&node.target, *destination, pointers});
    if (falls_through(instruction->op))
      unvisited.push_back({&node.next, pc + instruction->size, std::move(pointers)});
  }
}

bool FlowGraph::has_computed_jumps() const {
  return std::ranges::none_of(nodes_, [](const auto& each) { return is_call(each.second.instruction.op); }) &&
         std::ranges::any_of(nodes_, [](const auto& each) { return each.second.escapes; });
}

const FlowNode* FlowGraph::find(uint64_t pc) const {
  const auto found = nodes_.find(pc);
  return found != nodes_.end() ? &found->second : nullptr;
}

}  // namespace gcn::emu
