#pragma once

#include <optional>
#include <vector>

#include "emu/check/check_list.hpp"
#include "emu/check/fast/load_batch.hpp"
#include "emu/check/fast/planned_access.hpp"

namespace gcn::check {

/// The memory instructions of one guarded block.
class BlockAccesses {
 public:
  BlockAccesses(Common& common, AllChecks& checks) : common_(common), checks_(checks) {}

  /// In order.
  void add(SitePlan& plan, std::span<const emu::StridedRegister> strided);
  bool empty() const { return parts_.empty(); }
  /// Lets the checks pass them all, if each vouches for all. Otherwise it changes nothing.
  bool pass(const BlockEntry& entry);
  /// True only if `pass` would have nothing to do. It needs no state of the wave's.
  bool are_ignored(const emu::Wave& wave);

 private:
  using Way = PlainAccess::Way;

  /// An instruction, or one of the two halves of a read2 or a write2.
  struct Part : LocatedAccess {
    Way way;
    emu::AccessKind kind;
    /// It loads from an input, and all checks ignore it as long as it stays in `region`.
    bool is_ignored = false;
    /// It has been vouched for, and has yet to be passed.
    bool is_due = false;
    /// For a scalar load: an address at which it is known to stay in `region`. Those of arguments never
    /// change.
    uint64_t ignored_address = 0;
    AddressSource source;
    /// The index of an earlier one with the same address registers and width.
    std::optional<uint32_t> like;
  };

  /// Calls visit.template operator()<way, kind>(), with those of the part.
  template <class Visit>
  static auto with_constants(const Part& part, Visit visit);
  bool is_idle(const emu::Wave& wave, Part& part) const;
  template <Way kWay>
  bool stays_in_input(const emu::Wave& wave, Part& part) const;
  template <Way kWay, emu::AccessKind kKind>
  [[gnu::flatten, gnu::noinline]] bool vouch(const BlockEntry& entry, Part& part);
  template <Way kWay, emu::AccessKind kKind>
  [[gnu::flatten, gnu::noinline]] void pass(const BlockEntry& entry, Part& part);
  template <Way kWay>
  void arrange(const BlockEntry& entry, Part& part);
  bool find_region(Part& part);
  void forget_regions();
  void note_input(PlannedAccess planned, Part& part);
  bool pass_batch(const BlockEntry& entry);

  std::vector<Part> parts_;
  /// That of the address space in which the parts' regions were found.
  uint64_t memory_version_ = 0;
  bool has_batch_ = false;
  /// Whether nothing was due at the latest `pass`.
  bool were_all_idle_ = false;
  Common& common_;
  AllChecks& checks_;
  LoadBatch batch_;
};

}  // namespace gcn::check
