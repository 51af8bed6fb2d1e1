#include "emu/jit/chunk_loop.hpp"

#include <algorithm>
#include <stdexcept>
#include <vector>

namespace gcn::emu::jit {
namespace {

using Form = ChunkNode::Form;

constexpr x86::Gpq kFirstLane = x86::rcx;
constexpr x86::Gpq kChunkNumber = x86::rdx;
constexpr x86::Gpq kLanesLeft = x86::r14;
constexpr std::array<x86::Gpq, ChunkResults::kMostMasks> kMaskRegisters = {x86::rsi, x86::rdi, x86::r8,
                                                                           x86::r9,  x86::r10, x86::r11};
constexpr x86::Ymm kActiveLanes = x86::ymm15;
constexpr x86::Ymm kMerged = x86::ymm14;

/// One thing that the loop's body does with a node.
struct Action {
  enum class Verb : uint8_t { compute, store, collect };
  Verb verb;
  Chunk node;
  /// The VGPR to store to, or the index of the mask to collect.
  unsigned target = 0;
};

/// The nodes that the results need, in order. A VGPR is stored as soon as its old value is no longer needed.
std::vector<Action> schedule(const ChunkProgram& program, const ChunkResults& results) {
  const std::vector<ChunkNode>& nodes = program.nodes();
  std::vector<std::optional<Chunk>> last_user(nodes.size());
  for (const auto& [vgpr, node] : results.vgprs) last_user[node] = node;
  for (const auto& [pair, node] : results.masks) last_user[node] = node;
  std::map<uint64_t, Chunk> last_read_of_vgpr;
  for (auto node = static_cast<Chunk>(nodes.size()); node-- > 0;) {
    if (!last_user[node]) continue;
    if (nodes[node].form == Form::vgpr) last_read_of_vgpr[nodes[node].detail] = *last_user[node];
    for (size_t k = 0; k < nodes[node].operand_count; ++k) {
      std::optional<Chunk>& user = last_user[nodes[node].operands[k]];
      user = std::max(user.value_or(0), node);
    }
  }
  std::multimap<Chunk, Action> actions;
  for (Chunk node = 0; node < nodes.size(); ++node) {
    if (last_user[node] && !nodes[node].is_in_memory()) actions.insert({node, {Action::Verb::compute, node}});
  }
  unsigned mask_index = 0;
  for (const auto& [pair, node] : results.masks)
    actions.insert({node, {Action::Verb::collect, node, mask_index++}});
  for (const auto& [vgpr, node] : results.vgprs) {
    actions.insert({std::max(node, last_read_of_vgpr[vgpr]), {Action::Verb::store, node, vgpr}});
  }
  std::vector<Action> in_order;
  for (const auto& [position, action] : actions) in_order.push_back(action);
  return in_order;
}

x86::Mem vgpr_chunk(uint64_t vgpr) {
  return x86::ymmword_ptr(kVgprRegister, kFirstLane, 2, static_cast<int32_t>(vgpr * sizeof(Lanes)));
}

void expand_mask(x86::Assembler& a, ConstantPool& constants, const x86::Ymm& to, x86::Mem bits) {
  const x86::Mem lane_bits = constants.of({1, 2, 4, 8, 16, 32, 64, 128});
  bits.setIndex(kChunkNumber);
  bits.setSize(1);
  a.vpbroadcastb(to, bits);
  a.vpand(to, to, lane_bits);
  a.vpcmpeqd(to, to, lane_bits);
}

/// Emits the body, giving each value a register. When none is free, the value needed last makes room.
class BodyEmitter {
 public:
  BodyEmitter(x86::Assembler& assembler, ConstantPool& constants, const ChunkProgram& program, bool all_lanes,
              size_t first_free_slot)
      : a_(assembler),
        constants_(constants),
        program_(program),
        all_lanes_(all_lanes),
        next_slot_(first_free_slot),
        values_(program.nodes().size()),
        holders_(all_lanes ? 16 : 14) {}

  void emit(const std::vector<Action>& actions) {
    for (size_t position = actions.size(); position-- > 0;) {
      for (const Chunk input : inputs_of(actions[position])) values_[input].uses.push_back(position);
    }
    for (const Action& action : actions) {
      pinned_ = 0;
      for (const Chunk input : inputs_of(action)) {
        if (values_[input].id) pinned_ |= 1U << *values_[input].id;
      }
      switch (action.verb) {
        case Action::Verb::compute: compute(action.node); break;
        case Action::Verb::store: store(action); break;
        case Action::Verb::collect: collect(action); break;
      }
    }
  }

