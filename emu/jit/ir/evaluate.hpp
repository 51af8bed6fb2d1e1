// The values of scalar nodes at compile time: of constants, and for the wave that a region is compiled for.
#pragma once

#include <optional>

#include "emu/jit/ir/region.hpp"

namespace gcn::emu::jit {

/// For a node that `is_integer_primitive`, whose first operand has the type `from`.
uint64_t evaluate(const Node& node, Type from, const std::array<uint64_t, 3>& operands);

/// The wave at the start of a region. Guesses are taken from it; compiled code tests each of them.
struct Sample {
  const Wave& wave;
  const Surroundings& surroundings;
};

/// Follows a region as it grows.
class SampleValues {
 public:
  SampleValues(const Region& region, Sample sample) : region_(region), sample_(sample) {}

  /// Nothing for a value that depends on the lanes, or on memory that the wave cannot read.
  std::optional<uint64_t> of(Value value);

 private:
  std::optional<uint64_t> work_out(const Node& node);
  std::optional<uint64_t> loaded_by(const Node& load, uint64_t dword);
  std::optional<uint64_t> read_by(const Node& read);
  std::optional<uint64_t> bytes_at(uint64_t address, uint32_t count) const;

  const Region& region_;
  Sample sample_;
  List<std::optional<uint64_t>> values_;
};

}  // namespace gcn::emu::jit
