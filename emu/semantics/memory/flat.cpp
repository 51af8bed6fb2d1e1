// flat_*, global_* and scratch_* instructions.
#include <algorithm>
#include <bit>

#include "emu/semantics/memory/apertures.hpp"
#include "emu/semantics/memory/families.hpp"
#include "emu/semantics/memory/operands.hpp"

namespace gcn::emu {
namespace {

using FlatAddresses = std::array<uint64_t, kWaveSize>;

class FlatStep final : public Step {
 public:
  FlatStep(const isa::Instruction& instruction, const StepSettings& settings)
      : shape_(shape_of(instruction, settings)),
        addressing_(addressing_of(instruction, settings)),
        has_apertures_(isa::operation(instruction.op).family == isa::Encoding::flat),
        target_(settings.target),
        dynamic_stack_(settings.dynamic_stack),
        into_lds_(instruction.lds),
        delivery_(instruction, settings),
        transfer_(instruction, settings) {}

  void run(Wave& wave, Surroundings& surroundings) const override {
    const LaneMask lanes = wave.exec();
    if (lanes == 0) return;
    DataRegisters results;
    MemoryPort port(wave, surroundings, delivery_.registers_in(results), dynamic_stack_);
    Access access(shape_, lanes);
    attach_sources(access, wave);
    addresses_of(wave, addressing_, addressing_.offsets[0]).copy_to(access.address);
    if (addressing_.form == AddressForm::private_segment) {
      to_private(port, access.address, lanes);
    } else if (has_apertures_ && may_reach_aperture(access)) {
      to_each_space(port, access);
    } else {
      to_global(port, access);
    }
    if (!into_lds_) return delivery_.deliver(port, lanes);
    delivery_.extend(results[0]);
    transfer_.store(port, results.data(), lanes);
  }

 private:
  /// Both apertures lie above every buffer. Inactive lanes can only make the answer cautious.
  bool may_reach_aperture(const Access& access) const {
    uint64_t bits = 0;
    for (const uint64_t address : access.address) bits |= address;
    return bits >= apertures_of(target_).shared_base;
  }

  void to_each_space(MemoryPort& port, Access& access) const {
    const Apertures apertures = apertures_of(target_);
    const FlatAddresses& addresses = access.address;
    const LaneMask shared =
        lanes_where(access.lanes, [&](unsigned lane) { return apertures.is_shared(addresses[lane]); });
    const LaneMask own =
        lanes_where(access.lanes, [&](unsigned lane) { return apertures.is_private(addresses[lane]); });
    if (shared != 0) to_shared(port, addresses, shared);
    if (own != 0) to_private(port, addresses, own);
    access.lanes &= ~(shared | own);
    to_global(port, access);
  }

  void to_global(MemoryPort& port, Access& access) const {
    round_down(access, addressing_.alignment);
    port.to_memory(access);
  }

  void to_shared(MemoryPort& port, const FlatAddresses& addresses, LaneMask lanes) const {
    Access access(shape_, lanes);
    attach_sources(access, port.wave());
    for (unsigned lane = 0; lane < kWaveSize; ++lane)
      access.address[lane] = addresses[lane] % Apertures::kBytes;
    round_down(access, addressing_.alignment);
    if (access.kind != AccessKind::atomic && target_.lds_aligns_addresses) {
      // Compilers promise only dword alignment of a flat access, whatever its width, so only that much is
      // rounded off.
      round_down(access, std::min<unsigned>(access.bytes, 4));
    }
    port.to_lds(access);
    note_lds_violation(port.wave(), access, target_);
  }

  uint64_t scratch_base(const Wave& wave) const {
    if (target_.scratch_abi != isa::ScratchAbi::offset_and_size) return wave.sgpr_pair(isa::kFlatScratch);
    return AddressSpace::kScratchAddress + (uint64_t{wave.sgpr[isa::kFlatScratch + 1]} << 8);
  }

  /// The low dword of each address counts the lane's private bytes. Those are contiguous only within a
  /// dword, so the access goes in the largest pieces that straddle none.
  void to_private(MemoryPort& port, const FlatAddresses& addresses, LaneMask lanes) const {
    const bool is_atomic = shape_.kind == AccessKind::atomic;
    uint64_t low_bits = shape_.bytes | 4U;
    for_each_lane(lanes, [&](unsigned lane) { low_bits |= addresses[lane]; });
    const unsigned piece = is_atomic ? shape_.bytes : 1U << std::countr_zero(low_bits);
    const uint64_t base = scratch_base(port.wave());
    for (unsigned done = 0; done < shape_.bytes; done += piece) {
      Access access(piece_of(shape_, done, piece), lanes);
      attach_sources(access, port.wave());
      for (unsigned lane = 0; lane < kWaveSize; ++lane) {
        const uint32_t byte = static_cast<uint32_t>(addresses[lane]) + done;
        access.address[lane] = base + Scratch::position_of(byte, lane);
      }
      if (is_atomic) round_down(access, 4);
      port.to_private(access, base);
    }
  }

  AccessShape shape_;
  LaneAddressing addressing_;
  bool has_apertures_;
  isa::Target target_;
  bool dynamic_stack_;
  bool into_lds_;
  Delivery delivery_;
  LdsTransfer transfer_;
};

}  // namespace

std::unique_ptr<Step> prepare_flat(const isa::Instruction& instruction, const StepSettings& settings) {
  return std::make_unique<FlatStep>(instruction, settings);
}

}  // namespace gcn::emu
