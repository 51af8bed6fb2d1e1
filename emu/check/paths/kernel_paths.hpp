// What the checks need to know of a kernel's paths before a wave takes them.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <set>
#include <unordered_map>

#include "emu/check/paths/foresight.hpp"
#include "emu/check/paths/lds_uses.hpp"
#include "emu/check/paths/load_uses.hpp"
#include "emu/check/source/source_facts.hpp"
#include "emu/runtime/launch.hpp"
#include "emu/semantics/step.hpp"

namespace gcn::check {

/// Of one memory instruction.
struct AccessPaths {
  /// It writes memory, and may still be in flight at a barrier.
  bool may_cross_barrier = false;
  /// It reads a flag that a plain store may set.
  bool reads_flag = false;
  /// The wave then ends, with no other access.
  bool is_last = false;
  /// See find_only_selects. A read2 has two.
  std::array<std::optional<std::vector<Select>>, 2> only_selects;

  bool may_be_discarded() const { return only_selects[0] || only_selects[1]; }
};

class KernelPaths {
 public:
  KernelPaths(const emu::Launch& launch, const SourceFacts& source);

  /// By the code object's own address. The result stays in place.
  const AccessPaths& of_access(uint64_t pc, const isa::Instruction& instruction);

  /// For the s_barrier at such an address: see lds_uses_behind.
  LdsUses lds_uses_behind(uint64_t pc, const emu::ProgramFacts& facts);

  /// Whether all paths are known, and none has a hazard. The first call takes some time.
  bool is_free_of_hazards(const emu::StepSettings& settings);
  Foresight foresight_for(const emu::Dispatch& dispatch);

  /// Whether anything in the kernel can learn through memory what another wave has done.
  bool may_acquire() const { return may_acquire_; }
  bool reads_flags_in(emu::Space space) const {
    return space == emu::Space::lds ? reads_lds_flags_ : reads_global_flags_;
  }

 private:
  bool may_cross_barrier(const emu::FlowNode& store);

  uint64_t entry_;
  KernelCode code_;
  std::optional<bool> is_free_of_hazards_;
  std::optional<Foresight> foresight_;
  bool is_snippet_;
  /// A marked build has each access of the source, and no other.
  bool has_marks_;
  std::set<uint64_t> flag_readers_;
  bool has_barrier_ = false;
  bool may_acquire_ = false;
  bool reads_lds_flags_ = false;
  bool reads_global_flags_ = false;
  std::unordered_map<uint64_t, AccessPaths> accesses_;
  std::unordered_map<uint64_t, LdsUses> barriers_;
};

/// It is kept for later launches of the kernel on this thread, which spares many small ones the search.
std::shared_ptr<KernelPaths> paths_of(const emu::Launch& launch, const SourceFacts& source);

}  // namespace gcn::check