 private:
  struct Value {
    std::optional<uint32_t> id;
    std::optional<size_t> slot;
    /// The positions of its remaining uses, the next one last.
    std::vector<size_t> uses;
  };

  std::span<const Chunk> inputs_of(const Action& action) const {
    if (action.verb != Action::Verb::compute) return {&action.node, 1};
    return {program_[action.node].operands.data(), program_[action.node].operand_count};
  }

  x86::Mem home_of(Chunk chunk) {
    const ChunkNode& node = program_[chunk];
    if (node.form == Form::constant) return constants_.repeating(node.detail);
    if (node.form == Form::vgpr) return vgpr_chunk(node.detail);
    return frame_slot(node.form == Form::slot ? node.detail : *values_[chunk].slot);
  }

  std::optional<uint32_t> free_register() const {
    for (uint32_t id = 0; id < holders_.size(); ++id) {
      if (!holders_[id] && (pinned_ >> id & 1) == 0) return id;
    }
    return std::nullopt;
  }

  uint32_t evict() {
    std::optional<uint32_t> victim;
    const auto distance = [this](uint32_t id) {
      const Chunk chunk = *holders_[id];
      return std::pair(program_[chunk].is_in_memory(), values_[chunk].uses.back());
    };
    for (uint32_t id = 0; id < holders_.size(); ++id) {
      if ((pinned_ >> id & 1) == 0 && (!victim || distance(id) > distance(*victim))) victim = id;
    }
    Value& value = values_[*holders_[*victim]];
    if (!program_[*holders_[*victim]].is_in_memory() && !value.slot) {
      if (next_slot_ == Frame::kSlots)
        throw std::logic_error("a chunk program spills more than the frame holds");
      value.slot = next_slot_++;
      a_.vmovaps(frame_slot(*value.slot), x86::ymm(*victim));
    }
    value.id.reset();
    return *victim;
  }

  x86::Ymm assign(Chunk chunk, uint32_t id) {
    holders_[id] = chunk;
    values_[chunk].id = id;
    pinned_ |= 1U << id;
    return x86::ymm(id);
  }

  x86::Ymm allocate(Chunk chunk) {
    const std::optional<uint32_t> id = free_register();
    return assign(chunk, id ? *id : evict());
  }

  x86::Ymm in_register(Chunk chunk) {
    if (values_[chunk].id) return x86::ymm(*values_[chunk].id);
    const x86::Ymm loaded = allocate(chunk);
    a_.vmovaps(loaded, home_of(chunk));
    return loaded;
  }

  asmjit::Operand anywhere(Chunk chunk) {
    const bool worth_loading = values_[chunk].uses.size() > 1 && free_register();
    return values_[chunk].id || worth_loading ? asmjit::Operand(in_register(chunk))
                                              : asmjit::Operand(home_of(chunk));
  }

  void release(Chunk chunk) {
    Value& value = values_[chunk];
    value.uses.pop_back();
    if (!value.uses.empty() || !value.id) return;
    holders_[*value.id].reset();
    pinned_ &= ~(1U << *value.id);
    value.id.reset();
  }

  void compute(Chunk chunk) {
    const ChunkNode& node = program_[chunk];
    if (node.form == Form::lane_mask)
      return expand_mask(a_, constants_, allocate(chunk), frame_slot(node.detail));
    if (node.form == Form::lane_numbers) return number_lanes(allocate(chunk));
    if (node.instruction == Inst::kIdVfmadd231ps || node.instruction == Inst::kIdVfmadd231pd)
      return fma(chunk);

    std::array<asmjit::Operand, 5> operands;
    size_t count = 1;
    for (size_t k = 0; k < node.operand_count; ++k) {
      operands[count++] =
          k == 1 ? anywhere(node.operands[k]) : asmjit::Operand(in_register(node.operands[k]));
    }
    for (size_t k = 0; k < node.operand_count; ++k) release(node.operands[k]);
    operands[0] = allocate(chunk);
    if (node.has_immediate) operands[count++] = asmjit::Imm(node.detail);
    if (node.instruction == Inst::kIdVcvtps2pd || node.instruction == Inst::kIdVcvtdq2pd) {
      operands[1] = x86::xmm(operands[1].id());
    } else if (node.instruction == Inst::kIdVcvtpd2ps || node.instruction == Inst::kIdVcvttpd2dq) {
      operands[0] = x86::xmm(operands[0].id());
    }
    a_.emitOpArray(node.instruction, operands.data(), count);
  }

  void number_lanes(const x86::Ymm& to) {
    a_.vmovd(to.xmm(), kFirstLane.r32());
    a_.vpbroadcastd(to, to.xmm());
    a_.vpaddd(to, to, constants_.of({0, 1, 2, 3, 4, 5, 6, 7}));
  }

