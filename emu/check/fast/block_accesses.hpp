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
  void add(SitePlan& plan, std::span<const emu::StridedRegister> strided);
  bool empty() const { return instructions_.empty(); }
  /// Lets the checks pass them all, if each vouches for all. Otherwise it changes nothing.
  bool pass(const BlockEntry& entry);

 private:
  using Way = PlainAccess::Way;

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
    SitePlan* plan;
    Way way;
    bool writes;
    AddressSource source;
    /// The index of an earlier one with the same address registers and width.
    std::optional<uint32_t> like;
    /// A region in which all checks ignore it, or null; and the version of the address space that has that.
    const emu::Region* input = nullptr;
    uint64_t memory_version = 0;
    LaneLayout layout;
    Located located;
  };

  template <Way kWay, bool kWrites>
  class Passer;

  template <bool kVouches, bool kPasses>
  bool take_step(const BlockEntry& entry, Instruction& instruction);
  bool pass_several(const BlockEntry& entry);
  bool pass_batch(const BlockEntry& entry);

  std::vector<Instruction> instructions_;
  bool has_batch_ = false;
  Common& common_;
  AllChecks& checks_;
  LoadBatch batch_;
};

}  // namespace gcn::check
