#include "emu/jit/frontend/recorder.hpp"

#include <algorithm>

namespace gcn::emu::jit {
namespace {

Denormals denormals(bool flush) { return flush ? Denormals::flush : Denormals::keep; }

}  // namespace

Value Recorder::float_node(Op op, std::initializer_list<Value> operands) const {
  const Type type = ir_.type_of(*operands.begin());
  const FloatMode mode = type == Type::dword ? mode_.f32() : mode_.f64_f16();
  const bool compares = op == Op::less || op == Op::less_equal || op == Op::equal;
  Node node{.op = op,
            .type = compares ? Type::boolean : type,
            .number = Number::floating,
            .inputs = denormals(mode.flush_inputs),
            .output = compares || operands.size() == 1 ? Denormals::any : denormals(mode.flush_outputs),
            .operand_count = static_cast<uint8_t>(operands.size())};
  std::ranges::copy(operands, node.operands.begin());
  return ir_.add_node(node);
}

Node Recorder::conversion(Value value, Number from, Type type, Number to) {
  return {.op = Op::convert,
          .type = type,
          .number = from,
          .operand_count = 1,
          .operands = {value},
          .detail = static_cast<uint64_t>(to)};
}

Value Recorder::converted(Value value, Number from, Type type, Number to) const {
  const bool keeps_size = ir_.type_of(value) == type;
  if (from != Number::floating && to != Number::floating) {
    if (keeps_size) return value;
    return type == Type::qword ? ir_.extend(value, from == Number::signed_integer) : ir_.low(value);
  }
  if (from == to && keeps_size) return value;
  Node node = conversion(value, from, type, to);
  // Every f32 is a normal f64, and every denormal f64 rounds to an f32 zero.
  if (from == to && type == Type::qword) node.inputs = denormals(mode_.f32().flush_inputs);
  if (from == to && type == Type::dword) node.output = denormals(mode_.f32().flush_outputs);
  return ir_.add_node(node);
}

}  // namespace gcn::emu::jit
