#include "emu/debug/expr/evaluate.hpp"

#include <algorithm>

#include "emu/debug/error.hpp"
#include "emu/debug/expr/arithmetic.hpp"
#include "emu/state/lanes.hpp"
#include "isa/support/text.hpp"

namespace gcn::debug {
namespace {

/// The elements that `.x`, `.zyx`, `.s3a`, `.lo` or `.odd` select. None if the vector lacks one.
std::vector<uint64_t> vector_components(const std::string& name, uint64_t count) {
  std::vector<uint64_t> indices;
  if (name == "lo" || name == "hi" || name == "even" || name == "odd") {
    const uint64_t half = (count + 1) / 2;
    const uint64_t first = name == "hi" ? half : name == "odd" ? 1 : 0;
    const uint64_t stride = name == "lo" || name == "hi" ? 1 : 2;
    for (uint64_t at = first; indices.size() < half && at < count; at += stride) indices.push_back(at);
    return indices;
  }
  const bool is_numbered = to_lower(name[0]) == 's';
  for (const char letter : name.substr(is_numbered ? 1 : 0)) {
    indices.push_back(std::string_view(is_numbered ? "0123456789abcdef" : "xyzw").find(to_lower(letter)));
    if (indices.back() >= count) return {};
  }
  return indices;
}

std::optional<Value> find_member(const Value& whole, std::string_view name) {
  for (const Type::Member& member : whole.type->members) {
    if (member.name == name) return whole.part(*member.type, member.offset);
    if (!member.name.empty()) continue;
    if (auto inner = find_member(whole.part(*member.type, member.offset), name)) return inner;
  }
  return std::nullopt;
}

class Evaluator {
 public:
  explicit Evaluator(Environment& environment) : environment_(environment) {}

  Value value_of(const Expression& node) {
    switch (node.kind) {
      case Expression::Kind::literal: return node.literal;
      case Expression::Kind::name: return named(node.name);
      case Expression::Kind::unary: return unary(node.op, node.operands[0]);
      case Expression::Kind::binary: return binary(node.op, node.operands[0], node.operands[1]);
      case Expression::Kind::conditional: return value_of(node.operands[holds(node.operands[0]) ? 1 : 2]);
      case Expression::Kind::index:
        return node.operands.size() == 2 ? indexed(node.operands[0], node.operands[1]) : register_range(node);
      case Expression::Kind::member: return member(value_of(node.operands[0]), node.name);
      case Expression::Kind::call: return call(node.name, node.operands[0]);
      default: return cast(node);
    }
  }

 private:
  Value named(const std::string& name) {
    if (std::optional<Value> value = environment_.find(name)) return std::move(*value);
    throw Error("nothing is named '{}' here{}", name, environment_.hint_for(name));
  }

  Value address_of(const Value& value) {
    if (!value.location || is_register(value.location->space)) {
      throw Error("only what is in memory has an address");
    }
    return Value::of_bits(environment_.types().pointer_to(*value.type, value.location->space),
                          value.location->address);
  }

  /// Loaded, with an array turned into a pointer to its first element.
  Value operand(const Expression& node) {
    Value value = value_of(node);
    if (value.type->is(Type::Kind::array)) return address_of(value.element(0));
    return load(std::move(value), environment_);
  }

  bool holds(const Expression& node) { return is_true(operand(node)); }

  int64_t integer(const Expression& node) {
    const Value value = operand(node);
    if (!value.type->is_integer()) throw Error("an integer is needed here, not '{}'", name_of(*value.type));
    return value.as_integer();
  }

  const Type& type_of(const Expression& node) {
    if (node.kind == Expression::Kind::cast) return type_of_cast(node);
    const bool may_name_a_type = node.kind == Expression::Kind::name && !environment_.find(node.name);
    const Type* type = may_name_a_type ? environment_.find_type(node.name) : nullptr;
    return type != nullptr ? *type : *value_of(node).type;
  }

  Value unary(Operator op, const Expression& node) {
    switch (op) {
      case Operator::dereference: return dereference(operand(node));
      case Operator::address_of: return address_of(value_of(node));
      case Operator::size_of: return Value::of_bits(builtin_type("size_t"), type_of(node).size);
      default: return apply_unary(op, operand(node));
    }
  }

  Value binary(Operator op, const Expression& left, const Expression& right) {
    if (op == Operator::logical_and) return truth_value(holds(left) && holds(right));
    if (op == Operator::logical_or) return truth_value(holds(left) || holds(right));
    if (op == Operator::repeat) return repeated(value_of(left), right);
    const Value first = operand(left);
    return apply_binary(op, first, operand(right));
  }

  Value repeated(const Value& first, const Expression& count_node) {
    const int64_t count = integer(count_node);
    if (!first.location) throw Error("only what is in memory or in registers can be repeated with '@'");
    if (count < 1) throw Error("the count after '@' must be at least 1, not {}", count);
    return Value::at(environment_.types().array_of(*first.type, count), *first.location);
  }

