// Compiles the guest code that runs often to host code. What it has not compiled is left to the interpreter.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include "emu/analysis/liveness.hpp"
#include "emu/semantics/step.hpp"
#include "emu/state/workgroup.hpp"

namespace gcn::emu::jit {

struct Context;
struct Link;

/// A guest address at which compiled code may be entered or left.
struct EntryPoint {
  /// Null until a region that starts here is compiled.
  const void* code = nullptr;
  uint64_t pc = 0;
  /// How often the interpreter has come here since the last try at compiling.
  uint32_t heat = 0;
  /// The ways in that were taken last, with some lanes active and with all.
  std::array<Link*, 2> links{};
  /// Of all ways in: see Link::next_at_point.
  Link* first_link = nullptr;
};

class GuestCode : public InstructionSource {
 public:
  /// Made at the first call for an address. It stays where it is.
  virtual EntryPoint& entry_point(uint64_t pc) = 0;
  /// Called in the place of the usual Step of an instruction that has no compiled form, unless it is null.
  virtual std::unique_ptr<Step> own_step_at(uint64_t /*pc*/, const Context& /*context*/) { return nullptr; }
  /// Whether it is the guest's code as it is, at its own addresses. Otherwise, what goes to a computed
  /// address or switches indexing is left to its Step.
  virtual bool is_whole_program() const { return false; }
  /// Where all waves begin, if that is known.
  virtual std::optional<uint64_t> kernel_entry() const { return std::nullopt; }

 protected:
  ~GuestCode() = default;
};

/// How the waves of a launch begin.
struct WaveStart {
  uint64_t entry = 0;
  Mode mode;
  /// Of the first VGPRs, one for each of these, only lane 0 is stored.
  std::span<const Lanes> id_distances;
  /// So many from s0 on are the same in all waves of a row of workgroups, but for the one with the id in X.
  uint32_t common_sgprs = 0;
  std::optional<uint32_t> group_x_sgpr;
};

/// A longer kernel would gain too little to be compiled twice.
inline constexpr uint32_t kMostInSweep = 128;

/// The waves that have ended in a sweep. All have taken the same way.
struct Swept {
  uint32_t waves = 0;
  uint32_t instructions_each = 0;
  /// See Workgroup::cost_of_turn.
  int64_t cost_each = 0;
};

/// One per host thread and kernel.
class Jit {
 public:
  virtual ~Jit() = default;

  /// Whether `point` has gained code for `wave`, which is there. The code is quickest for waves like this
  /// one.
  virtual bool compile(EntryPoint& point, const Wave& wave) = 0;

  /// Runs from `point` until the wave's turn is over or it comes to code that is not compiled. The wave is
  /// then at the point returned, which after a fault is that of the faulting instruction. The host's float
  /// mode may be left changed.
  virtual EntryPoint& run(EntryPoint& point, Wave& wave) = 0;

  /// The same for the group's current wave. It goes on with the other waves until the group's own turn is
  /// over. The point is that of the wave that is current then.
  virtual EntryPoint& run(EntryPoint& point, Workgroup& group) = 0;

  /// Whether the interpreter has not run the wave since compiled code left its group. It then keeps what is
  /// known of it, and so needs no other code.
  virtual bool remembers(const Wave& wave) const = 0;
  /// Call it before running a group, unless only the interpreter has changed that since the last call.
  virtual void forget_waves() = 0;

  virtual Liveness& liveness() = 0;

  /// Call it in each launch before the next three.
  virtual void expect_waves(const WaveStart& start) = 0;
  /// Like `run`, for a workgroup whose waves from the current one on have just begun; the others have ended.
  /// Null if all have ended then, which leaves only their counts of instructions right.
  virtual EntryPoint* run_from_start(Workgroup& group) = 0;
  /// For a workgroup that has just begun, and which this leaves unusable. It runs its waves and those of the
  /// next in X, up to so many workgroups, in one loop. That stops before a wave that takes an unusual way.
  virtual Swept sweep(Workgroup& first, uint32_t groups) = 0;
  /// False once that is known to run no wave.
  virtual bool may_sweep() const = 0;

  /// Whether the code that compiled code leads to is compiled as soon as a wave comes there.
  virtual void set_eager(bool is_eager) = 0;

  /// While no other host thread runs waves, most atomics need no lock.
  virtual void set_only_thread(bool is_only) = 0;

  /// Puts the host's float mode back after `run`. It costs little when nothing has changed.
  virtual void restore_float_mode() = 0;

  /// How many instructions compiled code has left to their Step, and called that for.
  virtual uint64_t steps_called() const = 0;
  virtual uint64_t loops_unrolled() const = 0;
};

/// Makes now what the first compilation in a process would.
void make_tables();

/// Null where there is no compiler for the host, or for `settings.simd`. Where compiled code leads to code
/// that is not, that is compiled too once waves have come there a few times, fewer than `compile_after`.
std::unique_ptr<Jit> make_jit(const StepSettings& settings, GuestCode& code, Surroundings& surroundings,
                              uint32_t compile_after);

}  // namespace gcn::emu::jit
