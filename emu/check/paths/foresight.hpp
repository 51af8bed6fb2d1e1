// What a look at all of a kernel's paths proves, so that the fast path need not follow it wave by wave.
#pragma once

#include <functional>

#include "emu/check/paths/kernel_code.hpp"
#include "emu/check/register_set.hpp"
#include "emu/exec/dispatch.hpp"
#include "emu/semantics/step.hpp"

namespace gcn::check {

/// By default it proves nothing.
struct Foresight {
  /// `entry` is the code object's own address. `has_no_hazard` is asked only if anything can be proved.
  static Foresight of(KernelCode& code, uint64_t entry, const emu::Dispatch& dispatch,
                      const std::function<bool(const emu::StepSettings&)>& has_no_hazard);

  bool is_free_of_hazards = false;
  bool is_free_of_missing_waits = false;
  /// No path reads them, in any lane, before it writes them. It makes no difference if they count as defined.
  RegisterSet written_first;
  /// No instruction names them, even implicitly.
  RegisterSet untouched;
};

}  // namespace gcn::check
