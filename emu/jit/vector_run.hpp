// Fuses vector ALU instructions and loads into one loop over the lanes, with their results in host registers.
#pragma once

#include <map>
#include <optional>

#include "emu/jit/chunk_loop.hpp"
#include "emu/jit/chunk_program.hpp"
#include "emu/jit/frame.hpp"
#include "emu/jit/fused_load.hpp"
#include "emu/jit/liveness.hpp"
#include "emu/jit/recording.hpp"
#include "emu/semantics/vector/plan.hpp"

namespace gcn::emu::jit {

/// Holds back a run of vector instructions that share one EXEC. Their scalar sources are copied to the frame
/// as they arrive, so the scalar instructions between them can be emitted at once, ahead of the loop.
class VectorRun {
 public:
  VectorRun(x86::Assembler& assembler, ConstantPool& constants, Liveness& liveness, HostVectors host,
            const void* leave)
      : a_(assembler),
        constants_(constants),
        liveness_(liveness),
        leave_(leave),
        pending_{ChunkProgram(host)} {}

  /// False, with nothing done, if the instruction needs the interpreter.
  bool add(const isa::Instruction& instruction, uint64_t pc, Mode mode, const StepSettings& settings);

  void add(FusedLoad& load, uint64_t pc);

  /// Call before the scalar instruction at `pc` is emitted.
  void make_way_for_scalar(uint64_t pc);

  /// Emits what is held back. `pc` is the first instruction that is not part of it.
  void finish(uint64_t pc);

 private:
  /// What the run has gathered so far.
  struct Pending {
    ChunkProgram program;
    ChunkResults results;
    std::optional<HostFloatMode> float_mode;
    /// By scalar register: its copy in the frame, as a dword for each lane or as a mask.
    std::map<unsigned, Chunk> broadcasts;
    std::map<unsigned, Chunk> mask_copies;
    size_t slots = 0;
    /// Loads read these only when the loop runs.
    ScalarSet read_by_loads;
    bool has_lds_limit = false;
    bool may_fault = false;
  };

  ScalarSet masks_held_back() const;
  bool is_long() const;
  bool must_finish_before(const VectorPlan& plan, std::optional<HostFloatMode> float_mode) const;
  void forget(const ScalarSet& overwritten);

  Chunk vgpr(unsigned index);
  Chunk scalar_dword(const ScalarSource& source, unsigned dword);
  Chunk mask(const ScalarSource& source);
  Chunk field_of(Chunk value, isa::Select select, bool is_signed);
  WideChunk parameter(const VectorSource& source);
  void write(const VectorDestination& destination, WideChunk value);
  void set_float_mode(HostFloatMode mode);

  x86::Assembler& a_;
  ConstantPool& constants_;
  Liveness& liveness_;
  const void* leave_;
  Pending pending_;
  /// Known from earlier runs of the same block.
  std::optional<HostFloatMode> host_float_mode_;
};

}  // namespace gcn::emu::jit
