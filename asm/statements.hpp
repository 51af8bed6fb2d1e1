#pragma once

#include "asm/pass.hpp"

namespace gcn::as {

// Carries out every statement of the pass's sources. Returns false if it had to give up.
bool read_statements(Pass& pass);

}  // namespace gcn::as
