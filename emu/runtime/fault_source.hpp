// Moves a fault that happens inside HIP's headers to the line that its user wrote.
#pragma once

#include "emu/report/finding.hpp"
#include "emu/runtime/module.hpp"
#include "emu/runtime/services/hostcalls.hpp"

namespace gcn::emu {

void blame_assertion(Finding& finding, const FailedAssertion& assertion, const Program& program);

/// For a header's function that was not inlined, as at -O0, and that has made no call of its own.
void blame_caller(SourcePlace& place, const Wave& wave, const Module& module);

}  // namespace gcn::emu
