// The test of an access whose lanes have no pattern. Scalar code finds the lowest and the highest index that
// are in range. The loop over the lanes clamps each index to those, so that a load can be made at once, and
// notes the active lanes that this has changed. One guard for the whole region then tests that there are
// none.
#pragma once

#include <optional>

#include "emu/jit/frontend/frontend.hpp"
#include "emu/jit/opt/moves.hpp"

namespace gcn::emu::jit {

/// An address as the sum of a scalar and an index for each lane.
struct Indexed {
  Value origin;
  Value index;
  /// The upper half of an index that is not known to fit a dword.
  std::optional<Value> high;
  uint8_t shift = 0;
  bool is_signed = false;

  static Indexed of(Builder& ir, Value address);
};

class ClampedIndices {
 public:
  ClampedIndices(Builder& ir, const Job& job, SampleValues& sample) : ir_(ir), job_(job), sample_(sample) {}

  /// For a load or a store in LDS or a buffer. Nothing if it is better left to a helper.
  std::optional<Located> locate(const Node& node, const Indexed& indexed);
  /// Adds the guard for all accesses so far. Until then, what they have loaded may be wrong.
  void guard();

 private:
  /// An address at which an access is in range, and by how many bytes it could be lower and higher.
  struct Margins {
    Value pointer;
    Value below;
    Value above;
  };

  Guess guess() const;
  bool may_be_in_buffer(Value address, const MemoryAccess& access);
  Margins margins_at(Value address, Value end, const MemoryAccess& access);

  Builder& ir_;
  const Job& job_;
  SampleValues& sample_;
  /// By address, bytes and whether it stores.
  Map<std::tuple<Value, uint8_t, bool>, Value> located_;
  /// By EXEC: lanes that are 0 where all accesses under it are in range.
  Map<Value, Value> strays_;
};

}  // namespace gcn::emu::jit
