// Tells the copying of padding from a store of an undefined value. Machine code has no types, so this goes
// by what the buffer holds and by what the source does.
#pragma once

#include <cstdint>

#include "emu/check/buffers.hpp"
#include "emu/check/shadow.hpp"

namespace gcn::check {

/// An undefined byte on its way to global memory.
struct UndefinedByte {
  uint64_t address;
  Origin origin;
  /// The same lane stores defined bytes with it.
  bool among_defined;
  /// See Transfer.
  bool typed_store;
};

inline bool may_be_padding(const UndefinedByte& byte, const BufferFacts& buffer) {
  const Pointee& pointee = buffer.pointee;
  if (pointee.kind == Pointee::Kind::triples)
    return (byte.address - buffer.address) / pointee.number_bytes % 4 == 3;
  if (byte.origin.computed) return false;
  switch (pointee.kind) {
    // A pointer may be cast to one to triples, whose fourth part the compiler takes from any register.
    case Pointee::Kind::numbers: return byte.among_defined && byte.origin.kind == Origin::Kind::registers;
    case Pointee::Kind::named: return byte.among_defined || !byte.typed_store;
    default: return byte.among_defined;
  }
}

}  // namespace gcn::check
