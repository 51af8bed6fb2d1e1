#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "emu/exec/dispatch.hpp"
#include "emu/exec/occupancy.hpp"
#include "emu/state/workgroup.hpp"

namespace gcn::emu {

/// Gives the workgroups of a launch the state that the hardware starts them in.
class GroupStarter {
 public:
  GroupStarter(const Dispatch& dispatch, const Occupancy& occupancy);

  /// `group` may have been used before: its storage is kept, and nothing of its contents, except that
  /// full waves get no new garbage from the VGPR `vgprs_to_fill` on.
  void start(Workgroup& group, const Residency& residency, std::span<std::byte> window,
             uint32_t vgprs_to_fill) const;

 private:
  /// v0, v1 and v2 of one wave.
  using ItemIds = std::array<Lanes, 3>;

  void start_with_avx2(Workgroup& group, const Residency& residency, std::span<std::byte> window,
                       uint32_t vgprs_to_fill) const;
  void start_on_any_host(Workgroup& group, const Residency& residency, std::span<std::byte> window,
                         uint32_t vgprs_to_fill) const;
  std::vector<ItemIds> item_ids_of(const Dim3& group_id) const;
  void place(Wave& wave, const Residency& residency, uint64_t garbage_key) const;
  void set_scalar_registers(Wave& wave, unsigned items, uint64_t garbage_key) const;
  void set_vector_registers(Wave& wave, unsigned items, const ItemIds& ids, uint32_t to_fill,
                            uint64_t garbage_key) const;

  const Dispatch& dispatch_;
  uint32_t vgprs_;
  uint32_t sgprs_;
  uint32_t waves_per_group_;
  uint32_t groups_per_unit_;
  Dim3 group_counts_;
  /// The ids of the first workgroup serve all that have its size. That is all of them, unless some are
  /// partial.
  Dim3 usual_size_;
  bool has_partial_groups_;
  std::vector<ItemIds> usual_item_ids_;
};

}  // namespace gcn::emu
