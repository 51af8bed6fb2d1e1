#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <vector>

#include "emu/debug/dwarf/location.hpp"
#include "emu/debug/session/debuggee.hpp"

namespace gcn::debug {

/// How far a frame is from the kernel's.
struct Depth {
  uint32_t calls = 0;
  /// Within the innermost real call.
  uint32_t inlined_calls = 0;

  auto operator<=>(const Depth&) const = default;
};

/// A function that has been called and has not returned. An inlined call has a frame too.
struct Frame {
  /// Empty where the code has no name.
  std::string function;
  /// In a caller, its line and `basis.pc` are those of the call.
  SourceLine line;
  FrameBasis basis;
  /// The innermost first, and the function's own last. Empty without debug information.
  std::vector<const Scope*> scopes;
  Depth depth;
  bool is_kernel = false;

  bool is_inlined() const { return !scopes.empty() && scopes.back()->kind == Scope::Kind::inlined_call; }
  /// The parameters or the other variables, without those that an inner one hides.
  std::vector<const Variable*> variables(bool parameters) const;
};

/// The innermost first. There is always one.
std::vector<Frame> frames_of(const Debuggee& debuggee, const WaveView& view);

/// The innermost frame that has source: a stop inside `barrier` or `atomic_add` is about their caller.
unsigned users_frame(const std::vector<Frame>& frames);

}  // namespace gcn::debug
