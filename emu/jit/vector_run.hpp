// Fuses vector ALU instructions and loads into one loop over the lanes, with their results in host registers.
#pragma once

#include <map>
#include <optional>

#include "emu/jit/block_context.hpp"
#include "emu/jit/chunk_loop.hpp"
#include "emu/jit/private_rows.hpp"
#include "emu/jit/recording.hpp"
#include "emu/jit/scalar_cache.hpp"
#include "emu/semantics/vector/plan.hpp"

namespace gcn::emu::jit {

/// Holds back a run of vector instructions that share one EXEC. Their scalar sources are copied to the frame
/// as they arrive, so the scalar instructions between them can be emitted at once, ahead of the loop.
class VectorRun {
 public:
  /// `sample` is, at each call, a wave that is about to execute the instruction.
  VectorRun(x86::Assembler& assembler, ConstantPool& constants, ScalarCache& scalars, BlockContext& context,
            uint64_t block_pc, const Wave& sample)
      : a_(assembler),
        constants_(constants),
        scalars_(scalars),
        context_(context),
        liveness_(context.liveness),
        block_pc_(block_pc),
        sample_(sample),
        pending_{ChunkProgram(HostVectors::of(context.settings))} {}

  /// False, with nothing done, if the instruction needs the interpreter.
  bool add(const isa::Instruction& instruction, uint64_t pc, Mode mode);

  void add(FusedLoad& load, uint64_t pc);

  /// Only stores that go by rows can join, and nothing else after them. False for any other transfer.
  bool add_store(const Transfer& transfer, const isa::Instruction& instruction, uint64_t pc,
                 const asmjit::Label& declined);

  /// For a transfer that `is_private_row`, in this order. The held-back run is as between the two if it
  /// declines.
  void make_way_for_private(const Transfer& transfer, uint64_t pc);
  void add_private(const Transfer& transfer, bool stores, uint64_t pc, const asmjit::Label& declined);

  /// Call before the scalar instruction at `pc` is emitted.
  void make_way_for_scalar(uint64_t pc);

  /// For VGPRs that are written outside a run. See KnownRows.
  void forget_rows(const VgprSet& written);

  /// Emits what is held back. `pc` is the first instruction that is not part of it.
  void finish(uint64_t pc);
  /// The same in less code, for a path that is hardly ever taken.
  void finish_briefly(uint64_t pc);

 private:
  struct Store {
    const Transfer* transfer;
    uint64_t pc;
    asmjit::Label declined;
    std::vector<unsigned> data;
  };

  /// What the run has gathered so far.
  struct Pending {
    ChunkProgram program;
    ChunkResults results;
    RowVersion rows;
    std::vector<Store> stores;
    std::optional<HostFloatMode> float_mode;
    /// By scalar register: its copy in the frame, as a dword for each lane or as a mask.
    std::map<unsigned, Chunk> broadcasts;
    std::map<unsigned, Chunk> mask_copies;
    size_t slots = 0;
    /// Loads read these only when the loop runs.
    ScalarSet read_by_loads;
    /// What the rows of private memory count from, and how many are known to be there.
    std::optional<FrameOperands> private_frame;
    uint32_t private_rows = 0;
    bool has_lds_limit = false;
    bool may_fault = false;
  };

  bool add_to_rows(const RowVersion::Access& access);
  void set_lds_limit_for(const Transfer& transfer);

  ChunkResults results_live_at(uint64_t pc) const;
  void emit_general_version(uint64_t pc, bool is_rare);
  void take_note_of_masks(const ChunkResults& results);
  void emit_both_versions(uint64_t pc);

  ScalarSet masks_held_back() const;
  ScalarSet scalars_read_by(const Transfer& transfer, uint64_t pc) const;
  void count(Chunk value);
  bool is_long(uint64_t pc) const;
  bool must_finish_before(const VectorPlan& plan, std::optional<HostFloatMode> float_mode, uint64_t pc) const;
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
  ScalarCache& scalars_;
  BlockContext& context_;
  Liveness& liveness_;
  uint64_t block_pc_;
  const Wave& sample_;
  Pending pending_;
  /// Known from earlier runs of the same block.
  std::optional<HostFloatMode> host_float_mode_;
  VgprSet forgotten_rows_;
};

}  // namespace gcn::emu::jit
