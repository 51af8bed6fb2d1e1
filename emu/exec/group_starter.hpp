#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "emu/analysis/liveness.hpp"
#include "emu/exec/dispatch.hpp"
#include "emu/exec/occupancy.hpp"
#include "emu/state/workgroup.hpp"

namespace gcn::emu {

/// Gives the workgroups of a launch the state that the hardware starts them in.
class GroupStarter {
 public:
  GroupStarter(const Dispatch& dispatch, const Occupancy& occupancy);

  /// What may be left out for waves whose registers nobody looks at. By default, nothing.
  struct Economy {
    /// A bit for each eight scalar registers that need garbage.
    uint32_t sgpr_octets = UINT32_MAX;
    /// As in FreshRegisters.
    uint32_t vgprs = UINT32_MAX;
    uint64_t written_first = 0;
    uint32_t id_layout = 0;
  };
  Economy economy_for(const FreshRegisters& fresh) const;

  /// `group` has its residency, and may have been used before: its storage is kept, and nothing else of its
  /// contents but for the registers that `economy` spares.
  void start(Workgroup& group, std::span<std::byte> window, const Economy& economy) const;

 private:
  /// v0, v1 and v2 of one wave.
  using ItemIds = std::array<Lanes, 3>;
  static constexpr size_t kMostUserSgprs = 32;

  void start_with_avx2(Workgroup& group, std::span<std::byte> window, const Economy& economy) const;
  void start_on_any_host(Workgroup& group, std::span<std::byte> window, const Economy& economy) const;
  std::vector<ItemIds> item_ids_of(const Dim3& group_id) const;
  uint32_t usual_id_layout() const;
  void place(Wave& wave, uint32_t index, const Residency& residency, uint64_t garbage_key) const;
  void set_scalar_registers(Wave& wave, unsigned items, uint32_t octets_to_fill, uint64_t garbage_key) const;
  void set_vector_registers(Wave& wave, unsigned items, const ItemIds& ids, const Economy& economy,
                            uint64_t garbage_key) const;

  const Dispatch& dispatch_;
  uint32_t vgprs_;
  uint32_t agprs_;
  /// Of the register file, for each wave.
  uint32_t vector_allocation_;
  uint32_t sgprs_;
  uint32_t waves_per_group_;
  uint32_t groups_per_unit_;
  uint32_t scratch_bytes_;
  /// The first SGPRs, and a mask that is all ones in those that the launch sets. The others keep their
  /// garbage.
  alignas(32) std::array<uint32_t, kMostUserSgprs> user_sgprs_{};
  alignas(32) std::array<uint32_t, kMostUserSgprs> user_sgpr_mask_{};
  Dim3 group_counts_;
  /// The work-item ids of the first workgroup, which serve all workgroups of that size: every one, unless
  /// some are partial.
  Dim3 usual_size_;
  bool has_partial_groups_;
  std::vector<ItemIds> usual_item_ids_;
  uint32_t id_layout_;
};

}  // namespace gcn::emu
