// Turns guest instructions into a region.
#pragma once

#include <optional>

#include "emu/jit/ir/evaluate.hpp"
#include "emu/jit/ir/region.hpp"

namespace gcn::emu::jit {

/// For a loop that is one region: so many of its iterations become one.
struct Unrolling {
  uint32_t iterations = 1;
  uint32_t instructions_each = 0;
};

/// One region to compile, and all that the front end and the passes draw on.
struct Job {
  uint64_t pc;
  const Context& context;
  const Distrust& distrust;
  Sample sample;
  const StepSettings& settings;
  Liveness& liveness;
  Details& details;
  /// The region has no instructions. It only stores the strided VGPRs, to go on with a plain context.
  bool only_drops_context = false;
  /// The waves of a workgroup are not alike, so a pattern in some lanes of one says little of the next.
  bool has_irregular_ids = false;
  /// See GuestCode.
  bool is_whole_program = false;
  /// No other wave can tell in which order this one's stores reach a buffer.
  bool may_reorder_stores = false;
  /// See BackEnd.
  bool can_mask_stores = false;
  /// Else only the last one's result is.
  bool verifies_each_pass = false;
  Unrolling unrolling{};
};

/// It goes on through jumps that are certain, up to one that is not, a barrier, an instruction that needs its
/// Step, or a place where ways join. Nothing if there is no instruction, if MODE skips vector instructions,
/// or if it is to sweep or unroll and cannot.
std::optional<Region> translate(const Job& job);

}  // namespace gcn::emu::jit
