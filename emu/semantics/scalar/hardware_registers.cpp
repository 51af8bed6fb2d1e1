// s_getreg and s_setreg, and the instructions that set single fields of MODE and STATUS.
#include "emu/semantics/scalar/hardware_registers.hpp"

#include "emu/semantics/memory/apertures.hpp"
#include "emu/semantics/scalar/operand.hpp"
#include "emu/semantics/scalar/simple_step.hpp"
#include "emu/semantics/scalar/steps.hpp"

namespace gcn::emu {
namespace {

using isa::HardwareRegister;

constexpr uint32_t field_mask(unsigned offset, unsigned width) {
  return static_cast<uint32_t>(((uint64_t{1} << width) - 1) << offset);
}
constexpr uint32_t in_field(uint64_t value, unsigned offset, unsigned width = 1) {
  return static_cast<uint32_t>(value << offset) & field_mask(offset, width);
}
constexpr void replace_bits(uint32_t& target, uint32_t mask, uint32_t bits) {
  target = (target & ~mask) | (bits & mask);
}

uint32_t status_register(const Wave& wave) {
  constexpr uint32_t kValid = 1U << 16;
  return in_field(wave.scc, 0) | in_field(wave.priority, 3, 2) | in_field(wave.exec() == 0, 9) |
         in_field(wave.vcc() == 0, 10) | in_field(wave.waves_in_group > 1, 11) | kValid;
}

/// A chip has eight dies, but for the MI300A, whose 228 units are on six. Units take turns on them, so that
/// workgroups do.
uint32_t dies_of(const isa::Target& target) {
  return !target.has_dies ? 1 : target.compute_units % 8 == 0 ? 8 : 6;
}

/// The unit's number on its die fills CU_ID and runs on into SH_ID and SE_ID.
uint32_t hw_id_register(const WavePlacement& placement, const isa::Target& target) {
  return in_field(placement.wave_slot, 0, 4) | in_field(placement.simd, 4, 2) |
         in_field(placement.compute_unit / dies_of(target), 8, 7) | in_field(placement.group_slot, 16, 4);
}

uint32_t gpr_alloc_register(const WavePlacement& placement, const StepSettings& settings) {
  const uint32_t sgpr_unit = settings.target.sgpr_granule;
  const uint32_t unit = settings.target.vgpr_granule;
  const uint32_t allocated =
      settings.vgprs + (settings.target.agprs == isa::AgprFile::unified ? settings.agprs : 0);
  if (settings.target.has_dies) {
    return in_field(placement.vgpr_base / unit, 0, 6) | in_field((allocated - 1) / unit, 6, 6) |
           in_field((settings.vgprs - 1) / 4, 12, 6) | in_field(placement.sgpr_base / sgpr_unit, 18, 6) |
           in_field((settings.sgprs - 1) / sgpr_unit, 24, 4);
  }
  return in_field(placement.vgpr_base / unit, 0, 6) | in_field((allocated - 1) / unit, 8, 6) |
         in_field(placement.sgpr_base / sgpr_unit, 16, 6) | in_field((settings.sgprs - 1) / sgpr_unit, 24, 4);
}

uint32_t lds_alloc_register(LdsWindow window) {
  return in_field(window.base / 256, 0, 10) | in_field(window.size / 256, 12, 10);
}

uint32_t sh_mem_bases_register(const isa::Target& target) {
  if (!target.has_aperture_registers) return 0;
  const Apertures apertures = apertures_of(target);
  return in_field(apertures.private_base >> 48, 0, 16) | in_field(apertures.shared_base >> 48, 16, 16);
}

std::unique_ptr<Step> prepare_getreg(const isa::Instruction& instruction, const StepSettings& settings) {
  return make_step([field = isa::HardwareField::unpack(instruction.immediate),
                    destination = ScalarDestination::of(instruction.dst, settings), settings](Wave& wave) {
    const uint32_t whole = read_hardware_register(wave, field.id, settings);
    destination.write(wave, (whole >> field.offset) & field_mask(0, field.width));
  });
}

std::unique_ptr<Step> prepare_setreg(const isa::Instruction& instruction, const StepSettings& settings) {
  const auto field = isa::HardwareField::unpack(instruction.immediate);
  const bool is_mode = field.id == HardwareRegister::mode;
  if (!is_mode && field.id != HardwareRegister::trapsts)
    return make_idle_step();  // The others are read-only.

  const uint32_t writable = is_mode ? settings.target.writable_mode_bits : UINT32_MAX;
  return make_step([=, mask = field_mask(field.offset, field.width) & writable,
                    source = ScalarSource::of(instruction.src[0], settings)](Wave& wave) {
    replace_bits(is_mode ? wave.mode.bits : wave.trapsts, mask,
                 in_field(source.read(wave), field.offset, field.width));
  });
}

std::unique_ptr<Step> prepare_setvskip(const isa::Instruction& instruction, const StepSettings& settings) {
  return make_step([sources = scalar_parameters(instruction, settings)](Wave& wave) {
    const bool skip = (sources[0].read(wave) >> sources[1].read(wave) % 32 & 1) != 0;
    replace_bits(wave.mode.bits, Mode::kSkipVector, skip ? UINT32_MAX : 0);
  });
}

/// M0[7:0] takes the index and M0[15:12] the operands that it applies to, where the operation has them.
std::unique_ptr<Step> prepare_gpr_indexing(const isa::Instruction& instruction,
                                           const StepSettings& settings) {
  return make_step([change = IndexingChange::of(instruction, settings)](Wave& wave) {
    replace_bits(wave.sgpr[isa::kM0], change.changed_bits,
                 (change.index.read(wave) & IndexingChange::kIndexBits) | change.operands);
    wave.mode = change.mode_after(wave.mode);
  });
}

}  // namespace

IndexingChange IndexingChange::of(const isa::Instruction& instruction, const StepSettings& settings) {
  const bool has_operands = isa::operation(instruction.op).immediate == isa::Immediate::gpr_idx;
  return {instruction.op, ScalarSource::of(instruction.src[0], settings),
          in_field(instruction.immediate, 12, 4),
          (instruction.src[0] ? kIndexBits : 0) | (has_operands ? field_mask(12, 4) : 0)};
}

uint32_t read_hardware_register(const Wave& wave, HardwareRegister id, const StepSettings& settings) {
  switch (id) {
    case HardwareRegister::mode: return wave.mode.bits;
    case HardwareRegister::status: return status_register(wave);
    case HardwareRegister::trapsts: return wave.trapsts;
    case HardwareRegister::hw_id: return hw_id_register(wave.placement, settings.target);
    case HardwareRegister::xcc_id: return wave.placement.compute_unit % dies_of(settings.target);
    case HardwareRegister::gpr_alloc: return gpr_alloc_register(wave.placement, settings);
    case HardwareRegister::lds_alloc: return lds_alloc_register(wave.placement.lds);
    case HardwareRegister::sh_mem_bases: return sh_mem_bases_register(settings.target);
    default: return 0;  // IB_STS too: no access is ever outstanding.
  }
}

std::unique_ptr<Step> prepare_hardware_register(const isa::Instruction& instruction,
                                                const StepSettings& settings) {
  using enum isa::Op;
  switch (instruction.op) {
    case s_getreg_b32: return prepare_getreg(instruction, settings);
    case s_setreg_b32:
    case s_setreg_imm32_b32: return prepare_setreg(instruction, settings);
    case s_setvskip: return prepare_setvskip(instruction, settings);
    case s_setprio:
      return make_step([priority = static_cast<uint8_t>(instruction.immediate & 3)](Wave& wave) {
        wave.priority = priority;
      });
    case s_set_gpr_idx_on:
    case s_set_gpr_idx_idx:
    case s_set_gpr_idx_mode:
    case s_set_gpr_idx_off: return prepare_gpr_indexing(instruction, settings);
    default: return nullptr;
  }
}

}  // namespace gcn::emu
