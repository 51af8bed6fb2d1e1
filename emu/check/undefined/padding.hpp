// Tells the copying of padding from a store of an undefined value. Machine code has no types, so this goes
// by what the buffer holds and by what the source does.
#pragma once

#include <cstdint>

#include "emu/check/buffers.hpp"
#include "emu/check/undefined/shadow.hpp"

namespace gcn::check {

/// What the source stores with an instruction.
enum class Stored : uint8_t { unknown, numbers, structure };

/// An undefined byte on its way to global memory.
struct UndefinedByte {
  uint64_t address;
  Taint taint;
  /// Its place among the bytes that the lane stores, and a bit for each of those that is defined.
  unsigned place;
  uint32_t defined;
  Stored stored;
};

bool may_be_padding(const UndefinedByte& byte, const BufferFacts& buffer);

}  // namespace gcn::check