  // The instruction overwrites its addend, which must thus be dead or a copy.
  void fma(Chunk chunk) {
    const ChunkNode& node = program_[chunk];
    const auto [addend, first, second] = node.operands;
    const x86::Ymm factor = in_register(first);
    const asmjit::Operand other_factor = anywhere(second);
    const std::optional<uint32_t> addend_id = values_[addend].id;
    x86::Ymm sum;
    if (addend_id && values_[addend].uses.size() == 1) {
      release(addend);
      sum = assign(chunk, *addend_id);
    } else {
      sum = allocate(chunk);
      a_.emit(Inst::kIdVmovaps, sum,
              addend_id ? asmjit::Operand(x86::ymm(*addend_id)) : asmjit::Operand(home_of(addend)));
      release(addend);
    }
    a_.emit(node.instruction, sum, factor, other_factor);
    release(first);
    release(second);
  }

  void store(const Action& action) {
    x86::Ymm value = in_register(action.node);
    if (!all_lanes_) {
      a_.vmovaps(kMerged, vgpr_chunk(action.target));
      a_.vblendvps(kMerged, kMerged, value, kActiveLanes);
      value = kMerged;
    }
    a_.vmovaps(vgpr_chunk(action.target), value);
    release(action.node);
  }

  void collect(const Action& action) {
    a_.vmovmskps(x86::eax, in_register(action.node));
    a_.shlx(x86::rax, x86::rax, kFirstLane);
    a_.or_(kMaskRegisters[action.target], x86::rax);
    release(action.node);
  }

  x86::Assembler& a_;
  ConstantPool& constants_;
  const ChunkProgram& program_;
  bool all_lanes_;
  size_t next_slot_;
  std::vector<Value> values_;
  /// By register.
  std::vector<std::optional<Chunk>> holders_;
  /// The registers that the current action needs.
  uint32_t pinned_ = 0;
};

void take_next_active_chunk(x86::Assembler& a, ConstantPool& constants) {
  a.tzcnt(kFirstLane, kLanesLeft);
  a.and_(kFirstLane.r32(), kWaveSize - 8);
  a.rorx(kChunkNumber.r32(), kFirstLane.r32(), 3);
  a.mov(x86::eax, 0xff);
  a.shlx(x86::rax, x86::rax, kFirstLane);
  a.andn(kLanesLeft, x86::rax, kLanesLeft);
  expand_mask(a, constants, kActiveLanes, scalar_register(isa::kExec, 2));
}

}  // namespace

void emit_chunk_loop(x86::Assembler& a, ConstantPool& constants, ChunkProgram& program, ChunkResults results,
                     size_t first_free_slot) {
  for (auto& [vgpr, node] : results.vgprs) {
    // A moved VGPR must be read before any store, in case it is overwritten too.
    if (program[node].form == Form::vgpr) node = program.apply(Inst::kIdVmovaps, {node});
  }
  const std::vector<Action> actions = schedule(program, results);
  const x86::Mem exec = scalar_register(isa::kExec, 2);
  const asmjit::Label some_lanes = a.newLabel();
  const asmjit::Label all_lanes = a.newLabel();
  const asmjit::Label next_chunk = a.newLabel();
  const asmjit::Label done = a.newLabel();

  for (size_t mask = 0; mask < results.masks.size(); ++mask)
    a.xor_(kMaskRegisters[mask].r32(), kMaskRegisters[mask].r32());
  a.mov(kLanesLeft, exec);
  a.cmp(kLanesLeft, -1);
  a.je(all_lanes);
  a.bind(some_lanes);
  a.test(kLanesLeft, kLanesLeft);
  a.jz(done);
  take_next_active_chunk(a, constants);
  BodyEmitter(a, constants, program, false, first_free_slot).emit(actions);
  a.jmp(some_lanes);

  a.bind(all_lanes);
  a.xor_(kFirstLane.r32(), kFirstLane.r32());
  a.xor_(kChunkNumber.r32(), kChunkNumber.r32());
  a.bind(next_chunk);
  BodyEmitter(a, constants, program, true, first_free_slot).emit(actions);
  a.add(kChunkNumber.r32(), 1);
  a.add(kFirstLane.r32(), 8);
  a.cmp(kFirstLane.r32(), kWaveSize);
  a.jb(next_chunk);

  a.bind(done);
  for (size_t mask = 0; mask < results.masks.size(); ++mask) a.and_(kMaskRegisters[mask], exec);
  size_t mask = 0;
  for (const auto& [pair, node] : results.masks) a.mov(scalar_register(pair, 2), kMaskRegisters[mask++]);
}

}  // namespace gcn::emu::jit
