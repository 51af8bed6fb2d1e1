#pragma once

#include "asm/sema/attempt.hpp"

namespace gcn::as {

// The offset of ds_swizzle_b32: a number, or swizzle(MODE, ...).
std::optional<int64_t> read_swizzle(Attempt& attempt, const Operand& written);

// The source lanes of a quad's four lanes, two bits each.
std::optional<int64_t> read_quad(Attempt& attempt, const Operand& whole, std::span<const Operand> lanes);

}  // namespace gcn::as
