// The common memory instructions, whose addresses the checker works out for itself. Where it finds that
// the hardware would neither round nor drop a lane, the instruction can run unobserved and make no record.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "emu/check/footprint.hpp"
#include "emu/check/site_facts.hpp"
#include "emu/check/undefined/undefined_use.hpp"
#include "emu/semantics/memory/operands.hpp"

namespace gcn::check {

class PlainAccess {
 public:
  static std::optional<PlainAccess> of(const SiteFacts& facts, const emu::StepSettings& settings);

  /// Of the first part. In scratch they are private addresses. False where a descriptor is unusual, or
  /// the lanes are 4 GiB apart. The wave must have an active lane.
  bool locate(const emu::Wave& wave, const LaneScans& scans, LaneAddresses& addresses) const;
  LaneAddresses part_of(const LaneAddresses& first, unsigned part) const {
    return {first.lanes, part == 0 ? first.first : first.first + step, first.values, first.width};
  }

  int64_t offset() const { return offset_; }
  uint32_t lds_limit(const emu::Wave& wave, uint32_t lds_bytes) const {
    return std::min(lds_bytes, limited_by_m0 ? wave.m0() & kM0LdsField : UINT32_MAX);
  }

  /// Whether the lanes of the two have the same Arrangement, if their first ones are whole dwords apart.
  bool lies_like(const PlainAccess& other) const {
    const isa::RegisterRange& own = shape.address_registers[0];
    const isa::RegisterRange& others = other.shape.address_registers[0];
    return space == other.space && shape.scalar == other.shape.scalar && shape.bytes == other.shape.bytes &&
           own.count == others.count && own.first == others.first;
  }

  /// Whether each lane is aligned, and is where LaneAddresses says: no 32-bit sum has wrapped.
  bool is_sound(const LaneAddresses& addresses, const LaneSpan& span) const {
    if (((addresses.first | span.bits) & misalignment_) != 0) return false;
    const int64_t base = addresses.base();
    return wraps_ || (base + span.lowest >= 0 && base + span.highest <= UINT32_MAX);
  }

  /// The record that the instruction would have made.
  void describe(unsigned part, const LaneAddresses& addresses, const emu::Wave& wave, const LaneScans& scans,
                emu::Access& into) const;

  emu::Space space = emu::Space::global;
  emu::AccessShape shape;
  /// read2 and write2 have two.
  unsigned parts = 1;
  /// From the first part to the second.
  int32_t step = 0;
  bool limited_by_m0 = false;

 private:
  PlainAccess(const isa::Instruction& instruction, const emu::StepSettings& settings);
  bool plan_lds(const isa::Instruction& instruction, const isa::Target& target);
  bool plan_buffer(const isa::Instruction& instruction, const isa::Target& target);
  std::optional<uint64_t> scalar_part(const emu::Wave& wave) const;

  emu::ScalarSource scalar_offset_;
  int64_t offset_;
  uint32_t misalignment_ = 0;
  bool wraps_ = false;
  /// The upper half of the second dword, and the fourth, of the runtime's descriptor for scratch.
  std::array<uint32_t, 2> scratch_descriptor_{};
};

}  // namespace gcn::check
