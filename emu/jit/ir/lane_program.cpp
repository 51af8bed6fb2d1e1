#include "emu/jit/ir/lane_program.hpp"

#include <algorithm>
#include <utility>

namespace gcn::emu::jit {

namespace {

constexpr uint64_t kAllBits = UINT64_MAX;
/// The immediates of vshufps that pick the even and the odd dwords.
constexpr std::array<uint8_t, 2> kPickHalf = {0x88, 0xdd};

}  // namespace

std::vector<Value> ProgramResults::roots() const {
  std::vector<Value> all = loads;
  for (const auto& [vgpr, node] : vgprs) all.push_back(node);
  for (const auto& [pair, node] : masks) all.push_back(node);
  for (const auto& [slot, node] : kept) all.push_back(node);
  if (guard) all.push_back(*guard);
  return all;
}

VgprSet ProgramResults::real_vgprs() const {
  VgprSet written;
  for (const auto& [index, node] : vgprs) {
    if (index < kFirstPrivateDword) written.set(index);
  }
  return written;
}

ProgramResults ProgramResults::renumbered(std::span<const Value> replaced) const {
  ProgramResults results = *this;
  for (auto* nodes : {&results.vgprs, &results.masks, &results.kept}) {
    for (auto& [target, node] : *nodes) node = replaced[node];
  }
  for (Value& node : results.loads) node = replaced[node];
  if (guard) results.guard = replaced[*guard];
  return results;
}

Value LaneProgram::intern(Node node) {
  const auto is_uniform = [this](Value input) { return nodes_[input].is_uniform; };
  if (node.form >= Node::Form::shortcut) node.is_uniform = std::ranges::all_of(node.inputs(), is_uniform);
  const auto place = std::ranges::lower_bound(known_, std::pair(node.key(), Value{0}));
  if (place != known_.end() && place->first == node.key()) return place->second;
  const auto added = static_cast<Value>(nodes_.size());
  known_.emplace(place, node.key(), added);
  nodes_.push_back(node);
  has_loads_ |= node.form == Node::Form::interpreted_load;
  has_octets_ |= node.form == Node::Form::strided_value || node.form == Node::Form::octet_read;
  return added;
}

void LaneProgram::count_towards_length(Value value, bool as_one) {
  counted_.resize(nodes_.size());
  const Node& node = nodes_[value];
  if (counted_[value] || node.is_in_memory()) return;
  counted_[value] = true;
  ++instruction_count_;
  if (as_one) return;
  for (const Value input : node.inputs().subspan(node.form == Node::Form::shortcut ? 1 : 0)) {
    count_towards_length(input);
  }
}

Value LaneProgram::leaf(Node::Form form, uint64_t detail) {
  const bool is_mask =
      form == Node::Form::lane_mask || (form == Node::Form::constant && (detail == 0 || detail == kAllBits));
  const bool is_slot = form == Node::Form::slot;
  return intern({.form = form,
                 .is_mask = is_mask,
                 .is_uniform = is_slot || form == Node::Form::constant,
                 .repeats_dwords = is_slot,
                 .detail = detail});
}

Value LaneProgram::apply(asmjit::InstId instruction, std::initializer_list<Value> operands,
                         std::optional<uint8_t> immediate) {
  Node node{.form = Node::Form::instruction,
            .operand_count = static_cast<uint8_t>(operands.size()),
            .has_immediate = immediate.has_value(),
            .instruction = instruction,
            .detail = immediate.value_or(0)};
  std::copy(operands.begin(), operands.end(), node.operands.begin());
  return intern(node);
}

Value LaneProgram::test(asmjit::InstId instruction, Value a, Value b, std::optional<uint8_t> immediate) {
  const Value result = apply(instruction, {a, b}, immediate);
  nodes_[result].is_mask = true;
  return result;
}

Value LaneProgram::base_of(Value value) {
  if (repeats_dwords(value)) return value;
  return intern({.form = Node::Form::chunk_base, .operand_count = 1, .operands = {value}});
}

Value LaneProgram::load(Node::Form form, const void* dword, std::initializer_list<Value> operands) {
  Node node{.form = form,
            .operand_count = static_cast<uint8_t>(operands.size()),
            .detail = reinterpret_cast<uintptr_t>(dword)};
  std::copy(operands.begin(), operands.end(), node.operands.begin());
  return intern(node);
}

Value LaneProgram::octet_node(Node::Form form, const void* description) {
  return leaf(form, reinterpret_cast<uintptr_t>(description));
}

std::optional<uint32_t> LaneProgram::constant_dword(Value value) const {
  const uint64_t pattern = nodes_[value].detail;
  if (!is_constant(value) || pattern >> 32 != (pattern & UINT32_MAX)) return std::nullopt;
  return static_cast<uint32_t>(pattern);
}

bool LaneProgram::is(Value value, asmjit::InstId instruction) const {
  return nodes_[value].form == Node::Form::instruction && nodes_[value].instruction == instruction;
}

std::optional<Value> LaneProgram::inverse_of(Value value) const {
  if (!is(value, Inst::kIdVpxor) || !is_all(nodes_[value].operands[1], kAllBits)) return std::nullopt;
  return nodes_[value].operands[0];
}

/// For a value that is 1 where some mask is set and 0 elsewhere, as a carry is: that mask.
std::optional<Value> LaneProgram::mask_behind_one_or_zero(Value value) const {
  const Node& node = nodes_[value];
  if (!is(value, Inst::kIdVpsrld) || node.detail != 31 || !nodes_[node.operands[0]].is_mask)
    return std::nullopt;
  return node.operands[0];
}

Value LaneProgram::logic(asmjit::InstId instruction, Value a, Value b) {
  return nodes_[a].is_mask && nodes_[b].is_mask ? test(instruction, a, b) : apply(instruction, {a, b});
}

Value LaneProgram::bit_and(Value a, Value b) {
  if (is_constant(a)) std::swap(a, b);
  if (is_constant(a)) return qwords(nodes_[a].detail & nodes_[b].detail);
  if (a == b || is_all(b, kAllBits)) return a;
  if (is_all(b, 0)) return b;
  if (const std::optional<Value> inverse = inverse_of(a)) return logic(Inst::kIdVpandn, *inverse, b);
  if (const std::optional<Value> inverse = inverse_of(b)) return logic(Inst::kIdVpandn, *inverse, a);
  return logic(Inst::kIdVpand, a, b);
}

Value LaneProgram::bit_or(Value a, Value b) {
  if (is_constant(a)) std::swap(a, b);
  if (is_constant(a)) return qwords(nodes_[a].detail | nodes_[b].detail);
  if (a == b || is_all(b, 0)) return a;
  if (is_all(b, kAllBits)) return b;
  return logic(Inst::kIdVpor, a, b);
}

Value LaneProgram::bit_xor(Value a, Value b) {
  if (is_constant(a)) std::swap(a, b);
  if (is_constant(a)) return qwords(nodes_[a].detail ^ nodes_[b].detail);
  if (is_all(b, 0)) return a;
  if (is_all(b, kAllBits) && inverse_of(a)) return *inverse_of(a);
  return logic(Inst::kIdVpxor, a, b);
}

Value LaneProgram::select(Value mask, Value if_true, Value if_false) {
  if (if_true == if_false || is_all(mask, kAllBits)) return if_true;
  if (is_all(mask, 0)) return if_false;
  if (constant_dword(if_true) == 1U && is_all(if_false, 0)) return shift_right(mask, dwords(31), false);
  if (is_all(if_false, 0)) return bit_and(mask, if_true);
  if (is_all(if_true, 0)) return bit_and(bit_not(mask), if_false);
  if (const std::optional<Value> inverse = inverse_of(mask)) return select(*inverse, if_false, if_true);
  constexpr uint8_t kSecondIfFirstElseThird = 0xca;
  if (host_.avx512) return apply(Inst::kIdVpternlogq, {mask, if_true, if_false}, kSecondIfFirstElseThird);
  return apply(Inst::kIdVblendvps, {if_false, if_true, mask});
}

Value LaneProgram::shortcut(Value is_usual, Value quick, Value general) {
  // A load needs its general form in any case, for addresses out of bounds.
  if (is_constant(is_usual) && nodes_[general].form != Node::Form::interpreted_load) {
    return is_all(is_usual, 0) ? general : quick;
  }
  return intern({.form = Node::Form::shortcut,
                 .operand_count = 3,
                 .is_mask = nodes_[quick].is_mask && nodes_[general].is_mask,
                 .operands = {general, quick, is_usual}});
}

Value LaneProgram::add(Value a, Value b) {
  if (is_constant(a)) std::swap(a, b);
  if (constant_dword(a) && constant_dword(b)) return dwords(*constant_dword(a) + *constant_dword(b));
  if (is_all(b, 0)) return a;
  if (const std::optional<Value> mask = mask_behind_one_or_zero(b)) return subtract(a, *mask);
  return apply(Inst::kIdVpaddd, {a, b});
}

Value LaneProgram::subtract(Value a, Value b) {
  if (constant_dword(b)) return add(a, dwords(0 - *constant_dword(b)));
  if (const std::optional<Value> mask = mask_behind_one_or_zero(b)) return add(a, *mask);
  if (is(a, Inst::kIdVpaddd) && nodes_[a].operands[0] == b) return nodes_[a].operands[1];
  return apply(Inst::kIdVpsubd, {a, b});
}

Value LaneProgram::shift_left(Value value, Value count) {
  const std::optional<uint32_t> distance = constant_dword(count);
  if (!distance) return apply(Inst::kIdVpsllvd, {value, count});
  if (*distance == 0) return value;
  if (*distance >= 32) return dwords(0);
  if (constant_dword(value)) return dwords(*constant_dword(value) << *distance);
  if (is(value, Inst::kIdVpslld)) {
    const Node inner = nodes_[value];
    return shift_left(inner.operands[0], dwords(*distance + inner.detail));
  }
  return apply(Inst::kIdVpslld, {value}, *distance);
}

Value LaneProgram::shift_right(Value value, Value count, bool arithmetic) {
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

Value LaneProgram::equal(Value a, Value b) {
  if (is_constant(a)) std::swap(a, b);
  if (constant_dword(a) && constant_dword(b)) return qwords(a == b ? kAllBits : 0);
  return test(Inst::kIdVpcmpeqd, a, b);
}

Value LaneProgram::less(Value a, Value b, bool is_signed) {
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

WideValue LaneProgram::join(Value low, Value high) {
  if (constant_dword(low) && constant_dword(high)) {
    const Value pattern = qwords(uint64_t{*constant_dword(high)} << 32 | *constant_dword(low));
    return {pattern, pattern};
  }
  if (is(low, Inst::kIdVshufps) && nodes_[low].detail == kPickHalf[0]) {
    const WideValue whole{nodes_[low].operands[0], nodes_[low].operands[1]};
    // Only 64-bit compares are halved as masks, so both dwords of theirs are the same.
    const bool is_own_high = nodes_[low].is_mask && high == low;
    const bool has_high = is(high, Inst::kIdVshufps) && nodes_[high].detail == kPickHalf[1] &&
                          nodes_[high].operands == nodes_[low].operands;
    if (is_own_high || has_high) return whole;
  }
  if (nodes_[low].is_mask && high == low) {
    const std::optional<Value> inverse = inverse_of(low);
    if (!inverse) return {test(Inst::kIdVpunpckldq, low, low), test(Inst::kIdVpunpckhdq, low, low)};
    const WideValue opposite = join(*inverse, *inverse);
    return {bit_not(opposite.first), bit_not(opposite.second)};
  }
  return {apply(Inst::kIdVpunpckldq, {low, high}), apply(Inst::kIdVpunpckhdq, {low, high})};
}

bool LaneProgram::is_split(WideValue value) const {
  if (is_constant(value.first)) return value.first == value.second;
  return is(value.first, Inst::kIdVpunpckldq) && is(value.second, Inst::kIdVpunpckhdq) &&
         nodes_[value.first].operands == nodes_[value.second].operands;
}

Value LaneProgram::half_of(WideValue value, unsigned half) {
  if (is_split(value)) {
    const Node& node = nodes_[value.first];
    return is_constant(value.first) ? dwords(static_cast<uint32_t>(node.detail >> (32 * half)))
                                    : node.operands[half];
  }
  if (nodes_[value.first].is_mask && nodes_[value.second].is_mask) {
    return test(Inst::kIdVshufps, value.first, value.second, kPickHalf[0]);
  }
  return apply(Inst::kIdVshufps, {value.first, value.second}, kPickHalf[half]);
}

}  // namespace gcn::emu::jit
