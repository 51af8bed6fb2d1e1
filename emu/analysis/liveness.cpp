#include "emu/analysis/liveness.hpp"

#include <algorithm>
#include <ranges>
#include <span>
#include <utility>

#include "isa/codec/operation.hpp"

namespace gcn::emu {
namespace {

/// One question explores no more instructions than this, however long the kernel is.
constexpr size_t kMostExplored = 16'384;
constexpr size_t kLongestBlock = 32;

/// Many instructions read these without naming them.
const ScalarSet kAlwaysLive = (scalar_pair(isa::kExec) | scalar_pair(isa::kFlatScratch)).set(isa::kM0);

/// Whether it reads memory as it is now, or makes later loads do so.
bool goes_past_caches(const isa::Instruction& instruction) {
  const isa::Operation& operation = isa::operation(instruction.op);
  const isa::Action action = operation.memory.action;
  if (action == isa::Action::none || action == isa::Action::store || operation.family == isa::Encoding::ds)
    return false;
  // On an atomic, glc asks for the old value.
  return action == isa::Action::cache || instruction.glc || instruction.sc1;
}

template <class Set>
bool grow(Set& set, const Set& by) {
  const Set before = set;
  return (set |= by) != before;
}

}  // namespace

bool Liveness::State::add(const State& other) {
  bool has_grown = grow(live.scalars, other.live.scalars);
  for (const auto set : {&LiveRegisters::vgprs, &LiveRegisters::for_addresses, &LiveRegisters::for_compares})
    has_grown |= grow(live.*set, other.live.*set);
  has_grown |= grow(in_active_lanes, other.in_active_lanes);
  return under_masks.add(other.under_masks) || has_grown;
}

void Liveness::State::make_all_live() {
  live.scalars.set();
  live.vgprs.set();
  under_masks.clear();
}

/// What is live in the lanes of a mask that is written here is, before, live in those that it was made of.
void Liveness::State::pass_masks_back(const RegisterEffects& effects) {
  // Both covers speak of the masks as they were, so neither may be applied before both are taken out.
  std::array<VgprSet, std::tuple_size_v<decltype(effects.covers)>> covered;
  const auto take_out = [&](uint8_t pair, const VgprSet& vgprs) {
    const auto cover = std::ranges::find(effects.covers, pair, &MaskCover::pair);
    (cover != effects.covers.end() ? covered[cover - effects.covers.begin()] : live.vgprs) |= vgprs;
  };
  const ScalarSet& writes = effects.scalar_writes;
  if (writes[isa::kExec] || writes[isa::kExec + 1]) take_out(isa::kExec, std::exchange(in_active_lanes, {}));
  under_masks.take_out(writes, take_out);
  for (size_t k = 0; k < covered.size(); ++k) {
    for (const uint8_t source : effects.covers[k].sources) {
      if (source == isa::kExec) {
        in_active_lanes |= covered[k];
      } else if (source != MaskCover::kNoPair) {
        under_masks.add(source, covered[k]);
      }
    }
  }
}

void Liveness::State::pass_hints_back(const Facts& facts) {
  const isa::Instruction& instruction = *facts.instruction;
  const isa::Operation& operation = isa::operation(instruction.op);
  const RegisterEffects& effects = facts.effects;
  const bool is_integer = operation.unit == isa::Unit::vector_alu && !isa::is_float(instruction.src[0].type);
  for (VgprSet* hint : {&live.for_addresses, &live.for_compares}) {
    if ((*hint & effects.vector_writes).none()) continue;
    *hint &= ~effects.vector_writes;
    if (is_integer) *hint |= effects.vector_reads;
  }
  if (is_integer && operation.family == isa::Encoding::vopc) live.for_compares |= effects.vector_reads;
  if (!instruction.address.is_vgpr() || operation.memory.bytes == 0) return;
  for (unsigned k = 0; k < instruction.address.dwords; ++k)
    live.for_addresses.set(instruction.address.index + k);
}

void Liveness::pass_back(Node& node, State& state) const {
  const RegisterEffects& effects = node.effects;
  if (!effects.are_known) return state.make_all_live();
  const isa::Unit unit = isa::operation(node.instruction->op).unit;
  if (effects.scalar_writes.any()) state.pass_masks_back(effects);
  state.live.scalars = (state.live.scalars & ~effects.scalar_writes) | effects.scalar_reads;
  if (unit != isa::Unit::scalar_alu && unit != isa::Unit::control) {
    if (effects.vector_writes.any()) {
      node.inactive_lanes_are_live = (state.in_idle_lanes() & effects.vector_writes).any();
      state.in_active_lanes &= ~effects.vector_writes;
    }
    (effects.reads_inactive_lanes ? state.live.vgprs : state.in_active_lanes) |= effects.vector_reads;
    state.pass_hints_back(node);
  }
  // Only an ALU instruction can neither end a turn nor fault, after which users can look.
  const bool is_alu =
      node.target == nullptr && (unit == isa::Unit::scalar_alu || unit == isa::Unit::vector_alu);
  if (settings_.registers_are_shown && !is_alu) state.make_all_live();
}

Liveness::State Liveness::work_out(Node& first) {
  std::array<Node*, kLongestBlock> block{&first};
  size_t length = 1;
  for (; length < block.size() && !ends_block(*block[length - 1]); ++length)
    block[length] = block[length - 1]->next;
  const Node& last = *block[length - 1];
  State state = last.next != nullptr ? state_before(*last.next) : State();
  if (Node* const target = last.target)
    target->state ? state.add(*target->state) : state.add(work_out(*target));
  for (Node* node : std::views::reverse(std::span(block).first(length))) pass_back(*node, state);
  return state;
}

// In this order, only the blocks of loops are worked out more than once.
void Liveness::settle(std::vector<Node*> blocks) {
  std::ranges::sort(blocks, std::greater(), &Node::pc);
  for (bool has_grown = true; std::exchange(has_grown, false);) {
    for (Node* block : blocks) {
      const Node* last = block;
      while (!ends_block(*last)) last = last->next;
      const auto is_newer = [block](const Node* node) {
        return node != nullptr && node->grown_at >= block->worked_out_at;
      };
      const bool is_first_time = block->worked_out_at == 0;
      if (!is_first_time && !is_newer(last->next) && !is_newer(last->target)) continue;
      block->worked_out_at = ++clock_;
      if (is_first_time) {
        *block->state = work_out(*block);
      } else if (!block->state->add(work_out(*block))) {
        continue;
      }
      block->grown_at = clock_;
      has_grown = true;
    }
  }
}

void Liveness::explore(uint64_t first_pc) {
  const uint32_t old_count = nodes_.size();
  Node* first = nullptr;
  std::vector<std::pair<Node**, uint64_t>> open = {{&first, first_pc}};
  std::vector<Node*> blocks;
  const auto begin_block = [&](Node& node) {
    if (node.state) return;
    node.state = std::make_unique<State>();
    blocks.push_back(&node);
  };
  while (!open.empty()) {
    auto [link, pc] = open.back();
    open.pop_back();
    for (size_t length = 0; link != nullptr; ++length) {
      Node*& known = by_pc_[pc];
      if (known != nullptr) {
        begin_block(*(*link = known));
        break;
      }
      if (nodes_.size() - old_count >= kMostExplored) {
        *link = &beyond_;
        may_watch_buffers_ = true;
        break;
      }
      Node& node = *(*link = known = &nodes_.add());
      node.pc = pc;
      if (length % kLongestBlock == 0) begin_block(node);
      node.instruction = code_.instruction_at(pc);
      if (node.instruction == nullptr) break;
      const isa::Op op = node.instruction->op;
      node.effects = effects_of(*node.instruction, settings_);
      may_watch_buffers_ |= !node.effects.are_known || goes_past_caches(*node.instruction);
      const bool branches = isa::operation(op).immediate == isa::Immediate::branch;
      if (branches) open.emplace_back(&node.target, isa::branch_target(*node.instruction, pc));
      if (branches) length = kLongestBlock - 1;
      const bool goes_on = op != isa::Op::s_branch && op != isa::Op::s_endpgm && op != isa::Op::s_setpc_b64;
      link = goes_on ? &node.next : nullptr;
      pc += node.instruction->size;
    }
  }
  for (uint32_t index = old_count; index < nodes_.size(); ++index) {
    if (Node* const target = nodes_[index].target) target->is_jump_target = true;
  }
  settle(std::move(blocks));
}

Liveness::Node& Liveness::node_at(uint64_t pc) {
  Node* const& known = by_pc_[pc];
  if (known == nullptr) explore(pc);
  return *known;
}

const LiveRegisters& Liveness::before(uint64_t pc) {
  Node& node = node_at(pc);
  if (node.live) return *node.live;
  State state = state_before(node);
  state.live.vgprs = state.in_idle_lanes() | state.in_active_lanes;
  state.live.scalars |= kAlwaysLive;
  return *(node.live = std::make_unique<LiveRegisters>(state.live));
}

FreshRegisters Liveness::fresh_at(uint64_t entry) {
  const State state = state_before(node_at(entry));
  FreshRegisters fresh{state.live.scalars, settings_.vgprs, 0, true, state.in_idle_lanes()};
  for (uint32_t index = 0; index < nodes_.size(); ++index) {
    const Node& node = nodes_[index];
    if (node.instruction == nullptr) continue;
    if (isa::operation(node.instruction->op).family == isa::Encoding::flat)
      fresh.scalars |= scalar_pair(isa::kFlatScratch);
  }
  const VgprSet vgprs = fresh.in_idle_lanes | state.in_active_lanes;
  for (unsigned index = 0; index < 64; ++index) fresh.written_first |= uint64_t{!vgprs[index]} << index;
  fresh.agprs = (vgprs >> isa::kFirstAgpr).any();
  while (fresh.vgprs > 0 && !vgprs[fresh.vgprs - 1]) --fresh.vgprs;
  return fresh;
}

}  // namespace gcn::emu
