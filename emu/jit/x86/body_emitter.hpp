// Emits what a loop does for one chunk, or what it computes once beforehand.
#pragma once

#include "emu/jit/x86/code_buffer.hpp"
#include "emu/jit/x86/scalar_registers.hpp"
#include "emu/jit/x86/vector_registers.hpp"

namespace gcn::emu::jit {

struct BodySetting {
  CodeBuffer& code;
  const LoopBody& body;
  ScalarRegisters& scalars;
  /// By LoopPointer and by mask.
  List<x86::Gpq> pointers{};
  List<x86::Gpq> masks{};
  /// For gathers.
  x86::Gpq index{};
  uint32_t usable = 0;
  Pinned pinned{};
  size_t first_free_cell = 0;
  /// Where the loop is unrolled. Otherwise it is in kFirstLane.
  std::optional<unsigned> first_lane{};

  /// A gather, and a masked or a split move, needs this register for itself.
  uint32_t spare() const { return body.program.host().registers() - 1; }
};

void emit_body(const BodySetting& setting, std::span<const BodyAction> actions);

}  // namespace gcn::emu::jit
