// Finds where code refers to addresses, without decoding all of it. Offsets are in bytes.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "asm/listing/outline.hpp"
#include "isa/codec/target.hpp"

namespace gcn::listing {

struct Branch {
  uint64_t to;
  uint64_t from;

  auto operator<=>(const Branch&) const = default;
};

// s_getpc_b64, then a literal added to its low half, and often one to its high half.
struct PcSum {
  uint64_t origin;  // Of the s_getpc_b64.
  uint64_t low;     // Of the literal.
  std::optional<uint64_t> high;
  int64_t distance;  // From the end of the s_getpc_b64.
  bool is_subtracted;
  bool leads_to_data;  // The sum is next used for a load, not for a jump.
};

struct CodeScan {
  std::vector<Branch> branches;  // Those that stay in the part, sorted.
  std::vector<PcSum> sums;
};

CodeScan scan_code(const isa::Target& target, const Part& part);

}  // namespace gcn::listing
