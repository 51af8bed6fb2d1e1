// The generic operations of the semantics layer, as functions that add their nodes.
#pragma once

#include <optional>
#include <span>

#include "emu/jit/frontend/recorder.hpp"
#include "isa/codec/instruction.hpp"

namespace gcn::emu::jit {

struct Results {
  std::optional<Value> value;
  /// A carry, SCC, or the result of a compare.
  std::optional<Value> flag;
};

struct Recipe {
  /// Null if the operation has no generic function.
  Results (*follow)(Recorder& recorder, std::span<const Value> parameters) = nullptr;
  /// Otherwise omod and clamp are for the interpreter.
  bool gives_float = false;
};

const Recipe& recipe_of(isa::Op op);
/// What replaces it if VectorPlan::saturates.
const Recipe& saturating_recipe_of(isa::Op op);

/// Applies omod and clamp to an f32 or an f64.
Value with_output_modifiers(Recorder& recorder, Value value, const isa::Instruction& instruction);
/// From the low half of a dword to an f32.
Value widened_half(Recorder& recorder, Value half);
/// Whether an operation like s_and_saveexec_b64 gives its destination the new EXEC, and not the old one.
bool saves_new_exec(isa::Op op);

}  // namespace gcn::emu::jit
