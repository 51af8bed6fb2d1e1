// Finds values, above all addresses, whose lanes keep fixed distances within each row of eight. Such a value
// follows from its leads, the first lanes of the rows, and these are one chunk to compute instead of eight.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <span>

#include "emu/jit/chunk_program.hpp"
#include "emu/jit/recording.hpp"

namespace gcn::emu::jit {

inline constexpr unsigned kRowLanes = 8;

/// From the lead of a row to each of its lanes.
using RowSteps = std::array<int32_t, kRowLanes>;

/// It must hold in each row that has an active lane.
struct RowCondition {
  Chunk value = 0;
  /// The lead is at most this. For a VGPR or a mask from before the program there is none: its active lanes
  /// have the steps that were guessed.
  std::optional<uint32_t> limit;

  auto operator<=>(const RowCondition&) const = default;
};

struct RowShape {
  RowSteps steps{};
  std::set<RowCondition> conditions;
  /// For a value that comes from scalars alone: what it is expected to be.
  std::optional<uint32_t> guess;

  bool is_flat() const { return steps == RowSteps{}; }
  int32_t lowest() const;
  uint32_t span() const;
};

/// The steps that the active lanes of all rows share, if they do.
std::optional<RowSteps> steps_of(const Lanes& values, LaneMask exec);

/// Adds the condition that no lane of a row passes from the highest number to the lowest.
void require_no_wrap(ChunkProgram& program, RowShape& shape, Chunk value, bool is_signed = false);

/// The shapes of the dwords in one ChunkProgram.
class RowShapes {
 public:
  void guess_input(Chunk leaf, const RowSteps& steps);
  void guess_scalar(Chunk slot, uint32_t value);

  /// Works out the shapes of an operation's terms, which `values` are the nodes of.
  void follow(ChunkProgram& program, const Recording& recording, std::span<const WideChunk> values);

  std::optional<RowShape> of(const ChunkProgram& program, Chunk value) const;

 private:
  std::map<Chunk, RowShape> shapes_;
};

}  // namespace gcn::emu::jit
