// The families of memory instructions that prepare_memory chooses among.
#pragma once

#include <array>
#include <memory>

#include "emu/semantics/step.hpp"

namespace gcn::emu {

/// DS loads, stores and atomics, append, consume and ordered_count.
std::unique_ptr<Step> prepare_data_share(const isa::Instruction& instruction, const StepSettings& settings);
/// ds_swizzle_b32, ds_permute_b32 and ds_bpermute_b32.
std::unique_ptr<Step> prepare_lane_exchange(const isa::Instruction& instruction,
                                            const StepSettings& settings);
/// The lane that each lane of a ds_swizzle_b32 reads.
std::array<uint8_t, kWaveSize> swizzle_sources(const isa::Instruction& instruction,
                                               const isa::Target& target);
/// ds_gws_*.
std::unique_ptr<Step> prepare_wave_sync(const isa::Instruction& instruction, const StepSettings& settings);
std::unique_ptr<Step> prepare_scalar_memory(const isa::Instruction& instruction,
                                            const StepSettings& settings);
/// MUBUF and MTBUF.
std::unique_ptr<Step> prepare_buffer(const isa::Instruction& instruction, const StepSettings& settings);
/// flat_*, global_* and scratch_*.
std::unique_ptr<Step> prepare_flat(const isa::Instruction& instruction, const StepSettings& settings);
/// Null for the forms that need the neighbouring pixels of a graphics pipeline.
std::unique_ptr<Step> prepare_image(const isa::Instruction& instruction, const StepSettings& settings);

}  // namespace gcn::emu
