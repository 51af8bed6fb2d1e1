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
    FreshRegisters fresh;
    /// A bit for each eight scalar registers that need garbage.
    uint32_t sgpr_octets = UINT32_MAX;
    /// Whether any register does, or there is private memory.
    bool needs_garbage = true;
    /// Unless empty, only lane 0 of each id is stored. The other lanes lie at these distances from it.
    std::span<const Lanes> id_distances;
  };
  Economy economy_for(const FreshRegisters& fresh) const;
  /// With the distances, where the waves are alike. It is only for workgroups of the usual size.
  Economy economy_for_compiled_code(const FreshRegisters& fresh) const;
  /// The SGPRs from s0 on that all waves of a workgroup get alike.
  uint32_t common_sgprs() const { return static_cast<uint32_t>(first_rare_sgpr_); }
  uint32_t groups_in_row() const { return group_counts_[0]; }
  bool has_usual_size(uint64_t group_number) const {
    return !has_partial_groups_ || dispatch_.size_of_group(dispatch_.group_id(group_number)) == usual_size_;
  }

  /// `group` has its residency, and may have been used before in this launch: its storage is kept, and
  /// nothing else of its contents but for the registers that `economy` spares.
  void start(Workgroup& group, std::span<std::byte> window, const Economy& economy) const {
    (this->*start_)(group, window, economy);
  }

 private:
  static constexpr size_t kMostUserSgprs = 32;

  /// What depends only on a wave's number in a workgroup of some size.
  struct Items {
    /// v0, v1 and v2.
    std::array<Lanes, 3> ids;
    LaneMask exec;
  };

  void start_with_avx2(Workgroup& group, std::span<std::byte> window, const Economy& economy) const;
  void start_on_any_host(Workgroup& group, std::span<std::byte> window, const Economy& economy) const;
  void start_at_edge(Workgroup& group, const Economy& economy) const;
  void start_waves(Workgroup& group, std::span<const Items> items, const Economy& economy) const;
  void make_waves(Workgroup& group, size_t count) const;
  std::vector<Items> items_of(const Dim3& size) const;
  bool are_waves_alike() const;
  uint64_t garbage_key_of(const Workgroup& group) const;
  /// These two come before and after what every wave needs.
  void add_garbage(Workgroup& group, std::span<const Items> items, const Economy& economy) const;
  void set_rare_sgprs(Workgroup& group) const;
  void set_ids(Workgroup& group, std::span<const Items> items) const;

  const Dispatch& dispatch_;
  decltype(&GroupStarter::start_with_avx2) start_;
  uint32_t vgprs_;
  uint32_t agprs_;
  uint32_t waves_per_group_;
  uint32_t scratch_bytes_;
  /// By the wave's number in its unit. All workgroups have one size, so each slot has its own for good.
  std::vector<WavePlacement> placements_;
  /// The first SGPRs, and a mask that is all ones in those that keep their garbage.
  alignas(32) std::array<uint32_t, kMostUserSgprs> user_sgprs_{};
  alignas(32) std::array<uint32_t, kMostUserSgprs> is_unset_{};
  size_t user_sgpr_count_;
  /// Where the ids of the workgroup go, and the first SGPR behind them. One that the kernel does not ask for
  /// goes to EXEC, which is set afterwards.
  std::array<size_t, 3> group_id_sgprs_{};
  size_t first_rare_sgpr_;
  bool has_rare_sgprs_;
  Dim3 group_counts_;
  /// That of the first workgroup, and of every one unless some are partial.
  Dim3 usual_size_;
  bool has_partial_groups_;
  std::vector<Items> usual_items_;
};

}  // namespace gcn::emu
