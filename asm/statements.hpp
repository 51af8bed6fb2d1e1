#pragma once

#include "asm/session.hpp"

namespace gcn::as {

// Carries out every statement of the session's sources. Returns false if it had to give up.
bool read_statements(Session& session);

}  // namespace gcn::as
