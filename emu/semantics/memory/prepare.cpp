#include "emu/semantics/memory/families.hpp"
#include "emu/semantics/scalar/operand.hpp"
#include "emu/semantics/step.hpp"

namespace gcn::emu {
namespace {

class NoMemoryEffect final : public Step {
 public:
  void run(Wave& /*wave*/, Surroundings& /*surroundings*/) const override {}
};

/// Memory has no caches here. But a loop that invalidates one is waiting for another wave.
class CacheOperation final : public Step {
 public:
  void run(Wave& wave, Surroundings& /*surroundings*/) const override { wave.note_possible_spin(); }
};

bool has_destination_out_of_range(const isa::Instruction& instruction, const StepSettings& settings) {
  const isa::Operand& dst = instruction.dst;
  if (dst.is_vgpr()) return !settings.has_vector_registers(dst.index, dst.dwords);
  return dst.is_scalar() && !has_scalar_registers(dst.index, dst.dwords, settings);
}

std::unique_ptr<Step> prepare_ds(const isa::Instruction& instruction, const StepSettings& settings) {
  using isa::Op;
  switch (instruction.op) {
    case Op::ds_nop: return std::make_unique<NoMemoryEffect>();
    case Op::ds_swizzle_b32:
    case Op::ds_permute_b32:
    case Op::ds_bpermute_b32: return prepare_lane_exchange(instruction, settings);
    case Op::ds_gws_init:
    case Op::ds_gws_barrier:
    case Op::ds_gws_sema_v:
    case Op::ds_gws_sema_br:
    case Op::ds_gws_sema_p:
    case Op::ds_gws_sema_release_all: return prepare_wave_sync(instruction, settings);
    default: return prepare_data_share(instruction, settings);
  }
}

}  // namespace

std::unique_ptr<Step> prepare_memory(const isa::Instruction& instruction, const StepSettings& settings) {
  using isa::Encoding;
  const isa::Operation& operation = isa::operation(instruction.op);
  if (operation.memory.action == isa::Action::none) return nullptr;
  if (operation.memory.action == isa::Action::cache) return std::make_unique<CacheOperation>();
  if (has_destination_out_of_range(instruction, settings)) return std::make_unique<NoMemoryEffect>();
  switch (operation.family) {
    case Encoding::ds: return prepare_ds(instruction, settings);
    case Encoding::smem: return prepare_scalar_memory(instruction, settings);
    case Encoding::mubuf:
    case Encoding::mtbuf: return prepare_buffer(instruction, settings);
    case Encoding::mimg: return prepare_image(instruction, settings);
    default: return prepare_flat(instruction, settings);
  }
}

}  // namespace gcn::emu
