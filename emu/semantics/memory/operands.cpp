#include "emu/semantics/memory/operands.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace gcn::emu {
namespace {

uint16_t first_read_by(const isa::Operand& operand, const StepSettings& settings) {
  return operand.is_vgpr() ? vgprs_read_by(operand, settings) : sgprs_read_by(operand, settings);
}

isa::RegisterRange address_range_of(const isa::Operand& operand, const StepSettings& settings) {
  if (!operand.is_register()) return {.count = 0};
  return {range_of(operand).file, first_read_by(operand, settings), operand.dwords};
}

AccessKind kind_of(isa::Action action) {
  if (action == isa::Action::atomic) return AccessKind::atomic;
  return action == isa::Action::store ? AccessKind::store : AccessKind::load;
}

uint8_t byte_offset_of(isa::Half half) { return half == isa::Half::high ? 2 : 0; }

unsigned data_dwords_of_destination(const isa::Instruction& instruction) {
  if (!instruction.dst) return 0;
  return instruction.dst.dwords - (instruction.tfe ? 1 : 0);
}

bool moves_one_half(const isa::Memory& memory) {
  return memory.half != isa::Half::none && memory.components <= 1;
}

/// Whether the last register of a load gets only a half. On gfx8 it gets a whole dword whose high half is 0.
bool places_one_half(const isa::Memory& memory, const StepSettings& settings) {
  const bool ends_in_a_half =
      moves_one_half(memory) || (memory.half != isa::Half::none && memory.components == 3);
  return ends_in_a_half && settings.target.alu.writes_half_registers;
}

bool compares(isa::Atomic atomic) {
  return atomic == isa::Atomic::cmpswap || atomic == isa::Atomic::fcmpswap;
}

void set_sources(AccessShape& shape, const isa::Instruction& instruction, const StepSettings& settings) {
  const isa::Memory& memory = isa::operation(instruction.op).memory;
  const auto bytes_of = [&](const isa::Operand& data) -> RegisterBytes {
    if (!data) return {};
    const unsigned whole = moves_one_half(memory) ? 2 : 4 * (data.dwords - (instruction.tfe ? 1 : 0));
    return {range_of(data).file, first_read_by(data, settings), byte_offset_of(memory.half),
            static_cast<uint8_t>(memory.bytes != 0 ? memory.bytes : whole)};
  };
  shape.source = bytes_of(instruction.data[0]);
  shape.second_source = bytes_of(instruction.data[1]);
  shape.value_offset = shape.source.offset;
  if (!compares(memory.atomic)) return;
  if (shape.second_source) return std::swap(shape.source, shape.second_source);
  // Outside DS, one operand holds the new value and then the compared one.
  const uint8_t dwords = instruction.data[0].dwords / 2;
  shape.source.count = 4 * dwords;
  shape.second_source = shape.source;
  shape.second_source.first += dwords;
}

}  // namespace

void write_lanes(Lanes& destination, const Lanes& value, LaneMask lanes, uint32_t field) {
  if (lanes == kAllLanes && field == UINT32_MAX) {
    destination = value;
    return;
  }
  for_each_lane(lanes,
                [&](unsigned lane) { destination[lane] ^= (destination[lane] ^ value[lane]) & field; });
}

uint16_t sgprs_read_by(const isa::Operand& operand, const StepSettings& settings) {
  return has_scalar_registers(operand.index, operand.dwords, settings) ? operand.index : 0;
}

uint32_t bits_written_by_load(const isa::Memory& memory, const StepSettings& settings) {
  const bool has_ecc = settings.target.has_ecc_registers && !settings.ecc_is_off;
  return places_one_half(memory, settings) && !has_ecc ? 0xffffU << 8 * byte_offset_of(memory.half)
                                                       : UINT32_MAX;
}

AccessShape shape_of(const isa::Instruction& instruction, const StepSettings& settings) {
  const isa::Operation& operation = isa::operation(instruction.op);
  const isa::Memory& memory = operation.memory;
  AccessShape shape{
      .kind = kind_of(memory.action),
      .atomic = memory.atomic,
      .bytes = memory.bytes,
      .scalar = operation.unit == isa::Unit::scalar_memory,
      .coherent = is_coherent(instruction),
      .converted = memory.bytes == 0 && memory.action != isa::Action::atomic,
      .ignores_mode_in_memory = settings.target.global_atomics_ignore_mode,
      .signalling_nan_wins = settings.target.signalling_nan_wins_atomics,
      .address_registers = {address_range_of(instruction.address, settings),
                            address_range_of(instruction.base, settings),
                            address_range_of(instruction.sampler ? instruction.sampler : instruction.soffset,
                                             settings)},
  };
  if (shape.writes()) set_sources(shape, instruction, settings);
  if (instruction.dst) {
    // A compare-and-swap may name twice the registers that it returns.
    const unsigned whole = shape.kind == AccessKind::atomic && shape.source
                               ? shape.source.count
                               : 4 * data_dwords_of_destination(instruction);
    shape.destination = {range_of(instruction.dst).file, instruction.dst.index, byte_offset_of(memory.half),
                         static_cast<uint8_t>(places_one_half(memory, settings) ? whole - 2 : whole)};
  }
  return shape;
}

