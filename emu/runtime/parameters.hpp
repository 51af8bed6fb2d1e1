// Matches a launch's arguments with a kernel's parameters.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "emu/runtime/argument.hpp"
#include "emu/runtime/program.hpp"

namespace gcn::emu {

/// An argument, and where the launch put it.
struct PlacedArgument {
  Argument argument;
  /// Empty where the kernel does not say.
  std::string name;
  /// For messages: "argument 1 'tile'".
  std::string label;
  uint32_t kernarg_offset = 0;
  /// Of a `local` argument, in the window.
  uint32_t lds_offset = 0;
  /// Of a pointer that is given as its value, as HIP gives them. Else 0.
  uint64_t bare_pointer = 0;

  /// What the kernel finds at `kernarg_offset`.
  std::vector<std::byte> kernarg_bytes() const;
};

struct Placement {
  std::vector<PlacedArgument> arguments;
  /// Of the explicit arguments.
  uint32_t kernarg_bytes = 0;
  /// The kernel's own, the dynamic part and the `local` arguments, before any rounding.
  uint64_t lds_bytes = 0;
};

/// Follows the metadata; without it, arguments lie in order, naturally aligned.
/// Throws InputError if their number, kind or size is not what the metadata asks for.
Placement place_arguments(const Program& program, const isa::Kernel& kernel, std::vector<Argument> arguments,
                          uint32_t dynamic_lds);

}  // namespace gcn::emu
