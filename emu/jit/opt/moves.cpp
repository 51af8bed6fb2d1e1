#include "emu/jit/opt/moves.hpp"

#include <algorithm>
#include <bit>

#include "emu/jit/helpers/helpers.hpp"
#include "emu/semantics/memory/addressing.hpp"

namespace gcn::emu::jit {
namespace {

/// Whether each lane, or each pair of them, has 16 bytes that no other lane of its row has.
bool is_in_pieces_of_16(const Pattern& pattern, unsigned bytes) {
  if (bytes != 16 && (bytes != 8 || !pattern.steps_by(8, 2))) return false;
  return pattern.has_like_chunks && pattern.are_apart(bytes, kRowLanes);
}

/// The same place, with indices that are shifted by at most so many bits.
Located with_indices(Builder& ir, Patterns& patterns, Located place, uint8_t most_shift) {
  if (!place.indices) {
    const Pattern& pattern = place.pattern != nullptr ? *place.pattern : patterns.stepping_by(0);
    place.displacement += pattern.lowest;
    place.indices = ir.table(patterns.make([&](unsigned lane) { return pattern[lane] - pattern.lowest; }));
  }
  const uint8_t shift = std::min(place.index_shift, most_shift);
  place.indices = ir.spread(ir.shift_left(*place.indices, place.index_shift - shift));
  place.index_shift = shift;
  return place;
}

/// A gather gives up to eight bytes of each lane. The two for 16 bytes share their loads.
List<Value> gather(Builder& ir, Details& details, const MemoryAccess& access, const Located& place) {
  List<Value> dwords;
  for (int32_t done = 0; done < access.bytes; done += 8) {
    const auto bytes = static_cast<uint8_t>(std::min(access.bytes - done, 8));
    const bool is_half = access.bytes == 16;
    const uint64_t piece =
        keep(details.places,
             {place.pattern, place.displacement + (is_half ? 0 : done), is_half ? access.bytes : bytes,
              access.space, place.index_shift,
              place.may_be_consecutive && access.bytes <= 4 && access.bytes >> place.index_shift != 0,
              is_half && done != 0});
    const Value lanes = ir.make(Op::gather, bytes == 8 ? Type::qword : Type::dword,
                                {place.pointer, *place.indices}, piece, true);
    dwords.push_back(ir.as_type(lanes, Type::dword));
    if (bytes == 8) dwords.push_back(ir.high(lanes));
  }
  return dwords;
}

/// Where all lanes have one address, the highest wins.
void store_last_lane(Builder& ir, Details& details, const MemoryAccess& access, const Located& place,
                     Value exec, std::span<const Value> data) {
  const Value lane = ir.last_lane_of(exec);
  const Value to = ir.select(ir.is_zero(exec), ir.qword(detail_of(&details.nowhere)),
                             ir.add_constant(place.pointer, place.displacement));
  for (int32_t done = 0; done < access.bytes; done += 8) {
    const auto bytes = static_cast<uint8_t>(std::min(access.bytes - done, 8));
    Value piece = ir.extract(data[done / 4], lane);
    if (bytes == 8) piece = ir.join(piece, ir.extract(data[done / 4 + 1], lane));
    ir.make(Op::write_scalar, Type::none, {to, piece},
            keep(details.places, {nullptr, done, bytes, access.space}));
  }
}

List<Value> arguments_for(Builder& ir, Patterns& patterns, const Located& place, Value exec,
                          std::span<const Value> data) {
  const Located bytes = with_indices(ir, patterns, place, 0);
  List<Value> arguments = {ir.add_constant(bytes.pointer, bytes.displacement), *bytes.indices, exec};
  for (const Value dword : data) arguments.push_back(ir.spread(dword));
  return arguments;
}

/// Gives its parts.
List<Value> call(Builder& ir, Details& details, const HelperCall& helper, std::span<const Value> arguments) {
  const Value moved = ir.call(details.calls.emplace_back(helper), Type::none, arguments);
  List<Value> parts;
  for (unsigned k = 0; k < helper.parts; ++k) parts.push_back(ir.part(moved, k));
  return parts;
}

}  // namespace

Footprint footprint_of(const MemoryAccess& access, const Pattern* pattern) {
  if (pattern == nullptr) return {0, access.bytes};
  const uint32_t slack = access.stores() ? 0 : OctetShape::of(*pattern, access.element_bytes()).slack;
  return {pattern->lowest, int64_t{pattern->highest} + access.bytes + slack};
}

bool is_written_in_loop(const Job& job, const MemoryAccess& access, const Pattern* pattern,
                        bool has_all_lanes) {
  if (access.shape.kind != AccessKind::store || pattern == nullptr || access.bytes == 3) return false;
  if (access.bytes > 4) return has_all_lanes && is_in_pieces_of_16(*pattern, access.bytes);
  // Bytes that are written back as they were must not be another thread's.
  return OctetShape::of(*pattern, access.bytes).is_dense &&
         (has_all_lanes || job.can_mask_stores || (access.space != Space::global && access.bytes == 4));
}

List<Value> move_lanes(Builder& ir, const Job& job, const MemoryAccess& access, const Located& place,
                       Value exec, std::span<const Value> data) {
  Details& details = job.details;
  Patterns& patterns = details.patterns;
  const uint8_t element = access.element_bytes();
  const OctetShape shape = place.pattern != nullptr ? OctetShape::of(*place.pattern, element) : OctetShape();
  const auto in_place = [&](unsigned dword, uint8_t bytes) {
    return keep(details.places, {.pattern = place.pattern,
                                 .displacement = place.displacement + 4 * int32_t(dword),
                                 .bytes = bytes,
                                 .space = access.space,
                                 .is_apart = place.is_apart});
  };
  const bool is_scattered = place.pattern != nullptr && shape.kind == OctetShape::Kind::other;
  if (is_scattered && (!access.stores() || ir.is_all_ones(exec))) {
    if (const std::optional<HelperCall> helper = columns_call(access, *place.pattern))
      return call(ir, details, *helper, arguments_for(ir, patterns, place, exec, data));
  }
  List<Value> loaded;
  if (!access.stores()) {
    // Another thread may store a flag and a value as one qword.
    const bool must_not_tear = access.shape.coherent && access.bytes > 4;
    if (place.indices || must_not_tear || is_scattered)
      return gather(ir, details, access, with_indices(ir, patterns, place, kMostIndexShift));
    for (unsigned k = 0; k < access.dwords(); ++k)
      loaded.push_back(ir.make(Op::read_memory, Type::dword, {place.pointer}, in_place(k, element),
                               place.pattern != nullptr));
    return loaded;
  }
  if (access.shape.kind == AccessKind::store && !place.indices && place.pattern == nullptr) {
    store_last_lane(ir, details, access, place, exec, data);
    return loaded;
  }
  if (is_written_in_loop(job, access, place.pattern, ir.is_all_ones(exec))) {
    const uint64_t to = in_place(0, access.bytes);
    const auto qword = [&](size_t first) { return ir.join(data[first], data[first + 1]); };
    const Value first = access.bytes <= 4 ? data[0] : qword(0);
    access.bytes <= 8 ? ir.make(Op::write_memory, Type::none, {place.pointer, first, exec}, to)
                      : ir.make(Op::write_memory, Type::none, {place.pointer, first, exec, qword(2)}, to);
    return loaded;
  }
  List<Value> arguments = arguments_for(ir, patterns, place, exec, data);
  const bool may_spread =
      job.can_mask_stores && access.shape.kind == AccessKind::store && place.pattern != nullptr;
  if (const std::optional<Spread> spread = may_spread ? spread_for(access, *place.pattern) : std::nullopt) {
    arguments.front() = ir.add_constant(arguments.front(), spread->displacement);
    arguments.push_back(ir.table(patterns.of(spread->order)));
    return call(ir, details, spread->call, arguments);
  }
  const bool is_consecutive = shape.kind == OctetShape::Kind::consecutive && access.bytes == element;
  const HelperCall helper =
      access.shape.kind == AccessKind::atomic ? update_call(access) : scatter_call(access, is_consecutive);
  return call(ir, details, helper, arguments);
}

const Pattern& private_pattern(Patterns& patterns) {
  return patterns.make([](unsigned lane) { return Scratch::position_of(0, lane); });
}

List<Value> move_private_bytes(Builder& ir, const Job& job, const MemoryAccess& access, Value pointer,
                               Value address, Value exec, std::span<const Value> data) {
  const Value first_byte = ir.masked(address, 3), first_bit = ir.shift_left(first_byte, 3);
  if (access.stores()) {
    List<Value> arguments = {pointer, first_bit, exec};
    for (const Value dword : data) arguments.push_back(ir.spread(dword));
    return call(ir, job.details, store_private_bytes_call(access), arguments);
  }
  const auto read = [&](Value from, unsigned dword) {
    const MemoryPlace place{&private_pattern(job.details.patterns), int32_t(dword) * kNextPrivateDword, 4,
                            access.space};
    return ir.make(Op::read_memory, Type::dword, {from}, keep(job.details.places, place), true);
  };
  const auto shifted = [&](Op op, Value value, Value bits) {
    return ir.make(op, Type::dword, {value, bits});
  };
  // The dword behind the last byte's may be out of range. Where that is not needed, the last is read twice.
  const Value last_dword = ir.shift_right(ir.add_constant(first_byte, access.bytes - 1), 2);
  const Value last =
      ir.add(pointer, ir.extend(ir.shift_left(last_dword, std::countr_zero<uint32_t>(kNextPrivateDword))));
  List<Value> loaded;
  for (unsigned k = 0; k < access.dwords(); ++k) {
    Value bits = shifted(Op::shift_right, read(pointer, k), first_bit);
    if (access.bytes > 1) {
      const Value next = k + 1 < access.dwords() ? read(pointer, k + 1) : read(last, 0);
      // In two steps, since a shift by 32 would be one by 0.
      bits = ir.bit_or(bits,
                       shifted(Op::shift_left, ir.shift_left(next, 1), ir.subtract(ir.dword(31), first_bit)));
    }
    loaded.push_back(ir.masked(bits, mask_of_bits(8 * access.element_bytes())));
  }
  return loaded;
}

}  // namespace gcn::emu::jit
