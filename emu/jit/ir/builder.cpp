#include "emu/jit/ir/builder.hpp"

#include <algorithm>
#include <bit>
#include <stdexcept>

namespace gcn::emu::jit {
namespace {

uint64_t hash_of(const Node& node) {
  constexpr uint64_t kMixer = 0x9e3779b97f4a7c15;
  const uint64_t operands = std::bit_cast<std::array<uint64_t, 2>>(node.operands)[0];
  return ((operands * kMixer + node.detail) * kMixer + static_cast<uint64_t>(node.op)) * kMixer >> 40;
}

uint64_t ones_up_to(unsigned width) { return width >= 64 ? UINT64_MAX : (uint64_t{1} << width) - 1; }

}  // namespace

Builder::Builder(Region& region, size_t likely_size)
    : region_(region), table_(std::bit_ceil(4 * likely_size), kNoValue) {
  region.nodes.reserve(likely_size);
  facts_.reserve(likely_size);
  recent_constants_.fill(kNoValue);
}

Value Builder::make(Op op, Type type, std::initializer_list<Value> operands, uint64_t detail, bool varies) {
  Node node{
      .op = op, .type = type, .varies = varies, .operand_count = uint8_t(operands.size()), .detail = detail};
  std::ranges::copy(operands, node.operands.begin());
  return add_node(node);
}

Value Builder::make(Op op, Type type, Number number, std::initializer_list<Value> operands) {
  Node node{.op = op, .type = type, .number = number, .operand_count = uint8_t(operands.size())};
  std::ranges::copy(operands, node.operands.begin());
  return add_node(node);
}

Value Builder::call(const HelperCall& helper, Type type, std::span<const Value> arguments) {
  Node node{
      .op = Op::call, .type = type, .operand_count = uint8_t(arguments.size()), .detail = detail_of(&helper)};
  std::ranges::copy(arguments, node.operands.begin());
  return add_node(node);
}

Value Builder::add_node(Node node) {
  if (node.operand_count == 0) return intern(node);
  if (node.is_primitive())
    node.varies = node.is_float() || std::ranges::any_of(node.used(), [this](Value a) { return varies(a); });
  const auto simplest = [&] {
    const std::optional<Value> simpler = simplify(node);
    return simpler ? *simpler : intern(node);
  };
  if (node.op != Op::join && node.op != Op::expand) return simplest();
  const uint32_t key = uint32_t{node.operands[0]} << 16 | (node.op == Op::join ? node.operands[1] : kNoValue);
  const auto known = simplified_.find(key);
  if (known != simplified_.end()) return known->second;
  const Value value = simplest();
  return simplified_[key] = value;
}

Value& Builder::slot_for(const Node& node) {
  for (size_t index = hash_of(node);; ++index) {
    Value& slot = table_[index & (table_.size() - 1)];
    if (slot == kNoValue || are_same(region_[slot], node)) return slot;
  }
}

Value Builder::intern(const Node& node) {
  Value& slot = slot_for(node);
  if (slot != kNoValue) return slot;
  const Value added = slot = region_.size();
  if (added == kNoValue) throw std::logic_error("a region of the JIT has too many nodes");
  const bool is_logic = node.op >= Op::bit_and && node.op <= Op::bit_xor && !node.varies;
  facts_.push_back({possible_bits_of(node) & all_bits_of(node.type),
                    node.op == Op::collect || (is_logic && (facts_[node.operands[0]].is_collected ||
                                                            facts_[node.operands[1]].is_collected))});
  region_.nodes.emplace_back(node).instruction = instruction_;
  if (region_.nodes.size() * 2 > table_.size()) {
    table_.assign(table_.size() * 4, kNoValue);
    for (Value value = 0; value < region_.size(); ++value) slot_for(region_[value]) = value;
  }
  return added;
}

uint64_t Builder::possible_bits_of(const Node& node) const {
  if (node.op == Op::constant) return node.detail;
  if (node.op == Op::table) return static_cast<int32_t>(node.pointee<Pattern>().bits);
  if (node.op == Op::read_memory || node.op == Op::gather)
    return ones_up_to(8 * node.pointee<MemoryPlace>().bytes);
  if (node.op == Op::lds_size) return ones_up_to(std::bit_width(kLdsPoolBytes));
  if (node.operand_count == 0 || node.is_float()) return UINT64_MAX;
  const uint64_t a = possible_bits(node.operands[0]), b = possible_bits(node.operands[1]);
  const std::optional<uint64_t> count = constant_of(node.operands[1]);
  const bool may_be_negative = node.is_signed() && (a | b) >> (width_of(type_of(node.operands[0])) - 1) != 0;
  switch (node.op) {
    case Op::add: return ones_up_to(std::bit_width(a | b) + 1) & ~ones_up_to(std::countr_zero(a | b));
    case Op::subtract: return ~ones_up_to(std::countr_zero(a | b));
    case Op::multiply:
    case Op::multiply_wide:
      return ones_up_to(may_be_negative ? 64 : std::bit_width(a) + std::bit_width(b)) &
             ~ones_up_to(std::countr_zero(a) + std::countr_zero(b));
    case Op::bit_and: return a & b;
    case Op::bit_or:
    case Op::bit_xor:
    case Op::max: return a | b;
    case Op::min: return node.is_signed() ? a | b : (a | b) & ones_up_to(std::bit_width(std::min(a, b)));
    case Op::shift_left: return count ? a << *count : ~ones_up_to(std::countr_zero(a));
    case Op::shift_right:
      return may_be_negative ? UINT64_MAX : count ? a >> *count : ones_up_to(std::bit_width(a));
    case Op::select: return b | possible_bits(node.operands[2]);
    case Op::population_count:
    case Op::leading_zeros: return 63;
    case Op::extend: return node.is_signed() ? static_cast<int32_t>(a) : a;
    case Op::low:
    case Op::spread: return a;
    case Op::high: return a >> 32;
    case Op::join: return a | b << 32;
    default: return UINT64_MAX;
  }
}

bool Builder::is_subset(Value lanes, Value of, int depth) const {
  if (lanes == of || is_all_ones(of) || constant_of(lanes) == 0U) return true;
  const Node& node = region_[lanes];
  const auto within = [&](size_t operand) {
    return depth > 0 && is_subset(node.operands[operand], of, depth - 1);
  };
  switch (node.op) {
    case Op::bit_and: return within(0) || within(1);
    case Op::bit_or:
    case Op::bit_xor: return within(0) && within(1);
    case Op::select: return within(1) && within(2);
    default: return false;
  }
}

Value Builder::as_type(Value a, Type type) {
  if (type_of(a) == type) return a;
  if (type == Type::boolean) return bit_not(is_zero(a));
  if (type_of(a) == Type::boolean) return select(a, constant(type, 1), constant(type, 0));
  return type == Type::qword ? extend(a) : low(a);
}

Value Builder::first_lane_of(Value mask) {
  const Value below = bit_and(add_constant(mask, -1), bit_not(mask));
  const auto count = [this](Value half) { return make(Op::population_count, Type::dword, {half}); };
  return masked(add(count(low(below)), count(high(below))), kWaveSize - 1);
}

Value Builder::last_lane_of(Value mask) {
  const auto zeros = [this](Value half) { return make(Op::leading_zeros, Type::dword, {half}); };
  const Value in_high = zeros(high(mask)), in_low = add_constant(zeros(low(mask)), 32);
  return masked(bit_not(select(is_zero(high(mask)), in_low, in_high)), kWaveSize - 1);
}

}  // namespace gcn::emu::jit
