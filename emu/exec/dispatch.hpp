#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "emu/exec/occupancy.hpp"
#include "emu/state/fault.hpp"
#include "emu/state/host_simd.hpp"
#include "emu/state/mode.hpp"
#include "isa/codec/registers.hpp"
#include "isa/codec/target.hpp"

namespace gcn::emu {

class CodeCache;
class HostListener;

/// The registers that the hardware sets before a wave starts.
struct InitialRegisters {
  /// From s0. The enabled system SGPRs follow them, in the order below.
  std::vector<uint32_t> user_sgprs;
  std::array<bool, 3> group_id{};
  bool group_info = false;
  /// From AddressSpace::kScratchAddress to the wave's share of scratch.
  bool scratch_offset = false;
  /// How many of v0, v1 and v2 hold the work-item id.
  uint32_t item_id_dimensions = 1;
  /// If not 0, v0 alone holds so many dimensions of the id, in ten bits each.
  uint32_t packed_id_dimensions = 0;
  /// FLAT_SCRATCH holds the address of the wave's share of scratch.
  bool flat_scratch = false;
  Mode mode;
};

/// Counts X first, then Y, then Z.
inline Dim3 coordinates_of(uint64_t number, const Dim3& extent) {
  if (number < extent[0]) return {static_cast<uint32_t>(number), 0, 0};
  const uint64_t row = number / extent[0];
  return {static_cast<uint32_t>(number % extent[0]), static_cast<uint32_t>(row % extent[1]),
          static_cast<uint32_t>(row / extent[1])};
}

/// One launch as the hardware sees it: no names, files or argument types.
struct Dispatch {
  isa::Target target;
  uint32_t compute_units = 1;

  uint64_t entry = 0;
  /// A wave that arrives here ends, as a bare snippet does after its last instruction. 0 for none.
  uint64_t end_of_code = 0;
  InitialRegisters registers;

  /// In work-items. The last workgroup of a dimension may be partial.
  Dim3 grid{1, 1, 1};
  Dim3 group{1, 1, 1};
  /// Before any rounding. `sgprs` includes VCC and the other extras.
  uint32_t vgprs = 1;
  uint32_t sgprs = 1;
  /// Where AGPRs share the allocation of `vgprs`: how many VGPRs come before them.
  uint32_t accum_offset = isa::kVgprCount;
  uint32_t lds_bytes = 0;
  uint32_t private_bytes_per_item = 0;
  bool dynamic_stack = false;
  /// See StepSettings.
  bool ecc_is_off = false;

  /// Of the garbage in fresh LDS, registers and scratch. Give each launch its own.
  uint64_t seed = 0;
  uint64_t max_steps = UINT64_MAX;
  /// 0 for one per core.
  uint32_t threads = 0;
  HostSimd simd = HostSimd::portable;
  /// How often a block is interpreted before it is compiled to host code. UINT32_MAX never compiles.
  /// See WaveRunner::begin_launch.
  uint32_t compile_after = 40;
  /// Whether anything but the kernel looks at the registers of a wave, even after its end.
  bool registers_are_shown = true;
  /// Whether the host, or another launch, may store to a global address while this one runs. Waves that wait
  /// for such an address are in no deadlock. May be empty.
  std::function<bool(uint64_t address)> may_change_from_outside;
  /// Others can do without the device until the launch ends. A watched launch may then use a Team, whose run
  /// has no time slices.
  bool may_run_unbroken = false;
  /// May be null.
  std::shared_ptr<CodeCache> code_cache;
  /// May be null. It must outlive the execution.
  HostListener* host = nullptr;

  GroupDemand demand() const { return {group[0] * group[1] * group[2], vgprs, sgprs, lds_bytes}; }
  /// What each wave has, after rounding.
  uint32_t vgprs_per_wave() const;
  uint32_t agprs_per_wave() const;
  /// Rounded up to 1 KiB, as the runtime of the hardware does.
  uint32_t scratch_bytes_per_wave() const { return (private_bytes_per_item * kWaveSize + 1023) & ~1023U; }

  Dim3 group_counts() const;
  uint64_t total_groups() const;
  /// Workgroups are numbered X first, then Y, then Z.
  Dim3 group_id(uint64_t number) const;
  uint64_t group_number(const Dim3& id) const;
  /// Smaller than `group` at the far edges of the grid.
  Dim3 size_of_group(const Dim3& id) const;
  /// The id, within its workgroup, of the work-item on a lane.
  Dim3 local_id(const Dim3& workgroup, uint32_t wave, unsigned lane) const;
};

}  // namespace gcn::emu
