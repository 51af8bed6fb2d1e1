#pragma once

#include <optional>
#include <vector>

#include "emu/check/check_list.hpp"
#include "emu/check/fast/load_batch.hpp"

namespace gcn::check {

/// The memory instructions of one guarded block.
class BlockAccesses {
 public:
  BlockAccesses(Common& common, AllChecks& checks) : common_(common), checks_(checks) {}

  /// In order.
  void add(SitePlan& plan);
  /// Lets the checks pass them all, if each vouches for all. Otherwise it changes nothing.
  bool pass(const BlockEntry& entry) {
    if (instructions_.empty()) return true;
    Instruction& first = instructions_.front();
    if (&first == &instructions_.back() && !has_batch_) return first.steps->both(*this, entry, first);
    return pass_several(entry);
  }

 private:
  using Way = PlainAccess::Way;
  struct Instruction;
  using Step = bool (*)(BlockAccesses&, const BlockEntry&, Instruction&);
  struct Steps {
    Step vouch;
    Step pass;
    Step both;
  };

  /// Where an instruction goes, this time.
  struct Located {
    /// False if there is nothing to pass.
    bool is_made = false;
    LaneAddresses addresses;
    /// Its own, or that of an earlier instruction with the same address registers.
    const Arrangement* arrangement = nullptr;
    const emu::Region* region = nullptr;
  };

  struct Instruction {
    const Steps* steps;
    SitePlan* plan;
    /// The index of an earlier one with the same address registers and width.
    std::optional<uint32_t> like;
    /// A region in which all checks ignore it, or null; and the version of the address space that has that.
    const emu::Region* input = nullptr;
    uint64_t memory_version = 0;
    Arrangement own_arrangement;
    Located located;
  };

  template <Way kWay, bool kWrites>
  class Passer;

  static const Steps& steps_for(const PlainAccess& plain);
  bool pass_several(const BlockEntry& entry);
  bool pass_batch(const BlockEntry& entry);

  std::vector<Instruction> instructions_;
  bool has_batch_ = false;
  Common& common_;
  AllChecks& checks_;
  LoadBatch batch_;
};

}  // namespace gcn::check
