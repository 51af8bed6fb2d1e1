// Scalar instructions mostly read what the one before wrote, and a way through memory would make each wait.
#pragma once

#include <array>
#include <optional>

#include "emu/analysis/liveness.hpp"
#include "emu/jit/x86/workspace.hpp"

namespace gcn::emu::jit {

/// Knows which host registers have a copy of a scalar register. The wave itself is always up to date.
class ScalarCache {
 public:
  static constexpr std::array<x86::Gpq, 4> kRegisters = {x86::r9, x86::r10, x86::r11, x86::r14};

  explicit ScalarCache(x86::Assembler& assembler) : a_(assembler) {}

  /// A host register that must not be changed, or the field of the wave. It is good until the next `write`.
  asmjit::Operand read(unsigned first, unsigned dwords) const;
  /// Whether the pair was just written in halves, which the host cannot forward to one load.
  bool is_in_halves(unsigned first) const {
    return written_as_dwords_[first] || written_as_dwords_[first + 1];
  }

  /// Writes the wave's register, and remembers the copy. The value has 32 or 64 bits, or is 0 or 1 for kScc.
  void write(unsigned first, const x86::Gp& value);
  /// Only remembers the copy, of a value that the wave has already.
  void remember(unsigned first, const x86::Gp& value);

  /// Call for all code that uses kRegisters, or writes scalar registers in another way.
  void forget() { copies_.fill(std::nullopt); }

 private:
  struct Copy {
    unsigned first;
    unsigned dwords;
  };

  x86::Assembler& a_;
  std::array<std::optional<Copy>, kRegisters.size()> copies_;
  size_t writes_ = 0;
  ScalarSet written_as_dwords_;
};

}  // namespace gcn::emu::jit
