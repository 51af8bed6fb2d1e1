// What several checks want to know about an instruction. It is worked out once per site.
#pragma once

#include <cstdint>
#include <optional>

#include "emu/check/register_set.hpp"
#include "emu/exec/observer.hpp"
#include "isa/codec/instruction.hpp"
#include "isa/codec/target.hpp"
#include "isa/object/line_table.hpp"

namespace gcn::check {

/// A site's number, as in emu::Site.
using SiteId = uint32_t;

/// What the source says of a memory instruction, or of a call that makes one.
struct AccessMarks {
  bool is_volatile = false;
  /// It may be a plain load or store in machine code.
  bool is_atomic = false;
  /// An atomic that orders other accesses only with the help of a fence or a barrier.
  bool is_relaxed = false;
  /// A part of an asynchronous copy.
  bool is_copy = false;

  bool operator==(const AccessMarks&) const = default;
};

struct SiteFacts {
  /// `resolved` is the site's instruction with the registers that it really uses: see resolve_indexing.
  SiteFacts(const isa::Target& target, const emu::Site& place, const isa::Instruction& resolved,
            const isa::LineRow* source_line);

  AccessMarks marks;
  RegisterSet reads;
  RegisterSet writes;
  RegisterSet touches;
  /// Whether each active lane uses its own lane of the VGPRs, and no other.
  bool lanewise = false;

  const emu::Site& site;
  isa::Instruction instruction;
  const isa::Operation& operation;
  /// Null for code that belongs to no source line.
  const isa::LineRow* line;
  isa::Authorship authorship = isa::Authorship::unknown;

  bool is_vector() const { return operation.unit >= isa::Unit::vector_alu; }
  bool is_memory() const {
    return operation.unit == isa::Unit::scalar_memory || operation.unit > isa::Unit::vector_alu;
  }
  bool changes_exec() const { return writes.has(isa::kExec) || writes.has(isa::kExec + 1); }
  bool alu_reads_lds() const {
    return operation.traits.interpolates || instruction.src[0].is(isa::Special::lds_direct);
  }
  /// The lanes whose VGPRs it uses; all of them for scalar work.
  emu::LaneMask lanes_used(const emu::Wave& wave) const { return lanewise ? wave.exec() : emu::kAllLanes; }
};

/// s_movrel* and v_movrel*.
bool moves_relative(isa::Op op);
inline bool permutes_lanes(isa::Op op) {
  return op == isa::Op::ds_permute_b32 || op == isa::Op::ds_bpermute_b32;
}
/// ds_swizzle_b32 and the permutes, which touch no memory.
bool moves_between_lanes(isa::Op op);

/// Whether an ALU instruction may leave some bits of its destination, in an active lane, as they were.
bool may_keep_part_of_result(const SiteFacts& facts, const isa::Target& target);

/// The instruction with M0's index added to the registers that movrel or MODE.GPR_IDX_EN applies it to.
isa::Instruction resolve_indexing(isa::Instruction instruction, const emu::Wave& wave);

/// A wave at an instruction: what a check is called with.
struct ProgramPoint {
  const emu::Running& now;
  const SiteFacts& facts;
  /// Where the user should look: the site itself, or within library code the call that led there.
  const SiteFacts& blamed;

  const emu::Wave& wave() const { return now.wave; }
  /// Where a built-in function is not inlined, its marks are on the call.
  const AccessMarks& marks() const { return blamed.marks != AccessMarks{} ? blamed.marks : facts.marks; }
  emu::Place place(emu::LaneMask lanes) const { return now.wave.place(blamed.site.pc, lanes); }
  /// Of an earlier instruction of the same wave.
  emu::Place place_of(const SiteFacts& earlier, emu::LaneMask lanes) const {
    return now.wave.place(earlier.site.pc, lanes);
  }
};

}  // namespace gcn::check