  /// `s[base:base+1]`, as sources write it that name registers with `.set`.
  Value register_range(const Expression& node) {
    const Expression& file = node.operands[0];
    if (file.kind != Expression::Kind::name || (file.name != "s" && file.name != "v" && file.name != "a"))
      throw Error("only s, v and a take a range; for memory, write ELEMENT@COUNT");
    return named(fmt::format("{}[{}:{}]", file.name, integer(node.operands[1]), integer(node.operands[2])));
  }

  Value indexed(const Expression& base_node, const Expression& index_node) {
    const int64_t index = integer(index_node);
    const bool names_a_file =
        base_node.kind == Expression::Kind::name && (base_node.name == "s" || base_node.name == "v");
    if (names_a_file && !environment_.find(base_node.name))
      return named(base_node.name + std::to_string(index));

    Value base = value_of(base_node);
    const Type& type = *base.type;
    if (type.is(Type::Kind::pointer)) {
      const Value first = dereference(load(std::move(base), environment_));
      return first.part(*first.type, index * first.type->size);
    }
    if (type.is(Type::Kind::bits) && base.location && base.location->space == Space::vgpr) {
      if (index < 0 || index >= emu::kWaveSize) throw Error("there is no lane {}; a wave has 64", index);
      base.location->lane = index;
      return Value::at(type, *base.location);
    }
    if (!type.has_elements()) throw Error("'{}' cannot be indexed", name_of(type));
    return type.indexed_by_byte ? base.part(*type.element, index) : base.element(index);
  }

  Value member(Value whole, const std::string& name) {
    if (whole.type->is(Type::Kind::pointer)) whole = dereference(load(std::move(whole), environment_));
    if (std::optional<Value> found = find_member(whole, name)) return std::move(*found);
    const std::vector<uint64_t> components =
        vector_components(name, whole.type->is(Type::Kind::vector) ? whole.type->count : 0);
    if (components.empty()) throw Error("'{}' has no member '{}'", name_of(*whole.type), name);
    return components.size() == 1 ? whole.element(components[0]) : gathered(whole, components);
  }

  Value gathered(const Value& vector, const std::vector<uint64_t>& components) {
    Value result{.type = &environment_.types().array_of(*vector.type->element, components.size())};
    for (const uint64_t index : components) {
      const Value element = load(vector.element(index), environment_);
      result.bytes.insert(result.bytes.end(), element.bytes.begin(), element.bytes.end());
      result.missing.resize(result.bytes.size(), element.is_partly_missing());
    }
    return result;
  }

  Value call(const std::string& name, const Expression& argument) {
    if (name.starts_with("as_")) return reinterpreted(value_of(argument), builtin_type(name.substr(3)));
    const int64_t dimension = integer(argument);
    const auto result = environment_.work_item_function(name, std::clamp<int64_t>(dimension, 0, 2));
    if (!result) throw Error("'{}' cannot be called; only as_TYPE and the work-item functions can", name);
    if (dimension < 0 || dimension > 2) throw Error("the dimension must be 0, 1 or 2, not {}", dimension);
    return Value::of_bits(builtin_type("size_t"), *result);
  }

  static Value reinterpreted(Value value, const Type& type) {
    if (value.type->size != type.size) {
      throw Error("as_{} needs {} bytes, and '{}' has {}", type.name, type.size, name_of(*value.type),
                  value.type->size);
    }
    value.type = &type;
    return value;
  }

  /// A pointer keeps `default_space` unless the cast names another.
  const Type& type_of_cast(const Expression& node, Space default_space = Space::global) {
    const Type* type = environment_.find_type(node.name);
    if (type == nullptr) type = &builtin_type(node.name);
    for (unsigned i = 0; i < node.stars; ++i) {
      type = &environment_.types().pointer_to(*type, node.space.value_or(default_space));
    }
    return *type;
  }

  Value cast(const Expression& node) {
    const Value value = operand(node.operands[0]);
    return convert(value, type_of_cast(node, value.type->space));
  }

  Environment& environment_;
};

}  // namespace

Value evaluate(const Expression& expression, Environment& environment) {
  return Evaluator(environment).value_of(expression);
}

Value dereference(const Value& pointer) {
  const Type& type = *pointer.type;
  // As in gdb, a number is the address of a dword.
  if (type.is_integer()) return Value::at(builtin_type("b32"), {Space::global, pointer.raw_bits()});
  if (!type.is(Type::Kind::pointer)) throw Error("'{}' is not a pointer", name_of(type));
  if (type.element->size == 0) throw Error("'{}' must be cast before it can be followed", name_of(type));
  return Value::at(*type.element, {type.space, pointer.raw_bits()});
}

}  // namespace gcn::debug
