// The verbs of gcnemu. Each has a file of its own, and main.cpp lists them.
#pragma once

#include "isa/command/command.hpp"

namespace gcn::cli {

Command run_verb();
Command lint_verb();
Command debug_verb();
Command dap_verb();
Command profile_verb();
Command occupancy_verb();
Command devices_verb();
Command test_verb();
Command exec_verb();

}  // namespace gcn::cli
