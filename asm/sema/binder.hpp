#pragma once

#include "asm/sema/attempt.hpp"

namespace gcn::as {

// Fills the attempt's instruction from its statement, and checks the result against the rules.
bool bind_statement(Attempt& attempt);

}  // namespace gcn::as
