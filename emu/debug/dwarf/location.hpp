#pragma once

#include <cstdint>
#include <optional>

#include "emu/debug/dwarf/debug_info.hpp"
#include "emu/debug/expr/value.hpp"

namespace gcn::debug {

/// What a location expression needs to know of the frame that its variable is in.
struct FrameBasis {
  /// The object's own address.
  uint64_t pc = 0;
  /// The guest address of the object.
  uint64_t load_address = 0;
  /// In a lane's private memory. Empty while the frame is being built or taken down.
  std::optional<uint64_t> frame_base;
  std::optional<unsigned> frame_register;
  /// False in a caller: LLVM does not say where a callee saved its registers.
  bool has_registers = true;
};

/// Whether the variable is `__local`. DWARF gives all those the address 0, so `locate` is no use.
bool is_in_lds(const Variable& variable);

/// Throws Unknowable where the compiler kept no trace of the variable.
Value locate(const Variable& variable, const FrameBasis& frame, Environment& environment);

}  // namespace gcn::debug
