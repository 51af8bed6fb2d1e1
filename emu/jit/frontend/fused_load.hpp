// Loads that are part of a loop over the lanes. The lanes of a chunk mostly read close together, so that one
// vector load of a window and one permutation serve them all. Any other chunk is given to the interpreter.
#pragma once

#include <array>
#include <cstdint>
#include <memory>

#include "emu/jit/frontend/feedback.hpp"
#include "emu/jit/helpers/access_plan.hpp"
#include "emu/jit/ir/lane_program.hpp"

namespace gcn::emu::jit {

class FusedLoad {
 public:
  /// One destination register of the load. The `detail` of a load's node points at one.
  struct Dword {
    FusedLoad* load;
    uint32_t number;
  };

  static bool can_fuse(const AccessPlan& plan, const isa::Instruction& instruction);

  FusedLoad(const AccessPlan& plan, const isa::Instruction& instruction, const StepSettings& settings,
            FusedBlock& block, uint64_t pc, uint32_t instructions_before, size_t recent_buffer);
  FusedLoad(const FusedLoad&) = delete;

  const AccessPlan& plan() const { return plan_; }
  const isa::Memory& memory() const { return memory_; }
  unsigned dwords() const { return dword_count_; }
  /// For a load from global memory: the number of its own RecentBuffer.
  size_t recent_buffer() const { return recent_buffer_; }
  bool has_wide_address() const { return plan_.addressing.vgpr_count == 2; }

  /// Adds the nodes, and gives that of each destination register.
  std::array<Value, 4> lower(LaneProgram& program, Value low_address, Value high_address);

  /// Compiled code calls this with the chunk's addresses in `workspace.exchange`, and finds its dwords there.
  /// A fault changes the wave's status, but is not raised yet.
  static void interpret(const Dword& dword, Wave& wave, Workspace& workspace, unsigned first_lane);

  /// If lanes have faulted here, makes the wave ready for the interpreter to meet the same fault, and gives
  /// the address of the instruction.
  std::optional<uint64_t> set_up_fault(Wave& wave);

 private:
  void interpret_chunk(uint32_t number, Wave& wave, Workspace& workspace, unsigned first_lane);
  void remember_buffer(const Wave& wave, Workspace& workspace, unsigned lane) const;
  bool fits_window(LaneMask lanes) const;
  void count_miss(bool is_to_blame);

  AccessPlan plan_;
  isa::Memory memory_;
  unsigned dword_count_;
  HostVectors host_;
  std::unique_ptr<Step> step_;
  FusedBlock& block_;
  uint64_t pc_;
  uint32_t instructions_before_;
  size_t recent_buffer_;
  std::array<Dword, 4> dwords_;

  uint64_t misses_ = 0;
  bool has_given_up_ = false;
  /// The address registers, as the chunks that went to the interpreter had them.
  std::array<Lanes, 2> addresses_{};
  LaneMask faulted_chunks_ = 0;
};

}  // namespace gcn::emu::jit
