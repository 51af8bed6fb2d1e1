#include "emu/jit/ir/evaluate.hpp"

#include <cstring>
#include <stdexcept>

#include "emu/semantics/lane/primitives.hpp"

namespace gcn::emu::jit {
namespace {

template <class T>
uint64_t evaluate_as(Op op, T a, T b) {
  using Bits = std::make_unsigned_t<T>;
  using Dword = std::conditional_t<std::is_signed_v<T>, int32_t, uint32_t>;
  const lane::Arithmetic m(Mode{}, isa::AluFacts{});  // Integers depend on neither.
  const auto count = static_cast<uint32_t>(b);
  switch (op) {
    case Op::add: return Bits(a) + Bits(b);
    case Op::subtract: return Bits(a) - Bits(b);
    case Op::multiply: return Bits(a) * Bits(b);
    case Op::bit_and: return a & b;
    case Op::bit_or: return a | b;
    case Op::bit_xor: return a ^ b;
    case Op::shift_left: return m.shift_left(Bits(a), count);
    case Op::shift_right: return m.shift_right(a, count);
    case Op::min: return m.min(a, b);
    case Op::max: return m.max(a, b);
    case Op::less: return a < b;
    case Op::equal: return a == b;
    case Op::multiply_wide: return m.multiply_wide(Dword(a), Dword(b));
    case Op::population_count: return m.population_count(a);
    case Op::leading_zeros: return m.leading_zeros(a);
    case Op::extend:
    case Op::low: return a;
    case Op::high: return uint64_t{Bits(a)} >> 32;
    case Op::join: return Bits(a) | uint64_t{Bits(b)} << 32;
    default: throw std::logic_error("not an integer primitive");
  }
}

}  // namespace

uint64_t evaluate(const Node& node, Type from, const std::array<uint64_t, 3>& operands) {
  const auto [a, b, c] = operands;
  if (node.op == Op::select) return a != 0 ? b : c;
  const auto as = [&]<class T>(T) { return evaluate_as(node.op, T(operands[0]), T(operands[1])); };
  const uint64_t bits = from == Type::qword ? (node.is_signed() ? as(int64_t{}) : as(uint64_t{}))
                                            : (node.is_signed() ? as(int32_t{}) : as(uint32_t{}));
  return bits & all_bits_of(node.type);
}

std::optional<uint64_t> SampleValues::of(Value value) {
  values_.reserve(region_.nodes.capacity());
  while (values_.size() <= value) values_.push_back(work_out(region_[static_cast<Value>(values_.size())]));
  return values_[value];
}

std::optional<uint64_t> SampleValues::loaded_by(const Node& load, uint64_t dword) {
  const std::optional<uint64_t> address = values_[load.operands[0]];
  if (!address || load.op != Op::load || load.pointee<MemoryAccess>().space != Space::global)
    return std::nullopt;
  return load.pointee<MemoryAccess>().is_scalar ? bytes_at(*address + 4 * dword, 4) : std::nullopt;
}

/// The value of a `locate` is taken to be the guest's address.
std::optional<uint64_t> SampleValues::read_by(const Node& read) {
  const Node& source = region_[read.operands[0]];
  const std::optional<uint64_t> address = values_[read.operands[0]];
  if (!address || source.op != Op::locate || source.pointee<RecentBuffer>().guess != Guess::scalar_in_range)
    return std::nullopt;
  const auto& place = read.pointee<MemoryPlace>();
  return bytes_at(*address + place.displacement, place.bytes);
}

/// Only for scalar loads, whose memory no other thread should be writing.
std::optional<uint64_t> SampleValues::bytes_at(uint64_t address, uint32_t count) const {
  const emu::Region* buffer = sample_.surroundings.memory->find(address, count);
  if (buffer == nullptr) return std::nullopt;
  uint64_t value = 0;
  std::memcpy(&value, buffer->host(address), count);
  return value;
}

std::optional<uint64_t> SampleValues::work_out(const Node& node) {
  const Wave& wave = sample_.wave;
  if (node.varies) return std::nullopt;
  switch (node.op) {
    case Op::constant: return node.detail;
    case Op::read_sgpr:
      if (node.detail == kScc) return wave.scc;
      return node.type == Type::qword ? wave.sgpr_pair(node.detail) : wave.sgpr[node.detail];
    case Op::read_base: return wave.vgpr[node.detail][0];
    case Op::lds_size: return sample_.surroundings.lds.size();
    case Op::part: return loaded_by(region_[node.operands[0]], node.detail);
    case Op::locate: return values_[node.operands[0]];
    case Op::read_memory: return read_by(node);
    case Op::extract: {
      const Node& lanes = region_[node.operands[0]];
      const std::optional<uint64_t> lane = values_[node.operands[1]];
      if (lane && lanes.op == Op::table) return lanes.pointee<Pattern>().lanes[*lane];
      return lane && lanes.op == Op::read_vgpr ? std::optional(wave.vgpr[lanes.detail][*lane]) : std::nullopt;
    }
    default: break;
  }
  if (!node.is_integer_primitive()) return std::nullopt;
  std::array<uint64_t, 3> operands{};
  for (size_t k = 0; k < node.operand_count; ++k) {
    if (!values_[node.operands[k]]) return std::nullopt;
    operands[k] = *values_[node.operands[k]];
  }
  return evaluate(node, region_[node.operands[0]].type, operands);
}

}  // namespace gcn::emu::jit
