#include "emu/jit/chunk_registers.hpp"

#include <bit>
#include <stdexcept>

namespace gcn::emu::jit {

ChunkRegisters::ChunkRegisters(x86::Assembler& assembler, ConstantPool& constants,
                               const ChunkProgram& program, const ChunkSchedule& actions, uint32_t usable,
                               size_t first_free_slot, std::optional<unsigned> first_lane)
    : a_(assembler),
      constants_(constants),
      program_(program),
      next_slot_(first_free_slot),
      first_lane_(first_lane),
      values_(program.nodes().size()),
      usable_(usable) {
  for (const ChunkAction& action : actions) {
    for (const Chunk input : inputs_of(action)) ++values_[input].uses;
  }
  uint32_t end = 0;
  for (Value& value : values_) value.next_use = end += value.uses;
  use_positions_.resize(end);
  for (auto position = static_cast<uint32_t>(actions.size()); position-- > 0;) {
    for (const Chunk input : inputs_of(actions[position]))
      use_positions_[--values_[input].next_use] = position;
  }
}

std::span<const Chunk> ChunkRegisters::inputs_of(const ChunkAction& action) const {
  return action.verb == ChunkAction::Verb::compute ? program_[action.node].inputs()
                                                   : std::span(&action.node, 1);
}

void ChunkRegisters::begin(const ChunkAction& action) {
  pinned_ = 0;
  for (const Chunk input : inputs_of(action)) {
    if (values_[input].id) pinned_ |= 1U << *values_[input].id;
  }
}

x86::Mem ChunkRegisters::vgpr_chunk(uint64_t vgpr) {
  const uint64_t row = vgpr < kFirstPrivateRow ? vgpr : vgpr - kFirstPrivateRow;
  const auto offset = static_cast<int32_t>(row * sizeof(Lanes) + first_lane_.value_or(0) * sizeof(uint32_t));
  x86::Mem chunk = x86::ptr(first_lane_ ? kVgprRegister : kChunkOfVgprs, offset, program_.host().bytes());
  if (vgpr < kFirstPrivateRow) return chunk;
  a_.mov(x86::rax, frame_field(offsetof(Frame, to_scratch), sizeof(ptrdiff_t)));
  chunk.setIndex(x86::rax);
  return chunk;
}

x86::Mem ChunkRegisters::home_of(Chunk chunk) {
  const ChunkNode& node = program_[chunk];
  switch (node.form) {
    case ChunkNode::Form::constant: return constants_.repeating(node.detail);
    case ChunkNode::Form::table: return constants_.small_qwords(node.detail);
    case ChunkNode::Form::vgpr: return vgpr_chunk(node.detail);
    case ChunkNode::Form::slot: return frame_slot(node.detail, kRepeatingBytes);
    default: return frame_slot(*values_[chunk].slot, program_.host().bytes());
  }
}

bool ChunkRegisters::needs_broadcast(Chunk chunk) const {
  return program_.host().avx512 && program_[chunk].is_in_memory() && program_[chunk].is_uniform;
}

void ChunkRegisters::load(const x86::Vec& to, Chunk chunk) {
  x86::Mem home = home_of(chunk);
  if (needs_broadcast(chunk)) home.setSize(sizeof(uint64_t));
  a_.emit(needs_broadcast(chunk) ? Inst::kIdVpbroadcastq : Inst::kIdVmovaps, to, home);
}

uint32_t ChunkRegisters::evict() {
  const auto distance = [this](uint32_t id) {
    return std::pair(program_[holders_[id]].is_in_memory(), use_positions_[values_[holders_[id]].next_use]);
  };
  std::optional<uint32_t> victim;
  for (uint32_t left = usable_ & ~pinned_; left != 0; left &= left - 1) {
    const auto id = static_cast<uint32_t>(std::countr_zero(left));
    if (!victim || distance(id) > distance(*victim)) victim = id;
  }
  const Chunk chunk = holders_[*victim];
  if (!program_[chunk].is_in_memory() && !values_[chunk].slot) {
    if (next_slot_ == Frame::kSlots)
      throw std::logic_error("a chunk program spills more than the frame holds");
    values_[chunk].slot = static_cast<uint16_t>(next_slot_++);
    a_.vmovaps(home_of(chunk), program_.host().vector(*victim));
  }
  values_[chunk].id.reset();
  return *victim;
}

x86::Vec ChunkRegisters::assign(Chunk chunk, uint32_t id) {
  holders_[id] = chunk;
  values_[chunk].id = static_cast<uint8_t>(id);
  taken_ |= 1U << id;
  pinned_ |= 1U << id;
  return program_.host().vector(id);
}

x86::Vec ChunkRegisters::allocate(Chunk chunk) {
  const uint32_t free = usable_ & ~taken_;
  return assign(chunk, free != 0 ? static_cast<uint32_t>(std::countr_zero(free)) : evict());
}

x86::Vec ChunkRegisters::in_register(Chunk chunk) {
  if (values_[chunk].id) return program_.host().vector(*values_[chunk].id);
  const x86::Vec loaded = allocate(chunk);
  load(loaded, chunk);
  return loaded;
}

asmjit::Operand ChunkRegisters::anywhere(Chunk chunk, unsigned element_bytes) {
  const ChunkNode& node = program_[chunk];
  const bool needs_rax = node.form == ChunkNode::Form::vgpr && node.detail >= kFirstPrivateRow;
  if (needs_rax || values_[chunk].id || (values_[chunk].uses > 1 && taken_ != usable_))
    return in_register(chunk);
  if (!needs_broadcast(chunk)) return home_of(chunk);
  if (element_bytes == 0 || (element_bytes == 4 && !program_.repeats_dwords(chunk)))
    return in_register(chunk);
  x86::Mem element = home_of(chunk);
  element.setSize(element_bytes);
  return element_bytes == 4 ? element._1to16() : element._1to8();
}

void ChunkRegisters::release(Chunk chunk) {
  Value& value = values_[chunk];
  ++value.next_use;
  if (--value.uses != 0 || !value.id) return;
  taken_ &= ~(1U << *value.id);
  value.id.reset();
}

x86::Vec ChunkRegisters::overwrite(Chunk input, Chunk result) {
  const std::optional<uint8_t> id = values_[input].id;
  if (dies_in_register(input)) {
    release(input);
    return assign(result, *id);
  }
  const x86::Vec copy = allocate(result);
  if (id) {
    a_.vmovaps(copy, program_.host().vector(*id));
  } else {
    load(copy, input);
  }
  release(input);
  return copy;
}

}  // namespace gcn::emu::jit
