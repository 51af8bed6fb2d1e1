#pragma once

#include "emu/check/check.hpp"
#include "emu/check/fast/plain_access.hpp"

namespace gcn::check {

/// An access that a block is about to make, worked out from the registers at the block's start. It will not
/// fault, and the hardware will neither round nor drop a lane of it.
///
/// What is not inlined into the fast path takes it, or a part of it, by value. It can then stay in registers.
struct PlannedAccess {
  Context at;
  Common& common;
  const PlainAccess& plain;
  unsigned part;
  /// In scratch these are private addresses.
  LaneAddresses addresses;
  const Arrangement& arrangement;
  /// Null outside global memory.
  const emu::Region* region;
  /// These are `plain`'s, but constants to the C++ compiler.
  emu::Space space;
  emu::AccessKind kind;

  /// The lowest byte of any lane, and one past the highest.
  uint64_t begin() const { return addresses.first + arrangement.span.lowest; }
  uint64_t end() const { return addresses.first + arrangement.span.highest + addresses.width; }

  /// These two take some work, and are not for scratch.
  const Footprint& footprint() const { return common.footprints.of(addresses, arrangement); }
  emu::Access record() const {
    emu::Access access;
    plain.describe(part, addresses, at.wave(), common.scans, access);
    return access;
  }
};

}  // namespace gcn::check
