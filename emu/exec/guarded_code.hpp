// Guest code cut into blocks that guards can vouch for, and the copy of it that the compiler is shown.
//
// In that copy an instruction called a gate stands before each block. Compiled code calls the gate's Step,
// which asks the guard, and so it runs on from block to block with all that it knows of the registers.
// To make room for the gates, addresses are doubled: the instruction at `pc` is shown at `2 * pc + 4`, and
// its gate at `2 * pc`.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <memory>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "emu/exec/guarded_loop.hpp"
#include "emu/exec/predecoder.hpp"
#include "emu/jit/jit.hpp"

namespace gcn::emu {

/// The instructions from `pc` on that one guard covers. Blocks that share an instruction end at the same one.
struct GuardedBlock {
  uint64_t pc = 0;
  /// A wave has come here, in some launch.
  bool is_met = false;
  /// 0 where the first instruction has no role.
  uint32_t size = 0;
  /// How many of its instructions run watched if the guard refuses: up to its first test or access, or else
  /// all.
  uint32_t watched_if_refused = 1;
  bool ignores_waves_at_rest = false;
  bool is_branched_back_to = false;
  /// Where compiled code is entered for it, by whether the wave is at rest.
  std::array<jit::EntryPoint*, 2> gates{};

  // The rest is set when a wave of the present launch first comes here.
  std::unique_ptr<BlockGuard> guard;
  std::vector<const Predecoded*> entries;
  /// How often waves have come here, if a branch leads back to it, and the loop that was then found.
  uint32_t laps = 0;
  std::unique_ptr<GuardedLoop> loop;
};

/// The copy comes in editions, which the top bits of an address tell apart.
///
/// Odd ones are for waves at rest, and lead past the gates that ignore those. Besides, the compiler remembers
/// where it has found no code, and a block is known only once a wave has come to it. So the gates of a block
/// that was missed lie in the next two editions.
class ShownAddress {
 public:
  static constexpr uint64_t kEditions = 128;

  static constexpr bool can_show(uint64_t pc) { return pc < AddressSpace::kEnd && pc % 4 == 0; }
  static constexpr uint64_t of_gate(uint64_t pc, uint64_t edition) {
    return edition << kEditionShift | 2 * pc;
  }
  static constexpr uint64_t edition_of(uint64_t shown) { return shown >> kEditionShift; }
  static constexpr uint64_t pc_of(uint64_t shown) { return shown / 8 * 4 % AddressSpace::kEnd; }
  static constexpr bool is_gate(uint64_t shown) { return shown % 8 == 0; }
  static constexpr bool is_for_rest(uint64_t shown) { return edition_of(shown) % 2 != 0; }

 private:
  static constexpr unsigned kEditionShift = std::bit_width(AddressSpace::kEnd);
};

class GuardedCode : public jit::GuestCode {
 public:
  /// For the address that a wave is at.
  GuardedBlock& block_at(const Predecoded& first) {
    const size_t number = first.site.number;
    return number < by_site_.size() && by_site_[number] != nullptr ? *by_site_[number] : meet(first);
  }

  // These take shown addresses.
  const isa::Instruction* instruction_at(uint64_t shown) override;
  jit::EntryPoint& entry_point(uint64_t shown) override;

 protected:
  explicit GuardedCode(Predecoder& predecoder) : predecoder_(predecoder) {}
  ~GuardedCode() = default;

  /// Drops all that refers to the observer, or to what was decoded for it.
  void forget_launch();

  /// Those that waves have met, and the targets of their branches.
  std::unordered_map<uint64_t, GuardedBlock>& blocks() { return by_pc_; }
  /// Of all blocks.
  size_t instruction_count() const { return instructions_.size(); }
  bool ends_block(uint64_t pc) const { return instructions_.at(pc).is_last; }
  /// Whether what it does depends on its address, so that its Step must be shown the real one.
  bool needs_real_pc(uint64_t pc) const { return instructions_.at(pc).needs_real_pc; }

 private:
  struct ShownInstruction {
    bool is_last;
    bool is_branch;
    bool needs_real_pc;
    /// With gates before all blocks.
    isa::Instruction instruction;
  };

  GuardedBlock& meet(const Predecoded& first);
  /// The longest run from `first` on that may be a block.
  std::vector<const Predecoded*> run_from(const Predecoded& first);
  /// The same for one that is already in a block.
  std::vector<const Predecoded*> rest_of_block(const Predecoded& first);
  void show(GuardedBlock& block);
  void show(const Predecoded& entry, bool is_last);
  /// The last instruction of a block, as waves at rest see it.
  const isa::Instruction& past_idle_gates(uint64_t shown, const ShownInstruction& last);

  Predecoder& predecoder_;
  std::unordered_map<uint64_t, GuardedBlock> by_pc_;
  std::vector<GuardedBlock*> by_site_;
  /// The compiler sees only these, since to decode an instruction is to show it to the observer.
  std::unordered_map<uint64_t, ShownInstruction> instructions_;
  /// These two are by shown address.
  std::unordered_map<uint64_t, isa::Instruction> shortcuts_;
  std::unordered_map<uint64_t, jit::EntryPoint> points_;
  /// The even one of the latest two.
  uint64_t edition_ = 0;
  /// Where the compiler has found no block in those.
  std::unordered_set<uint64_t> missed_;
};

}  // namespace gcn::emu
