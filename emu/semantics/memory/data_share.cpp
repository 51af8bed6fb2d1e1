// DS instructions that reach LDS or GDS.
#include <bit>
#include <mutex>

#include "emu/semantics/memory/families.hpp"
#include "emu/semantics/memory/operands.hpp"
#include "emu/semantics/memory/transpose.hpp"

namespace gcn::emu {
namespace {

class DataShareStep : public Step {
 public:
  DataShareStep(const isa::Instruction& instruction, const StepSettings& settings)
      : shape_(shape_of(instruction, settings)),
        addressing_(addressing_of(instruction, settings)),
        offset_(static_cast<uint32_t>(instruction.offset)),
        gds_(instruction.gds || isa::operation(instruction.op).traits.gds_only),
        target_(settings.target),
        delivery_(instruction, settings) {
    if (addressing_.limited_by_m0) shape_.m0 = M0Use::limit;
  }

  void run(Wave& wave, Surroundings& surroundings) const final {
    const LaneMask lanes = wave.exec();
    if (lanes == 0) return;
    std::unique_lock<std::mutex> lock;
    if (gds_) lock = std::unique_lock(surroundings.gds->mutex);
    DataRegisters results;
    MemoryPort port(wave, surroundings, delivery_.registers_in(results));
    make_accesses(port, lanes);
    delivery_.deliver(port, lanes);
  }

 protected:
  virtual void make_accesses(MemoryPort& port, LaneMask lanes) const = 0;

  void set_addresses(Access& access, const Wave& wave, unsigned part) const {
    addresses_of(wave, addressing_, addressing_.offsets[part]).copy_to(access.address);
  }

  void perform(MemoryPort& port, Access& access) const {
    round_down(access, addressing_.alignment);
    if (gds_) return port.to_gds(access, port.wave().m0() & 0xffff);
    port.to_lds(access, access.m0 == M0Use::limit ? addressing_.lds_limit(port.wave()) : kNoM0Limit);
    note_lds_violation(port.wave(), access, target_);
  }

  /// The start of the LDS that M0 points at. In GDS, the port adds M0's base itself.
  uint32_t m0_address(const Wave& wave) const { return gds_ ? 0 : wave.m0() & 0xffff; }

  AccessShape shape_;
  LaneAddressing addressing_;
  /// For the forms that give it a meaning of their own.
  uint32_t offset_;

 private:
  bool gds_;
  isa::Target target_;
  Delivery delivery_;
};

class OneAddress final : public DataShareStep {
 public:
  using DataShareStep::DataShareStep;

 private:
  void make_accesses(MemoryPort& port, LaneMask lanes) const override {
    Access access(shape_, lanes);
    attach_sources(access, port.wave());
    set_addresses(access, port.wave(), 0);
    perform(port, access);
  }
};

class TransposingRead final : public DataShareStep {
 public:
  TransposingRead(const isa::Instruction& instruction, const StepSettings& settings)
      : DataShareStep(instruction, settings),
        element_bits_(isa::operation(instruction.op).memory.transposed_bits) {}

 private:
  void make_accesses(MemoryPort& port, LaneMask lanes) const override {
    if (lanes != kAllLanes)
      return port.refuse("a transposing read needs all 64 lanes: set EXEC to -1 before it");
    Access access(shape_, lanes);
    set_addresses(access, port.wave(), 0);
    perform(port, access);
    transpose_elements({port.results(), access.bytes / 4U}, element_bits_);
  }

  unsigned element_bits_;
};

/// read2, write2 and wrxchg2.
class TwoAddresses final : public DataShareStep {
 public:
  TwoAddresses(const isa::Instruction& instruction, const StepSettings& settings)
      : DataShareStep(instruction, settings) {
    sources_ = {shape_.source, shape_.second_source};
    shape_.second_source = {};
    if (shape_.destination) shape_.destination.count = shape_.bytes;
  }

 private:
  void make_accesses(MemoryPort& port, LaneMask lanes) const override {
    // With equal offsets, only the first value is stored.
    const bool stores_once = shape_.writes() && addressing_.offsets[0] == addressing_.offsets[1];
    access_element(port, lanes, 0);
    if (!stores_once) return access_element(port, lanes, 1);
    if (shape_.kind != AccessKind::atomic) return;
    const unsigned dwords = shape_.bytes / 4;
    for (unsigned dword = 0; dword < dwords; ++dword) port.results()[dwords + dword] = port.results()[dword];
  }

  void access_element(MemoryPort& port, LaneMask lanes, unsigned element) const {
    Access access(shape_, lanes);
    access.source = sources_[element];
    if (access.destination) access.destination.offset = static_cast<uint8_t>(element * access.bytes);
    attach_sources(access, port.wave());
    set_addresses(access, port.wave(), element);
    MemoryPort element_port = port.with_results_from_dword(element * access.bytes / 4);
    perform(element_port, access);
  }

