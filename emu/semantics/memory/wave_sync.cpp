// Global wave sync: semaphores and barriers between the waves of a whole device.
#include <bit>
#include <mutex>

#include "emu/semantics/memory/families.hpp"
#include "emu/semantics/memory/operands.hpp"

namespace gcn::emu {
namespace {

void release_waiting_waves(GwsResource& resource) { ++resource.releases; }

/// A wave that must wait gives up its turn, and executes the instruction again in its next one.
class WaveSync final : public Step {
 public:
  WaveSync(const isa::Instruction& instruction, const StepSettings& settings)
      : op_(instruction.op),
        size_(instruction.size),
        data_(vgprs_read_by(instruction.data[0], settings)),
        offset_(static_cast<uint32_t>(instruction.offset)) {}

  void run(Wave& wave, Surroundings& surroundings) const override {
    const std::scoped_lock lock(surroundings.gds->mutex);
    auto& resources = surroundings.gds->contents.gws;
    GwsResource& resource = resources[((wave.m0() >> 16) + offset_) % resources.size()];
    if (wave.gws_ticket ? may_leave(wave, resource) : arrive(wave, resource)) {
      wave.gws_ticket.reset();
      return;
    }
    wave.gws_ticket = resource.releases;
    wave.pc -= size_;
    wave.status = WaveStatus::yielding;
  }

 private:
  /// From the first active lane, or from lane 0 if there is none.
  uint32_t operand(const Wave& wave) const {
    return wave.vgpr[data_][std::countr_zero(wave.exec()) % kWaveSize];
  }

  static bool take_one(GwsResource& resource) {
    if (resource.counter <= 0) return false;
    --resource.counter;
    return true;
  }

  /// Whether the wave may go on at once.
  bool arrive(const Wave& wave, GwsResource& resource) const {
    switch (op_) {
      case isa::Op::ds_gws_init: resource.counter = operand(wave); return true;
      case isa::Op::ds_gws_sema_v: ++resource.counter; return true;
      case isa::Op::ds_gws_sema_br: resource.counter += operand(wave); return true;
      case isa::Op::ds_gws_sema_p: return take_one(resource);
      case isa::Op::ds_gws_sema_release_all:
        resource.counter = 0;
        release_waiting_waves(resource);
        return true;
      default:
        // A barrier counts the waves still to come after this one. The last sets it up for the next round.
        if (take_one(resource)) return false;
        resource.counter = operand(wave);
        release_waiting_waves(resource);
        return true;
    }
  }

  bool may_leave(const Wave& wave, GwsResource& resource) const {
    return wave.gws_ticket != resource.releases || (op_ == isa::Op::ds_gws_sema_p && take_one(resource));
  }

  isa::Op op_;
  uint8_t size_;
  uint16_t data_;
  uint32_t offset_;
};

}  // namespace

std::unique_ptr<Step> prepare_wave_sync(const isa::Instruction& instruction, const StepSettings& settings) {
  return std::make_unique<WaveSync>(instruction, settings);
}

}  // namespace gcn::emu
