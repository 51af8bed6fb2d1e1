// Loads a register lane by lane. That is as fast as vpgatherdd at its best, which is slow on many CPUs.
#pragma once

#include "emu/jit/x86/code_buffer.hpp"
#include "emu/jit/x86/loop_body.hpp"

namespace gcn::emu::jit {

/// A lane lies past `start` by what the pattern says, or if that is null, by its index.
struct GatherSource {
  x86::Mem start;
  const Pattern* pattern = nullptr;
  x86::Mem indices{};
  /// With rax, it holds two of them at a time.
  x86::Gpq even_index{};
};

/// It may change rax and `spare`.
void emit_gather(CodeBuffer& code, const Gather& gather, const GatherSource& source, const x86::Vec& to,
                 const x86::Vec& spare);

}  // namespace gcn::emu::jit
