// Loads that are part of a loop over the lanes. The lanes of a chunk mostly read close together, so that one
// vector load of a window and one permutation serve them all. Any other chunk is given to the interpreter.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <set>
#include <unordered_map>

#include "emu/jit/chunk_program.hpp"
#include "emu/jit/jit.hpp"
#include "emu/jit/transfer.hpp"

namespace gcn::emu::jit {

/// The guesses that have proved wrong, and are not to be made again.
struct Lessons {
  static constexpr unsigned kMostRowFailures = 3;

  /// The addresses of loads that left too many chunks to the interpreter.
  std::set<uint64_t> scattered_loads;
  /// The start of a block, and a VGPR whose rows vary there.
  std::set<std::pair<uint64_t, size_t>> shapeless_inputs;
  /// By the address of an access: how often its row version was given up for other reasons.
  std::unordered_map<uint64_t, unsigned> row_failures;
};

/// What the fused accesses of one compiled block share.
struct FusedBlock {
  /// Compiled code counts these.
  uint64_t runs = 0;
  EntryPoint& start;
  Lessons& lessons;
  Links& links;
  bool is_discarded = false;

  void discard() {
    is_discarded = true;
    links.discard_code(start);
  }
};

class FusedLoad {
 public:
  /// The `detail` of a node points at one of these.
  struct Dword {
    FusedLoad* load;
    uint32_t number;
  };

  static bool can_fuse(const Transfer& transfer, const isa::Instruction& instruction);

  FusedLoad(const Transfer& transfer, const isa::Instruction& instruction, const StepSettings& settings,
            FusedBlock& block, uint64_t pc, uint32_t instructions_before, size_t recent_buffer);
  FusedLoad(const FusedLoad&) = delete;

  const Transfer& transfer() const { return transfer_; }
  const isa::Memory& memory() const { return memory_; }
  unsigned dwords() const { return dword_count_; }
  /// For a load from global memory: the number of its own RecentBuffer.
  size_t recent_buffer() const { return recent_buffer_; }
  bool has_wide_address() const { return transfer_.addressing.vgpr_count == 2; }

  /// Adds the nodes, and gives that of each destination register.
  std::array<Chunk, 4> lower(ChunkProgram& program, Chunk low_address, Chunk high_address);

  /// Compiled code calls this with the chunk's addresses in `frame.exchange`, and finds its dwords there.
  /// A fault changes the wave's status, but is not raised yet.
  static void interpret(const Dword& dword, Wave& wave, Frame& frame, unsigned first_lane);

  /// If lanes have faulted here, makes the wave ready for the interpreter to meet the same fault, and gives
  /// the address of the instruction.
  std::optional<uint64_t> set_up_fault(Wave& wave);

 private:
  void interpret_chunk(uint32_t number, Wave& wave, Frame& frame, unsigned first_lane);
  void remember_buffer(const Wave& wave, Frame& frame, unsigned lane) const;
  bool fits_window(LaneMask lanes) const;
  void count_miss(bool is_to_blame);

  Transfer transfer_;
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
  /// Of the chunks that the interpreter was given.
  std::array<Lanes, 2> addresses_{};
  LaneMask faulted_chunks_ = 0;
};

}  // namespace gcn::emu::jit
