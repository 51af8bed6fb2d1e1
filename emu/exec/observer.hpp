#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "emu/state/workgroup.hpp"
#include "isa/codec/instruction.hpp"

namespace gcn::emu {

struct Access;
class Team;

/// An instruction at its address. It stays in place for the whole launch.
struct Site {
  uint64_t pc = 0;
  /// Counts sites from 0 in the order of their decoding, so that a tool can keep its notes in a vector.
  uint32_t number = 0;
  isa::Instruction instruction;
};

/// What a site can be in a block: see BlockGuard.
enum class BlockRole : uint8_t {
  none,
  /// An s_nop at which the guard looks at registers. Only other tests can come before it.
  test,
  /// A memory instruction, whose operands the guard looks at from the start of the block.
  access,
  /// These two change neither the pc, MODE nor EXEC.
  scalar,
  vector,
  /// A scalar instruction, which only scalar ones can follow.
  sets_exec,
  /// It can only be the last.
  branch,
  /// A call or a return. It can only be the last.
  jump,
  /// It ends the wave's turn. It can only be the last.
  stop,
};

/// The calls that a tool wants for one site. Those that it does not ask for cost nothing.
struct Interest {
  bool before = false;
  bool accesses = false;
  bool after = false;
  BlockRole role = BlockRole::none;
};

/// The wave that a call is about.
struct Running {
  const Workgroup& group;
  const Wave& wave;
  std::span<const std::byte> lds;
};

/// A VGPR of which compiled code keeps only lane 0. Each lane is that plus its distance.
struct StridedRegister {
  uint16_t index;
  /// Null if all lanes are the same.
  const Lanes* distances;
};

/// Stands in for an observer at one block: a straight run of sites that have roles.
class BlockGuard {
 public:
  virtual ~BlockGuard() = default;

  /// Asked with the wave at the first site, though its pc may not say so. If it agrees, it vouches that none
  /// faults, and they all run with no call of the observer.
  virtual bool admits(const Running& now) = 0;
  /// After they have run, if the last is a `jump`.
  virtual void has_jumped(const Running& /*now*/) {}

  /// One that is asked in its place where these VGPRs are strided, and perhaps only about waves at rest. Null
  /// if it has no use for either.
  virtual std::unique_ptr<BlockGuard> variant_for(std::span<const StridedRegister> /*strided*/,
                                                  bool /*is_at_rest*/) {
    return nullptr;
  }
  /// Whether all lanes must be stored before it, or its variant, is asked.
  virtual bool needs_lanes_of(const StridedRegister& /*vgpr*/) const { return false; }

  /// It need not be asked about a wave at rest: see Observer::is_at_rest.
  bool ignores_waves_at_rest = false;
};

/// A tool that watches a launch. It is called from one host thread, in a repeatable order.
/// To pause the launch from a call, use Execution::pause.
class Observer {
 public:
  virtual ~Observer() = default;

  /// Once per site, before it first runs.
  virtual Interest subscribe(const Site& site) = 0;

  /// Whether it may look at registers that the kernel does not read. If not, they may hold anything.
  virtual bool shows_registers() const { return true; }

  /// The wave's pc is the site's. If an observer pauses here, the instruction has not run; it runs on
  /// resuming, with no second call of `before`.
  virtual void before(const Running& /*now*/, const Site& /*site*/) {}
  /// Whether one guard could vouch for `sites`, which are not empty, and for `next` behind them.
  virtual bool lets_join(std::span<const Site* const> /*sites*/, const Site& /*next*/) { return false; }
  /// The registers that it looks at for a site whose role is `test`: at most four.
  virtual std::vector<isa::Operand> operands_of_test(const Site& /*site*/) const { return {}; }
  /// Once per block, if this is the launch's only observer.
  virtual std::unique_ptr<BlockGuard> guard_for(std::span<const Site* const> /*sites*/) { return nullptr; }
  /// For a hot loop of blocks that only compute and branch. If its guard admits a wave, that runs any of
  /// these sites in any order, until it leaves them or its turn ends.
  virtual std::unique_ptr<BlockGuard> guard_for_loop(std::span<const Site* const> /*sites*/) {
    return nullptr;
  }
  /// Whether the wave has no state that it must follow through each block. No guard changes that.
  virtual bool is_at_rest(const Running& /*now*/) { return false; }
  /// Observers of a kernel that give the same number cut it into the same blocks, so the compiled code serves
  /// their later launches too. A site may then run that has not been subscribed to, if no guard minds it.
  virtual std::optional<uint32_t> way_of_guarding() const { return std::nullopt; }
  /// Once per access record of the instruction, while memory and registers still hold their old values.
  virtual void on_access(const Running& /*now*/, const Site& /*site*/, const Access& /*access*/) {}
  /// Not called for an instruction that faults.
  virtual void after(const Running& /*now*/, const Site& /*site*/) {}

  /// Its waves have their initial registers, and its window holds fresh garbage.
  virtual void group_begins(const Workgroup& /*group*/) {}
  /// Every wave is still `at_barrier` or `ended`. A waiting wave's pc is just past its s_barrier.
  /// An observer with guards may hear of this, and of the end of a wave, only when the next block is about
  /// to run. The waves that waited are then `running`, and no pc is to be trusted.
  virtual void barrier_releases(const Workgroup& /*group*/) {}
  virtual void wave_ends(const Running& /*now*/) {}
  virtual void group_ends(const Workgroup& /*group*/) {}

  /// Asked before any other call, if this is the launch's only observer and there are threads to spare.
  /// Null to watch alone. The observer owns its team.
  virtual Team* form_team() { return nullptr; }
  /// For a member of a team, before each turn of a workgroup. On one thread, turns come in order of `rank`.
  virtual void turn_begins(uint64_t /*rank*/) {}
};

}  // namespace gcn::emu
