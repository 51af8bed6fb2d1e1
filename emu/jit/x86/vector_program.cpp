#include "emu/jit/x86/vector_program.hpp"

#include <algorithm>
#include <utility>

namespace gcn::emu::jit {

namespace {

constexpr uint64_t kAllBits = UINT64_MAX;
/// The immediates of vshufps that pick the even and the odd dwords.
constexpr std::array<uint8_t, 2> kPickHalf = {0x88, 0xdd};

std::optional<uint8_t> apply_logic(const VectorNode& node, uint8_t a, uint8_t b) {
  if (node.form != VectorNode::Form::instruction) return std::nullopt;
  switch (node.instruction) {
    case Inst::kIdVpand: return a & b;
    case Inst::kIdVpandn: return ~a & b;
    case Inst::kIdVpor: return a | b;
    case Inst::kIdVpxor: return a ^ b;
    default: return std::nullopt;
  }
}

}  // namespace

Vector VectorProgram::intern(VectorNode node) {
  const auto is_uniform = [this](Vector input) { return nodes_[input].is_uniform; };
  if (node.form == VectorNode::Form::instruction)
    node.is_uniform = std::ranges::all_of(node.inputs(), is_uniform);
  const auto is_same = [&](const VectorNode& other) {
    return other.detail == node.detail && other.operands == node.operands &&
           other.instruction == node.instruction && other.form == node.form;
  };
  const uint64_t key = (node.detail ^ node.detail >> 29) + 7 * node.operands[0] + 19 * node.operands[1];
  Vector& latest = latest_by_hash_[key % latest_by_hash_.size()];
  for (Vector known = latest; known != kNone; known = earlier_by_hash_[known]) {
    if (is_same(nodes_[known])) return known;
  }
  earlier_by_hash_.push_back(std::exchange(latest, static_cast<Vector>(nodes_.size())));
  nodes_.push_back(node);
  return latest;
}

Vector VectorProgram::leaf(VectorNode::Form form, uint64_t detail, bool is_mask) {
  using enum VectorNode::Form;
  return intern({.form = form,
                 .is_mask = is_mask || (form == constant && (detail == 0 || detail == kAllBits)),
                 .is_uniform = form == constant || form == scalar,
                 .repeats_dwords = form == scalar,
                 .detail = detail});
}

Vector VectorProgram::apply(asmjit::InstId instruction, std::initializer_list<Vector> operands,
                            std::optional<uint8_t> immediate) {
  VectorNode node{.form = VectorNode::Form::instruction,
                  .operand_count = static_cast<uint8_t>(operands.size()),
                  .has_immediate = immediate.has_value(),
                  .instruction = instruction,
                  .detail = immediate.value_or(0)};
  std::copy(operands.begin(), operands.end(), node.operands.begin());
  return intern(node);
}

Vector VectorProgram::test(asmjit::InstId instruction, Vector a, Vector b, std::optional<uint8_t> immediate) {
  const Vector result = apply(instruction, {a, b}, immediate);
  nodes_[result].is_mask = true;
  return result;
}

std::optional<uint32_t> VectorProgram::constant_dword(Vector value) const {
  const uint64_t pattern = nodes_[value].detail;
  if (!is_constant(value) || pattern >> 32 != (pattern & UINT32_MAX)) return std::nullopt;
  return static_cast<uint32_t>(pattern);
}

bool VectorProgram::is(Vector value, asmjit::InstId instruction) const {
  return nodes_[value].form == VectorNode::Form::instruction && nodes_[value].instruction == instruction;
}

std::optional<Vector> VectorProgram::inverse_of(Vector value) const {
  if (!is(value, Inst::kIdVpxor) || !is_all(nodes_[value].operands[1], kAllBits)) return std::nullopt;
  return nodes_[value].operands[0];
}

/// For a value that is 1 where some mask is set and 0 elsewhere, as a carry is: that mask.
std::optional<Vector> VectorProgram::mask_behind_one_or_zero(Vector value) const {
  const VectorNode& node = nodes_[value];
  if (!is(value, Inst::kIdVpsrld) || node.detail != 31 || !nodes_[node.operands[0]].is_mask)
    return std::nullopt;
  return node.operands[0];
}

Vector VectorProgram::logic(asmjit::InstId instruction, Vector a, Vector b) {
  return nodes_[a].is_mask && nodes_[b].is_mask ? test(instruction, a, b) : apply(instruction, {a, b});
}

Vector VectorProgram::bit_and(Vector a, Vector b) {
  if (is_constant(a)) std::swap(a, b);
  if (is_constant(a)) return qwords(nodes_[a].detail & nodes_[b].detail);
  if (a == b || is_all(b, kAllBits)) return a;
  if (is_all(b, 0)) return b;
  if (const std::optional<Vector> inverse = inverse_of(a)) return logic(Inst::kIdVpandn, *inverse, b);
  if (const std::optional<Vector> inverse = inverse_of(b)) return logic(Inst::kIdVpandn, *inverse, a);
  return logic(Inst::kIdVpand, a, b);
}

Vector VectorProgram::bit_or(Vector a, Vector b) {
  if (is_constant(a)) std::swap(a, b);
  if (is_constant(a)) return qwords(nodes_[a].detail | nodes_[b].detail);
  if (a == b || is_all(b, 0)) return a;
  if (is_all(b, kAllBits)) return b;
  // An inversion that comes last mostly costs nothing.
  if (inverse_of(a) || inverse_of(b)) return bit_not(bit_and(bit_not(a), bit_not(b)));
  return logic(Inst::kIdVpor, a, b);
}

Vector VectorProgram::bit_xor(Vector a, Vector b) {
  if (is_constant(a)) std::swap(a, b);
  if (is_constant(a)) return qwords(nodes_[a].detail ^ nodes_[b].detail);
  if (is_all(b, 0)) return a;
  if (is_all(b, kAllBits) && inverse_of(a)) return *inverse_of(a);
  // An add can flip the sign too.
  if (constant_dword(b) == 0x80000000 && is(a, Inst::kIdVpaddd) && constant_dword(nodes_[a].operands[1])) {
    const auto [value, addend, unused] = nodes_[a].operands;
    return add(value, add(addend, b));
  }
  return logic(Inst::kIdVpxor, a, b);
}

Vector VectorProgram::select(Vector mask, Vector if_true, Vector if_false) {
  if (if_true == if_false || is_all(mask, kAllBits)) return if_true;
  if (is_all(mask, 0)) return if_false;
  if (constant_dword(if_true) == 1U && is_all(if_false, 0)) return shift_right(mask, dwords(31), false);
  if (is_all(if_false, 0)) return bit_and(mask, if_true);
  if (is_all(if_true, 0)) return bit_and(bit_not(mask), if_false);
  if (const std::optional<Vector> inverse = inverse_of(mask)) return select(*inverse, if_false, if_true);
  const Vector chosen = host_.avx512
                            ? apply(Inst::kIdVpternlogq, {mask, if_true, if_false}, kSecondIfFirstElseThird)
                            : apply(Inst::kIdVblendvps, {if_false, if_true, mask});
  nodes_[chosen].is_mask = nodes_[if_true].is_mask && nodes_[if_false].is_mask;
  return chosen;
}

Vector VectorProgram::add(Vector a, Vector b) {
  if (is_constant(a)) std::swap(a, b);
  if (constant_dword(a) && constant_dword(b)) return dwords(*constant_dword(a) + *constant_dword(b));
  if (is_all(b, 0)) return a;
  if (const std::optional<Vector> mask = mask_behind_one_or_zero(b)) return subtract(a, *mask);
  return apply(Inst::kIdVpaddd, {a, b});
}

Vector VectorProgram::subtract(Vector a, Vector b) {
  if (constant_dword(b)) return add(a, dwords(0 - *constant_dword(b)));
  if (const std::optional<Vector> mask = mask_behind_one_or_zero(b)) return add(a, *mask);
  return apply(Inst::kIdVpsubd, {a, b});
}

Vector VectorProgram::shift_left(Vector value, Vector count) {
  const std::optional<uint32_t> distance = constant_dword(count);
  if (!distance) return apply(Inst::kIdVpsllvd, {value, count});
  if (*distance == 0) return value;
  if (*distance >= 32) return dwords(0);
  if (constant_dword(value)) return dwords(*constant_dword(value) << *distance);
  return apply(Inst::kIdVpslld, {value}, *distance);
}

Vector VectorProgram::shift_right(Vector value, Vector count, bool arithmetic) {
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

Vector VectorProgram::equal(Vector a, Vector b) {
  if (is_constant(a)) std::swap(a, b);
  if (constant_dword(a) && constant_dword(b)) return qwords(a == b ? kAllBits : 0);
  return test(Inst::kIdVpcmpeqd, a, b);
}

Vector VectorProgram::less(Vector a, Vector b, bool is_signed) {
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

VectorPair VectorProgram::join(Vector low, Vector high) {
  if (constant_dword(low) && constant_dword(high)) {
    const Vector pattern = qwords(uint64_t{*constant_dword(high)} << 32 | *constant_dword(low));
    return {pattern, pattern};
  }
  if (is(low, Inst::kIdVshufps) && nodes_[low].detail == kPickHalf[0]) {
    const VectorPair whole{nodes_[low].operands[0], nodes_[low].operands[1]};
    // Only 64-bit compares are halved as masks, so both dwords of theirs are the same.
    const bool is_own_high = nodes_[low].is_mask && high == low;
    const bool has_high = is(high, Inst::kIdVshufps) && nodes_[high].detail == kPickHalf[1] &&
                          nodes_[high].operands == nodes_[low].operands;
    if (is_own_high || has_high) return whole;
  }
  if (nodes_[low].is_mask && high == low) {
    const std::optional<Vector> inverse = inverse_of(low);
    if (!inverse) return {test(Inst::kIdVpunpckldq, low, low), test(Inst::kIdVpunpckhdq, low, low)};
    const VectorPair opposite = join(*inverse, *inverse);
    return {bit_not(opposite.first), bit_not(opposite.second)};
  }
  return {apply(Inst::kIdVpunpckldq, {low, high}), apply(Inst::kIdVpunpckhdq, {low, high})};
}

bool VectorProgram::is_split(VectorPair value) const {
  if (is_constant(value.first)) return value.first == value.second;
  return is(value.first, Inst::kIdVpunpckldq) && is(value.second, Inst::kIdVpunpckhdq) &&
         nodes_[value.first].operands == nodes_[value.second].operands;
}

Vector VectorProgram::half_of(VectorPair value, unsigned half) {
  if (is_split(value)) {
    const VectorNode& node = nodes_[value.first];
    return is_constant(value.first) ? dwords(static_cast<uint32_t>(node.detail >> (32 * half)))
                                    : node.operands[half];
  }
  if (nodes_[value.first].is_mask && nodes_[value.second].is_mask) {
    return test(Inst::kIdVshufps, value.first, value.second, kPickHalf[0]);
  }
  return apply(Inst::kIdVshufps, {value.first, value.second}, kPickHalf[half]);
}

List<uint32_t> VectorProgram::count_uses(std::span<const Vector> roots) const {
  List<uint32_t> uses(nodes_.size());
  for (const Vector root : roots) ++uses[root];
  for (size_t node = nodes_.size(); node-- > 0;) {
    if (uses[node] == 0) continue;
    for (const Vector input : nodes_[node].inputs()) ++uses[input];
  }
  return uses;
}

void VectorProgram::fuse_logic(std::span<const Vector> roots) {
  constexpr std::array<uint8_t, 3> kColumns = {0xf0, 0xcc, 0xaa};
  const List<uint32_t> uses = count_uses(roots);
  for (Vector value = 0; value < uses.size(); ++value) {
    VectorNode& outer = nodes_[value];
    for (size_t k = 0; k < 2 && uses[value] != 0 && apply_logic(outer, 0, 0); ++k) {
      const VectorNode& inner = nodes_[outer.operands[k]];
      const std::optional<uint8_t> column = apply_logic(inner, kColumns[0], kColumns[1]);
      if (!column || uses[outer.operands[k]] != 1 || inner.is_uniform != outer.is_uniform) continue;
      outer.detail =
          *(k == 0 ? apply_logic(outer, *column, kColumns[2]) : apply_logic(outer, kColumns[2], *column));
      outer.operands = {inner.operands[0], inner.operands[1], outer.operands[1 - k]};
      outer.operand_count = 3;
      outer.instruction = Inst::kIdVpternlogq;
    }
  }
}

}  // namespace gcn::emu::jit
