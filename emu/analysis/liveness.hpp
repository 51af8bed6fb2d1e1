// Finds the registers that guest code may still read, and the lanes in which it may, so that compiled code
// need not compute or keep the others. When in doubt, a register is live.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "emu/analysis/by_address.hpp"
#include "emu/analysis/instruction_source.hpp"
#include "emu/analysis/masked_vgprs.hpp"
#include "emu/analysis/register_effects.hpp"
#include "emu/state/paged_vector.hpp"

namespace gcn::emu {

struct LiveRegisters {
  ScalarSet scalars;
  /// In any lane.
  VgprSet vgprs;
  /// Those from which integer arithmetic leads to an address, or to a compare. These two are only hints.
  VgprSet for_addresses;
  VgprSet for_compares;
};

/// The registers that a kernel may read before it has written them. The others need no garbage in a wave that
/// nothing else looks at, and to fill them is much of the cost of a short wave.
struct FreshRegisters {
  ScalarSet scalars = ScalarSet().set();
  /// So many from v0 on, but for those of the first 64 that have a bit in `written_first`.
  uint32_t vgprs = UINT32_MAX;
  uint64_t written_first = 0;
  bool agprs = true;
  /// Those that may be read in a lane that is idle at the start.
  VgprSet in_idle_lanes = VgprSet().set();
};

class Liveness {
 public:
  struct Facts {
    /// Null where there is none.
    const isa::Instruction* instruction = nullptr;
    RegisterEffects effects;
    /// Whether a VGPR that it writes may be read later in a lane that is not active now.
    bool inactive_lanes_are_live = true;
    bool is_jump_target = false;
  };

  Liveness(const StepSettings& settings, InstructionSource& code) : settings_(settings), code_(code) {}

  const Facts& at(uint64_t pc) { return node_at(pc); }
  const LiveRegisters& before(uint64_t pc);
  /// FLAT_SCRATCH counts if the kernel has any flat instruction.
  FreshRegisters fresh_at(uint64_t entry);
  /// Whether a wave of the kernel may look at what another stores to a buffer while both run, as it does to
  /// wait for a flag. Only then does the order of their stores show.
  bool may_watch_buffers(uint64_t entry) {
    node_at(entry);
    return may_watch_buffers_;
  }

 private:
  /// The VGPRs that are live, by the lanes in which they are.
  struct State {
    LiveRegisters live;
    /// In the lanes of EXEC. A write ends the life of only these.
    VgprSet in_active_lanes;
    /// In the lanes of the mask that some pair of SGPRs holds, as a saved EXEC does.
    MaskedVgprs under_masks;

    VgprSet in_idle_lanes() const { return live.vgprs | under_masks.under_any(); }
    /// Gives whether anything was new.
    bool add(const State& other);
    void make_all_live();
    void pass_masks_back(const RegisterEffects& effects);
    void pass_hints_back(const Facts& facts);
  };

  struct Node : Facts {
    uint64_t pc = 0;
    Node* next = nullptr;
    Node* target = nullptr;
    /// Before it. Only a node that begins a block keeps this; that of any other is worked out from there.
    std::unique_ptr<State> state;
    /// For such a node, by `clock_`: when that was last worked out, and when it last grew.
    uint32_t worked_out_at = 0;
    uint32_t grown_at = 0;
    /// Once it has been asked for.
    std::unique_ptr<LiveRegisters> live;
  };

  State state_before(Node& node) { return node.state ? *node.state : work_out(node); }
  Node& node_at(uint64_t pc);
  void explore(uint64_t first_pc);
  /// Works out the states of these nodes until none grows.
  void settle(std::vector<Node*> blocks);
  /// From the states of the nodes that follow its block.
  State work_out(Node& first);
  static bool ends_block(const Node& node) {
    return node.target != nullptr || node.next == nullptr || node.next->state;
  }
  void pass_back(Node& node, State& state) const;

  const StepSettings& settings_;
  InstructionSource& code_;
  PagedVector<Node, 32> nodes_;
  ByAddress<Node> by_pc_;
  /// Stands for the code that was too far away to explore.
  Node beyond_;
  uint32_t clock_ = 0;
  bool may_watch_buffers_ = false;
};

}  // namespace gcn::emu
