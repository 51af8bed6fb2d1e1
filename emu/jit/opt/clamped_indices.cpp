#include "emu/jit/opt/clamped_indices.hpp"

namespace gcn::emu::jit {

Indexed Indexed::of(Builder& ir, Value address) {
  Value origin = ir.qword(0);
  if (ir.type_of(address) == Type::dword) return {origin, address};
  for (Node sum = ir[address]; sum.is_on_integers(Op::add) && !ir.varies(sum.operands[1]);
       sum = ir[address]) {
    origin = ir.add(sum.operands[1], origin);
    address = sum.operands[0];
  }
  const Node scaled = ir[address];
  const uint64_t shift = scaled.op == Op::shift_left ? ir.constant_of(scaled.operands[1]).value_or(0) : 0;
  const Node index = shift != 0 && shift <= 8 ? ir[scaled.operands[0]] : scaled;
  if (index.op == Op::extend)
    return {origin, index.operands[0], {}, uint8_t(shift <= 8 ? shift : 0), index.is_signed()};
  return {origin, ir.low(address), ir.high(address)};
}

Guess ClampedIndices::guess() const {
  return job_.distrust.has(Guess::near_origin) ? Guess::near_first_lane : Guess::near_origin;
}

bool ClampedIndices::may_be_in_buffer(Value address, const MemoryAccess& access) {
  const std::optional<uint64_t> known = sample_.of(address);
  return !known || ((*known & access.misalignment) == 0 &&
                    job_.sample.surroundings.memory->find(*known, access.bytes) != nullptr);
}

ClampedIndices::Margins ClampedIndices::margins_at(Value address, Value end, const MemoryAccess& access) {
  const Value above = ir_.subtract(ir_.add_constant(end, -access.bytes), address);
  const Value fits = ir_.at_most(ir_.add_constant(address, access.bytes), end);
  if (access.space == Space::lds)
    return {ir_.guarded(guess(), fits, ir_.make(Op::lds_start, Type::qword, {})), address, above};
  ir_.guard(guess(), ir_.is_zero(ir_.masked(address, access.misalignment)));
  const auto [known, is_new] = located_.try_emplace({address, access.bytes, access.stores()});
  if (is_new) {
    const RecentBuffer buffer{.extent = access.bytes, .stores = access.stores(), .guess = guess()};
    known->second = ir_.make(Op::locate, Type::qword, {address}, keep(job_.details.buffers, buffer));
  }
  Margins margins{known->second, ir_.make(Op::room, Type::qword, {known->second}, 0),
                  ir_.make(Op::room, Type::qword, {known->second}, 1)};
  if (ir_.is_all_ones(end)) return margins;
  ir_.guard(guess(), fits);
  margins.above = ir_.min(margins.above, above);
  return margins;
}

std::optional<Located> ClampedIndices::locate(const Node& node, const Indexed& indexed) {
  if (job_.distrust.has(Guess::near_first_lane)) return std::nullopt;
  const auto& access = node.pointee<MemoryAccess>();
  const Value exec = node.operands[1], zero = ir_.dword(0);
  const uint8_t shift = indexed.shift;

  // The bounds are found from one index: 0 if that will do, since no lane then has to be waited for.
  Value middle = zero, upper = zero, address = indexed.origin;
  if (access.space == Space::lds) {
    if (ir_.constant_of(address) != 0U) return std::nullopt;
  } else if (guess() != Guess::near_origin || !may_be_in_buffer(address, access)) {
    const Value lane = ir_.first_lane_of(exec);
    middle = ir_.extract(indexed.index, lane);
    if (indexed.high) upper = ir_.extract(*indexed.high, lane);
    const Value whole = indexed.high ? ir_.join(middle, upper) : ir_.extend(middle, indexed.is_signed);
    address = ir_.add(address, ir_.shift_left(whole, shift));
    if (!may_be_in_buffer(address, access)) return std::nullopt;
  }
  const Margins margins = margins_at(address, node.operands[2], access);

  // No index between them may wrap around. Where it is made an offset, that must fit a dword too.
  const uint32_t farthest =
      shift != 0 && (access.stores() || shift > kMostIndexShift) ? INT32_MAX >> shift : UINT32_MAX;
  const Value rank = indexed.is_signed ? ir_.bit_xor(middle, ir_.dword(0x80000000)) : middle;
  const uint32_t misalignment = access.misalignment >> shift;
  const auto indices_in = [&](Value bytes, Value most) {
    return ir_.low(ir_.min(ir_.shift_right(bytes, shift), ir_.extend(ir_.min(most, ir_.dword(farthest)))));
  };
  const Value below = ir_.masked(indices_in(margins.below, rank), ~misalignment);
  const Value last = ir_.add(below, indices_in(margins.above, ir_.bit_not(rank)));
  const Value distance = ir_.add(indexed.index, ir_.subtract(below, middle));
  const Value clamped = ir_.min(distance, last);

  Value strays = ir_.bit_xor(clamped, distance);
  strays = ir_.bit_or(strays, ir_.masked(distance, misalignment));
  if (indexed.high) strays = ir_.bit_or(strays, ir_.bit_xor(*indexed.high, upper));
  const auto [earlier, is_first] = strays_.emplace(exec, strays);
  if (!is_first) earlier->second = ir_.bit_or(earlier->second, strays);
  return Located{.pointer = ir_.subtract(margins.pointer, ir_.shift_left(ir_.extend(below), shift)),
                 .indices = clamped,
                 .index_shift = shift,
                 .may_be_consecutive = true};
}

void ClampedIndices::guard() {
  for (const auto& [exec, strays] : std::exchange(strays_, {}))
    ir_.guard(guess(), ir_.is_zero(ir_.bit_and(ir_.bit_not(ir_.collect(ir_.is_zero(strays))), exec)));
}

}  // namespace gcn::emu::jit
