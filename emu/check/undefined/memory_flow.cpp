#include "emu/check/undefined/memory_flow.hpp"

#include <algorithm>
#include <optional>

#include <fmt/core.h>

#include "emu/check/names.hpp"
#include "emu/check/undefined/undefined_use.hpp"
#include "emu/exec/predecoder.hpp"
#include "emu/semantics/memory/operands.hpp"
#include "emu/semantics/memory/transpose.hpp"

namespace gcn::check {
namespace {

using emu::LaneMask;

constexpr uint32_t kByte = 0xff;

Taint byte_of(const Taint& dword, unsigned byte) {
  return {(dword.bits >> (8 * byte)) & kByte, dword.origin};
}

void set_byte(ShadowLine& shadow, unsigned dword, unsigned byte, const Taint& taint) {
  shadow.set(dword, {taint.bits << (8 * byte), taint.origin}, kByte << (8 * byte));
}

Origin::Kind origin_kind_of(emu::Space space) {
  if (space == emu::Space::global) return Origin::Kind::global;
  return space == emu::Space::lds ? Origin::Kind::lds : Origin::Kind::scratch;
}

/// Whether each lane moves one whole register to or from one whole dword, as spills do.
bool moves_a_dword(const emu::Access& access, const emu::RegisterBytes& registers, unsigned lane) {
  return access.bytes == 4 && registers.count == 4 && registers.offset % 4 == 0 &&
         access.address[lane] % 4 == 0 && !access.converted;
}

/// A buffer of no records, or of no format, drops every lane, whatever its address. Pipelined loops switch
/// accesses off that way.
bool has_empty_descriptor(const ProgramPoint& point, const emu::Access& access,
                          const ShadowRegisters& registers) {
  const isa::Operand& descriptor = point.facts.instruction.base;
  if (descriptor.dwords != 4 || access.dropped.past_descriptor != access.lanes) return false;
  const auto is_zero = [&](unsigned dword) {
    const auto sgpr = static_cast<Register>(descriptor.index + dword);
    return registers.undefined(sgpr) == 0 && point.wave().sgpr[sgpr] == 0;
  };
  return is_zero(2) || is_zero(3);
}

/// Calls visit(initialised, offset, count) for the piece's bytes that lie in buffers which are not all set.
/// A buffer over the host's own memory may begin anywhere in a line, and share it with others.
template <class Visit>
void for_each_unset_run(Buffers& buffers, const Piece& piece, Visit visit) {
  const uint64_t line = piece.line * kLineBytes;
  const BufferFacts& lowest =
      buffers.at(line + 4 * std::countr_zero(piece.dwords) + std::countr_zero(piece.bytes));
  if (lowest.is_defined() && line + 4 * std::bit_width(piece.dwords) <= lowest.end) return;
  for_each_run(piece, [&](uint64_t address, uint64_t count) {
    for (const uint64_t end = address + count; address < end;) {
      const BufferFacts& buffer = address < lowest.end ? lowest : buffers.at(address);
      const uint64_t stop = std::min(end, buffer.end);
      if (!buffer.is_defined()) visit(*buffer.initialised, address - buffer.address, stop - address);
      address = stop;
    }
  });
}

/// Moves the undefined bits between lanes as a transposing read moves the values. All of a row's get the
/// origin of its first.
void transpose_taints(std::span<ShadowLine> received, unsigned element_bits) {
  constexpr unsigned kRowLanes = 16;
  emu::DataRegisters bits{};
  std::array<Origin, emu::kWaveSize / kRowLanes> origins;
  for (unsigned lane = emu::kWaveSize; lane-- > 0;) {
    for (size_t dword = 0; dword < received.size(); ++dword) {
      const Taint taint = received[dword].get(lane);
      bits[dword][lane] = taint.bits;
      if (taint) origins[lane / kRowLanes] = taint.origin;
    }
  }
  emu::transpose_elements(std::span(bits).first(received.size()), element_bits);
  for (size_t dword = 0; dword < received.size(); ++dword) {
    received[dword].define(emu::kAllLanes);
    for (unsigned lane = 0; lane < emu::kWaveSize; ++lane) {
      if (bits[dword][lane] != 0) received[dword].set(lane, {bits[dword][lane], origins[lane / kRowLanes]});
    }
  }
}

}  // namespace

MemoryFlow::MemoryFlow(Reporter& reporter, Buffers& buffers)
    : reporter_(reporter), buffers_(buffers), settings_(emu::step_settings_of(reporter.launch().dispatch())) {
  for (ShadowLine& shadow : received_) shadow.define(emu::kAllLanes);
}

void MemoryFlow::check_address(const ProgramPoint& point, const emu::Access& access,
                               ShadowRegisters& registers) {
  if (has_empty_descriptor(point, access, registers)) return;
  for (isa::RegisterRange range : access.address_registers) {
    // An odd number of 16-bit coordinates leaves half of the last register unused.
    if (point.facts.instruction.a16 && range.file == isa::RegisterFile::vector && range.count != 0)
      --range.count;
    for (unsigned i = 0; i < range.count; ++i) {
      require_defined(reporter_, point, registers, register_in(range.file, range.first + i), access.lanes,
                      "the address depends on");
    }
  }
  if (access.space != emu::Space::scratch || point.facts.instruction.base.dwords > 2) return;
  for (const Register id : {isa::kFlatScratch, isa::kFlatScratch + 1}) {
    require_defined(reporter_, point, registers, id, access.lanes, "the address depends on");
  }
}

void MemoryFlow::follow(const Transfer& transfer) {
  const emu::Access& access = transfer.access;
  if (access.space == emu::Space::gds) return;
  if (transfer.memory != nullptr) transfer.memory->reach(transfer.footprint.end);
  if (access.kind == emu::AccessKind::load) {
    if (may_be_undefined(transfer.footprint, transfer.memory)) load(transfer);
    if (access.scalar && access.bytes < access.destination.count) load_past_buffer(transfer);
    return;
  }
  const LaneMask sending = lanes_sending_undefined(transfer);
  if (access.kind == emu::AccessKind::atomic) return update(transfer, sending);
  define(transfer.footprint, transfer.memory);
  if (sending == 0) return;
  transfer.memory != nullptr ? store_to_shadow(transfer, sending) : store_to_global(transfer, sending);
}

[[gnu::noinline]] bool MemoryFlow::may_be_undefined(const Footprint& footprint, ShadowMemory* memory) {
  if (memory != nullptr) return memory->may_be_undefined(footprint);
  bool defined = true;
  for (const Piece& piece : footprint.pieces) {
    for_each_unset_run(buffers_, piece,
                       [&](emu::ByteSetEditor& initialised, uint64_t offset, uint64_t count) {
                         defined &= initialised.contains_all(offset, count);
                       });
  }
  return !defined;
}

Taint MemoryFlow::byte_in_memory(const Transfer& transfer, unsigned lane, unsigned byte) {
  const uint64_t address = transfer.access.address[lane] + byte;
  Taint taint;
  if (transfer.memory != nullptr) {
    taint = byte_of(transfer.memory->line(address / kLineBytes).get(address / 4 % 64), address % 4);
  } else if (const BufferFacts& buffer = buffers_.at(address); buffer.initialised != nullptr) {
    taint.bits = buffer.initialised->contains(address - buffer.address) ? 0 : kByte;
  }
  return taint.read_by(transfer.point, lane, origin_kind_of(transfer.access.space), address);
}

void MemoryFlow::load(const Transfer& transfer) {
  const emu::Access& access = transfer.access;
  emu::for_each_lane(access.performed(), [&](unsigned lane) {
    if (transfer.memory == nullptr || !moves_a_dword(access, access.destination, lane))
      return load_lane(transfer, lane);
    const uint64_t address = access.address[lane];
    const Taint taint = transfer.memory->line(address / kLineBytes).get(address / 4 % 64);
    if (!taint) return;
    received_[access.destination.offset / 4].set(
        lane, taint.read_by(transfer.point, lane, origin_kind_of(access.space), address));
    received_any_ = true;
  });
}

void MemoryFlow::load_lane(const Transfer& transfer, unsigned lane) {
  const emu::Access& access = transfer.access;
  const emu::RegisterBytes& destination = access.destination;
  // From the top, so that the lowest undefined byte is the one that is named.
  for (unsigned byte = access.bytes; byte-- > 0;) {
    const Taint taint = byte_in_memory(transfer, lane, byte);
    if (!taint) continue;
    if (!destination) {
      in_transit_ = {in_transit_.lanes | emu::lane_bit(lane), taint.origin};
    } else if (access.converted) {
      for (unsigned to = 0; to < destination.count; ++to) receive(transfer, lane, to, {kByte, taint.origin});
    } else {
      const bool extends = byte + 1 == access.bytes && transfer.point.facts.operation.memory.is_signed;
      for (unsigned to = byte + 1; extends && to < destination.count; ++to)
        receive(transfer, lane, to, {kByte, taint.origin});
      receive(transfer, lane, byte, taint);
    }
  }
}

// Compilers widen scalar loads, so the bytes past a buffer are an error only if they are used.
void MemoryFlow::load_past_buffer(const Transfer& transfer) {
  const emu::Access& access = transfer.access;
  Taint taint =
      Taint{kByte}.read_by(transfer.point, 0, Origin::Kind::past_buffer, access.address[0] + access.bytes);
  taint.origin.computed = true;
  for (unsigned byte = access.bytes; byte < access.destination.count; ++byte)
    receive(transfer, 0, byte, taint);
}

void MemoryFlow::receive(const Transfer& transfer, unsigned lane, unsigned byte, const Taint& taint) {
  const unsigned at = transfer.access.destination.offset + byte;
  set_byte(received_[at / 4], lane, at % 4, taint);
  received_any_ = true;
}

void MemoryFlow::deliver(const ProgramPoint& point, ShadowRegisters& registers) {
  in_transit_.lanes = 0;
  const isa::RegisterRange range = range_of(point.facts.instruction.dst);
  const LaneMask lanes = point.wave().exec();
  const isa::Memory& memory = point.facts.operation.memory;
  const uint32_t field = emu::bits_written_by_load(memory, settings_);
  if (received_any_ && memory.transposed_bits != 0)
    transpose_taints(std::span(received_).first(range.count), memory.transposed_bits);
  for (unsigned i = 0; i < range.count; ++i) {
    const Register id = register_in(range.file, range.first + i);
    if (field != ~0U && i + 1 == range.count) {
      emu::for_each_lane(lanes & (registers.undefined(id) | received_[i].undefined()), [&](unsigned lane) {
        registers.line_of(id).set(lane, received_[i].get(lane), field);
      });
      continue;
    }
    registers.define(id, lanes);
    if (!received_any_) continue;
    emu::for_each_lane(received_[i].undefined(),
                       [&](unsigned lane) { registers.write(id, lane, received_[i].get(lane)); });
  }
  if (!std::exchange(received_any_, false)) return;
  for (ShadowLine& shadow : received_) shadow.define(emu::kAllLanes);
}

LaneMask MemoryFlow::lanes_sending_undefined(const Transfer& transfer) const {
  const emu::Access& access = transfer.access;
  if (!access.source) return in_transit_.lanes & access.performed();
  if (!transfer.suspect) return 0;
  LaneMask lanes = 0;
  for (const emu::RegisterBytes& source : {access.source, access.second_source}) {
    if (!source) continue;
    for (unsigned index = source.register_of(0); index <= source.register_of(source.count - 1); ++index) {
      lanes |= transfer.registers.undefined(register_in(source.file, index));
    }
  }
  return lanes & access.performed();
}

Taint MemoryFlow::byte_sent(const Transfer& transfer, unsigned lane, unsigned byte) const {
  const emu::Access& access = transfer.access;
  if (!access.source) return {kByte, in_transit_.origin};
  const auto byte_in = [&](const emu::RegisterBytes& source, unsigned at) {
    const Register id = register_in(source.file, source.register_of(at));
    return byte_of(transfer.registers.read(transfer.point, id, lane), source.byte_in_register(at));
  };
  if (!access.converted) {
    const Taint taint = byte_in(access.source, byte);
    return taint || !access.second_source ? taint : byte_in(access.second_source, byte);
  }
  // A format may have fewer components than the instruction sends. Each has at least the first.
  const Taint first = byte_in(access.source, 0);
  return {first ? kByte : 0, first.origin};
}

[[gnu::noinline]] void MemoryFlow::define(const Footprint& footprint, ShadowMemory* memory) {
  for (const Piece& piece : footprint.pieces) {
    if (memory != nullptr) {
      memory->define(piece);
      continue;
    }
    for_each_unset_run(buffers_, piece, [](emu::ByteSetEditor& initialised, uint64_t offset, uint64_t count) {
      initialised.insert(offset, count);
    });
  }
}

void MemoryFlow::store_to_shadow(const Transfer& transfer, LaneMask lanes) {
  const emu::Access& access = transfer.access;
  emu::for_each_lane(lanes, [&](unsigned lane) {
    const uint64_t first = access.address[lane];
    if (access.kind == emu::AccessKind::store && moves_a_dword(access, access.source, lane)) {
      const Register id = register_in(access.source.file, access.source.register_of(0));
      return transfer.memory->line(first / kLineBytes)
          .set(first / 4 % 64, transfer.registers.read(transfer.point, id, lane));
    }
    for (uint64_t address = first; address < first + access.bytes; ++address) {
      const Taint taint = byte_sent(transfer, lane, static_cast<unsigned>(address - first));
      if (taint) set_byte(transfer.memory->line(address / kLineBytes), address / 4 % 64, address % 4, taint);
    }
  });
}

// Padding stays undefined in the buffer. What is reported counts as defined from here on.
void MemoryFlow::store_to_global(const Transfer& transfer, LaneMask lanes) {
  const emu::Access& access = transfer.access;
  LaneMask guilty = 0;
  std::optional<UndefinedByte> first;
  emu::for_each_lane(lanes, [&](unsigned lane) {
    uint32_t defined = 0;
    for (unsigned byte = 0; byte < access.bytes; ++byte)
      defined |= byte_sent(transfer, lane, byte) ? 0 : 1U << byte;
    const BufferFacts& buffer = buffers_.at(access.address[lane]);
    for (unsigned byte = 0; byte < access.bytes; ++byte) {
      const Taint taint = byte_sent(transfer, lane, byte);
      if (!taint) continue;
      const UndefinedByte stored{access.address[lane] + byte, taint, byte, defined, transfer.stored};
      if (access.kind == emu::AccessKind::atomic || !may_be_padding(stored, buffer)) {
        guilty |= emu::lane_bit(lane);
        if (!first) first = stored;
      } else if (buffer.initialised != nullptr) {
        buffer.initialised->erase(stored.address - buffer.address, 1);
      }
    }
  });
  if (!first) return;
  report_undefined_use(reporter_, transfer.point, guilty, first->taint.origin, [&] {
    return describe_address(reporter_.launch(), access.space, first->address) + " is given";
  });
}

// An atomic leaves LDS as undefined as it was. In global memory it would store what it made of that.
void MemoryFlow::update(const Transfer& transfer, LaneMask sending) {
  const emu::Access& access = transfer.access;
  const bool swaps = access.atomic == isa::Atomic::swap;
  const bool undefined = may_be_undefined(transfer.footprint, transfer.memory);
  if (undefined && access.destination && (swaps || transfer.memory != nullptr)) load(transfer);
  if (undefined && !swaps && transfer.memory == nullptr) report_update(transfer);
  if (undefined && (swaps || transfer.memory == nullptr)) define(transfer.footprint, transfer.memory);
  if (sending == 0) return;
  transfer.memory != nullptr ? store_to_shadow(transfer, sending) : store_to_global(transfer, sending);
}

void MemoryFlow::report_update(const Transfer& transfer) {
  LaneMask lanes = 0;
  Origin origin;
  emu::for_each_lane(transfer.access.performed(), [&](unsigned lane) {
    for (unsigned byte = 0; byte < transfer.access.bytes; ++byte) {
      const Taint taint = byte_in_memory(transfer, lane, byte);
      if (taint && lanes == 0) origin = taint.origin;
      if (taint) lanes |= emu::lane_bit(lane);
    }
  });
  report_undefined_use(reporter_, transfer.point, lanes, origin,
                       [] { return "this atomic stores what it makes of"; });
}

}  // namespace gcn::check
