// Compiles the blocks that run often to host code. What it cannot compile is left to the interpreter.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "emu/analysis/instruction_source.hpp"
#include "emu/semantics/step.hpp"
#include "emu/state/workgroup.hpp"

namespace gcn::emu::jit {

struct Link;

/// A guest address at which compiled code may be entered or left.
struct EntryPoint {
  /// Null until a block that starts here is compiled.
  const void* code = nullptr;
  uint64_t pc = 0;
  /// Unless 0, a block that starts here is no longer than this, and does not loop by itself.
  uint32_t most_instructions = 0;
  /// How often the interpreter has come here since the last try at compiling.
  uint32_t heat = 0;
  /// A block is compiled for one value of MODE. These are the values tried so far.
  std::vector<Mode> modes_tried;
  /// Null until the compiler needs one.
  Link* link = nullptr;
};

class GuestCode : public InstructionSource {
 public:
  /// Made at the first call for an address. It stays where it is.
  virtual EntryPoint& entry_point(uint64_t pc) = 0;

 protected:
  ~GuestCode() = default;
};

/// One per host thread and kernel.
class Jit {
 public:
  virtual ~Jit() = default;

  /// Whether `point` has gained code for the MODE of `wave`, which is there. The code is right for every
  /// wave, and quickest for those like this one.
  virtual bool compile(EntryPoint& point, const Wave& wave) = 0;

  /// Runs from `point`, which has code, until the wave's turn is over or an instruction needs the
  /// interpreter. The wave is then at the point returned. The host's float mode may be left changed.
  virtual EntryPoint& run(EntryPoint& point, Wave& wave) = 0;

  /// The same for the group's current wave. Where turns end at a barrier or with the wave, it may go on with
  /// others until the group's own turn is over. The point is that of the wave that is current then.
  virtual EntryPoint& run(EntryPoint& point, Workgroup& group) = 0;

  /// Puts the host's float mode back after `run`. It costs little when nothing has changed.
  virtual void restore_float_mode() = 0;
};

/// Null where there is no compiler for the host, or for `settings.simd`.
std::unique_ptr<Jit> make_jit(const StepSettings& settings, GuestCode& code,
                              const Surroundings& surroundings);

}  // namespace gcn::emu::jit
