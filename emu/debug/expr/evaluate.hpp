#pragma once

#include "emu/debug/expr/syntax.hpp"
#include "emu/debug/expr/value.hpp"

namespace gcn::debug {

/// Changes nothing. A result that has a location is not loaded yet. Throws Error.
Value evaluate(const Expression& expression, Environment& environment);

/// What a loaded pointer points to.
Value dereference(const Value& pointer);

}  // namespace gcn::debug
