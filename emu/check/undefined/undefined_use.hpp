// The findings for undefined values, which are made where such a value first matters.
#pragma once

#include <functional>
#include <string>

#include "emu/check/reporter.hpp"
#include "emu/check/undefined/shadow.hpp"
#include "emu/semantics/memory/addressing.hpp"

namespace gcn::check {

/// The bits of M0 that hold an LDS limit, or an address and a type.
inline constexpr uint32_t kM0LdsField = emu::kM0LdsLimitBits;

/// `use` begins the message, as in "this branch depends on".
void report_undefined_use(Reporter& reporter, const ProgramPoint& point, emu::LaneMask lanes,
                          const Origin& origin, const std::function<std::string()>& use);

/// Reports the register if it is undefined in any of `lanes`. It then counts as defined there.
void require_defined(Reporter& reporter, const ProgramPoint& point, ShadowRegisters& registers, Register id,
                     emu::LaneMask lanes, const char* use);

/// For an instruction that uses the bits `field` of M0 without naming it. False if they are undefined.
bool check_m0(Reporter& reporter, const ProgramPoint& point, const ShadowRegisters& registers, uint32_t field,
              bool as_limit);

}  // namespace gcn::check
