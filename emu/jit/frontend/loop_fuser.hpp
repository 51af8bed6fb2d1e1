// Fuses vector ALU instructions and loads into one loop over the lanes, with their results in host registers.
#pragma once

#include <map>
#include <optional>

#include "emu/jit/frontend/block_context.hpp"
#include "emu/jit/frontend/recording.hpp"
#include "emu/jit/x86/loop_emitter.hpp"
#include "emu/jit/x86/private_dwords.hpp"
#include "emu/jit/x86/scalar_cache.hpp"
#include "emu/semantics/vector/plan.hpp"

namespace gcn::emu::jit {

/// Holds back a run of vector instructions that share one EXEC. Their scalar sources are copied to the
/// workspace as they arrive, so the scalar instructions between them can be emitted at once, ahead of the
/// loop.
class LoopFuser {
 public:
  /// `sample` is, at each call, a wave that is about to execute the instruction.
  LoopFuser(x86::Assembler& assembler, ConstantPool& constants, ScalarCache& scalars, BlockContext& context,
            uint64_t block_pc, const Wave& sample)
      : a_(assembler),
        constants_(constants),
        scalars_(scalars),
        context_(context),
        liveness_(context.liveness),
        block_pc_(block_pc),
        sample_(sample),
        pending_{LaneProgram(HostVectors::of(context.settings))} {}

  /// False, with nothing done, if the instruction needs the interpreter.
  bool add(const isa::Instruction& instruction, uint64_t pc, Mode mode);

  void add(FusedLoad& load, uint64_t pc);

  /// A store can join only if its address has strides, and then only stores can follow it. False, with
  /// nothing added, for any other access.
  bool add_store(const AccessPlan& plan, const isa::Instruction& instruction, uint64_t pc,
                 const asmjit::Label& bail_out);

  /// For an access that `is_private_dword`, call both, in this order. The code at `bail_out` must emit the
  /// run as it stands between the two calls.
  void make_way_for_private(const AccessPlan& plan, uint64_t pc);
  void add_private(const AccessPlan& plan, bool stores, uint64_t pc, const asmjit::Label& bail_out);

  /// Call before the scalar instruction at `pc` is emitted.
  void make_way_for_scalar(uint64_t pc);

  /// Call it for VGPRs that a helper writes. See KnownStrides.
  void forget_strides(const VgprSet& written);

  /// Emits what is held back. `pc` is the first instruction that is not part of it.
  void finish(uint64_t pc);
  /// The same in less code, for a path that is hardly ever taken.
  void finish_briefly(uint64_t pc);

 private:
  /// One ALU operation on its way into the run.
  struct Operation {
    Recording recording;
    VectorPlan plan;
    /// By term, once it is lowered.
    std::vector<WideValue> values{};
  };

  struct Store {
    const AccessPlan* plan;
    uint64_t pc;
    asmjit::Label bail_out;
    std::vector<unsigned> data;
  };

  /// What the run has gathered so far.
  struct Pending {
    LaneProgram program;
    ProgramResults results;
    StridedVersion strided;
    std::vector<Store> stores;
    std::optional<HostFloatMode> float_mode;
    /// By scalar register: its copy in the workspace, as a dword for each lane or as a mask.
    std::map<unsigned, Value> broadcasts;
    std::map<unsigned, Value> mask_copies;
    size_t slots = 0;
    /// Scalar registers that the loop's loads read when it runs. A write to one must wait for the loop.
    ScalarSet read_by_loads;
    /// The frame that the run's private dwords count from, and how many of them are tested to be in range.
    std::optional<FrameOperands> private_frame;
    uint32_t private_dwords = 0;
    bool has_lds_limit = false;
    bool may_fault = false;
  };

  std::optional<Operation> operation_of(const isa::Instruction& instruction, Mode mode) const;
  void lower(Operation& operation, HostFloatMode float_mode);
  void write_results(const Operation& operation);

  bool add_to_strided_version(const StridedVersion::Access& access);
  void set_lds_limit_for(const AccessPlan& plan);

  ProgramResults results_live_at(uint64_t pc) const;
  void emit_general_version(uint64_t pc, bool is_rare);
  void take_note_of_masks(const ProgramResults& results);
  void emit_both_versions(uint64_t pc);

  ScalarSet masks_held_back() const;
  ScalarSet scalars_read_by(const AccessPlan& plan, uint64_t pc) const;
  void count(Value value);
  bool is_long(uint64_t pc) const;
  bool must_finish_before(const VectorPlan& plan, std::optional<HostFloatMode> float_mode, uint64_t pc) const;
  void forget(const ScalarSet& overwritten);

  Value vgpr(unsigned index);
  Value scalar_dword(const ScalarSource& source, unsigned dword);
  Value mask(const ScalarSource& source);
  Value field_of(Value value, isa::Select select, bool is_signed);
  WideValue parameter(const VectorSource& source);
  void write(const VectorDestination& destination, WideValue value);
  void set_float_mode(HostFloatMode mode);

  x86::Assembler& a_;
  ConstantPool& constants_;
  ScalarCache& scalars_;
  BlockContext& context_;
  Liveness& liveness_;
  uint64_t block_pc_;
  const Wave& sample_;
  Pending pending_;
  /// What the code emitted so far in this block has set, and so need not set again.
  std::optional<HostFloatMode> host_float_mode_;
  VgprSet forgotten_strides_;
};

}  // namespace gcn::emu::jit
