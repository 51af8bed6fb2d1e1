#include "emu/jit/x86/scalar_emitter.hpp"

#include <stdexcept>

namespace gcn::emu::jit {
namespace {

using x86::CondCode;

bool is_negation(const Region& region, const Node& node) {
  return node.op == Op::bit_xor && node.type == Type::boolean && region.is_all_ones(node.operands[1]);
}
bool tests_bits(const Region& region, const Node& node) {
  return node.op == Op::equal && region.constant(node.operands[1]) == 0U &&
         region[node.operands[0]].op == Op::bit_and;
}

}  // namespace

std::array<Value, 2> operands_of_test(const Region& region, Value condition) {
  const Node& node = region[condition];
  if (is_negation(region, node)) return operands_of_test(region, node.operands[0]);
  if (node.op != Op::less && node.op != Op::equal) return {condition, condition};
  const Node& compared = tests_bits(region, node) ? region[node.operands[0]] : node;
  return {compared.operands[0], compared.operands[1]};
}

CondCode ScalarEmitter::test(Value condition) {
  const Node& node = region_[condition];
  if (is_negation(region_, node)) return x86::negateCond(test(node.operands[0]));
  const auto [first, second] = operands_of_test(region_, condition);
  const x86::Gp left = registers_.in_register(first);
  if (first == condition) {
    a_.test(left, left);
    return CondCode::kNotZero;
  }
  const asmjit::Operand right = registers_.anywhere(second);
  if (!tests_bits(region_, node)) {
    a_.emit(Inst::kIdCmp, left, right);
  } else if (right.isMem()) {
    a_.emit(Inst::kIdTest, right, left);
  } else {
    a_.emit(Inst::kIdTest, left, right);
  }
  return node.op == Op::equal ? CondCode::kEqual
         : node.is_signed()   ? CondCode::kSignedLT
                              : CondCode::kUnsignedLT;
}

void ScalarEmitter::combine(asmjit::InstId instruction, Value value) {
  const Node& node = region_[value];
  const asmjit::Operand second = instruction == Inst::kIdImul
                                     ? registers_.register_or_memory(node.operands[1])
                                     : registers_.anywhere(node.operands[1]);
  a_.emit(instruction, registers_.define_as(value, node.operands[0]), second);
}

void ScalarEmitter::add(Value value) {
  const Node& node = region_[value];
  const asmjit::Operand second = registers_.anywhere(node.operands[1]);
  if (second.isMem() || !registers_.register_of(node.operands[0])) return combine(Inst::kIdAdd, value);
  const x86::Gpq first = registers_.in_register(node.operands[0]).r64();
  a_.lea(registers_.define_over(value, node.operands[0]),
         second.isImm() ? x86::ptr(first, second.as<asmjit::Imm>().valueAs<int32_t>())
                        : x86::ptr(first, second.as<x86::Gp>().r64()));
}

void ScalarEmitter::shift(Value value) {
  const Node& node = region_[value];
  const bool is_left = node.op == Op::shift_left;
  if (region_.constant(node.operands[1]))
    return combine(is_left ? Inst::kIdShl : node.is_signed() ? Inst::kIdSar : Inst::kIdShr, value);
  const x86::Gp count = registers_.in_register(node.operands[1]);
  const asmjit::Operand shifted = registers_.register_or_memory(node.operands[0]);
  const x86::Gp result = registers_.define_over(value, node.operands[0]);
  a_.emit(is_left            ? Inst::kIdShlx
          : node.is_signed() ? Inst::kIdSarx
                             : Inst::kIdShrx,
          result, shifted, count.cloneAs(result));
}

void ScalarEmitter::choose(Value value, CondCode condition, Value if_true, Value if_false) {
  const asmjit::Operand chosen = registers_.register_or_memory(if_true);
  a_.emit(Inst::cmovccFromCond(condition), registers_.define_as(value, if_false), chosen);
}

void ScalarEmitter::change_width(Value value) {
  const Node& node = region_[value];
  if (node.op == Op::join) {
    registers_.copy_to(x86::rax, node.operands[1]);
    a_.shl(x86::rax, 32);
  }
  const x86::Gpq result = registers_.define_as(value, node.operands[0]).r64();
  if (node.op == Op::join) a_.or_(result, x86::rax);
  if (node.op == Op::low) a_.mov(result.r32(), result.r32());
  if (node.op == Op::high) a_.shr(result, 32);
  if (node.op == Op::extend && node.is_signed()) a_.movsxd(result, result.r32());
}

void ScalarEmitter::multiply_wide(Value value) {
  const Node& node = region_[value];
  registers_.copy_to(x86::rcx, node.operands[1]);
  const x86::Gp result = registers_.define_as(value, node.operands[0]);
  if (node.is_signed()) {
    a_.movsxd(x86::rcx, x86::ecx);
    a_.movsxd(result, result.r32());
  }
  a_.imul(result, x86::rcx);
}

void ScalarEmitter::room(Value value) {
  const Node& node = region_[value];
  const x86::Gp result = registers_.define_as(value, node.operands[0]);
  a_.mov(x86::rcx, region_[node.operands[0]].detail);
  a_.sub(result, x86::qword_ptr(x86::rcx, offsetof(RecentBuffer, bytes)));
  if (node.detail == 0) return;
  a_.not_(result);
  a_.add(result, x86::qword_ptr(x86::rcx, offsetof(RecentBuffer, count)));
}

void ScalarEmitter::emit(Value value) {
  const Node& node = region_[value];
  const Value first = node.operands[0], second = node.operands[1];
  if (node.op == Op::less || node.op == Op::equal || is_negation(region_, node)) {
    a_.set(test(value), x86::cl);
    a_.movzx(registers_.define(value), x86::cl);
    return;
  }
  switch (node.op) {
    case Op::add: return add(value);
    case Op::subtract: return combine(Inst::kIdSub, value);
    case Op::multiply: return combine(Inst::kIdImul, value);
    case Op::bit_and: return combine(Inst::kIdAnd, value);
    case Op::bit_or: return combine(Inst::kIdOr, value);
    case Op::bit_xor: return combine(Inst::kIdXor, value);
    case Op::shift_left:
    case Op::shift_right: return shift(value);
    case Op::min:
    case Op::max: {
      const x86::Gp left = registers_.in_register(first);
      a_.emit(Inst::kIdCmp, left, registers_.register_or_memory(second));
      const CondCode is_less = node.is_signed() ? CondCode::kSignedLT : CondCode::kUnsignedLT;
      return choose(value, node.op == Op::max ? is_less : x86::negateCond(is_less), second, first);
    }
    case Op::select: return choose(value, test(first), second, node.operands[2]);
    case Op::multiply_wide: return multiply_wide(value);
    case Op::population_count:
    case Op::leading_zeros: {
      const x86::Gp result = registers_.define_as(value, first);
      a_.emit(node.op == Op::leading_zeros ? Inst::kIdLzcnt : Inst::kIdPopcnt, result, result);
      return;
    }
    case Op::extend:
    case Op::low:
    case Op::high:
    case Op::join: return change_width(value);
    case Op::room: return room(value);
    case Op::read_memory: {
      const auto& place = node.pointee<MemoryPlace>();
      const x86::Mem from = x86::ptr(registers_.in_register(first), place.displacement, place.bytes);
      a_.emit(place.bytes < 4 ? Inst::kIdMovzx : Inst::kIdMov, registers_.define_over(value, first), from);
      return;
    }
    default: throw std::logic_error("the JIT has no scalar code for a node");
  }
}

}  // namespace gcn::emu::jit