  std::array<RegisterBytes, 2> sources_;
};

/// The src2 forms: the operand is itself in the data share, a signed number of dwords away.
class OperandInMemory final : public DataShareStep {
 public:
  using DataShareStep::DataShareStep;

 private:
  void make_accesses(MemoryPort& port, LaneMask lanes) const override {
    Access operand(shape_, lanes);
    operand.kind = AccessKind::load;
    operand.atomic = isa::Atomic::none;
    Access target(shape_, lanes);
    const bool distance_in_vgpr = (offset_ & 0x8000) != 0;
    for_each_lane(lanes, [&](unsigned lane) {
      const uint32_t vgpr = port.wave().vgpr[addressing_.vgpr][lane];
      const uint32_t address = distance_in_vgpr ? vgpr & 0x1ffff : vgpr;
      const int32_t dwords = static_cast<int32_t>(distance_in_vgpr ? vgpr : offset_ << 17) >> 17;
      target.address[lane] = address;
      operand.address[lane] = address + 4 * dwords;
    });
    perform(port, operand);
    const std::array<Lanes, 2> loaded{port.results()[0], port.results()[shape_.bytes / 4 - 1]};
    target.values = loaded.data();
    perform(port, target);
  }
};

/// The addtid forms: each lane has a dword of its own after M0.
class AddressFromLane final : public DataShareStep {
 public:
  using DataShareStep::DataShareStep;

 private:
  void make_accesses(MemoryPort& port, LaneMask lanes) const override {
    Access access(shape_, lanes);
    access.m0 = M0Use::address;
    attach_sources(access, port.wave());
    const uint32_t start = m0_address(port.wave()) + offset_;
    for (unsigned lane = 0; lane < kWaveSize; ++lane) access.address[lane] = start + 4 * lane;
    perform(port, access);
  }
};

/// append, consume and ordered_count: the first active lane updates a counter for the whole wave.
class WaveCounter final : public DataShareStep {
 public:
  WaveCounter(const isa::Instruction& instruction, const StepSettings& settings)
      : DataShareStep(instruction, settings) {
    shape_.kind = AccessKind::atomic;
    shape_.atomic = instruction.op == isa::Op::ds_consume ? isa::Atomic::sub : isa::Atomic::add;
    // In LDS, M0 neither places nor limits the counter. In GDS, the port applies it.
    shape_.m0 = M0Use::none;
    if (instruction.op != isa::Op::ds_ordered_count) return;
    constexpr uint32_t kCounterBits = 0xfc;
    constexpr uint32_t kSwapBit = 0x1000;
    constexpr uint32_t kWrapBit = 0x2000;
    wraps_ = (offset_ & kWrapBit) != 0;
    if ((offset_ & kSwapBit) != 0) shape_.atomic = isa::Atomic::swap;
    offset_ &= kCounterBits;
    shape_.source = {.first = addressing_.vgpr, .count = 4};
    shape_.address_registers[0].count = 0;
    ordered_ = true;
  }

 private:
  void make_accesses(MemoryPort& port, LaneMask lanes) const override {
    if (wraps_) return port.refuse("ds_ordered_count can add or swap; its operation 'wrap' is not emulated");
    Wave& wave = port.wave();
    const unsigned first = std::countr_zero(lanes);
    Lanes amount;
    amount[first] = ordered_ ? wave.vgpr[addressing_.vgpr][first] : std::popcount(lanes);
    Access access(shape_, lane_bit(first));
    access.values = &amount;
    access.address[first] = offset_;
    // In ordered_count, the low half of M0 is the wave's number rather than a size.
    ordered_ ? port.to_gds(access, kGdsBytes) : perform(port, access);
    Lanes& old = port.results()[0];
    old.fill(uint32_t{old[first]});
  }

  bool ordered_ = false;
  bool wraps_ = false;
};

}  // namespace

std::unique_ptr<Step> prepare_data_share(const isa::Instruction& instruction, const StepSettings& settings) {
  const isa::Memory& memory = isa::operation(instruction.op).memory;
  if (memory.action == isa::Action::special) return std::make_unique<WaveCounter>(instruction, settings);
  if (memory.two_address) return std::make_unique<TwoAddresses>(instruction, settings);
  if (memory.transposed_bits != 0) return std::make_unique<TransposingRead>(instruction, settings);
  if (memory.src2) return std::make_unique<OperandInMemory>(instruction, settings);
  if (memory.addtid) return std::make_unique<AddressFromLane>(instruction, settings);
  return std::make_unique<OneAddress>(instruction, settings);
}

}  // namespace gcn::emu
