// What a region is compiled for: what it may take for granted, and what it must not guess.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "emu/analysis/register_effects.hpp"
#include "emu/jit/ir/pattern.hpp"
#include "emu/state/mode.hpp"

namespace gcn::emu::jit {

/// A VGPR of which only lane 0, its base, is stored. Each other lane is the base plus a fixed distance.
struct StridedVgpr {
  uint16_t index = 0;
  bool base_is_zero = false;
  /// Null if all lanes are the same.
  const Pattern* pattern = nullptr;

  bool operator==(const StridedVgpr&) const = default;
};

/// For a region that is a whole kernel, and that ends by making its wave the next one of the launch.
struct Sweep {
  /// It keeps these two in VCC: the wave's index, and the id in X of the first workgroup not to run.
  static constexpr unsigned kIndexSgpr = isa::kVcc;
  static constexpr unsigned kEndSgpr = isa::kVcc + 1;

  /// As in WaveStart.
  uint32_t common_sgprs = 0;
  uint32_t group_x_sgpr = 0;
  uint32_t waves_in_group = 0;
  /// By the wave's index: the bases of its ids, and the halves of its EXEC.
  std::array<const Pattern*, 3> id_bases{};
  std::array<const Pattern*, 2> exec{};

  bool operator==(const Sweep&) const = default;
};

/// What is certain of each wave that enters a region. Regions hand it on, so that nothing need test it.
struct Context {
  Mode mode;
  /// The scalar registers that have all bits set, as a full EXEC and its saved copies do.
  ScalarSet all_ones;
  /// By rising index.
  std::vector<StridedVgpr> strided;
  const Sweep* sweep = nullptr;

  bool operator==(const Context&) const = default;

  bool has_full_exec() const { return all_ones[isa::kExec] && all_ones[isa::kExec + 1]; }
  /// Whether it says no more than one look at a wave does.
  bool is_plain() const { return strided.empty() && (all_ones & ~scalar_pair(isa::kExec)).none(); }
};

/// What a guard tests.
enum class Guess : uint8_t {
  /// In a sweep or an unrolled loop: branches go as for the sample wave; no lane is switched off.
  usual_way,
  all_lanes,
  /// A VGPR has the pattern that it had in the sample wave; a scalar has the value.
  input_pattern,
  scalar_value,
  /// The selector of a v_perm_b32 is the sample wave's.
  same_selector,
  /// A value wraps around, or compares with another, alike in all lanes.
  lanes_agree,
  /// A minimum or a maximum is the same one of its operands in all lanes.
  no_clamp,
  /// No active lane needs the general form of an operation.
  shortcut,
  /// A store has no byte in common with the accesses before it.
  apart,
  /// An access is aligned and in range: a scalar one; one with all lanes, active or not.
  scalar_in_range,
  all_in_range,
  /// The same for the active lanes. They lie in the buffer that the scalar part of their address points into;
  /// in the buffer of the first of them; wherever a helper finds them.
  near_origin,
  near_first_lane,
  active_in_range,
};

/// Whether its guard looks at all lanes.
constexpr bool is_costly_to_test(Guess guess) {
  return guess == Guess::input_pattern || guess == Guess::shortcut || guess >= Guess::near_origin;
}

struct GuessId {
  Guess guess = Guess::input_pattern;
  /// Counted from the start of the region.
  uint8_t instruction = 0;

  bool operator==(const GuessId&) const = default;
};

/// The guesses that have failed too often in the earlier versions of a region.
class Distrust {
 public:
  void add(GuessId failed) { failed_.push_back(failed); }
  size_t count(Guess guess) const { return std::ranges::count(failed_, guess, &GuessId::guess); }
  bool has(Guess guess) const { return count(guess) != 0; }

  /// A guess from a sample is made again from a new one, as for another size of matrix. Once a kind of guess
  /// has failed a few times, none of that kind is made.
  bool allows(GuessId id) const {
    const bool is_from_sample = id.guess == Guess::input_pattern || id.guess == Guess::scalar_value;
    return (is_from_sample || std::ranges::count(failed_, id) == 0) && count(id.guess) < kMostFailuresOfKind;
  }

 private:
  static constexpr size_t kMostFailuresOfKind = 3;

  std::vector<GuessId> failed_;
};

}  // namespace gcn::emu::jit
