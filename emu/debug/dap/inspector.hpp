#pragma once

#include <optional>

#include "emu/debug/dap/breakpoints.hpp"
#include "emu/debug/dap/console.hpp"

namespace gcn::debug::dap {

/// The requests that look at a session or change it, and do not move it.
struct Inspector {
  Inspector(Session& inspected, unsigned line_base, unsigned column_base)
      : session(inspected), first_column(column_base), places(inspected, line_base) {}

  /// Each gives the response's body, or nothing for a request that it does not handle.
  std::optional<Json> answer_at_any_time(const ClientRequest& request);
  std::optional<Json> answer_while_stopped(const ClientRequest& request);

  Session& session;
  unsigned first_column;
  Places places;
  Variables variables{session, places};
  ClientBreakpoints breakpoints{session, places};
  Console console{session};
};

}  // namespace gcn::debug::dap
