#include "asm/emit/descriptor_settings.hpp"

namespace gcn::as {
namespace {

namespace kd = isa::kd;
using isa::Generation;
using Role = DescriptorSetting::Role;

constexpr uint8_t kNowhere = 0xff;
constexpr isa::DescriptorField kCount{kNowhere, 0, 32};
constexpr isa::DescriptorField kFlag{kNowhere, 0, 1};
constexpr unsigned kSgprsWithInitBug = 96;

constexpr isa::DescriptorField exception_bit(uint8_t bit) {
  return {kd::kExceptionEnables.byte, static_cast<uint8_t>(kd::kExceptionEnables.shift + bit), 1};
}

constexpr DescriptorSetting kDescriptorSettings[] = {
    {".amdhsa_group_segment_fixed_size", kd::kGroupSegmentFixedSize},
    {".amdhsa_private_segment_fixed_size", kd::kPrivateSegmentFixedSize},
    {".amdhsa_kernarg_size", kd::kKernargSize},
    {".amdhsa_user_sgpr_count", kd::kUserSgprCount},
    {".amdhsa_user_sgpr_private_segment_buffer", kd::kPrivateSegmentBuffer, Generation::gfx6, Role::field,
     Generation::gfx90a},
    {".amdhsa_user_sgpr_dispatch_ptr", kd::kDispatchPtr},
    {".amdhsa_user_sgpr_queue_ptr", kd::kQueuePtr},
    {".amdhsa_user_sgpr_kernarg_segment_ptr", kd::kKernargSegmentPtr},
    {".amdhsa_user_sgpr_dispatch_id", kd::kDispatchId},
    {".amdhsa_user_sgpr_flat_scratch_init", kd::kFlatScratchInit, Generation::gfx6, Role::field,
     Generation::gfx90a},
    {".amdhsa_user_sgpr_kernarg_preload_length", kd::kPreloadLength, Generation::gfx90a},
    {".amdhsa_user_sgpr_kernarg_preload_offset", kd::kPreloadOffset, Generation::gfx90a},
    {".amdhsa_user_sgpr_private_segment_size", kd::kPrivateSegmentSize},
    {".amdhsa_uses_dynamic_stack", kd::kUsesDynamicStack},
    {".amdhsa_system_sgpr_private_segment_wavefront_offset", kd::kPrivateSegmentWaveOffset, Generation::gfx6,
     Role::field, Generation::gfx90a},
    {".amdhsa_enable_private_segment", kd::kPrivateSegmentWaveOffset, Generation::gfx942},
    {".amdhsa_system_sgpr_workgroup_id_x", kd::kWorkgroupIdX},
    {".amdhsa_system_sgpr_workgroup_id_y", kd::kWorkgroupIdY},
    {".amdhsa_system_sgpr_workgroup_id_z", kd::kWorkgroupIdZ},
    {".amdhsa_system_sgpr_workgroup_info", kd::kWorkgroupInfo},
    {".amdhsa_system_vgpr_workitem_id", kd::kWorkitemId},
    {".amdhsa_next_free_vgpr", kCount, Generation::gfx6, Role::vgprs},
    {".amdhsa_next_free_sgpr", kCount, Generation::gfx6, Role::sgprs},
    {".amdhsa_accum_offset", kCount, Generation::gfx90a, Role::accum_offset},
    {".amdhsa_reserve_vcc", kFlag, Generation::gfx6, Role::reserve_vcc},
    {".amdhsa_reserve_flat_scratch", kFlag, Generation::gfx7, Role::reserve_flat_scratch, Generation::gfx90a},
    {".amdhsa_reserve_xnack_mask", kFlag, Generation::gfx8, Role::reserve_xnack_mask},
    {".amdhsa_float_round_mode_32", kd::kFloatRoundMode32},
    {".amdhsa_float_round_mode_16_64", kd::kFloatRoundMode16And64},
    {".amdhsa_float_denorm_mode_32", kd::kFloatDenormMode32},
    {".amdhsa_float_denorm_mode_16_64", kd::kFloatDenormMode16And64},
    {".amdhsa_dx10_clamp", kd::kDx10Clamp},
    {".amdhsa_ieee_mode", kd::kIeeeMode},
    {".amdhsa_fp16_overflow", kd::kFp16Overflow, Generation::gfx9},
    {".amdhsa_tg_split", kd::kTgSplit, Generation::gfx90a},
    {".amdhsa_exception_fp_ieee_invalid_op", exception_bit(0)},
    {".amdhsa_exception_fp_denorm_src", exception_bit(1)},
    {".amdhsa_exception_fp_ieee_div_zero", exception_bit(2)},
    {".amdhsa_exception_fp_ieee_overflow", exception_bit(3)},
    {".amdhsa_exception_fp_ieee_underflow", exception_bit(4)},
    {".amdhsa_exception_fp_ieee_inexact", exception_bit(5)},
    {".amdhsa_exception_int_div_zero", exception_bit(6)},
};

}  // namespace

std::span<const DescriptorSetting> descriptor_settings() { return kDescriptorSettings; }

// VCC, XNACK_MASK and FLAT_SCRATCH lie in that order from the top, so the lowest in use counts.
unsigned RegisterRequest::extra_sgprs(const isa::TargetId& id) const {
  if (reserve_flat_scratch) return id.target->generation < Generation::gfx8 ? 4 : 6;
  if (id.may_use_xnack()) return 4;
  return reserve_vcc ? 2 : 0;
}

unsigned RegisterRequest::sgpr_limit(const isa::TargetId& id) const {
  if (id.target->has(isa::Feature::sgpr_init_bug)) return kSgprsWithInitBug - extra_sgprs(id);
  return id.target->numbered_sgprs - (id.target->generation < Generation::gfx8 ? extra_sgprs(id) : 0);
}

void RegisterRequest::write_to(isa::KernelDescriptor& descriptor, const isa::TargetId& id) const {
  const bool is_fixed = id.target->has(isa::Feature::sgpr_init_bug);
  descriptor.set_register_counts(*id.target, vgprs, is_fixed ? kSgprsWithInitBug : sgprs + extra_sgprs(id));
  if (id.target->agprs == isa::AgprFile::unified) descriptor.set_accum_offset(accum_offset);
}

}  // namespace gcn::as
