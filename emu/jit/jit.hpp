// Compiles the blocks that run often to host code. What it cannot compile is left to the interpreter.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "emu/semantics/step.hpp"

namespace gcn::emu::jit {

/// A guest address at which compiled code may be entered or left.
struct EntryPoint {
  /// Null until a block that starts here is compiled.
  const void* code = nullptr;
  uint64_t pc = 0;
  /// Unless 0, a block that starts here is no longer than this, and does not loop by itself.
  uint32_t most_instructions = 0;
  /// How often the interpreter came by since the compiler last looked.
  uint32_t heat = 0;
  /// A block is compiled for one value of MODE.
  std::vector<Mode> modes_tried;

  /// The block is compiled anew when a wave next comes by. Its old code stays good for a wave that is in it.
  void discard_code() {
    code = nullptr;
    modes_tried.clear();
    heat = UINT32_MAX - 1;
  }
};

class GuestCode {
 public:
  /// Both results stay in place. There is no instruction where the bytes are illegal, or the code ends.
  virtual const isa::Instruction* instruction_at(uint64_t pc) = 0;
  virtual EntryPoint& entry_point(uint64_t pc) = 0;

 protected:
  ~GuestCode() = default;
};

/// One per host thread and kernel.
class Jit {
 public:
  virtual ~Jit() = default;

  /// Whether `point` has gained code for this mode.
  virtual bool compile(EntryPoint& point, Mode mode) = 0;

  /// Runs from `point`, which has code, until the wave's turn is over or an instruction needs the
  /// interpreter. The wave is then at the point returned. The host's float mode may be left changed.
  virtual EntryPoint& run(EntryPoint& point, Wave& wave) = 0;

  /// Undoes that. It costs little when nothing has changed.
  virtual void restore_float_mode() = 0;
};

/// Null where the host, or the SIMD copy in `settings`, has no compiler.
std::unique_ptr<Jit> make_jit(const StepSettings& settings, GuestCode& code,
                              const Surroundings& surroundings);

}  // namespace gcn::emu::jit
