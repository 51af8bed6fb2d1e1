// SMRD and SMEM instructions.
#include <algorithm>
#include <cstring>

#include "emu/semantics/memory/descriptors.hpp"
#include "emu/semantics/memory/families.hpp"
#include "emu/semantics/memory/operands.hpp"

namespace gcn::emu {
namespace {

/// s_memtime and s_memrealtime. The emulator keeps no time, so they count the wave's instructions.
class ReadClock final : public Step {
 public:
  explicit ReadClock(const isa::Instruction& instruction) : destination_(instruction.dst.index) {}

  void run(Wave& wave, Surroundings& /*surroundings*/) const override {
    wave.set_sgpr_pair(destination_, wave.executed);
  }

 private:
  uint16_t destination_;
};

class ScalarMemoryStep final : public Step {
 public:
  ScalarMemoryStep(const isa::Instruction& instruction, const StepSettings& settings)
      : shape_(shape_of(instruction, settings)),
        memory_(isa::operation(instruction.op).memory),
        target_(settings.target),
        dynamic_stack_(settings.dynamic_stack),
        addressing_(addressing_of(instruction, settings)) {}

  void run(Wave& wave, Surroundings& surroundings) const override {
    const Location location = locate(wave);
    if (!load_directly(wave, surroundings, location)) make_accesses(wave, surroundings, location);
  }

 private:
  static constexpr unsigned kMaxDwords = 16;

  struct Location {
    uint64_t address;
    /// How many bytes from the aligned address on the descriptor allows.
    unsigned bytes_in_range;
  };

  Location locate(const Wave& wave) const {
    if (!memory_.descriptor && !memory_.scratch)
      return {addresses_of(wave, addressing_, addressing_.offsets[0])[0], shape_.bytes};
    // s_scratch_* count their register offset in private bytes, of which each lane has one.
    const uint64_t offset =
        addressing_.offsets[0] + addressing_.scalar_offset.read(wave) * (memory_.scratch ? kWaveSize : 1);
    if (memory_.scratch) return {wave.sgpr_pair(addressing_.base) + offset, shape_.bytes};
    const auto buffer = BufferDescriptor::decode(target_, descriptor_words<4>(wave, addressing_.base));
    const uint64_t size = uint64_t{buffer.num_records} * std::max(buffer.stride, 1U);
    const uint64_t start = offset & ~uint64_t{3};
    const uint64_t dwords = start < size ? (size - start + 3) / 4 : 0;
    const auto in_range = static_cast<unsigned>(std::min<uint64_t>(4 * dwords, shape_.bytes));
    const bool is_cut_atomic = shape_.kind == AccessKind::atomic && in_range < shape_.bytes;
    return {(buffer.base & ~uint64_t{3}) + offset, is_cut_atomic ? 0 : in_range};
  }

  /// Nearly every scalar access is a plain load that nobody watches.
  bool load_directly(Wave& wave, const Surroundings& surroundings, const Location& location) const {
    if (shape_.writes() || shape_.coherent || surroundings.listener != nullptr) return false;
    const uint64_t address = location.address & -uint64_t{addressing_.alignment};
    const Region* region = surroundings.memory->find(address, shape_.bytes);
    if (region == nullptr || location.bytes_in_range != shape_.bytes) return false;
    std::memcpy(&wave.sgpr[shape_.destination.first], region->host(address), shape_.bytes);
    return true;
  }

  void make_accesses(Wave& wave, Surroundings& surroundings, const Location& location) const {
    const unsigned dwords = shape_.bytes / 4;
    std::array<Lanes, kMaxDwords> results;
    MemoryPort port(wave, surroundings, std::span(results).first(dwords), dynamic_stack_);
    access_piece(port, *surroundings.memory, location.address, 0, location.bytes_in_range, true);
    access_piece(port, *surroundings.memory, location.address, location.bytes_in_range,
                 shape_.bytes - location.bytes_in_range, false);
    if (port.faulted() || !shape_.destination) return;
    for (unsigned i = 0; i < dwords; ++i) wave.sgpr[shape_.destination.first + i] = results[i][0];
  }

  void access_piece(MemoryPort& port, const AddressSpace& memory, uint64_t address, unsigned offset,
                    unsigned bytes, bool in_range) const {
    if (bytes == 0) return;
    Access access(piece_of(shape_, offset, bytes), lane_bit(0));
    access.address[0] = address + offset;
    access.dropped.past_descriptor = in_range ? 0 : access.lanes;
    round_down(access, addressing_.alignment);
    // Compilers widen scalar loads, so one that starts in a region may run past its end.
    if (const Region* region = memory.find(access.address[0], 1); region != nullptr && !access.writes()) {
      access.bytes =
          static_cast<uint8_t>(std::min<uint64_t>(bytes, region->address + region->size - access.address[0]));
    }
    DataRegisters values;
    DataRegisters compared;
    access.values = as_lane_zero(port.wave(), shape_.source, values);
    access.second_values = as_lane_zero(port.wave(), shape_.second_source, compared);
    memory_.scratch ? port.to_private(access, port.wave().sgpr_pair(addressing_.base))
                    : port.to_memory(access);
  }

  static const Lanes* as_lane_zero(const Wave& wave, const RegisterBytes& registers, DataRegisters& copy) {
    for (unsigned i = 0; i < registers.count / 4U; ++i) copy[i][0] = wave.sgpr[registers.first + i];
    return registers ? copy.data() : nullptr;
  }

  AccessShape shape_;
  isa::Memory memory_;
  isa::Target target_;
  bool dynamic_stack_;
  LaneAddressing addressing_;
};

}  // namespace

std::unique_ptr<Step> prepare_scalar_memory(const isa::Instruction& instruction,
                                            const StepSettings& settings) {
  if (isa::operation(instruction.op).memory.action == isa::Action::special) {
    return std::make_unique<ReadClock>(instruction);
  }
  return std::make_unique<ScalarMemoryStep>(instruction, settings);
}

}  // namespace gcn::emu
