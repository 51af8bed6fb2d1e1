#include "emu/jit/chunk_program.hpp"

#include <algorithm>
#include <utility>

namespace gcn::emu::jit {

namespace {

constexpr uint64_t kAllBits = UINT64_MAX;
/// The immediates of vshufps that pick the even and the odd dwords.
constexpr std::array<uint8_t, 2> kPickHalf = {0x88, 0xdd};

}  // namespace

std::vector<Chunk> ChunkResults::roots() const {
  std::vector<Chunk> all = loads;
  for (const auto& [vgpr, node] : vgprs) all.push_back(node);
  for (const auto& [pair, node] : masks) all.push_back(node);
  for (const auto& [slot, node] : kept) all.push_back(node);
  if (guard) all.push_back(*guard);
  return all;
}

VgprSet ChunkResults::real_vgprs() const {
  VgprSet written;
  for (const auto& [index, node] : vgprs) {
    if (index < kFirstPrivateRow) written.set(index);
  }
  return written;
}

ChunkResults ChunkResults::renumbered(std::span<const Chunk> replaced) const {
  ChunkResults results = *this;
  for (auto* nodes : {&results.vgprs, &results.masks, &results.kept}) {
    for (auto& [target, node] : *nodes) node = replaced[node];
  }
  for (Chunk& node : results.loads) node = replaced[node];
  if (guard) results.guard = replaced[*guard];
  return results;
}

Chunk ChunkProgram::intern(ChunkNode node) {
  const auto is_uniform = [this](Chunk input) { return nodes_[input].is_uniform; };
  if (node.form >= ChunkNode::Form::shortcut)
    node.is_uniform = std::ranges::all_of(node.inputs(), is_uniform);
  const auto place = std::ranges::lower_bound(known_, std::pair(node.key(), Chunk{0}));
  if (place != known_.end() && place->first == node.key()) return place->second;
  const auto added = static_cast<Chunk>(nodes_.size());
  known_.emplace(place, node.key(), added);
  nodes_.push_back(node);
  has_loads_ |= node.form == ChunkNode::Form::interpreted_load;
  has_rows_ |= node.form == ChunkNode::Form::row_value || node.form == ChunkNode::Form::row_read;
  return added;
}

void ChunkProgram::count_towards_length(Chunk chunk, bool as_one) {
  counted_.resize(nodes_.size());
  const ChunkNode& node = nodes_[chunk];
  if (counted_[chunk] || node.is_in_memory()) return;
  counted_[chunk] = true;
  ++instruction_count_;
  if (as_one) return;
  for (const Chunk input : node.inputs().subspan(node.form == ChunkNode::Form::shortcut ? 1 : 0)) {
    count_towards_length(input);
  }
}

Chunk ChunkProgram::leaf(ChunkNode::Form form, uint64_t detail) {
  const bool is_mask = form == ChunkNode::Form::lane_mask ||
                       (form == ChunkNode::Form::constant && (detail == 0 || detail == kAllBits));
  const bool is_slot = form == ChunkNode::Form::slot;
  return intern({.form = form,
                 .is_mask = is_mask,
                 .is_uniform = is_slot || form == ChunkNode::Form::constant,
                 .repeats_dwords = is_slot,
                 .detail = detail});
}

Chunk ChunkProgram::apply(asmjit::InstId instruction, std::initializer_list<Chunk> operands,
                          std::optional<uint8_t> immediate) {
  ChunkNode node{.form = ChunkNode::Form::instruction,
                 .operand_count = static_cast<uint8_t>(operands.size()),
                 .has_immediate = immediate.has_value(),
                 .instruction = instruction,
                 .detail = immediate.value_or(0)};
  std::copy(operands.begin(), operands.end(), node.operands.begin());
  return intern(node);
}

Chunk ChunkProgram::test(asmjit::InstId instruction, Chunk a, Chunk b, std::optional<uint8_t> immediate) {
  const Chunk result = apply(instruction, {a, b}, immediate);
  nodes_[result].is_mask = true;
  return result;
}

Chunk ChunkProgram::lead_of(Chunk value) {
  if (repeats_dwords(value)) return value;
  return intern({.form = ChunkNode::Form::lead, .operand_count = 1, .operands = {value}});
}

Chunk ChunkProgram::load(ChunkNode::Form form, const void* dword, std::initializer_list<Chunk> operands) {
  ChunkNode node{.form = form,
                 .operand_count = static_cast<uint8_t>(operands.size()),
                 .detail = reinterpret_cast<uintptr_t>(dword)};
  std::copy(operands.begin(), operands.end(), node.operands.begin());
  return intern(node);
}

Chunk ChunkProgram::row_node(ChunkNode::Form form, const void* description) {
  return leaf(form, reinterpret_cast<uintptr_t>(description));
}

std::optional<uint32_t> ChunkProgram::constant_dword(Chunk chunk) const {
  const uint64_t pattern = nodes_[chunk].detail;
  if (!is_constant(chunk) || pattern >> 32 != (pattern & UINT32_MAX)) return std::nullopt;
  return static_cast<uint32_t>(pattern);
}

bool ChunkProgram::is(Chunk chunk, asmjit::InstId instruction) const {
  return nodes_[chunk].form == ChunkNode::Form::instruction && nodes_[chunk].instruction == instruction;
}

std::optional<Chunk> ChunkProgram::inverse_of(Chunk chunk) const {
  if (!is(chunk, Inst::kIdVpxor) || !is_all(nodes_[chunk].operands[1], kAllBits)) return std::nullopt;
  return nodes_[chunk].operands[0];
}

/// For a chunk that is 1 where some mask is set and 0 elsewhere, as a carry is.
std::optional<Chunk> ChunkProgram::mask_behind_one_or_zero(Chunk chunk) const {
  const ChunkNode& node = nodes_[chunk];
  if (!is(chunk, Inst::kIdVpsrld) || node.detail != 31 || !nodes_[node.operands[0]].is_mask)
    return std::nullopt;
  return node.operands[0];
}

Chunk ChunkProgram::logic(asmjit::InstId instruction, Chunk a, Chunk b) {
  return nodes_[a].is_mask && nodes_[b].is_mask ? test(instruction, a, b) : apply(instruction, {a, b});
}

Chunk ChunkProgram::bit_and(Chunk a, Chunk b) {
  if (is_constant(a)) std::swap(a, b);
  if (is_constant(a)) return qwords(nodes_[a].detail & nodes_[b].detail);
  if (a == b || is_all(b, kAllBits)) return a;
  if (is_all(b, 0)) return b;
  if (const std::optional<Chunk> inverse = inverse_of(a)) return logic(Inst::kIdVpandn, *inverse, b);
  if (const std::optional<Chunk> inverse = inverse_of(b)) return logic(Inst::kIdVpandn, *inverse, a);
  return logic(Inst::kIdVpand, a, b);
}

Chunk ChunkProgram::bit_or(Chunk a, Chunk b) {
  if (is_constant(a)) std::swap(a, b);
  if (is_constant(a)) return qwords(nodes_[a].detail | nodes_[b].detail);
  if (a == b || is_all(b, 0)) return a;
  if (is_all(b, kAllBits)) return b;
  return logic(Inst::kIdVpor, a, b);
}

Chunk ChunkProgram::bit_xor(Chunk a, Chunk b) {
  if (is_constant(a)) std::swap(a, b);
  if (is_constant(a)) return qwords(nodes_[a].detail ^ nodes_[b].detail);
  if (is_all(b, 0)) return a;
  if (is_all(b, kAllBits) && inverse_of(a)) return *inverse_of(a);
  return logic(Inst::kIdVpxor, a, b);
}

Chunk ChunkProgram::select(Chunk mask, Chunk if_true, Chunk if_false) {
  if (if_true == if_false || is_all(mask, kAllBits)) return if_true;
  if (is_all(mask, 0)) return if_false;
  if (constant_dword(if_true) == 1U && is_all(if_false, 0)) return shift_right(mask, dwords(31), false);
  if (is_all(if_false, 0)) return bit_and(mask, if_true);
  if (is_all(if_true, 0)) return bit_and(bit_not(mask), if_false);
  if (const std::optional<Chunk> inverse = inverse_of(mask)) return select(*inverse, if_false, if_true);
  constexpr uint8_t kSecondIfFirstElseThird = 0xca;
  if (host_.avx512) return apply(Inst::kIdVpternlogq, {mask, if_true, if_false}, kSecondIfFirstElseThird);
  return apply(Inst::kIdVblendvps, {if_false, if_true, mask});
}

Chunk ChunkProgram::shortcut(Chunk is_usual, Chunk quick, Chunk general) {
  // A load needs its general form in any case, for addresses out of bounds.
  if (is_constant(is_usual) && nodes_[general].form != ChunkNode::Form::interpreted_load) {
    return is_all(is_usual, 0) ? general : quick;
  }
  return intern({.form = ChunkNode::Form::shortcut,
                 .operand_count = 3,
                 .is_mask = nodes_[quick].is_mask && nodes_[general].is_mask,
                 .operands = {general, quick, is_usual}});
}

Chunk ChunkProgram::add(Chunk a, Chunk b) {
  if (is_constant(a)) std::swap(a, b);
  if (constant_dword(a) && constant_dword(b)) return dwords(*constant_dword(a) + *constant_dword(b));
  if (is_all(b, 0)) return a;
  if (const std::optional<Chunk> mask = mask_behind_one_or_zero(b)) return subtract(a, *mask);
  return apply(Inst::kIdVpaddd, {a, b});
}

Chunk ChunkProgram::subtract(Chunk a, Chunk b) {
  if (constant_dword(b)) return add(a, dwords(0 - *constant_dword(b)));
  if (const std::optional<Chunk> mask = mask_behind_one_or_zero(b)) return add(a, *mask);
  if (is(a, Inst::kIdVpaddd) && nodes_[a].operands[0] == b) return nodes_[a].operands[1];
  return apply(Inst::kIdVpsubd, {a, b});
}

Chunk ChunkProgram::shift_left(Chunk value, Chunk count) {
  const std::optional<uint32_t> distance = constant_dword(count);
  if (!distance) return apply(Inst::kIdVpsllvd, {value, count});
  if (*distance == 0) return value;
  if (*distance >= 32) return dwords(0);
  if (constant_dword(value)) return dwords(*constant_dword(value) << *distance);
  if (is(value, Inst::kIdVpslld)) {
    const ChunkNode inner = nodes_[value];
    return shift_left(inner.operands[0], dwords(*distance + inner.detail));
  }
  return apply(Inst::kIdVpslld, {value}, *distance);
}

Chunk ChunkProgram::shift_right(Chunk value, Chunk count, bool arithmetic) {
  const std::optional<uint32_t> distance = constant_dword(count);
  if (!distance) return apply(arithmetic ? Inst::kIdVpsravd : Inst::kIdVpsrlvd, {value, count});
  if (*distance == 0) return value;
  if (*distance >= 32 && !arithmetic) return dwords(0);
  const uint32_t bits = std::min(*distance, 31U);
  if (const std::optional<uint32_t> known = constant_dword(value)) {
    return dwords(arithmetic ? static_cast<int32_t>(*known) >> bits : *known >> bits);
  }
  return apply(arithmetic ? Inst::kIdVpsrad : Inst::kIdVpsrld, {value}, bits);
}

Chunk ChunkProgram::equal(Chunk a, Chunk b) {
  if (is_constant(a)) std::swap(a, b);
  if (constant_dword(a) && constant_dword(b)) return qwords(a == b ? kAllBits : 0);
  return test(Inst::kIdVpcmpeqd, a, b);
}

Chunk ChunkProgram::less(Chunk a, Chunk b, bool is_signed) {
  if (constant_dword(a) && constant_dword(b)) {
    const uint32_t bias = is_signed ? 0x80000000 : 0;
    return qwords((*constant_dword(a) ^ bias) < (*constant_dword(b) ^ bias) ? kAllBits : 0);
  }
  if (is_signed) return test(Inst::kIdVpcmpgtd, b, a);
  if (is_all(b, 0)) return b;
  if (host_.avx512) return test(Inst::kIdVpcmpud, a, b, kIsBelow);
  if (is_constant(a) || is_constant(b))
    return less(bit_xor(a, dwords(0x80000000)), bit_xor(b, dwords(0x80000000)), true);
  return bit_not(equal(apply(Inst::kIdVpmaxud, {a, b}), a));
}

WideChunk ChunkProgram::join(Chunk low, Chunk high) {
  if (constant_dword(low) && constant_dword(high)) {
    const Chunk pattern = qwords(uint64_t{*constant_dword(high)} << 32 | *constant_dword(low));
    return {pattern, pattern};
  }
  if (is(low, Inst::kIdVshufps) && nodes_[low].detail == kPickHalf[0]) {
    const WideChunk whole{nodes_[low].operands[0], nodes_[low].operands[1]};
    // Only 64-bit compares are halved as masks, so both dwords of theirs are the same.
    const bool is_own_high = nodes_[low].is_mask && high == low;
    const bool has_high = is(high, Inst::kIdVshufps) && nodes_[high].detail == kPickHalf[1] &&
                          nodes_[high].operands == nodes_[low].operands;
    if (is_own_high || has_high) return whole;
  }
  if (nodes_[low].is_mask && high == low) {
    const std::optional<Chunk> inverse = inverse_of(low);
    if (!inverse) return {test(Inst::kIdVpunpckldq, low, low), test(Inst::kIdVpunpckhdq, low, low)};
    const WideChunk opposite = join(*inverse, *inverse);
    return {bit_not(opposite.first), bit_not(opposite.second)};
  }
  return {apply(Inst::kIdVpunpckldq, {low, high}), apply(Inst::kIdVpunpckhdq, {low, high})};
}

bool ChunkProgram::is_split(WideChunk value) const {
  if (is_constant(value.first)) return value.first == value.second;
  return is(value.first, Inst::kIdVpunpckldq) && is(value.second, Inst::kIdVpunpckhdq) &&
         nodes_[value.first].operands == nodes_[value.second].operands;
}

Chunk ChunkProgram::half_of(WideChunk value, unsigned half) {
  if (is_split(value)) {
    const ChunkNode& node = nodes_[value.first];
    return is_constant(value.first) ? dwords(static_cast<uint32_t>(node.detail >> (32 * half)))
                                    : node.operands[half];
  }
  if (nodes_[value.first].is_mask && nodes_[value.second].is_mask) {
    return test(Inst::kIdVshufps, value.first, value.second, kPickHalf[0]);
  }
  return apply(Inst::kIdVshufps, {value.first, value.second}, kPickHalf[half]);
}

}  // namespace gcn::emu::jit