AccessShape piece_of(const AccessShape& whole, unsigned offset, unsigned bytes) {
  AccessShape piece = whole;
  piece.bytes = static_cast<uint8_t>(bytes);
  piece.value_offset += offset;
  if (whole.converted) return piece;
  const bool is_last = offset + bytes == whole.bytes;
  for (RegisterBytes* registers : {&piece.source, &piece.destination}) {
    if (!*registers) continue;
    registers->offset += offset;
    registers->count = static_cast<uint8_t>(is_last ? registers->count - offset : bytes);
  }
  return piece;
}

Delivery::Delivery(const isa::Instruction& instruction, const StepSettings& settings)
    : memory_(isa::operation(instruction.op).memory),
      first_(instruction.dst.index),
      dwords_(static_cast<uint8_t>(data_dwords_of_destination(instruction))),
      places_one_half_(places_one_half(memory_, settings)),
      written_bits_(bits_written_by_load(memory_, settings)),
      has_status_(instruction.dst && instruction.tfe) {
  if (memory_.action == isa::Action::atomic && !memory_.two_address) {
    const unsigned operand_dwords = memory_.bytes != 0
                                        ? memory_.bytes / 4
                                        : instruction.data[0].dwords / (compares(memory_.atomic) ? 2 : 1);
    dwords_ = static_cast<uint8_t>(std::min<unsigned>(dwords_, operand_dwords));
  }
  const bool stores_registers = memory_.action == isa::Action::store && instruction.data[0];
  const unsigned loaded = memory_.bytes * (memory_.two_address ? 2 : 1);
  result_dwords_ = stores_registers ? 0 : loaded == 0 ? 4 : (loaded + 3) / 4;
}

void Delivery::extend(Lanes& value) const {
  if (memory_.is_signed && memory_.bytes == 1) {
    for (uint32_t& lane : value) lane = static_cast<int8_t>(lane);
  } else if (memory_.is_signed && memory_.bytes == 2) {
    for (uint32_t& lane : value) lane = static_cast<int16_t>(lane);
  }
}

void Delivery::deliver(const MemoryPort& port, LaneMask lanes) const {
  if (dwords_ == 0 || port.faulted()) return;
  extend(port.results()[0]);
  deliver(port.wave(), port.results(), lanes);
}

void Delivery::deliver(Wave& wave, const Lanes* values, LaneMask lanes) const {
  Lanes* const destination = &wave.vgpr[first_];
  // No page is ever missing, so the status of tfe is always 0.
  if (has_status_) write_lanes(destination[dwords_], Lanes{}, lanes);
  const unsigned whole = dwords_ - (places_one_half_ && dwords_ != 0 ? 1 : 0);
  for (unsigned dword = 0; dword < whole; ++dword) write_lanes(destination[dword], values[dword], lanes);
  if (whole == dwords_) return;
  const unsigned shift = 8 * byte_offset_of(memory_.half);
  Lanes placed = values[whole];
  for (uint32_t& lane : placed) lane = (lane & 0xffff) << shift;
  write_lanes(destination[whole], placed, lanes, written_bits_);
}

LdsTransfer::LdsTransfer(const isa::Instruction& instruction, const StepSettings& settings)
    : offset_(settings.target.lds_transfer_adds_offset ? static_cast<uint32_t>(instruction.offset) : 0),
      m0_mask_(mask_of_bits(settings.target.lds_transfer_m0_bits)),
      bytes_(std::max<uint8_t>(isa::operation(instruction.op).memory.bytes, 4)) {}

Access LdsTransfer::record(AccessKind kind, const Wave& wave, LaneMask lanes) const {
  Access access({.kind = kind, .bytes = bytes_, .m0 = M0Use::address}, lanes);
  const uint32_t start = (wave.m0() & m0_mask_) + offset_;
  // Three dwords take the room of four.
  const uint32_t stride = std::bit_ceil(bytes_);
  for (unsigned lane = 0; lane < kWaveSize; ++lane) access.address[lane] = start + stride * lane;
  round_down(access, 4);
  return access;
}

void LdsTransfer::store(MemoryPort& port, const Lanes* values, LaneMask lanes) const {
  Access access = record(AccessKind::store, port.wave(), lanes);
  access.values = values;
  port.to_lds(access);
}

void LdsTransfer::load(MemoryPort& port, LaneMask lanes) const {
  Access access = record(AccessKind::load, port.wave(), lanes);
  port.to_lds(access);
}

}  // namespace gcn::emu
