// Finds values, above all addresses, whose lanes keep fixed distances within each octet. Such a value follows
// from its bases, the first lanes of the octets, and all eight bases fit one host register.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <span>

#include "emu/jit/frontend/recording.hpp"
#include "emu/jit/ir/lane_program.hpp"

namespace gcn::emu::jit {

inline constexpr unsigned kOctetLanes = 8;

/// From the base of an octet to each of its lanes.
using Strides = std::array<int32_t, kOctetLanes>;

/// A test that compiled code makes before it relies on a pattern. It must hold in each octet that has an
/// active lane.
struct Guard {
  Value value = 0;
  /// The value's base is at most this. Without a limit, the value is a VGPR or a mask from before the
  /// program, and the test is that its active lanes have the strides that were guessed.
  std::optional<uint32_t> limit;

  auto operator<=>(const Guard&) const = default;
};

/// A value is its octet's base plus these strides, as long as the guards hold.
struct StridePattern {
  Strides strides{};
  std::set<Guard> guards;
  /// For a value that comes from scalars alone: what it is expected to be.
  std::optional<uint32_t> guess;

  bool is_same_in_octet() const { return strides == Strides{}; }
  int32_t lowest() const;
  uint32_t span() const;
};

/// The strides that the active lanes of all octets share, if they do.
std::optional<Strides> strides_of(const Lanes& values, LaneMask exec);

/// Adds the guard that the value does not wrap around within an octet.
void require_no_wrap(LaneProgram& program, StridePattern& pattern, Value value, bool is_signed = false);

/// The patterns of the 32-bit values in one LaneProgram.
class StrideAnalysis {
 public:
  void guess_input(Value leaf, const Strides& strides);
  void guess_scalar(Value slot, uint32_t value);

  /// Works out the patterns of a recorded operation's terms. `values` has the node of each term.
  void follow(LaneProgram& program, const Recording& recording, std::span<const WideValue> values);

  std::optional<StridePattern> of(const LaneProgram& program, Value value) const;

 private:
  std::map<Value, StridePattern> patterns_;
};

}  // namespace gcn::emu::jit
